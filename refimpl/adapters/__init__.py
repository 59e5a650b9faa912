"""Bridges to scikit-learn and imbalanced-learn. Neither is imported until a bridge is used."""
