"""Networks and trees in Graphviz's DOT language."""

from collections.abc import Iterator

import numpy as np

from ..algorithms.bins import FAR
from ..bayesnet.network import Network
from ..classifiers.bayes_net import BayesNet
from ..classifiers.boosting import Boosting
from ..classifiers.c45 import Tree
from ..classifiers.ensemble import Ensemble
from ..classifiers.model import Model, check_model, nested
from ..errors import InputError, check_count

MOST_LEVELS = 6  # that are named on one branch


def to_dot(net: Network | Model, *, tree: int = 0) -> str:
    """Draw a network, a C4.5 tree, or one tree of an ensemble.

    Args:
        net: a network, or a model that holds a network or trees, under any wrappers.
        tree: which of a model's trees, counted from 0.

    Returns:
        Text in Graphviz's DOT language.

    >>> model = ri.fit_c45(ri.dataset({"age": [50, 55, 70, 75]}, ["well", "well", "ill", "ill"]))
    >>> print(ri.to_dot(model), end="")
    digraph tree {
      0 [label="age"];
      0 -> 1 [label="<= 55"];
      0 -> 2 [label="> 55"];
      1 [label="well (2)", shape=box];
      2 [label="ill (2)", shape=box];
    }
    """
    check_count("tree", tree, 0)
    if isinstance(net, Network):
        return _graph("network", _network(net))
    check_model(net)
    trees: list[Iterator[str]] = []  # none is drawn until it is read
    for part in nested(net):
        if isinstance(part, BayesNet):
            return to_dot(part.network)
        if isinstance(part, Tree):
            trees.append(_c45(part))
        elif isinstance(part, Ensemble):
            trees += [_member(part, root) for root in part.root.tolist()]
    if not trees:
        raise InputError("there is no network or tree in this model to draw")
    if tree >= len(trees):
        raise InputError(f"tree must be below {len(trees)}, the number of trees, not {tree}")
    return _graph("tree", trees[tree])


def _graph(name: str, lines: Iterator[str]) -> str:
    return f"digraph {name} {{\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _network(net: Network) -> Iterator[str]:
    yield from map(_quoted, net.names)
    yield from (f"{_quoted(parent)} -> {_quoted(child)}" for parent, child in net.arcs)


def _c45(model: Tree) -> Iterator[str]:
    parent = {0: 0}
    for node, j in enumerate(model.column.tolist()):
        if j < 0:
            yield f"{node} [label={_quoted(model.leaf_text(node, parent[node]))}, shape=box]"
            continue
        yield f"{node} [label={_quoted(model.schema.columns[j].name)}]"
        for child, test in model.tests(node):
            parent[child] = node
            yield f"{node} -> {child} [label={_quoted(test)}]"


def _member(model: Ensemble, root: int) -> Iterator[str]:
    """Nodes are numbered afresh, since a forest's trees share their equal leaves."""
    nodes = [root]
    for number, node in enumerate(nodes):  # breadth first: the list grows as it is read
        if node < 0:
            yield f"{number} [label={_quoted(_leaf(model, ~node))}, shape=box]"
            continue
        yield f"{number} [label={_quoted(model.schema.columns[model.column[node]].name)}]"
        for side, child in enumerate(model.child[node].tolist()):
            yield f"{number} -> {len(nodes)} [label={_quoted(_branch(model, node, side))}]"
            nodes.append(child)


def _leaf(model: Ensemble, leaf: int) -> str:
    labels, values = [model.schema.classes[c] for c in model.present], model.value[leaf]
    if isinstance(model, Boosting):  # what it adds to the log odds against the first class
        return ", ".join(f"{label} {step:+.3f}" for label, step in zip(labels[1:], values))
    return ", ".join(f"{label} {share:.3g}" for label, share in zip(labels, values) if share)


def _branch(model: Ensemble, split: int, right: int) -> str:
    """Which values take one side of a split."""
    j, threshold = model.column[split], model.threshold[split]
    levels, rank = model.schema.columns[j].levels, model.ranks[j]
    takes_missing = model.missing_right[split] if rank is None else rank[-1] > threshold
    if levels is not None:
        ranks = np.arange(len(levels)) if rank is None else rank[:-1]
        tests = [str(level) for level, r in zip(levels, ranks) if (r > threshold) == right]
        if len(tests) > MOST_LEVELS:
            tests[MOST_LEVELS:] = [f"{len(tests) - MOST_LEVELS} more"]
    elif abs(threshold) == FAR:
        tests = [] if takes_missing == right else ["any value"]
    else:
        tests = [f"{'>' if right else '<='} {threshold:.10g}"]
    return ", ".join([*tests, "missing"] if takes_missing == right else tests)
