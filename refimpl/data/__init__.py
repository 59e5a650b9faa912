"""The Dataset, its construction, folds, and what is learned to prepare it."""
