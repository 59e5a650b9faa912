"""Which parents K2 tries. Trying all costs the square of the columns, so a wide table's variables
each keep a few (the sparse candidates of Friedman, Nachman and Pe'er 1999)."""

from collections.abc import Sequence

import numpy as np

from ..limits import slabs
from ..records import Array

WIDE = 200  # variables with more than one state
CANDIDATES = 20


def possible_parents(codes: Array, sizes: Sequence[int], class_node: int) -> list[list[int]]:
    """For each variable, those before it. In a wide table, only the class and the `CANDIDATES`
    whose codes are most correlated with its own within the classes."""
    varying = np.flatnonzero(np.array(sizes) > 1)
    possible: list[list[int]] = [[] for _ in sizes]
    if len(varying) <= WIDE:
        for i, v in enumerate(varying):
            possible[v] = varying[:i].tolist()
        return possible
    z = _standardised(codes.T[varying], codes[:, class_node])
    for part in slabs(len(z), len(z), size=2**21):
        strengths = np.abs(z[part] @ z[: part.stop].T)
        strengths[:, np.flatnonzero(varying[: part.stop] == class_node)] = np.inf
        for i, strength in enumerate(strengths, part.start):
            best = np.arange(i)
            if i > CANDIDATES:
                best = np.sort(np.argpartition(-strength[:i], CANDIDATES)[: CANDIDATES + 1])
            possible[varying[i]] = varying[best].tolist()
    return possible


def _standardised(codes: Array, classes: Array) -> Array:
    """Variables x rows, each of length 1 and centred in every class, with 0 for missing."""
    z = np.zeros(codes.shape, dtype=np.float32)
    for c in np.unique(classes):
        own = codes[:, classes == c].astype(np.float32)
        known = own >= 0
        mean = (own * known).sum(axis=1) / np.maximum(known.sum(axis=1, dtype=np.float32), 1)
        z[:, classes == c] = (own - mean[:, None]) * known
    return np.asarray(z / np.maximum(np.linalg.norm(z, axis=1, keepdims=True), 1e-30))
