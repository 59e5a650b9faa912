"""Data that many tests use."""

from pathlib import Path

import numpy as np
import pytest

import refimpl as ri

ROOT = next(p for p in Path(__file__).resolve().parents if (p / ".ci").is_dir())
WEKA_EXAMPLES = Path("/usr/share/doc/weka/examples")


def shared(name):
    """A public file that is not ours to ship."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"{name} is not beside the checkout")
    return path


def blobs(counts=(60, 15), width=3, shift=1.5, seed=0):
    """Gaussian classes without ties, as shuffled `(x, y)`."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    return rng.normal(size=(len(y), width)) + shift * y[:, None], y


def mixed(counts=(60, 20), seed=0, gaps=0.1, **settings):
    """A Dataset of two numbers, a level and a flag, with missing values."""
    x, y = blobs(counts, 4, 1.0, seed)
    columns = {
        "age": x[:, 0] * 10 + 50,
        "dose": x[:, 1],
        "site": np.array(["arm", "leg", "hip"], dtype=object)[np.digitize(x[:, 2], [0, 1])],
        "smoker": (x[:, 3] > 0.5) * 1.0,
    }
    rng = np.random.default_rng(seed + 1)
    for name in ("dose", "site", "smoker"):
        columns[name][rng.random(len(y)) < gaps] = np.nan
    return ri.dataset(columns, y, **settings)


def column(values):
    return np.array(values, dtype=float)[:, None]


def new_rows(out):
    return out.data.encoded[len(out.kept) :]


def refuses(pattern):
    return pytest.raises(ri.InputError, match=pattern)


def standardised(x):
    return (x - x.mean(axis=0)) / x.std(axis=0)


def asia():
    """The published network of Lauritzen and Spiegelhalter; each table is P(yes), P(no)."""

    def node(parents, yes):
        yes = np.array(yes, dtype=float)
        return ("yes", "no"), parents, np.stack([yes, 1 - yes], axis=-1)

    return ri.network(
        {
            "dysp": node(["bronc", "either"], [[0.9, 0.8], [0.7, 0.1]]),
            "xray": node(["either"], [0.98, 0.05]),
            "either": node(["lung", "tub"], [[1, 1], [1, 0]]),
            "bronc": node(["smoke"], [0.6, 0.3]),
            "lung": node(["smoke"], [0.1, 0.01]),
            "tub": node(["asia"], [0.05, 0.01]),
            "smoke": node([], 0.5),
            "asia": node([], 0.01),
        }
    )
