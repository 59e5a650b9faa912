"""Measures of performance, as functions of plain arrays."""
