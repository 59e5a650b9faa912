"""Tables, networks, saved models and bundled data."""
