"""Against the better of scikit-learn's brute force and k-d tree."""

from functools import partial

from sklearn.neighbors import NearestNeighbors

import refimpl as ri

from .harness import Case, close, table

SIZES = ["2000x3", "20000x3", "200000x3", "3000x6", "60000x6", "2000x12", "30000x12", "2000x50"]
SIZES += ["25000x50", "2000x300", "12000x300", "mammography", "50000x5 repeats"]


def ours(x):
    return ri.nearest(x, k=5)[1]


def theirs(x, **settings):
    return NearestNeighbors(n_neighbors=5, **settings).fit(x).kneighbors()[0]


def cases():
    for name in SIZES:
        x = table(name)[0]
        ways = [("brute", 2)] * (len(x) <= 30_000) + [("kd_tree", 1), ("kd_tree", 2)] * (
            x.shape[1] < 10
        )
        peers = [partial(theirs, x, algorithm=way, n_jobs=jobs) for way, jobs in ways]
        yield Case(f"nearest, {name}", 1, partial(ours, x), peers, close(1e-6), family="nearest")
    x = table("hypothyroid")[0]
    peer = partial(theirs, x, metric="nan_euclidean", n_jobs=2)
    yield Case(
        "nearest, hypothyroid (missing values)",
        1,
        partial(ours, x),
        [peer],
        close(1e-4),
        family="nearest",
    )
