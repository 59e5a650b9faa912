"""What a model has learned, in words and small tables."""

from collections.abc import Iterator

import numpy as np

from ..classifiers.bayes_net import BayesNet
from ..classifiers.c45 import Tree
from ..classifiers.knn import Knn
from ..classifiers.logistic import Logistic
from ..classifiers.mlp import Mlp
from ..classifiers.model import Model, decision_weights, description
from ..classifiers.naive_bayes import NaiveBayes
from ..classifiers.selected import Selected
from ..classifiers.svm import Svm
from ..text import aligned


def describe(model: Model) -> str:
    """The outcome, the threshold, and the odds ratios, tree or network inside."""
    return "\n".join([headline(model), *description(model)])


def headline(model: Model) -> str:
    """What is predicted, by which method if it was chosen, and at which threshold."""
    schema, weights = model.schema, decision_weights(model)
    lines = [f"Predicts {schema.target!r} from {len(schema.names)} columns."]
    if (c := schema.positive_index) is None:
        pairs = ", ".join(f"{label!r} {w:.3g}" for label, w in zip(schema.classes, weights))
        lines.append(f"Decision: the largest probability times its weight ({pairs}).")
    else:
        threshold = weights[1 - c] / weights.sum()
        lines.append(f"Threshold: {schema.classes[c]!r} above a probability of {threshold:.4g}.")
    if isinstance(model, Selected):
        lines.append(
            f"Chosen by inner cross-validation: {model.classifier}, sampler {model.sampler}."
        )
    return "\n".join(lines)


def _lines(model: object) -> Iterator[str]:
    match model:
        case Logistic():
            yield "Ridge logistic regression. Odds ratios (shrunk by the penalty):"
            yield aligned(_odds_ratios(model), left=2)
        case Tree():
            yield f"C4.5 tree of {len(model.column)} nodes:\n{model}"
        case BayesNet(network=net):
            yield "Bayesian network. Each variable, its states, and its parents:"
            for name, states, parents in zip(net.names, net.states, net.parents):
                given = " <- " * bool(parents) + ", ".join(net.names[p] for p in parents)
                yield f"  {name} ({' | '.join(states)}){given}"
        case NaiveBayes():
            yield "Naive Bayes. In each class, mean (SD) or the share of a level:"
            yield aligned(_class_summaries(model))
        case Svm(kernel=k):
            form = (
                f"({k.gamma:.3g} <a, b> + {k.coef0:g})^{k.degree}"
                if k.degree
                else f"exp(-{k.gamma:.3g} |a - b|^2)"
            )
            yield f"SVM with kernel {form}, c {model.c:g}, and {len(model.vectors):,} stored rows."
        case Mlp(loss_curve=curve):
            yield f"MLP of {len(model.first)} units; loss {curve[-1]:.4f} at epoch {len(curve)}."
        case Knn():
            yield f"{model.k} nearest neighbours among {len(model.points):,} stored rows."


def _odds_ratios(model: Logistic) -> list[list[str]]:
    schema, design = model.schema, model.design
    slopes, (first, *later) = model.coefficients[:, 1:] * design.factor, model.present.tolist()
    pairs = [(c, first) for c in later]
    if schema.positive_index == 0 and later:
        slopes, pairs = -slopes, [(first, later[0])]
    rows = [["column", "for", *(f"{schema.classes[a]} vs {schema.classes[b]}" for a, b in pairs)]]
    for j, column in enumerate(schema.columns):
        own, levels = np.flatnonzero(design.source == j), column.levels or ()
        if not design.factor[own].any():
            continue
        if column.levels is None:
            step = 10 ** np.floor(-np.log10(design.factor[own[0]]))  # a round step below one SD
            steps = [(f"+{step:g}", slopes[:, own[0]] * step)]
        elif len(own) == 1:
            steps = [(f"{levels[1]} vs {levels[0]}", slopes[:, own[0]])]
        else:
            usual = own[design.centre[own].argmax()]
            name = levels[design.level[usual]]
            steps = [
                (f"{levels[design.level[i]]} vs {name}", slopes[:, i] - slopes[:, usual])
                for i in own
                if i != usual
            ]
        rows += [
            [column.name, what, *(f"{v:.3g}" for v in np.exp(b.clip(-700, 700)))]
            for what, b in steps
        ]
    return rows


def _class_summaries(model: NaiveBayes) -> list[list[str]]:
    columns = model.schema.columns
    rows = [["", *map(str, model.schema.classes)], ["prior", *(f"{p:.3f}" for p in model.prior)]]
    sd = np.divide(1, model.factor, out=np.zeros(len(model.factor)), where=model.factor > 0)
    means, spreads = (model.centre + model.mean * sd).T, (np.sqrt(model.variance) * sd).T
    for column, mean, spread in zip((c for c in columns if c.levels is None), means, spreads):
        rows.append([column.name, *(f"{m:.4g} ({s:.3g})" for m, s in zip(mean, spread))])
    for column, table in zip((c for c in columns if c.levels is not None), model.tables):
        rows += [
            [f"{column.name} = {level}", *(f"{p:.3f}" for p in shares)]
            for level, shares in zip(column.levels or (), table.T)
        ]
    return rows
