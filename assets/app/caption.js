export function render({model}) {
  const caption = Object.assign(document.createElement("div"), {className: "legend"})
  const show = () => caption.replaceChildren(
    Object.assign(document.createElement("b"), {textContent: model.title}),
    ...model.key.map(([words, colour]) => {
      const entry = Object.assign(document.createElement("span"), {textContent: words})
      entry.style.color = colour
      return entry
    }),
  )
  model.on(["title", "key"], show)
  show()
  return caption
}
