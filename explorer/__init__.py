"""Infer the hidden network behind cascades."""
