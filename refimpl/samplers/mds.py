"""Model-driven sampling (Yin and Leong 2010).

Learn a Bayesian network from all rows with K2, and draw rows from it given each smaller class.

Departures: rows are drawn exactly where that is cheap (`method="gibbs"` is the paper's MCMC). The
paper's data stays in bins; here a bin becomes a number again, drawn from the class's own values in
it. Being missing is a state like any other, so new rows lack values as the real ones do.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..algorithms.discretise import values_in_bins
from ..algorithms.smote import in_turn
from ..bayesnet.knowledge import Knowledge, resolve
from ..bayesnet.learn import learn_network
from ..bayesnet.learned import Learned
from ..bayesnet.network import Network
from ..bayesnet.sampling import sample_given
from ..data.align import as_trained, match_levels
from ..data.dataset import Dataset
from ..data.schema import Schema
from ..data.values import translate
from ..errors import check_choice, check_count
from ..neighbours.search import nearest
from ..randomness import Rng, generator
from ..records import Array, record
from .mds_variables import as_variables, decile_edges
from .resampled import Counts, Resampled, build, joined, shortfalls

ALWAYS_MODELLED = 100  # columns, however few the rows


@record
class Drawn:
    """States drawn from a network.

    A base row lends its class, weight and group, and any column that the network leaves out.
    """

    base: Array
    learned: Learned
    schema: Schema  # the network's columns, whose levels its states are
    codes: Array  # new rows x variables
    quantiles: Array  # new rows x those columns: where a number lies among the values of its bin
    sources: tuple[Array, ...]  # the table's column behind each, or its block of dummy columns

    @property
    def network(self) -> Network:
        return self.learned.network

    def rows(self, data: Dataset) -> Array:
        new = data.encoded.T.take(self.base, axis=1).T
        for i, variable in enumerate(np.argsort(self.learned.columns)[:-1]):
            codes, source, edges = self.codes[:, variable], self.sources[i], self.learned.edges[i]
            j, drawn = source[0], self.schema.columns[i].levels or ()
            if len(source) > 1:
                which = translate(codes, drawn)[:, None]
                new[:, source] = np.where(np.isnan(which), np.nan, which == range(len(source)))
            elif edges is None:
                levels = data.schema.columns[j].levels or ()
                new[:, j] = translate(codes, match_levels(drawn, levels))
            else:
                new[:, j] = self._numbers(data, j, edges, codes, self.quantiles[:, i])
        return new

    def _numbers(self, data: Dataset, j: int, edges: Array, bins: Array, u: Array) -> Array:
        """From the class's own values in each bin; else from anyone's; else the bin's middle."""
        values, classes = data.encoded[:, j], data.class_index[self.base]
        new = np.full(len(bins), np.nan)
        for c in np.unique(classes):
            rows = classes == c
            new[rows] = values_in_bins(values[data.class_index == c], edges, bins[rows], u[rows])
        lacking = np.isnan(new) & (bins <= len(edges))  # the state after the last bin is "missing"
        if lacking.any() and not np.isnan(values).all():
            anyones = values_in_bins(values, edges, bins[lacking], u[lacking])
            new[lacking] = np.where(np.isnan(anyones), _middles(edges)[bins[lacking]], anyones)
        return new


def mds(
    data: Dataset,
    *,
    ratio: float = 1.0,
    counts: Counts = None,
    max_parents: int = 3,
    naive: bool = True,
    pseudo_count: float = 0.5,
    bins: int | str | None = "deciles",
    max_columns: int | None = None,
    knowledge: Knowledge | None = None,
    method: str = "auto",
    rng: Rng,
) -> Resampled:
    """Model-driven sampling: learn a Bayesian network, and draw the smaller classes' rows from it.

    Args:
        data: the training rows.
        ratio: each smaller class's size afterwards, over the largest's.
        counts: `{label: rows}` afterwards, in place of `ratio`.
        max_parents: the most for one variable, the class included.
        naive: whether the class starts as a parent of every column.
        pseudo_count: added to every cell of a table. With "deciles", the table of a numeric
            column or of over ten levels shares one, so that it cannot outweigh a few rare rows.
        bins: "deciles" of the classes that grow; "mdl" (or None) for Fayyad and Irani's rule,
            whose few bins carry little of the dependence between columns; or how many bins of
            equal frequency.
        max_columns: the most columns in the network; by default 100, or the number of rows if
            that is more. It takes those that differ most between the classes, and a new row has
            the rest from the nearest real row of its class.
        knowledge: an expert's arcs, order, bins or network, from `knowledge`.
        method: "auto", "exact" or "gibbs", as in `sample_given`.
        rng: a seed or a numpy Generator.

    Returns:
        A `Resampled`, whose `origin.network` is the network that was learned.

    >>> out = ri.mds(ri.read_table("haberman"), rng=0)
    >>> out.data.counts.tolist(), out.origin.network.names
    ([225, 225], ('class', 'age', 'year', 'nodes'))
    """
    wanted, draw = shortfalls(data, ratio, counts), generator(rng)
    if isinstance(bins, str):
        check_choice("bins", bins, ("deciles", "mdl"))
    if max_columns is None:
        max_columns = max(ALWAYS_MODELLED, len(data))
    check_count("max_columns", max_columns)
    known = resolve(knowledge or Knowledge(), [*data.names, data.schema.target_column])
    growing = [int(data.class_index[rows[0]]) for rows, _ in wanted]

    seen, sources, notes = as_variables(data, max_columns, set(known.names))
    if not known.network:  # an expert knows levels that these rows lack
        seen = as_trained(seen)
    rules = {"deciles": partial(decile_edges, classes=growing), "mdl": None}
    learned = learn_network(
        seen,
        max_parents=max_parents,
        naive=naive,
        pseudo_count=pseudo_count,
        bins=rules[bins] if isinstance(bins, str) else bins,
        knowledge=known,
        missing_state=True,
        share_prior=bins == "deciles",
    )

    net, node = learned.network, learned.class_node
    drawn = [
        sample_given(net, {net.names[node]: net.states[node][c]}, count, rng=draw, method=method)
        for c, (_, count) in zip(growing, wanted)
    ]
    if sum(map(len, sources)) == len(data.names):
        base = joined(in_turn(rows, count, draw) for rows, count in wanted)
    else:
        base = joined(
            _most_alike(seen, rows, learned, new) for (rows, _), new in zip(wanted, drawn)
        )
    codes = np.concatenate([np.empty((0, len(net.names)), dtype=np.intp), *drawn])
    quantiles = draw.random((len(sources), len(base))).T
    origin = Drawn(base, learned, seen.schema, codes, quantiles, sources)
    return build(data, origin, notes=[*notes, *_coarse_bins(seen, learned, growing)])


def _most_alike(seen: Dataset, rows: Array, learned: Learned, drawn: Array) -> Array:
    """For each drawn row, the one of `rows` that differs from it in the fewest states."""
    states = learned.codes(seen[rows].encoded, seen.class_index[rows])
    states = np.where(states < 0, np.array(learned.network.sizes) - 1, states)
    index, _ = nearest(states, drawn, k=1, categorical=np.ones(states.shape[1], dtype=bool))
    return np.asarray(rows[index[:, 0]])


def _middles(edges: Array) -> Array:
    """A value for each bin: its middle, or at either end the nearest value to the edge."""
    just_above = np.nextafter(edges, np.inf)
    return np.concatenate([edges[:1], (just_above[:-1] + edges[1:]) / 2, just_above[-1:]])


def _coarse_bins(seen: Dataset, learned: Learned, growing: list[int]) -> Iterator[str]:
    """A note if most numeric columns have too few bins for arcs to carry their dependence."""
    numeric = [(x, e) for x, e in zip(seen.encoded.T, learned.edges) if e is not None]
    for c in growing if len(numeric) > 1 else ():
        rows, coarse = seen.rows_of(c), 0
        for values, edges in numeric:
            distinct = np.unique(values[rows][~np.isnan(values[rows])])
            if len(distinct) > 2 and np.ptp(edges.searchsorted(distinct)) < 2:
                coarse += 1
        if coarse > len(numeric) / 2:
            yield (
                f"class {seen.classes[c]!r} lies within one or two bins in {coarse} of "
                f"{len(numeric)} numeric columns, so its new rows lose most of their correlations"
            )
