"""The two papers' experiments and published figures."""
