"""The sampler contract and provenance, one file per method."""
