export function render({model}) {
  const part = (tag, className, textContent = "") =>
    Object.assign(document.createElement(tag), {className, textContent})
  const list = part("div", "text rows")

  const line = ({cells, kind, action}, index) => {
    const row = part("div", `row ${kind}`)
    row.append(...cells.map((text) => part("span", "cell", text)))
    row.title = kind.includes("single") ? cells.join(" ") : ""
    if (action) row.appendChild(part("button", "action", action)).onclick = () => model.send_msg(index)
    return row
  }
  const show = () => {
    list.style.gridTemplateColumns = model.columns
    list.replaceChildren(...model.rows.map(line))
  }
  model.on("rows", show)
  show()
  return list
}
