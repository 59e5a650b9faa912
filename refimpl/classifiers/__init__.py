"""The model contract, one file per method, and their solvers."""
