"""Check your answers to the course's exercises: python docs/course/check.py FILE

Each function in FILE that has an exercise's name is tried on many small random inputs, smallest
first. No answer is compared with a solution: it is held to the properties that define it.
"""

import itertools
import runpy
import sys

import numpy as np

import refimpl as ri


def auc(f, rng, n):
    y, score = np.arange(n + 1) % 3 == 0, rng.integers(4, size=n + 1) * 1.0
    yield {"y": y, "score": score}
    yield "a perfect ranking has AUC 1", f(y, y * 1.0) == 1
    yield "only the order of the scores matters", same(f(y, np.exp(score)), f(y, score))
    yield "reversing the scores gives 1 - AUC, ties included", same(f(y, -score), 1 - f(y, score))
    pairs = itertools.product(np.flatnonzero(y), np.flatnonzero(~y))
    each = [f(y[[i, j]], score[[i, j]]) for i, j in pairs]
    yield (
        "it is the mean over all pairs of a positive and a negative",
        same(f(y, score), np.mean(each)),
    )


def base_weights(f, rng, n):
    p = 0.5 + rng.random(n) / 2
    yield {"p": p}
    desc, asc = f(p, ascending=False) ** 0.25, f(p, ascending=True) ** 0.25
    yield (
        "DESC's preference is the chance that two draws from p agree",
        same(desc, p**2 + (1 - p) ** 2),
    )
    yield "the two preferences add up to 1.5", same(desc + asc, 1.5)
    floored = [f(1 - p, ascending=way) for way in (False, True)]
    yield "a misclassified row has the lowest weight in both", same(floored, 0.5**4)


def k2_score(f, rng, n):
    counts = rng.integers(n + 1, size=(rng.integers(1, 4), rng.integers(2, 4)))
    yield {"counts": counts}
    yield "no rows have probability 1", same(f(0 * counts), 0)
    j, k = rng.integers(counts.shape)
    more = counts.copy()
    more[j, k] += 1
    laplace = (counts[j, k] + 1) / (counts[j].sum() + counts.shape[1])
    yield "one more row multiplies it by Laplace's rule", same(f(more) - f(counts), np.log(laplace))


def gradients(f, rng, n):
    x, y = rng.normal(size=(n, 2)), rng.integers(2, size=n)
    w1, w2 = rng.normal(size=(2, 3)), rng.normal(size=3)
    yield {"w1": w1, "w2": w2, "x": x, "y": y}

    def loss(w1, w2):
        logit = np.tanh(x @ w1) @ w2
        return np.sum(np.logaddexp(0, logit) - y * logit)

    (g1, g2), h = f(w1, w2, x, y), 1e-6
    d1, d2 = rng.normal(size=w1.shape), rng.normal(size=w2.shape)
    slope2 = (loss(w1, w2 + h * d2) - loss(w1, w2 - h * d2)) / (2 * h)
    yield "the second gives the loss's slope along any change in w2", same(np.vdot(g2, d2), slope2)
    slope1 = (loss(w1 + h * d1, w2) - loss(w1 - h * d1, w2)) / (2 * h)
    yield "the first gives its slope along any change in w1", same(np.vdot(g1, d1), slope1)


def folds(f, rng, n):
    patient = rng.permutation(np.repeat(7 * np.arange(12 * n), rng.integers(1, 4, 12 * n)))
    yield {"patient": patient, "k": 3}
    fold = np.asarray(f(patient, 3, np.random.default_rng(0)))
    yield (
        "each row gets a fold from 0 to k - 1",
        len(fold) == len(patient) and set(fold) == {0, 1, 2},
    )
    yield "a patient's rows share a fold", len(set(zip(patient, fold))) == len(set(patient))
    sizes = [len(set(patient[fold == i])) for i in range(3)]
    yield "the folds have equally many patients, give or take one", np.ptp(sizes) <= 1
    again, *others = (f(patient, 3, np.random.default_rng(seed)) for seed in range(4))
    yield "the same seed gives the same folds", same(again, fold)
    yield "other seeds give other folds", not all(same(other, fold) for other in others)


def best_cut(f, rng, n):
    values, y = np.append([0, 5], rng.integers(6, size=n)) * 1.0, rng.integers(2, size=n + 2)
    yield {"values": values, "y": y}

    def impurity(cut):  # each side's rows times its Gini index
        return sum(2 * len(side) * side.var() for side in (y[values <= cut], y[values > cut]))

    cut = f(values, y)
    yield "both sides have rows", 0 <= cut < 5
    yield "the cut is no row's own value", cut not in values
    yield "no other cut is purer", all(impurity(cut) <= impurity(c) + 1e-9 for c in range(5))


def same(a, b):
    return np.allclose(a, b, rtol=1e-5, atol=1e-7)


def first_failure(properties, answer):
    """`properties` first yields its input, and then each claim with whether it holds."""
    rng = np.random.default_rng(0)
    for n in np.repeat(np.arange(1, 13), 10):
        claims = properties(answer, rng, n)
        given = [f"{name} = {np.asarray(value).tolist()}" for name, value in next(claims).items()]
        for claim, holds in claims:
            if not holds:
                return "\n    ".join([f"FAILED: {claim}", *given])
    return None


def failure(name, answer):
    if name == "smote":
        return "\n".join(map(str, ri.check_sampler(answer, expect="smote").counterexamples))
    return first_failure(globals()[name], answer)


EXERCISES = ("auc", "smote", "base_weights", "k2_score", "gradients", "folds", "best_cut")

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    answers = runpy.run_path(sys.argv[1])
    failures = {name: failure(name, answers[name]) for name in EXERCISES if name in answers}
    if not failures:
        sys.exit(f"{sys.argv[1]} defines none of {', '.join(EXERCISES)}")
    for name, problem in failures.items():
        print(f"{name}: {problem or 'all properties hold'}")
    sys.exit(any(failures.values()))
