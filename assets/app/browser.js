const OTHERS_KEYS = ["lesson", "step", "present", "theme"]

export function render({model}) {
  const rewrite = () => {
    if (model.link == null || !/^https?:$/.test(location.protocol)) return
    const address = new URL(location)
    const kept = [...address.searchParams].filter(([key]) => OTHERS_KEYS.includes(key))
    address.search = new URLSearchParams([...Object.entries(model.link), ...kept])
    if (address.href != location.href) history.replaceState(history.state, "", address)
  }
  window.onbeforeunload = (event) => { if (model.unsaved) event.preventDefault() }
  model.on(["link", "unsaved"], rewrite)
  model.on("msg:custom", ({name, content}) => save(name, new Blob([content], {type: "application/octet-stream"})))
  rewrite()
}
