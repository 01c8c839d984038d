export function render({model}) {
  const notice = document.createElement("div")
  const words = document.createElement("span")
  const close = Object.assign(document.createElement("button"), {textContent: "✕", ariaLabel: "Dismiss"})
  notice.append(words, close)
  notice.role = "alert"
  close.onclick = () => { notice.hidden = true }
  let timer
  const show = () => {
    const {text = "", kind = "info"} = model.message
    clearTimeout(timer)
    words.textContent = text
    notice.className = `message ${kind}`
    notice.hidden = !text
    if (kind !== "error") timer = setTimeout(close.onclick, 4000 + 50 * text.length)
  }
  model.on("message", show)
  show()
  return notice
}
