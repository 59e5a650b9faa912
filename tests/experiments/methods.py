"""Which method does best: SMOTERAND's source of probabilities, and MDS on scarce data."""

import time
from functools import partial

import numpy as np

import refimpl as ri
from refimpl.data.align import align
from refimpl.evaluation.methods import SHORTCUTS

from ..benchmarks.harness import SHARED
from ..papers.stand_ins import stand_in
from .papers import each

REAL = ("hypothyroid", "hepatitis", "haberman", "spectf", "bone-marrow")
CLASSIFIERS = "logistic,naive-bayes,knn,c45"
SCARCE = {"asia": ("dysp", "yes"), "alarm": ("LVFAILURE", "TRUE"), "child": ("Disease", "TGA")}


def source_scores(source, name):
    data, samplers = ri.read_table(name), ["smote"]
    if source != "smote":
        samplers = [f"smoterand-{way}:probabilities={source}" for way in ("asc", "desc")]
    start = time.process_time()
    ri.smoterand_asc(data, probabilities=SHORTCUTS.get(source, np.ones(len(data))), rng=0)
    seconds = time.process_time() - start
    cells = [
        r.scores
        for r in ri.compare(data, samplers, CLASSIFIERS, folds=5, repeats=4, rng=0).results
        if r.is_balanced
    ]
    return np.mean([s.auc for s in cells]), np.mean([s.g_mean for s in cells]), seconds


def bases(sampler, source, name, **recipe):
    """The rows that new ones start from, over ten draws of a stand-in."""
    sampler = ri.smote if source == "smote" else partial(sampler, probabilities=SHORTCUTS[source])
    tables = [stand_in(name, seed, **recipe) for seed in range(10)]
    return np.vstack([data.encoded[sampler(data, rng=0).origin.base] for data in tables])


def sources(pool):
    """Means over ASC and DESC, four classifiers and the real bundled sets; 4 x 5 folds."""
    yield ["Source of p", "AUC", "g-mean", "CPU ms on hypothyroid", "ASC: depth", "DESC: noise"]
    for source in ("smote", *SHORTCUTS):
        figures = np.array(each(pool, partial(source_scores, source), REAL))
        on_border = bases(ri.smoterand_asc, source, "border", blur=0)
        yield [
            source,
            *(f"{v:.3f}" for v in figures.mean(axis=0)[:2]),
            f"{1000 * figures[0, 2]:.0f}",
            f"{0.5 - np.hypot(*(on_border - 1).T).mean():.3f}",
            f"{(bases(ri.smoterand_desc, source, 'corner').max(axis=1) <= 0.6).mean():.0%}",
        ]


def scarce_run(name, minority, seed):
    net, (target, state) = ri.read_bif(SHARED / "networks" / f"{name}.bif"), SCARCE[name]
    codes = ri.forward_sample(net, 60_000, rng=seed)
    columns = {
        v: np.array(own)[codes[:, j]] for j, (v, own) in enumerate(zip(net.names, net.states))
    }
    y = columns.pop(target) == state
    everything = ri.dataset(columns, y, target=target, categorical=list(columns))
    rare, common = np.flatnonzero(y), np.flatnonzero(~y)
    train, truth = everything[np.append(rare[:minority], common[:500])], everything[rare[50:]]
    test = everything[np.append(rare[50:2050], common[500:2500])]
    samplers = (
        partial(ri.mds, knowledge=ri.knowledge(required=net.arcs), max_parents=0, naive=False),
        ri.mds,
        ri.smote,
    )

    def pairs(data):
        """The joint frequencies of all pairs of columns, as blocks of one matrix."""
        sizes = [len(column.levels) for column in everything.schema.columns]
        flags = np.hstack([np.eye(n)[c.astype(int)] for n, c in zip(sizes, data.encoded.T)])
        return (
            flags.T
            @ flags
            / len(data)
            * (np.repeat(range(len(sizes)), sizes)[:, None] < np.repeat(range(len(sizes)), sizes))
        )

    figures, width = [], len(columns)
    for sampler in samplers:
        out = sampler(train, rng=seed).data
        g_mean = ri.g_mean(test.class_index == 1, ri.predict(ri.fit_logistic(out), test))
        distance = np.abs(pairs(align(out, everything.schema)[~out.real]) - pairs(truth)).sum()
        figures.append((g_mean, distance / (width * (width - 1))))
    return figures


def scarce(pool):
    """500 majority rows, 20 draws each: held-out g-mean of logistic regression, and the mean total
    variation distance of the new rows' column pairs from the true minority's."""
    methods = ("MDS, true arcs", "MDS, K2", "SMOTE")
    yield [
        "Network",
        "Minority rows",
        *(f"{what}: {m}" for what in ("g-mean", "distance") for m in methods),
    ]
    for name in SCARCE:
        for minority in (5, 10, 20, 50):
            means = np.mean(each(pool, partial(scarce_run, name, minority), range(20)), axis=0)
            yield [name, minority, *(f"{v:.3f}" for v in means.T.ravel())]


def correlation(pool):
    """Two columns that correlate at 0.94 and say nothing of the class: mean r of the new rows."""
    samplers = {"mds": ri.mds, "mds on MDL bins": partial(ri.mds, bins="mdl"), "smote": ri.smote}
    yield ["Rare rows of 400", *samplers]
    for rare in (15, 40):
        found = []
        for seed in range(20):
            rng = np.random.default_rng(seed)
            x = rng.multivariate_normal([0, 0], [[1, 0.94], [0.94, 1]], 400)
            data = ri.dataset(x, np.arange(400) < rare)
            new = [sampler(data, rng=rng).data.encoded[400:] for sampler in samplers.values()]
            found.append([np.corrcoef(rows.T)[0, 1] for rows in new])
        yield [rare, *(f"{r:.2f}" for r in np.mean(found, axis=0))]
