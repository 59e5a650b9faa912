"""The records of a network that was learned from a Dataset."""

import numpy as np

from ..data.discretise import to_codes
from ..records import Array, record
from .network import Network


@record
class Search:
    """What K2 chose, and everything that it tried."""

    parents: tuple[tuple[int, ...], ...]  # of each column, in the order in which they were added
    tried: Array  # trials x (child, candidate, how many parents the child had)
    gains: Array  # each trial's rise in the child's score


@record
class Learned:
    """A network, and how its variables relate to the columns."""

    network: Network
    columns: tuple[int, ...]  # the column behind each variable; the class is one past the last
    edges: tuple[Array | None, ...]  # of each numeric column's bins
    search: Search  # by variable
    priors: tuple[Array, ...]  # what was added to each table's counts

    @property
    def class_node(self) -> int:
        return self.columns.index(len(self.edges))

    def codes(self, encoded: Array, class_index: Array | int = -1) -> Array:
        """Rows x variables, -1 where unknown."""
        return variable_codes(encoded, class_index, self.edges, self.columns)


def variable_codes(
    encoded: Array,
    class_index: Array | int,
    edges: tuple[Array | None, ...],
    columns: tuple[int, ...],
) -> Array:
    """The states of the columns and the class, as rows x variables stored by variable."""
    classes = np.broadcast_to(class_index, len(encoded)).astype(np.int32)
    return np.asarray(np.vstack([to_codes(encoded, edges).T, classes])[list(columns)].T)
