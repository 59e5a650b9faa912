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

import refimpl as ri
from refimpl.evaluation.methods import SAMPLERS
from refimpl.settings import bind

from .harness import Case, table

logging.getLogger("smote_variants").disabled = True
UNSCALED = {name: bind(sampler, scale=False) for name, sampler in SAMPLERS.items()}
DRAW = np.random.default_rng(0)
MODE = {"kind_sel": "mode"}
# The peer gives each tree eight of the nine parts, which it memorises, so no row would be removed.
ONE_IN_EIGHT = {"n_estimators": 1, "max_samples": 1 / 8, "bootstrap": False}
TREE_ON_ONE_PART = ("sklearn.ensemble", "BaggingClassifier", ONE_IN_EIGHT)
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
    "smote-ipf": partial(smote_variants.SMOTE_IPF, classifier=TREE_ON_ONE_PART),
}
# Each is timed where the peer takes from 50 ms to a few seconds; by default that is 30000x6.
SIZES = {
    **dict.fromkeys(["random-undersample", "random-oversample", "polynom-fit-smote"], "1000000x8"),
    **dict.fromkeys(["svm-smote", "cluster-centroids", "near-miss2", "prowsyn"], "mammography"),
    **dict.fromkeys(["condensed-nearest-neighbour", "smote-ipf"], "2000x5"),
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


def case(label, ours, peers, agree=alike):
    return Case(label, 2, ours, peers, agree, family="samplers")


def smote_cases():
    for name in ("100000x8", "100000x40", "1000000x8"):
        x, y = table(name)
        search = NearestNeighbors(n_neighbors=6, n_jobs=2)
        peers = [partial(theirs, partial(over.SMOTE, k_neighbors=k), x, y) for k in (5, search)]
        yield case(f"smote, {name}", partial(ours, "smote", x, y), peers, same_sizes)
    for name in ("spectf", "10000x100"):  # the peer is too quick for a goal: we only keep up
        x, y = table(name)
        peer = partial(theirs, over.SMOTE, x, y)
        yield Case(f"smote, {name}", 1, partial(ours, "smote", x, y), [peer], same_sizes)
    x, y = table("10000x8")
    x, levels = np.hstack([x[:, :4], x[:, 4:].round()]), [4, 5, 6, 7]
    peer = partial(theirs, partial(over.SMOTENC, levels), x, y)
    mixed = partial(ours, "smote-nc", x, y, categorical=levels)
    yield case("smote-nc, 10000x8", mixed, [peer], same_sizes)
    nominal = partial(ours, "smote-n", x[:, 4:], y, categorical=range(4))
    yield case("smote-n, 10000x4", nominal, [partial(theirs, over.SMOTEN, x[:, 4:], y)], same_sizes)


def cases():
    yield from smote_cases()
    for name, make in PEERS.items():
        x, y = table(size := SIZES.get(name, "30000x6"))
        peers = [partial(theirs, make, x, y, jobs) for jobs in (1, 2)]
        agree = partial(alike, tolerance=0.6) if name == "svm-smote" else alike  # it falls short
        yield case(f"{name}, {size}", partial(ours, name, x, y), peers, agree)
