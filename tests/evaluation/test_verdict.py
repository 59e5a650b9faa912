"""The verdict's rules on made-up scores, and its findings on tables whose truth is known."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import refimpl as ri
from refimpl.evaluation.comparison import default_repeats
from refimpl.evaluation.statistics import holm, over_folds
from refimpl.evaluation.verdict import judge
from refimpl.evaluation.wording import worded
from refimpl.metrics.catalogue import METRICS, Metric

from ..support import blobs, mixed, refuses


def made_up(cells, positives=1000, spread=0.001):
    """Results with given (metric, AUC) means, and this much noise from fold to fold."""
    data = ri.dataset(*blobs((2 * positives, positives)))
    template = ri.compare(data, [], "naive-bayes", repeats=1, rng=0).results[0]
    rng, results = np.random.default_rng(0), []
    for (classifier, sampler), (value, auc) in cells.items():
        scores = replace(template.scores)
        for name, metric in METRICS.items():
            mean = auc if name == "auc" else value
            scores._estimates[metric] = over_folds(rng.normal(0, spread, 10), 1 / 9, mean)
        results.append(replace(template, classifier=classifier, sampler=sampler, scores=scores))
    return results


def verdict_on(results, metric="g_mean", margin=0.01):
    return worded(judge(results, METRICS[metric], margin), ["remark"])


CELLS = {
    ("a", "none"): (0.2, 0.8), ("a", "threshold"): (0.6, 0.8), ("a", "up"): (0.9, 0.8),
    ("a", "also"): (0.8, 0.8), ("a", "guess"): (0.95, 0.5), ("a", "down"): (0.4, 0.5),
    ("b", "none"): (0.7, 0.8), ("b", "same"): (0.7, 0.8), ("b", "tiny"): (0.706, 0.8),
    ("c", "none"): (0.3, 0.8), ("c", "backwards"): (0.9, 0.2),
}  # fmt: skip


def test_the_rules_of_the_verdict():
    verdict = verdict_on(made_up(CELLS))
    assert [d.baseline.sampler for d in verdict.within] == ["threshold"] * 4 + ["none"] * 3
    assert [d.p_value for d in verdict.within] == approx(
        holm([d.estimate.p_value for d in verdict.within])
    )
    assert [d.finding for d in verdict.within] == [
        "better", "better", "not distinguishable", "worse",
        "not distinguishable", "slightly better", "not distinguishable",
    ]  # fmt: skip
    assert [line.split(" (95%")[0] for line in verdict.lines[:5]] == [
        "Does balancing improve g-mean by 0.01 or more?",
        "  a: helps; up changes it by +0.300",
        "  b: no useful gain; no method gains more than 0.008.",
        "  c: undecided; a method may gain up to 0.602.",
        "a with up beats the best unbalanced model, b (g-mean 0.700), by +0.200",
    ]
    assert verdict.lines[1].endswith("; also better with also; worse with down.")
    assert verdict.lines[-2:] == ("remark", "What to use: a with up, with its risks recalibrated.")


def test_the_margin_decides_what_is_useful():
    results = made_up(CELLS)[6:9]
    findings = [verdict_on(results, margin=m).classifiers[0].finding for m in (0.005, 0.007, 0.01)]
    assert findings == ["helps", "undecided", "no useful gain"]
    assert not verdict_on(results).claims_gain
    assert verdict_on(results).lines[-1].startswith("What to use: b without balancing")


def test_a_lower_brier_score_is_the_gain():
    results = made_up(CELLS)
    verdict = verdict_on(results, "brier")
    assert verdict.best_unbalanced is results[0]
    assert verdict.lines[1] == (
        "  a: no useful gain; no method gains anything; worse with guess, up, also and 1 more."
    )


def test_the_bound_and_the_interval_by_hand():
    result = ri.compare(ri.dataset(*blobs((200, 50), shift=0.7)), "smote", "knn", rng=0)
    y, gaps = result.splits.data.class_index, []
    with_smote, without = (result.result(s, "knn").scores.probabilities for s in ("smote", "none"))
    for fold, a, b in zip(result.splits.fold, with_smote[..., 1], without[..., 1]):
        held = [fold == f for f in range(10)]
        gaps += [ri.auc(y[rows], a[rows]) - ri.auc(y[rows], b[rows]) for rows in held]
    error = np.hypot(np.std(gaps, ddof=1) * (1 / 30 + 1 / 9) ** 0.5, 0.25 / 50)
    bound = np.mean(gaps) + 1.6991 * error  # t(0.95) on 29 degrees of freedom
    assert ri.to_dict(result)["verdict"]["classifiers"] == [
        {"classifier": "knn", "finding": "undecided", "largest_gain": approx(bound, abs=1e-5)}
    ]
    low, high = result.verdict.within[0].estimate.interval
    assert high - low == approx(2 * 2.0452 * error, abs=1e-5)
    assert f"{low:+.3f}..{high:+.3f}" in str(result) and str(result.verdict) in str(result)


def test_few_positives_decide_nothing_and_a_patients_rows_count_once():
    cells = {key: CELLS[key] for key in [("a", "none"), ("a", "up")]}
    assert verdict_on(made_up(cells, positives=10)).claims_gain
    few = verdict_on(made_up(cells, positives=9))
    assert not few.claims_gain and "too few positives" in few.lines[0]
    assert few.classifiers[0].finding == "undecided" and np.isnan(few.classifiers[0].largest_gain)
    x, y = blobs((45, 9))
    visits = np.repeat(x, 4, axis=0) + blobs((216,), seed=1)[0] / 10
    data = ri.dataset(visits, np.repeat(y, 4), groups=np.arange(216) // 4)
    assert "worth 9 independent rows" in str(ri.compare(data, "smote", "knn", rng=0).verdict)


def test_an_undefined_score_is_never_the_best_and_decides_nothing():
    results = made_up(
        {("a", "none"): (np.nan, 0.8), ("a", "threshold"): (0.1, 0.8), ("a", "x"): (0.1, 0.8)}
    )
    assert verdict_on(results, "precision").best_unbalanced is results[1]
    assert "a: undecided; precision or its error is undefined" in str(
        verdict_on(results[::2], "precision")
    )
    assert verdict_on(results[:2]).lines[0].startswith("No balancing method was tested")


def test_a_planted_gain_is_found():
    """With 2% positives, a pruned tree has nothing to split on until the classes are balanced."""
    data = ri.dataset(*blobs((2940, 60), 4, 0.7))
    verdict = ri.compare(data, "random-undersample", "c45,logistic", rng=0).verdict
    assert verdict.classifiers[0].finding == "helps" != verdict.classifiers[1].finding
    assert verdict.lines[3].startswith("Nothing is shown to beat the best unbalanced model, logis")
    assert verdict.lines[4].startswith("Balancing inflates risks: 2.0% of rows are of class 1, ")
    assert verdict.lines[-1].startswith("What to use: logistic without balancing")


def test_ruined_risks_are_reported_though_the_ranking_is_unchanged():
    result = ri.compare(ri.dataset(*blobs((5700, 300), 4, 0.6)), "smote", "logistic", rng=0)
    before, after = (result.result(s, "logistic").scores.brier for s in ("none", "smote"))
    assert result.verdict.classifiers[0].finding == "no useful gain" and after > 3 * before
    assert f"Brier score goes from {before:.3f} to {after:.3f}" in str(result.verdict)
    cleaned = ri.compare(ri.dataset(*blobs((300, 100))), "tomek-links", "logistic", rng=0)
    assert "inflates" not in str(cleaned.verdict)


@pytest.mark.parametrize("metric", ["auc", "g_mean", "sensitivity"])
def test_noise_gives_no_gain(metric):
    for seed in range(5):
        data = ri.dataset(*blobs((480, 20), 4, 0, seed))
        verdict = ri.compare(data, "random-undersample", "c45", metric=metric, rng=seed).verdict
        assert not verdict.claims_gain
        assert verdict.lines[-1].startswith("What to use: none of these models")


@pytest.mark.parametrize("wrap", [ri.with_sampler, ri.bagged])
def test_a_classifier_that_balances_inside_is_never_the_best_unbalanced(wrap):
    data = ri.dataset(*blobs((1470, 30), 4, 1.0))
    inside = wrap(ri.random_undersample, ri.fit_logistic)
    classifiers = {"hidden": lambda d, rng: inside(d, rng=rng), "knn": "knn:k=1"}
    verdict = ri.compare(data, [], classifiers, repeats=1, rng=0).verdict
    assert verdict.best_unbalanced.classifier == "knn"
    assert verdict.lines[-1] == "What to use: hidden, with its risks recalibrated."
    assert ri.compare(data, [], [inside], repeats=1, rng=0).verdict.best_unbalanced is None


def miss_rate(table):
    return table[1, 0] / table[1].sum()


def test_a_users_own_metric_is_judged_like_ours():
    data = mixed((120, 40), positive=0)
    ours = ri.compare(data, "smote", "logistic", metric="sensitivity", rng=0)
    sensitivity = METRICS["sensitivity"]
    misses = Metric("misses", miss_rate, False, "counts", caution=sensitivity.caution)
    own = pickle.loads(pickle.dumps(ri.compare(data, "smote", "logistic", metric=misses, rng=0)))
    assert own.verdict.classifiers[0].largest_gain == approx(
        ours.verdict.classifiers[0].largest_gain
    )
    assert ri.to_dict(own)["results"][0]["misses"] == approx(1 - ours.results[0].scores.sensitivity)
    assert "misses_low" in ri.to_csv(own) and "improve misses by" in str(own)
    squared = Metric("squared", lambda y, risk: np.mean((y - risk) ** 2), higher_is_better=False)
    assert own.results[0].scores.estimate(squared).value == approx(own.results[0].scores.brier)
    with refuses("takes must be one of"):
        Metric("m", miss_rate, True, "labels")


def test_repeats_fall_as_the_positives_and_the_table_grow():
    sizes = [(100, 3), (500, 3), (2000, 3), (100, 1000)]
    repeats = [default_repeats(ri.dataset(*blobs((2 * n, n), width))) for n, width in sizes]
    assert repeats == [3, 2, 1, 1]
