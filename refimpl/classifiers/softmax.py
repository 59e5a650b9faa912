"""From scores to probabilities. Classes run along the second-last axis and rows along the last.

A logit is a class's score less the first class's, so two classes need one logit.
"""

import numpy as np

from ..records import Array


def softmax(scores: Array) -> Array:
    """exp(score), normalised over the classes."""
    p: Array = scores - scores.max(axis=-2, keepdims=True)
    np.exp(p, out=p)
    p /= p.sum(axis=-2, keepdims=True)
    return p


def from_logits(logits: Array) -> Array:
    """The probabilities of all classes."""
    if logits.shape[-2] != 1:
        return softmax(_scores(logits))
    p = np.ones((*logits.shape[:-2], 2, logits.shape[-1]))
    odds = np.exp(np.minimum(logits, 700, dtype=float), out=p[..., 1:, :])  # one exp, not two
    p /= 1 + odds
    return p


def later_classes(logits: Array) -> Array:
    """The probabilities of the classes that have a logit."""
    if logits.shape[-2] != 1:
        return from_logits(logits)[..., 1:, :]
    p: Array = np.tanh(logits * 0.5)  # the logistic function, in a form that cannot overflow
    p += 1
    p *= 0.5
    return p


def cross_entropy(logits: Array, targets: Array) -> Array:
    """Each row's loss, given the targets of the classes that have a logit."""
    if logits.shape[-2] == 1:
        logit, target = logits[..., 0, :], targets[..., 0, :]
        size = np.abs(logit)
        return np.asarray(np.log(1 + np.exp(-size)) + (size + logit) / 2 - target * logit)
    top = logits.max(axis=-2, initial=0)
    total = np.exp(-top) + np.exp(logits - top[..., None, :]).sum(axis=-2)
    return np.asarray(top + np.log(total) - (targets * logits).sum(axis=-2))


def _scores(logits: Array) -> Array:
    first = np.zeros((*logits.shape[:-2], 1, logits.shape[-1]), dtype=logits.dtype)
    return np.concatenate([first, logits], axis=-2)


def with_ones(z: Array) -> Array:
    """Columns x rows, under a first row of ones that carries the intercept."""
    inputs = np.empty((z.shape[1] + 1, len(z)))
    inputs[0], inputs[1:] = 1, z.T
    return inputs
