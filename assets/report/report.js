const {plots, tables} = JSON.parse(document.getElementById("content").textContent)
const MOST_SHOWN = 300
const collator = new Intl.Collator(undefined, {numeric: true})

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties)
  made.append(...children)
  return made
}

function fillTable(section) {
  const {columns, rows} = tables[section.dataset.table]
  const search = section.querySelector("input")
  const numeric = columns.map((_, k) => rows.some((row) => typeof row[k] == "number"))
  const whole = columns.map((name, k) => !/probability/.test(name) && rows.every((row) => Number.isInteger(row[k])))
  const kind = (k) => ({className: numeric[k] ? "number" : ""})
  const words = (value, k) => typeof value == "number" && !whole[k] ? value.toPrecision(3) : value ?? ""
  const body = element("tbody")

  function show() {
    const wanted = search.value.trim().toLowerCase()
    const matches = (value) => typeof value == "string" && value.toLowerCase().includes(wanted)
    const found = rows.filter((row) => row.some(matches))
    body.replaceChildren(...found.slice(0, MOST_SHOWN).map((row) =>
      element("tr", {}, ...row.map((value, k) => element("td", kind(k), words(value, k))))))
    const part = found.length > MOST_SHOWN ? `first ${MOST_SHOWN} of ` : ""
    section.querySelector("[role=status]").textContent = part + found.length.toLocaleString("en")
  }

  function sort(k) {
    const falling = heads[k].ariaSort ? heads[k].ariaSort == "ascending" : numeric[k]
    const compare = numeric[k] ? (a, b) => a - b : collator.compare
    rows.sort((a, b) => (falling ? -1 : 1) * compare(a[k], b[k]))
    for (const head of heads) head.ariaSort = null
    heads[k].ariaSort = falling ? "descending" : "ascending"
    show()
  }

  const heads = columns.map((name, k) =>
    element("th", kind(k), element("button", {onclick: () => sort(k)}, name.replaceAll("_", " "))))
  section.querySelector("table").append(element("thead", {}, element("tr", {}, ...heads)), body)
  search.oninput = show
  show()
}

document.querySelectorAll("[data-table]").forEach(fillTable)
for (const {item} of Object.values(plots)) Bokeh.embed.embed_item(item)
