export function render({model}) {
  const list = document.createElement("dl")
  list.className = "figures"
  const part = (tag, text) => Object.assign(document.createElement(tag), {textContent: text})
  const show = () => list.replaceChildren(...model.items.map(([label, value]) => {
    const fact = part("div", "")
    fact.append(part("dt", label), part("dd", value))
    return fact
  }))
  model.on("items", show)
  show()
  return list
}
