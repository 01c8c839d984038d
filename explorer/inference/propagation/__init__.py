"""Belief propagation: its messages, its kernels, and what it learns between sweeps."""
