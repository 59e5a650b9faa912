"""Against imbalanced-learn, and smote-variants for the methods that it lacks."""

import logging
from functools import partial

import numpy as np
import smote_variants
from imblearn import combine, over_sampling as over, under_sampling as under
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

import refimpl as ri
from refimpl.evaluation.methods import SAMPLERS
from refimpl.settings import bind

from .harness import Case, table

logging.getLogger("smote_variants").disabled = True
UNSCALED = {name: bind(sampler, scale=False) for name, sampler in SAMPLERS.items()}
DRAW = np.random.default_rng(0)
MODE = {"kind_sel": "mode"}
PEERS = {
    "random-undersample": under.RandomUnderSampler,
    "random-oversample": over.RandomOverSampler,
    "borderline-smote": partial(over.BorderlineSMOTE, m_neighbors=5),
    "borderline-smote2": partial(over.BorderlineSMOTE, m_neighbors=5, kind="borderline-2"),
    "adasyn": over.ADASYN,
    "svm-smote": partial(over.SVMSMOTE, svm_estimator=SVC(kernel="poly", degree=2, coef0=1)),
    "kmeans-smote": partial(over.KMeansSMOTE, kmeans_estimator=50, cluster_balance_threshold=0.3),
    "safe-level-smote": smote_variants.Safe_Level_SMOTE,
    "polynom-fit-smote": smote_variants.polynom_fit_SMOTE_star,
    "prowsyn": smote_variants.ProWSyn,
    "near-miss": under.NearMiss,
    "near-miss2": partial(under.NearMiss, version=2),
    "near-miss3": partial(under.NearMiss, version=3),
    "cluster-centroids": partial(under.ClusterCentroids, estimator=KMeans(n_init=1)),
    "instance-hardness": partial(under.InstanceHardnessThreshold, estimator=LogisticRegression()),
    "tomek-links": under.TomekLinks,
    "edited-nearest-neighbours": partial(under.EditedNearestNeighbours, **MODE),
    "repeated-edited-nearest-neighbours": partial(under.RepeatedEditedNearestNeighbours, **MODE),
    "all-knn": partial(under.AllKNN, **MODE),
    "neighbourhood-cleaning": under.NeighbourhoodCleaningRule,
    "condensed-nearest-neighbour": under.CondensedNearestNeighbour,
    "one-sided-selection": under.OneSidedSelection,
    "smote-tomek": combine.SMOTETomek,
    "smote-enn": partial(
        combine.SMOTEENN, enn=under.EditedNearestNeighbours(sampling_strategy="all", **MODE)
    ),
    "smote-ipf": smote_variants.SMOTE_IPF,
}


def ours(name, x, y, **columns):
    """Like the peer, each run draws afresh: k-means' time depends on its luck."""
    return ri.to_arrays(UNSCALED[name](ri.dataset(x, y, **columns), rng=DRAW).data)


def theirs(make, x, y, jobs=1):
    peer = make()
    if jobs > 1 and hasattr(peer, "n_jobs"):
        peer.n_jobs = jobs
    return peer.fit_resample(x, y) if "imblearn" in type(peer).__module__ else peer.sample(x, y)


def alike(a, b, tolerance=0.35):
    """Class sizes. Ties, and rules that differ in detail, move them by a part of the input."""
    return np.abs(np.bincount(a[1]) - np.bincount(b[1])).max() <= tolerance * max(
        np.bincount(a[1]).max(), np.bincount(b[1]).max()
    )


def same_sizes(a, b):
    return alike(a, b, 0)


def smote_cases():
    for name in (
        "200x5",
        "spectf",
        "3000x20",
        "5000x12",
        "10000x30",
        "10000x100",
        "mammography",
        "9000x4 repeats",
        "100000x8",
        "100000x40",
        "1000000x8",
    ):
        x, y = table(name)
        searches = [5] + [
            NearestNeighbors(n_neighbors=6, n_jobs=2, algorithm=a)
            for a in ("kd_tree", "brute")[x.shape[1] > 15 :]
        ] * (len(x) > 50_000)
        peers = [partial(theirs, partial(over.SMOTE, k_neighbors=k), x, y) for k in searches]
        yield Case(
            f"smote, {name}",
            4 if len(x) < 12_000 else 2,
            partial(ours, "smote", x, y),
            peers,
            same_sizes,
        )
    x, y = table("10000x8")
    x, levels = np.hstack([x[:, :4], x[:, 4:].round()]), [4, 5, 6, 7]
    peer = partial(theirs, partial(over.SMOTENC, levels), x, y)
    for name in ("smote", "smote-nc"):
        yield Case(
            f"{name}, 10000x8 with categories",
            2,
            partial(ours, name, x, y, categorical=levels),
            [peer],
            same_sizes,
        )
    peer = partial(theirs, over.SMOTEN, x[:, 4:], y)
    yield Case(
        "smote-n, 10000x4",
        2,
        partial(ours, "smote-n", x[:, 4:], y, categorical=range(4)),
        [peer],
        same_sizes,
    )


def cases():
    yield from smote_cases()
    for name, make in PEERS.items():
        slow_peer = name in ("condensed-nearest-neighbour", "smote-ipf")
        sizes = ["carotid95", "2000x5"] if slow_peer else ["carotid95", "mammography"]
        sizes += (
            ["1000000x8"]
            if name.startswith("random")
            else ["30000x6"]
            * (not slow_peer and name not in ("svm-smote", "cluster-centroids", "prowsyn"))
        )
        for size in sizes[name == "kmeans-smote" :]:  # the peer finds no cluster in the first
            x, y = table(size)
            peers = [partial(theirs, make, x, y, jobs) for jobs in (1, 2)[: 1 + (len(x) > 5000)]]
            agree = (
                partial(alike, tolerance=0.6) if name == "svm-smote" else alike
            )  # it falls short
            yield Case(f"{name}, {size}", 2, partial(ours, name, x, y), peers, agree)
    x, y = table("mammography")
    yield Case(
        "class-weights, mammography", 2,
        lambda: ri.class_weights(ri.dataset(x, y)).data.weights,
        [lambda: compute_sample_weight("balanced", y)],
        lambda a, b: np.allclose(a / a.sum(), b / b.sum()),
    )  # fmt: skip
