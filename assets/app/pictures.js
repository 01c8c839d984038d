const PNG_SCALE = 3
const part = (tag, properties) => Object.assign(document.createElement(tag), properties)

function* descendants(node) {
  for (const child of [...node.shadowRoot?.children ?? [], ...node.children]) {
    yield child
    yield* descendants(child)
  }
}

// The heading of the smallest part of the page that holds this plot and has one.
function titleOf(view) {
  for (let node = view.el; node; node = node.parentElement ?? node.getRootNode().host) {
    for (const inner of descendants(node)) {
      if (inner == view.el) break
      if (inner.matches("[role=heading], [role=combobox]") && inner.checkVisibility()) {
        return inner.textContent.replace(/^\d · /, "").trim()
      }
    }
  }
  return "Plot"
}

function png(view, background, scale) {
  // Bokeh draws an export at the screen's pixel ratio, and has no setting for another.
  const own = Object.getOwnPropertyDescriptor(window, "devicePixelRatio")
  Object.defineProperty(window, "devicePixelRatio", {value: scale, configurable: true})
  try {
    const {canvas, ctx} = view.export("png")
    Object.assign(ctx, {globalCompositeOperation: "destination-over", fillStyle: background})
    ctx.fillRect(0, 0, canvas.width, canvas.height)
    canvas.className = ""
    return canvas
  } finally {
    Object.defineProperty(window, "devicePixelRatio", own)
  }
}

function svg(view, background) {
  const root = view.export("svg").canvas
  const paper = document.createElementNS(root.namespaceURI, "rect")
  for (const [name, value] of Object.entries({width: "100%", height: "100%", fill: background})) {
    paper.setAttribute(name, value)
  }
  root.prepend(paper)
  root.setAttribute("viewBox", `0 0 ${view.bbox.width} ${view.bbox.height}`)
  // A heatmap is an image with a pixel for each cell, which must not be blurred.
  for (const image of root.querySelectorAll("image")) {
    image.setAttribute("image-rendering", "optimizeSpeed")
    image.setAttribute("style", "image-rendering: pixelated")
  }
  return new Blob([new XMLSerializer().serializeToString(root)], {type: "image/svg+xml"})
}

export function render({model}) {
  const list = part("div", {className: "thumbnails"})
  const picture = (view) => {
    const title = titleOf(view)
    const name = `${model.stem}-${title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 50)}`.replace(/-$/, "")
    const button = (label, onclick) =>
      part("button", {className: "press", textContent: label, ariaLabel: `${title} as ${label}`, onclick})
    const figure = part("figure")
    figure.append(
      png(view, model.paper, 1),
      part("figcaption", {className: "text note line", textContent: title, title}),
      button("PNG", () => png(view, model.paper, PNG_SCALE).toBlob((blob) => save(`${name}.png`, blob))),
      button("SVG", () => save(`${name}.svg`, svg(view, model.paper))),
    )
    return figure
  }
  const show = () => {
    const plots = [...new Set(Bokeh.index.all_views())].filter((view) =>
      view.model.type == "Figure" && view.el.checkVisibility({visibilityProperty: true}) && view.bbox.width > 0)
    const none = part("div", {className: "text note", textContent: "This tab has no plots."})
    list.replaceChildren(...plots.length ? plots.map(picture) : [none])
  }
  // It comes into view each time that the dialog opens.
  new IntersectionObserver(([{isIntersecting}]) => isIntersecting && show()).observe(list)
  return list
}
