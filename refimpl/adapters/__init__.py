"""Bridges to scikit-learn and imbalanced-learn. Neither is imported until a bridge is used."""

from .foreign import from_sklearn as from_sklearn
from .sampler import ImblearnSampler as ImblearnSampler
