"""Accelerators. Each stands in for one argument of an algorithm, and gives its plain result."""
