export function render({model}) {
  const text = document.createElement("div")
  const show = () => {
    text.textContent = model.text
    text.className = `text ${model.kind}`
    const kinds = text.classList
    text.title = kinds.contains("line") || kinds.contains("status") ? model.text : ""
    text.role = kinds.contains("title") || kinds.contains("heading") ? "heading" : null
    text.ariaLevel = text.role && "2"
  }
  model.on(["text", "kind"], show)
  show()
  return text
}
