"""`fit_best` and the ensembles against untuned peers, on the same folds of real tables."""

import hashlib
import json
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from imblearn.ensemble import (
    BalancedRandomForestClassifier,
    EasyEnsembleClassifier,
    RUSBoostClassifier,
)
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder

import refimpl as ri
from refimpl.evaluation.jobs import Failure, attempt
from refimpl.evaluation.methods import LEARNERS

from ..support import ROOT
from .keel import keel_tables, source_of

SHARED = ROOT.parent / "shared" / "data"
CACHE = Path(tempfile.gettempdir()) / "refimpl-peer-scores"  # delete it after upgrading a peer
BUNDLED = ("haberman", "hepatitis", "hypothyroid", "spectf", "bone-marrow")
CTG = {"group": "FileName", "drop": [*"ABCDE", "AD", "DE", "LD", "FS", "SUSP", "CLASS"]}
FILES = {
    "mammography.csv": {},
    "sick.arff": {},
    "risk_factors_cervical_cancer.csv": {"drop": ["Hinselmann", "Schiller", "Cytology"]},
    "ThoraricSurgery.arff": {},
    "chronic_kidney_disease_full.arff": {},
    "haberman_discretised_keel.dat": {},
    "heart_disease_uci.csv": {"positive": [1, 2, 3, 4]},
    "golub.csv.gz": {"target": "cancer"},
    "ctg_semicolon.csv": {"positive": [2, 3]},
    "ctg_full.csv": CTG | {"positive": 3},
    "diabetic_data.csv.gz": {"positive": "<30", "group": "patient_nbr"},
}
PEERS = {
    "random forest": RandomForestClassifier,
    "extra trees": ExtraTreesClassifier,
    "balanced forest": BalancedRandomForestClassifier,
    "LightGBM": partial(LGBMClassifier, n_jobs=1, verbose=-1),
}


class Peer:
    """An untuned estimator. LightGBM takes categories; the others get up to 30 dummies of each."""

    def __init__(self, make, data, *, rng):
        self.schema, self.estimator = data.schema, make(random_state=0)
        categories = np.flatnonzero(data.categorical).tolist()
        if isinstance(self.estimator, LGBMClassifier):
            self.prepare = np.asarray
            self.estimator.fit(data.encoded, data.class_index, categorical_feature=categories)
            return
        dummies = OneHotEncoder(drop="if_binary", handle_unknown="ignore", max_categories=30)
        numbers = "passthrough" if make in PEERS.values() else SimpleImputer()  # AdaBoost's need
        columns = make_column_transformer(
            (dummies, categories), remainder=numbers, sparse_threshold=0
        )
        self.prepare = columns.transform
        self.estimator.fit(columns.fit_transform(data.encoded), data.class_index)

    def probabilities(self, encoded):
        with warnings.catch_warnings(action="ignore"):
            return self.estimator.predict_proba(self.prepare(encoded))


def _scores(learner, data, pool):
    folds = 5 if len(data) < 50_000 else 3
    scores = ri.cross_validate(learner, data, folds=folds, executor=pool, rng=0)
    return scores.auc, scores.average_precision


def _peer_scores(name, make, data, pool):
    fold = ri.assign_folds(data, 5, rng=0)  # so that a change in how rows are split shows
    arrays = data.encoded, data.class_index, data.categorical, fold
    key = hashlib.sha256(name.encode() + b"".join(a.tobytes() for a in arrays)).hexdigest()
    if not (CACHE / key).exists():
        CACHE.mkdir(exist_ok=True)
        (CACHE / key).write_text(json.dumps(_scores(partial(Peer, make), data, pool)))
    return json.loads((CACHE / key).read_text())


def _medical_tables():
    tables = {name: ri.read_table(name) for name in BUNDLED}
    return tables | {name: ri.read_table(SHARED / name, **how) for name, how in FILES.items()}


def _cells(pairs):
    return [f"{auc:.3f}, {precision:.3f}".removesuffix(", nan") for auc, precision in pairs]


def best_against_peers(pool):
    """AUC and average precision by 5-fold cross-validation; 3-fold on diabetic_data."""
    ours = {"fit_best": ri.fit_best, "forest": ri.fit_forest, "boosting": ri.fit_boosting}

    def row(data):
        theirs = [_peer_scores(name, make, data, pool) for name, make in PEERS.items()]
        return [_scores(learner, data, pool) for learner in ours.values()] + theirs

    medical, keel = (
        {name: row(data) for name, data in tables.items()}
        for tables in (_medical_tables(), keel_tables())
    )
    sources = [
        np.mean([found for name, found in keel.items() if source_of(name) == source], axis=0)
        for source in sorted(set(map(source_of, keel)))
    ]
    yield ["Tables", *ours, *PEERS]
    for title, rows in (
        ("in all", [*medical.values(), *keel.values()]),
        ("bundled or shared", list(medical.values())),
        ("from KEEL", list(keel.values())),
        ("sources of those", sources),
    ):
        yield [f"{len(rows)} {title}", *_cells(np.mean(rows, axis=0))]
    for name, found in medical.items():
        yield [name, *_cells(found)]
    three_classes = ri.read_table(SHARED / "ctg_full.csv", **CTG)
    yield ["ctg_full.csv, three classes", *_cells(row(three_classes))]


def boosting_on_readmissions(pool):
    """Boosting alone on diabetic_data, by patient, in ten folds."""
    data = ri.read_table(SHARED / "diabetic_data.csv.gz", **FILES["diabetic_data.csv.gz"])
    scores = ri.cross_validate(ri.fit_boosting, data, executor=pool, rng=0)
    yield ["AUC", "95% interval"]
    yield [f"{scores.auc:.4f}", "{:.3f} to {:.3f}".format(*scores.interval("auc"))]


def imbalanced_ensembles(pool):
    """AUC and average precision on the real bundled tables."""
    learners = {
        "forest": ri.fit_forest,
        "balanced-forest": LEARNERS["balanced-forest"],
        "imbalanced-learn's forest": partial(Peer, BalancedRandomForestClassifier),
        "easy-ensemble": LEARNERS["easy-ensemble"],
        "imbalanced-learn's EasyEnsemble": partial(Peer, EasyEnsembleClassifier),
        "rusboost": LEARNERS["rusboost"],
        "imbalanced-learn's RUSBoost": partial(Peer, RUSBoostClassifier),
        "smoteboost": LEARNERS["smoteboost"],
    }
    tables = [ri.read_table(name) for name in BUNDLED]
    yield ["Classifier", *BUNDLED]
    for name, learner in learners.items():
        found = [attempt(partial(_scores, learner, data, pool)) for data in tables]
        yield [name, *("fails" if isinstance(f, Failure) else _cells([f])[0] for f in found)]
