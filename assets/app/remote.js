// Presentation mode in the browser: the size of text, the keys, and `present=1` in the address.
const KEYS = {
  " ": "toggle", ArrowRight: "forward", PageDown: "forward", ArrowLeft: "back", PageUp: "back", Escape: "leave",
}
const TYPING = "textarea, [contenteditable], [role=menu] *, [role=listbox] *, [role=dialog] *, " +
  "input:not([type=range], [type=checkbox], [type=radio])"
const CONTROL = "a, button, input, [role=button], [role=combobox], [role=tab]"
const ENLARGED = 1.2

export function render({model}) {
  // A control that was reached with Tab keeps its keys; one that was merely clicked does not,
  // except that a student at their own screen can still nudge a slider.
  let tabbed = false
  let swallowed = null
  const pressed = (event) => {
    tabbed ||= event.key == "Tab"
    const target = event.composedPath()[0]
    const action = KEYS[event.key]
    if (!action || !(model.presenting || model.listening)) return
    if (event.altKey || event.ctrlKey || event.metaKey || target.matches(TYPING)) return
    if (action == "leave") return model.send_msg(action)
    if (tabbed && target.matches(CONTROL)) return
    if (!model.presenting && action != "toggle" && target.matches("[type=range]")) return
    swallowed = event.key
    event.preventDefault()
    event.stopPropagation()
    if (!event.repeat) model.send_msg(action)
  }
  // Buttons act when Space is released.
  const released = (event) => {
    if (event.key != swallowed) return
    swallowed = null
    event.preventDefault()
    event.stopPropagation()
  }
  const listening = new AbortController()
  const early = {capture: true, signal: listening.signal}
  addEventListener("keydown", pressed, early)
  addEventListener("keyup", released, early)
  addEventListener("pointerdown", () => { tabbed = false }, early)
  model.on("remove", () => listening.abort())

  const show = () => {
    const {style} = document.documentElement
    const address = new URL(location)
    const sizes = {"font-size": `${100 * ENLARGED}%`, "--enlarged": 1.07}
    for (const [name, size] of Object.entries(sizes)) style.setProperty(name, model.presenting ? size : "")
    if (model.presenting) address.searchParams.set("present", 1)
    else address.searchParams.delete("present")
    history.replaceState(history.state, "", address)
  }
  model.on("presenting", show)
  if (model.presenting) show()
}
