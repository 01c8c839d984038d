// A step of a lesson. Its HTML comes from Markdown that was rendered with raw HTML switched off.
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties)
  element.append(...children)
  return element
}

async function loadKatex({script, fonts}) {
  // Fonts that a shadow root's style sheet declares are ignored, so the document gets them.
  for (const [name, data] of Object.entries(fonts)) {
    const [family, face] = name.split("-")
    const bytes = Uint8Array.from(atob(data), (character) => character.charCodeAt(0))
    const look = {weight: face.includes("Bold") ? "bold" : "normal", style: face.includes("Italic") ? "italic" : "normal"}
    document.fonts.add(new FontFace(family, bytes, look))
  }
  const source = `const module = {}, exports = {}; ${script}; export default module.exports`
  return (await import(URL.createObjectURL(new Blob([source], {type: "text/javascript"})))).default
}

function addressOf(lesson, step) {
  const address = new URL(location)
  for (const [key, value] of Object.entries({lesson, step})) {
    if (lesson == null) address.searchParams.delete(key)
    else address.searchParams.set(key, value)
  }
  return address
}

export function render({model}) {
  const reader = make("article", {className: "page"})
  const katex = loadKatex(model.typesetter)
  const attempts = new Map()

  const go = (place) => (event) => {
    if (event.ctrlKey || event.metaKey) return
    event.preventDefault()
    model.send_msg(place)
  }

  function steps({lesson, steps, place, around: [before, after]}) {
    const links = steps.map((title, step) => make("a", {
      textContent: step + 1, title, ariaLabel: `Step ${step + 1}: ${title}`, href: addressOf(lesson, step + 1),
      ariaCurrent: step == place[1] ? "step" : null, onclick: go([place[0], step]),
    }))
    const next = after && after[0] != place[0] ? "Next lesson" : "Next"
    return make("nav", {className: "steps", ariaLabel: "Steps"}, ...links,
      make("button", {className: "back", textContent: "Back", disabled: !before, onclick: go(before)}),
      make("button", {className: "next", textContent: after ? next : "The end", disabled: !after, onclick: go(after)}))
  }

  function quiz({place, question, choices, right, answer}) {
    if (!attempts.has(String(place))) attempts.set(String(place), {})
    const attempt = attempts.get(String(place))
    const note = (news) => () => {
      Object.assign(attempt, news)
      update()
      box.scrollIntoView({block: "nearest", behavior: "smooth"})
    }
    const buttons = choices.map((innerHTML, chosen) =>
      make("button", {className: "choice", onclick: note({chosen})}, make("span", {innerHTML})))
    const reveal = make("button", {className: "reveal", textContent: "Show the answer", onclick: note({shown: true})})
    const prompt = make("p", {className: "prompt"}, "Try it in the picture, then ", reveal)
    const verdict = make("b", {className: "verdict"})
    const solution = make("div", {className: "answer", innerHTML: answer, role: "status"})
    solution.firstElementChild.prepend(verdict, " ")
    const box = make("section", {className: "quiz"},
      make("h3", {textContent: "Predict"}), make("div", {className: "question", innerHTML: question}),
      make("div", {className: "choices"}, ...buttons), prompt, solution)

    function update() {
      const {chosen, shown = false} = attempt
      buttons.forEach((button, index) => {
        button.ariaPressed = index == chosen
        button.disabled = shown
        button.dataset.verdict = !shown ? "" : index == right ? "right" : index == chosen ? "wrong" : "other"
      })
      prompt.hidden = shown || chosen == null
      solution.hidden = !shown
      verdict.textContent = chosen == right ? "Right." : "Not quite."
    }
    update()
    return box
  }

  async function show() {
    const {render: typeset} = await katex
    const {page} = model
    const parts = page.fault
      ? [make("h2", {textContent: "This lesson cannot be shown"}), make("p", {className: "fault", textContent: page.fault}),
         make("p", {textContent: "Mend the file, and load the page again."})]
      : [make("h2", {textContent: page.title}), make("div", {innerHTML: page.text}), quiz(page)]
    const body = make("div", {className: "body", tabIndex: -1}, ...parts)
    for (const math of body.querySelectorAll(".math")) {
      typeset(math.textContent, math, {displayMode: math.tagName == "DIV", throwOnError: false, strict: false})
    }
    for (const link of body.querySelectorAll("a")) Object.assign(link, {target: "_blank", rel: "noopener noreferrer"})
    const focused = reader.querySelector(".steps button:focus")?.className
    reader.replaceChildren(body, steps(page))
    if (focused) reader.querySelector(`.${focused}`).focus()
  }

  function showAddress() {
    const {lesson, place} = model.page
    history.replaceState(history.state, "", model.in_front ? addressOf(lesson, place[1] + 1) : addressOf())
  }

  model.on("page", show)
  model.on(["page", "in_front"], showAddress)
  show()
  showAddress()
  return reader
}
