"""Discrete Bayesian networks: structure, tables, inference and sampling."""
