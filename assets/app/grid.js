export function render({model}) {
  const part = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties)
    made.append(...children)
    return made
  }
  const kind = ({number, tag} = {}) => `${number ? "number" : ""} ${tag ? "tagged" : ""}`
  const head = (about, column) => part(
    "th", {className: kind(about), title: about.help ?? about.name, ariaSort: about.sort ?? null},
    model.clickable ? part("button", {onclick: () => model.send_msg({column})}, about.name) : about.name,
    ...about.tag ? [part("span", {className: "tag"}, about.tag)] : [],
  )
  const line = (cells, row) => {
    const onclick = () => model.send_msg({row})
    const live = {tabIndex: 0, onclick, onkeydown: ({key}) => key == "Enter" && onclick()}
    const cell = (text, k) => part("td", {className: kind(model.heads[k]), title: text.length > 30 ? text : ""}, text)
    return part("tr", model.clickable ? live : {}, ...cells.map(cell))
  }
  const [top, body] = [part("tr"), part("tbody")]
  const box = part("div", {className: "text scrolled", tabIndex: 0}, part("table", {}, part("thead", {}, top), body))
  const showRows = () => {
    body.replaceChildren(...model.rows.map(line))
    box.scrollTop = 0
  }
  const show = () => {
    const focused = [...top.children].findIndex((cell) => cell.matches(":focus-within"))
    top.replaceChildren(...model.heads.map(head))
    top.children[focused]?.firstChild.focus()
    showRows()
  }
  model.on("heads", show)
  model.on("rows", showRows)
  show()
  return box
}
