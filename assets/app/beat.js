// Acknowledges each frame once it is on the screen: the second animation frame follows its paint.
export function render({model}) {
  mend()
  document.getElementById("starting")?.remove()
  const acknowledge = () => {
    const frame = model.sent
    const answer = () => {
      clearTimeout(fallback)
      if (frame <= model.seen) return
      model.seen = frame
      document.documentElement.dataset.frame = frame
    }
    // A hidden tab gets no animation frames.
    const fallback = setTimeout(answer, 1000)
    if (!document.hidden) requestAnimationFrame(() => requestAnimationFrame(answer))
  }
  model.on("sent", acknowledge)
  acknowledge()
}
