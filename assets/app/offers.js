export function render({model}) {
  const part = (tag, className, textContent = "") =>
    Object.assign(document.createElement(tag), {className, textContent})
  const list = part("div", "offered")
  const offer = ([title, note, buttons, disabled]) => {
    const [row, words] = [part("div", "offer"), part("div", "")]
    words.append(part("b", "text", title), part("div", "text note", note))
    row.append(words, ...Object.entries(buttons).map(([label, key]) =>
      Object.assign(part("button", "press outlined", label), {
        ariaLabel: `${title} as ${label}`, disabled, onclick: () => model.send_msg(key),
      })))
    return row
  }
  const show = () => list.replaceChildren(...model.rows.map(offer))
  model.on("rows", show)
  show()
  return list
}
