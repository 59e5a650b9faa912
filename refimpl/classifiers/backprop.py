"""Moved to mlp.py."""

from .mlp import Training as Training
