"""Distances and exact search."""
