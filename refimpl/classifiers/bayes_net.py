"""A Bayesian network as a classifier: P(class | what is known), with the rest summed out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ..algorithms.softmax import log_softmax, softmax
from ..bayesnet.inference import log_joint
from ..bayesnet.learned import Learned
from ..bayesnet.network import Network
from ..data.align import as_trained
from ..data.dataset import Dataset
from ..data.schema import Schema
from ..limits import MAX_TABLE, slabs
from ..records import Array, record

if TYPE_CHECKING:
    from ..bayesnet.knowledge import Knowledge
    from ..c.program import Program
    from ..randomness import Rng
    from .model import Check


@record
class BayesNet:
    """The learned network, with its bins and the record of its search."""

    schema: Schema
    learned: Learned

    citation: ClassVar[str] = "Cooper and Herskovits 1992"

    @property
    def network(self) -> Network:
        return self.learned.network

    def probabilities(self, encoded: Array) -> Array:
        return softmax(self._log_joint(encoded))

    def log_probabilities(self, encoded: Array) -> Array:
        return log_softmax(self._log_joint(encoded))

    def _log_joint(self, encoded: Array) -> Array:
        """Rows x classes of ln P(class, what the row says)."""
        net, query = self.network, [self.learned.class_node]
        log_p = np.empty((len(encoded), len(self.schema.classes)))
        for part in slabs(len(encoded), len(net.names) * log_p.shape[1], size=MAX_TABLE):
            log_p[part] = log_joint(net, query, self.learned.codes(encoded[part])).T
        impossible = np.isneginf(log_p).all(axis=1)  # only an expert's network has zeros
        if impossible.any():
            log_p[impossible] = log_joint(net, query, np.full((1, len(net.names)), -1)).T
        return log_p

    def describe(self) -> Iterator[str]:
        net = self.network
        yield "Bayesian network. Each variable, its states, and its parents:"
        for name, states, parents in zip(net.names, net.states, net.parents):
            line = f"  {name} ({' | '.join(states)})"
            yield f"{line} <- {', '.join(net.names[p] for p in parents)}" if parents else line

    def certify(self, x: Array, data: Dataset) -> Iterator[Check]:
        learned, net = self.learned, self.network
        in_order = all(p < v for v, parents in enumerate(net.parents) for p in parents)
        yield "the graph is acyclic", in_order
        columns = [
            values if edges is None else np.digitize(values, edges, right=True)
            for values, edges in zip(x.T, learned.edges)
        ]
        states = np.vstack([np.where(np.isnan(x.T), np.nan, columns), data.class_index])
        for v, (name, table) in enumerate(zip(net.names, net.tables)):
            family = states[[learned.columns[u] for u in (*net.parents[v], v)]]
            complete = ~np.isnan(family).any(axis=0)
            counts = np.zeros(table.shape) + learned.priors[v]
            np.add.at(counts, tuple(family[:, complete].astype(int)), data.weights[complete])
            expected = table * counts.sum(axis=-1, keepdims=True)
            holds = np.allclose(expected, counts, rtol=1e-9, atol=1e-12)
            yield f"the table of {name!r} equals the counts", holds

    def c_form(self, c: Program) -> str:
        from ..c.network import network_form

        missing = np.full((1, len(self.schema.columns)), np.nan)
        return network_form(c, self.learned, self.probabilities(missing)[0])


def fit_bayes_net(
    data: Dataset,
    *,
    max_parents: int = 2,
    naive: bool = True,
    pseudo_count: float = 0.5,
    bins: int | None = None,
    knowledge: Knowledge | None = None,
    rng: Rng = None,
) -> BayesNet:
    """Learn a Bayesian network over the columns and the class, by K2.

    Args:
        data: the training rows.
        max_parents: the most for one variable, the class included; 1 gives naive Bayes on bins.
        naive: whether the class starts as a parent of every column.
        pseudo_count: added to every cell of every table.
        bins: how many bins of equal frequency a numeric column gets; by default, MDL decides.
        knowledge: an expert's arcs, order, bins or network, from `knowledge`.
        rng: unused; nothing is drawn.

    Returns:
        A model, whose `network` can be queried, sampled, drawn and written.

    >>> ri.fit_bayes_net(ri.read_table("haberman")).network.arcs
    (('class', 'age'), ('class', 'year'), ('class', 'nodes'))
    """
    from ..bayesnet.learn import learn_network  # a loaded model has no need of the search

    trained = as_trained(data)
    if getattr(knowledge, "network", None):  # an expert knows levels that these rows lack
        trained = replace(data, schema=replace(trained.schema, columns=data.schema.columns))
    learned = learn_network(
        trained,
        max_parents=max_parents,
        naive=naive,
        pseudo_count=pseudo_count,
        bins=bins,
        knowledge=knowledge,
    )
    return BayesNet(trained.schema, learned)
