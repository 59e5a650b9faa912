"""From scores to probabilities. Classes run along the last axis.

A *logit* is a class's score less the first class's, so k classes need k - 1 logits.
"""

import numpy as np

from .arrays import Array


@np.errstate(over="ignore")  # 1 / inf is the right answer
def sigmoid(z: Array) -> Array:
    """The logistic function."""
    p: Array = 1 / (1 + np.exp(-z))
    return p


def softmax(scores: Array) -> Array:
    """exp(score), normalised over the classes."""
    e: Array = np.exp(scores - scores.max(axis=-1, keepdims=True))
    e /= e.sum(axis=-1, keepdims=True)
    return e


def log_softmax(scores: Array) -> Array:
    """The logarithm of `softmax`, which stays finite where a probability would round to 0."""
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


def as_scores(logits: Array) -> Array:
    """[..., n, k - 1] -> [..., n, k]: the logits after a score of 0 for the first class."""
    *stack, n, m = logits.shape
    # Stored class by class: numpy reduces over a few long runs far quicker than over many short.
    scores = np.zeros((*stack, m + 1, n), dtype=logits.dtype).mT
    scores[..., 1:] = logits
    return scores


def from_logits(logits: Array) -> Array:
    """[..., k - 1] -> [..., k]: the probabilities of all the classes."""
    if logits.shape[-1] == 1:
        return sigmoid(np.concatenate([-logits, logits], axis=-1))
    return softmax(as_scores(logits))


def expected(logits: Array) -> Array:
    """[..., k - 1] -> [..., k - 1]: the probabilities of the classes that have a logit."""
    return sigmoid(logits) if logits.shape[-1] == 1 else from_logits(logits)[..., 1:]


def cross_entropy(logits: Array, y: Array) -> Array:
    """Each row's loss, where `y` holds the targets of the classes that have a logit.

    Its derivative by the logits is `expected(logits) - y`.
    """
    if logits.shape[-1] == 1:
        z = logits[..., 0]
        return np.asarray(np.log(1 + np.exp(-np.abs(z))) + np.maximum(z, 0) - y[..., 0] * z)
    return np.asarray(-log_softmax(as_scores(logits))[..., 0] - (y * logits).sum(axis=-1))
