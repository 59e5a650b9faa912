"""The verdict and its intervals, on synthetic tables whose truth is known.

A cell's truth is its mean performance on fresh rows, over fits to many tables of a training fold's
size. Rates are percentages.
"""

from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

import refimpl as ri
from refimpl.evaluation.validation import MEASURES, validate
from refimpl.evaluation.verdict import judge
from refimpl.metrics.catalogue import METRICS

EVERY = {"logistic": 1, "naive-bayes": 1, "knn": 1, "c45": 2, "forest": 4}  # tables: some are slow
TABLES = {30: 20, 100: 12, 300: 8}  # of each world, by the number of positives
FITS_FOR_TRUTH, FRESH_POSITIVES = 16, 400
NO_GAIN = 0.002  # the truth has a small error of its own, so this much counts as none
WORLDS = {  # negatives for each positive
    "noise": 7,
    "weak": 3,
    "strong": 11,
    "rare": 19,
    "mixed": 5,
    "visits": 4,
}


def draw(world, positives, rng, negatives=None):
    """A table with this many positive patients. Only in "visits" has a patient several rows."""
    y = np.repeat([0, 1], [negatives or WORLDS[world] * positives, positives])
    x, patient = rng.normal(size=(len(y), 6)), np.arange(len(y))
    if world == "visits":
        patient = np.repeat(patient, rng.integers(1, 5, len(y)))
        x, y = 0.9 * x[patient] + 0.44 * rng.normal(size=(len(patient), 6)), y[patient]
    separation = {"noise": 0, "weak": 0.75, "strong": 2.5, "rare": 1.7}.get(world, 1.4)
    x += separation * y[:, None] * np.array([0.6, 0.6, 0.4, 0.3, 0.17, 0])
    x[:, 5] += x[:, 0]  # correlated, so that naive Bayes is wrong
    columns = dict(zip("abcdef", x.T))
    if world == "mixed":  # a skewed column with gaps, a level, and an effect on the spread
        columns["b"] = np.where(rng.random(len(y)) < 0.15, np.nan, np.exp(x[:, 1]))
        columns["c"] = np.array(["low", "middle", "high"])[np.digitize(x[:, 2], [0, 1])]
        columns["e"] = x[:, 4] * (1 + y)
    return ri.dataset(columns, y, groups=patient if world == "visits" else None)


def simulate(world, positives, number):
    """The cells of a default comparison on one table."""
    rng = np.random.default_rng([0, list(WORLDS).index(world), positives, number])
    classifiers = [name for name, every in EVERY.items() if number % every == 0]
    return ri.compare(draw(world, positives, rng), None, classifiers, rng=rng).results


def on_fresh_rows(world, positives, number):
    """How each cell does on fresh rows, once fitted to a table of a training fold's size."""
    rng = np.random.default_rng([1, list(WORLDS).index(world), positives, number])
    train, fresh = draw(world, positives * 9 // 10, rng), draw(world, FRESH_POSITIVES, rng)
    found = {}
    for cell in ri.compare(
        train, None, EVERY.keys(), test=replace(fresh, groups=None), rng=rng
    ).results:
        table = ri.confusion(fresh.class_index, cell.scores.decided[0]).counts / len(fresh)
        found[cell.name] = {
            name: table
            if metric.takes == "counts"
            else metric.function(fresh.class_index == 1, cell.scores.probabilities[0, :, 1])
            for name, metric in METRICS.items()
        }
    return found


def truth(fresh, cell, metric):
    """The mean over the fits. A metric of counts is that of their mean confusion table."""
    mean = np.mean([found[cell.name][metric.name] for found in fresh], axis=0)
    return metric.function(mean) if metric.takes == "counts" else mean


def outcomes(results, true_values, metric, margin=0.01):
    """`(what, classifier, whether it happened)` for each thing that a table's verdict says."""
    true = {cell: metric.direction * true_values[cell] for cell in results}
    verdict = judge(results, metric, margin)

    def true_gain(cell, classifiers):
        rivals = [r for r in results if not r.is_balanced and r.classifier in classifiers]
        return true[cell] - np.nanmax([true[r] for r in rivals] + [-np.inf])

    claims = [(d, [d.result.classifier]) for d in verdict.within]
    claims += [(d, {r.classifier for r in results}) for d in verdict.against_best]
    wrong = [true_gain(d.result, among) <= NO_GAIN for d, among in claims if d.finding == "better"]
    yield "false gain", None, any(wrong)
    for found in verdict.classifiers:
        best = max(true_gain(d.result, [found.classifier]) for d in found.differences)
        yield "bound too low", found.classifier, found.largest_gain < best
        yield "decided", found.classifier, found.finding != "undecided"


def tally(tables, fresh, metric, margin=0.01, samplers=None):
    """`{(what, classifier): [...]}` over the tables of one world and size."""
    found = defaultdict(list)
    for results in tables:
        true = {cell: truth(fresh, cell, metric) for cell in results}
        kept = [r for r in results if not r.is_balanced or not samplers or r.sampler in samplers]
        for what, classifier, happened in outcomes(kept, true, metric, margin):
            found[what, classifier].append(happened)
        for cell in kept:
            low, high = cell.scores.interval(metric)
            if not np.isnan(low + true[cell]):
                found["covered", cell.classifier].append(low <= true[cell] <= high)
    return found


def rows_of_figures(runs):
    """The docs' tables, from `{positives: {world: (tables, results on fresh rows)}}`."""

    def pooled(positives, metric, worlds=WORLDS, **settings):
        found = defaultdict(list)
        for world in worlds:
            for key, events in tally(*runs[positives][world], metric, **settings).items():
                found[key] += events
        return found

    def rates(found, what):
        return {c: 100 * np.mean(events) for (w, c), events in found.items() if w == what}

    yield ["Metric", "Positives", "False gains", "Bound too low", "Covered", "Least covered"]
    for metric in METRICS.values():
        for positives in runs:
            found = pooled(positives, metric)
            wrong, low, covered = (
                found["false gain", None],
                *(list(rates(found, what).values()) for what in ("bound too low", "covered")),
            )
            figures = f"{np.mean(low):.1f} (worst {max(low):.1f})", f"{np.mean(covered):.1f}"
            yield [
                metric,
                positives,
                f"{sum(wrong)} of {len(wrong)}",
                *figures,
                f"{min(covered):.1f}",
            ]
    for metric in METRICS.values():
        grouped = defaultdict(list)
        for positives in runs:
            for (what, _), events in pooled(positives, metric, ["visits"]).items():
                grouped[what] += events
        low, covered = (f"{100 * np.mean(grouped[w]):.1f}" for w in ("bound too low", "covered"))
        wrong = grouped["false gain"]
        yield [metric, "grouped", f"{sum(wrong)} of {len(wrong)}", low, covered, ""]
    with_signal = [world for world in WORLDS if world != "noise"]
    for positives, margin in ((30, 0.02), (100, 0.02), (300, 0.01)):
        for name, worlds in (("all worlds", WORLDS), ("without noise", with_signal)):
            decided = rates(pooled(positives, METRICS["auc"], worlds, margin=margin), "decided")
            each = ", ".join(f"{classifier} {rate:.0f}" for classifier, rate in decided.items())
            yield [
                "Decided on AUC",
                positives,
                margin,
                name,
                f"{np.mean([*decided.values()]):.0f}",
                each,
            ]


def verdict(pool):
    """False gains, bounds that are too low, coverage, and how often the verdict decides."""
    runs = defaultdict(dict)
    for positives, count in TABLES.items():
        for world in WORLDS:
            runs[positives][world] = (
                list(pool.map(partial(simulate, world, positives), range(count))),
                list(pool.map(partial(on_fresh_rows, world, positives), range(FITS_FOR_TRUTH))),
            )
    yield from rows_of_figures(runs)


def validation(_pool):
    """How often `validate`'s intervals cover a fixed model's values on very many fresh rows."""
    rng = np.random.default_rng(0)
    yield ["World", "Positives", *MEASURES]
    for world in ("weak", "strong", "visits"):
        model = ri.with_threshold(ri.fit_logistic)(draw(world, 100, rng), rng=rng)
        true = validate(model, draw(world, 50_000, rng)).overall.values
        for expected in (30, 100, 300):
            patients, covered = expected * (1 + WORLDS[world]), []
            for positives in rng.binomial(patients, expected / patients, 400):
                table = draw(world, positives, rng, negatives=patients - positives)
                ends = validate(model, table).overall.intervals
                covered.append([ends[name][0] <= true[name] <= ends[name][1] for name in MEASURES])
            yield [world, expected, *(f"{100 * rate:.1f}" for rate in np.mean(covered, axis=0))]
