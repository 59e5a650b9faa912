"""A Bayesian network as a classifier: P(class | what is known), with the rest summed out."""

from dataclasses import replace

import numpy as np

from ..bayesnet.inference import log_joint
from ..bayesnet.knowledge import Knowledge
from ..bayesnet.learn import Learned, learn_network
from ..bayesnet.network import Network
from ..data.align import as_trained
from ..data.dataset import Dataset
from ..data.schema import Schema
from ..randomness import Rng
from ..records import Array, record
from .softmax import softmax


@record
class BayesNet:
    """The learned network, with its bins and the record of its search."""

    schema: Schema
    learned: Learned

    @property
    def network(self) -> Network:
        return self.learned.network

    def probabilities(self, encoded: Array) -> Array:
        codes, query = self.learned.codes(encoded), [self.learned.class_node]
        log_p = log_joint(self.network, query, codes)
        if (impossible := np.isneginf(log_p).all(axis=0)).any():  # only an expert has zeros
            prior = log_joint(self.network, query, np.full((1, codes.shape[1]), -1))
            log_p = np.where(impossible, prior, log_p)
        return softmax(log_p).T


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
    """Learn by K2. `max_parents` includes the class, so 1 gives naive Bayes on MDL bins."""
    trained = as_trained(data)
    if getattr(knowledge, "network", None):  # an expert knows levels that these rows lack
        trained = replace(data, schema=replace(data.schema, ranges=trained.schema.ranges))
    learned = learn_network(
        trained,
        max_parents=max_parents,
        naive=naive,
        pseudo_count=pseudo_count,
        bins=bins,
        knowledge=knowledge,
    )
    return BayesNet(trained.schema, learned)
