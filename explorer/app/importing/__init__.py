"""The screen that follows an upload."""
