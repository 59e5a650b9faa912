"""Model-driven sampling (Yin and Leong 2010).

Learn a Bayesian network from all rows with K2, and draw rows from it given each smaller class.

Departures: rows are drawn exactly where that is cheap (`method="gibbs"` is the paper's MCMC). The
paper's data stays in bins; here a bin becomes a number again, drawn from the class's own values in
it. Being missing is a state like any other, so new rows lack values as the real ones do.
"""

from __future__ import annotations

import numpy as np

from ..bayesnet.knowledge import Knowledge
from ..bayesnet.learn import Learned, learn_network
from ..bayesnet.network import Network
from ..bayesnet.sampling import sample_given
from ..data.align import as_trained, match_levels
from ..data.dataset import Dataset
from ..data.schema import Schema
from ..data.values import translate
from ..randomness import Rng, generator, in_turn
from ..records import Array, record
from .origins import by_column
from .resampled import Resampled, build, joined, shortfalls


@record
class Drawn:
    """States drawn from a network. The base rows lend only their class, weight and group."""

    base: Array
    learned: Learned
    schema: Schema  # whose levels the network's states are
    codes: Array  # new rows x variables
    quantiles: Array  # new rows x columns: where a number lies among the values of its bin

    @property
    def network(self) -> Network:
        return self.learned.network

    def rows(self, data: Dataset) -> Array:
        return by_column(self._column, data)

    def _column(self, data: Dataset, j: int) -> Array:
        codes, edges = self.codes[:, self.learned.columns.index(j)], self.learned.edges[j]
        if edges is None:
            drawn, levels = self.schema.columns[j].levels, data.schema.columns[j].levels
            return translate(codes, match_levels(drawn or (), levels or ()))
        values, new = data.encoded[:, j], np.full(len(codes), np.nan)
        everyone, classes = np.sort(values[~np.isnan(values)]), data.class_index[self.base]
        for c in np.unique(classes) if len(everyone) else ():
            own = np.sort(values[(data.class_index == c) & ~np.isnan(values)])
            for b, (low, high) in enumerate(zip([-np.inf, *edges], [*edges, np.inf])):
                rows = np.flatnonzero((classes == c) & (codes == b))
                pool = _pool(own, everyone, low, high)
                place = self.quantiles[rows, j] * len(pool) - 0.5
                new[rows] = np.interp(place, np.arange(len(pool)), pool)
        return new


def mds(
    data: Dataset,
    *,
    ratio: float = 1.0,
    max_parents: int = 3,
    naive: bool = True,
    pseudo_count: float = 0.5,
    bins: int | None = None,
    knowledge: Knowledge | None = None,
    method: str = "auto",
    rng: Rng,
) -> Resampled:
    """Raise each smaller class to `ratio` times the largest with rows from a learned network."""
    wanted, draw = shortfalls(data, ratio), generator(rng)
    seen = data if getattr(knowledge, "network", None) else as_trained(data)
    learned = learn_network(
        seen,
        max_parents=max_parents,
        naive=naive,
        pseudo_count=pseudo_count,
        bins=bins,
        knowledge=knowledge,
        missing_state=True,
    )
    net, node = learned.network, learned.class_node
    codes = [np.empty((0, len(net.names)), dtype=np.intp)]
    for rows, count in wanted:
        given = {net.names[node]: net.states[node][data.class_index[rows[0]]]}
        codes.append(sample_given(net, given, count, rng=draw, method=method))
    base = joined(in_turn(rows, count, draw) for rows, count in wanted)
    quantiles = draw.random((len(data.names), len(base))).T
    return build(data, Drawn(base, learned, seen.schema, np.concatenate(codes), quantiles))


def _pool(own: Array, everyone: Array, low: float, high: float) -> Array:
    """The sorted values that stand for a bin: the class's, else anyone's, else its middle."""
    for values in (own, everyone):
        start, end = values.searchsorted([low, high], "right")
        if start < end:
            return values[start:end]
    return np.array([np.mean([e for e in (np.nextafter(low, high), high) if abs(e) < 1e300])])
