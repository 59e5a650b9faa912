"""Slow, literal twins of the algorithms. They import nothing from refimpl."""
