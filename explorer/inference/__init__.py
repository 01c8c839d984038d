"""Inference: methods, the loop that steps them, and their result."""

from explorer.inference.columns import LAYERS
from explorer.inference.method import Method, Progress
from explorer.inference.methods import METHODS, obstacle
from explorer.inference.pairwise import Pairs
from explorer.inference.posterior import Posterior
from explorer.inference.run import Run
from explorer.inference.settings import Settings

__all__ = [
    "LAYERS",
    "METHODS",
    "Method",
    "Pairs",
    "Posterior",
    "Progress",
    "Run",
    "Settings",
    "obstacle",
]
