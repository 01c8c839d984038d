"""The charts that only the lessons use."""
