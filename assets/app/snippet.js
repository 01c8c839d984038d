export function render({model}) {
  const part = (tag, properties) => Object.assign(document.createElement(tag), properties)
  const text = part("pre", {tabIndex: 0})
  const button = part("button", {className: "press", textContent: "Copy", ariaLabel: `Copy ${model.what}`})
  button.onclick = async () => {
    // A classroom's plain http has no navigator.clipboard.
    getSelection().selectAllChildren(text)
    const copied = await navigator.clipboard?.writeText(text.textContent).then(() => true, () => false)
    button.textContent = copied || document.execCommand("copy") ? "Copied" : "Press Ctrl+C"
    setTimeout(() => { button.textContent = "Copy" }, 2000)
  }
  const show = () => { text.textContent = model.is_address ? location.origin + location.pathname + model.text : model.text }
  model.on("text", show)
  show()
  const box = part("div", {className: "copyable"})
  box.append(text, button)
  return box
}
