export function render({model}) {
  const list = Object.assign(document.createElement("nav"), {className: "lessons", ariaLabel: "Lessons"})
  const links = model.lessons.map(([name, title, sound], index) => {
    const link = Object.assign(document.createElement("a"), {href: `?${new URLSearchParams({lesson: name})}`, title})
    link.append(
      Object.assign(document.createElement("b"), {textContent: sound ? index + 1 : "!"}),
      Object.assign(document.createElement("span"), {textContent: title}),
    )
    link.onclick = (event) => {
      if (event.ctrlKey || event.metaKey) return
      event.preventDefault()
      model.send_msg([index, 0])
    }
    return link
  })
  const show = () => links.forEach((link, index) => { link.ariaCurrent = index == model.current ? "page" : null })
  list.append(...links)
  model.on("current", show)
  show()
  return list
}
