function save(name, blob) {
  const link = Object.assign(document.createElement("a"), {download: name, href: URL.createObjectURL(blob)})
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000)
}

