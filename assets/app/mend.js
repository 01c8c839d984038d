// Repairs to how the libraries behave in a live page.

const RECENT_MS = 3000

function mend() {
  if (window.isMended) return
  window.isMended = true
  keepGrabbedSliders()
  dropEchoes() // after it, so that an echo never counts as a grab
  catchUpOnMounting()
  holdPatchesWhileBuilding()
  allowHesitation()
  skipEqualStyles()
  skipStyleLookups()
}

// A Material widget copies its React state back to its model a moment after each render. If the
// server has sent a newer value meanwhile, that copy would undo it and pass for the user's edit,
// and a learned value could fix itself. So a copy of an outdated server value is dropped.
function dropEchoes() {
  const {prototype} = Bokeh.require("core/has_props").HasProps
  const {setv} = prototype
  prototype.setv = function (changes, options) {
    const [name, other] = Object.keys(changes)
    if (this.document && name && !other && "esm_constants" in this.properties) {
      const now = performance.now()
      this.received ??= {}
      const values = (this.received[name] ?? []).filter(({at}) => now - at < RECENT_MS)
      this.received[name] = values
      if (options?.sync === false) {
        values.push({value: changes[name], at: now})
      } else if (options === undefined) {
        const place = values.findIndex(({value}) => value === changes[name])
        values.splice(0, place < 0 ? values.length : place + 1)
        if (values.length > 0) return
      }
    }
    return setv.call(this, changes, options)
  }
}

// The user can grab a slider that the server is moving. The frame that is then on its way holds
// an older position, which would snatch the thumb back while the server obeys the user.
function keepGrabbedSliders() {
  const {prototype} = Bokeh.require("core/has_props").HasProps
  const {setv} = prototype
  prototype.setv = function (changes, options) {
    if ("value" in changes && "esm_constants" in this.properties && "start" in this.properties) {
      const {frame} = document.documentElement.dataset
      if (options?.sync === false) {
        if (this.grabbedIn === frame && frame !== undefined) return
        this.movedAt = performance.now()
      } else if (performance.now() - this.movedAt < RECENT_MS && changes.value !== this.value) {
        this.grabbedIn = frame
      }
    }
    return setv.call(this, changes, options)
  }
}

// A Material widget reads its values when it first renders, but listens for changes only a moment
// later, and would never show one that came in between. So it reads them again as it starts to.
function catchUpOnMounting() {
  const {prototype} = Bokeh.Panel.ReactiveESM
  const {watch} = prototype
  prototype.watch = function (view, name, callback, isState) {
    watch.call(this, view, name, callback, isState)
    if (isState && this.data.received?.[name]) callback()
  }
}

// Bokeh takes a button that is held still for 0.3 s as a long press, and then ignores the drag or
// the click that follows. No plot here has a use for a long press.
function allowHesitation() {
  Bokeh.require("core/ui_gestures").UIGestures.press_threshold = 3_600_000
}

// Bokeh rewrites several style sheets for each layer of a plot on every paint, nearly always with
// the same text, and each write makes the browser work out the page's styles again.
function skipEqualStyles() {
  const {prototype} = Bokeh.require("core/dom").InlineStyleSheet
  const {replace} = prototype
  prototype.replace = function (css, styles) {
    if (this._to_css(css, styles) !== this.css) replace.call(this, css, styles)
  }
}

// Before it draws each line or label, Bokeh asks whether a CSS variable overrides its look, which
// also makes the browser work out the page's styles. No plot here is styled that way.
function skipStyleLookups() {
  Bokeh.require("core/visuals/visual").VisualProperties.prototype._get_css_value = () => ""
}

// Bokeh builds the views of new content asynchronously, and meanwhile applies the server's next
// patches to a half-built tree, where a child can be built twice or rendered too soon. So patches
// wait, in order, until no view is being built.
function holdPatchesWhileBuilding() {
  const {prototype: layout} = Bokeh.require("models/layouts/layout_dom").LayoutDOMView
  const {prototype: doc} = Bokeh.require("document/document").Document
  const {build_child_views} = layout
  const {apply_json_patch} = doc
  const held = []
  let building = 0
  const release = () => {
    while (building == 0 && held.length > 0) held.shift()()
  }
  doc.apply_json_patch = function (...patch) {
    held.push(() => apply_json_patch.apply(this, patch))
    release()
  }
  layout.build_child_views = function () {
    building += 1
    // The timeout lets the caller render what was built.
    return build_child_views.call(this).finally(() => setTimeout(() => {
      building -= 1
      release()
    }))
  }
}
