"""Independent checks of resampled rows and fitted models."""
