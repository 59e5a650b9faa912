"""Timings against the peers: `python -m tests.benchmarks [WORD ...]`. These are not tests."""
