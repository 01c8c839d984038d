const PIECE = 4_000_000

export function render({model}) {
  const part = (tag, properties) => Object.assign(document.createElement(tag), properties)
  const input = part("input", {type: "file", hidden: true, accept: model.accept})
  const words = part("span")
  const button = part("button", {onclick: () => input.click()})
  const refusal = part("div", {className: "text note bad refusal", role: "alert"})
  button.append(part("span", {className: "icon", textContent: model.icon, ariaHidden: "true"}), words)
  let file = null

  const show = () => {
    words.textContent = model.label
    refusal.textContent = model.refusal
    button.title = model.description
    button.className = `press ${model.variant} ${model.variant == "text" ? "" : "wide"}`
  }
  // The server asks for each piece in turn, and for none of a file that is too large.
  const offer = (chosen) => {
    file = chosen
    if (file) model.send_msg({name: file.name, size: file.size})
  }
  model.on("msg:custom", async ({from}) => {
    if (from == null || file == null) {
      input.value = ""
      return show()
    }
    if (file.size > PIECE) words.textContent = `${Math.round(100 * from / file.size)}%`
    const piece = await file.slice(from, from + PIECE).arrayBuffer().catch(() => null)
    model.send_msg({from, piece})
  })
  input.onchange = () => offer(input.files[0])
  button.ondragover = (event) => { event.preventDefault(); button.classList.add("over") }
  button.ondragleave = show
  button.ondrop = (event) => { event.preventDefault(); show(); offer(event.dataTransfer.files[0]) }
  model.on(["label", "refusal"], show)
  show()
  const whole = part("div")
  whole.append(button, input, refusal)
  return whole
}
