"""The sidebar: a section a file."""
