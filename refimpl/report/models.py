"""What a model has learned, in words and small tables."""

from ..classifiers.model import Model, check_model, decision_weights, description, threshold
from ..classifiers.selected import Selected


def describe(model: Model) -> str:
    """What a model has learned, as it predicts.

    Args:
        model: what a learner or `load` returned, with any wrappers.

    Returns:
        Text: the outcome, the threshold, and the odds ratios, tree or network inside.

    >>> print(ri.describe(ri.fit_c45(ri.dataset({"dose": [1.5, 2.5, 7.5, 8.5]}, [0, 0, 1, 1]))))
    Predicts 'class' from 1 columns.
    Threshold: 1 above a probability of 0.5.
    C4.5 tree of 3 nodes:
    dose <= 2.5: 0 (2)
    dose > 2.5: 1 (2)
    """
    check_model(model)
    return "\n".join([headline(model), *description(model)])


def headline(model: Model) -> str:
    """What is predicted, by which method if it was chosen, and at which threshold."""
    schema, weights = model.schema, decision_weights(model)
    lines = [f"Predicts {schema.target!r} from {len(schema.names)} columns."]
    if (c := schema.positive_index) is None:
        pairs = ", ".join(f"{label!r} {w:.3g}" for label, w in zip(schema.classes, weights))
        lines.append(f"Decision: the largest probability times its weight ({pairs}).")
    else:
        lines.append(
            f"Threshold: {schema.classes[c]!r} above a probability of {threshold(model):.4g}."
        )
    if isinstance(model, Selected):
        lines.append(
            f"Chosen by inner cross-validation: {model.classifier}, sampler {model.sampler}."
        )
    return "\n".join(lines)
