export function render({model}) {
  const box = Object.assign(document.createElement("div"), {className: "listing"})
  const fill = (row, cells) => {
    row.style.gridTemplateColumns = `minmax(0, 1fr) repeat(${cells.length - 1}, 4.1em)`
    const texts = [...row.children].map((cell) => cell.textContent)
    if (JSON.stringify(texts) == JSON.stringify(cells)) return
    row.replaceChildren(...cells.map((text) =>
      Object.assign(document.createElement("span"), {textContent: text, title: text})))
  }
  const head = Object.assign(document.createElement("div"), {className: "head"})
  const body = document.createElement("div")
  box.append(head, body)
  // Buttons are reused, so that the focus and a click in progress survive an update.
  const show = () => {
    const {columns = [], rows = [], chosen} = model.content
    fill(head, columns)
    head.style.display = rows.length ? "" : "none"
    while (body.children.length > rows.length) body.lastChild.remove()
    rows.forEach(({key, cells, kind}, place) => {
      const row = body.children[place] ?? body.appendChild(document.createElement("button"))
      fill(row, cells)
      row.className = kind
      row.ariaPressed = String(key == chosen)
      row.onclick = () => model.send_msg(key)
    })
  }
  model.on("content", show)
  show()
  return box
}
