"""Numerical groundwork that knows nothing of cascades."""
