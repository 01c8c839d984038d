"""The Lessons tab, and presentation mode."""
