"""Every kind of model, and where it is defined. A new kind takes its own file and one entry here.

An entry is a path within the package, so a module is imported only when it is asked for.
"""

from importlib import import_module
from typing import Any, NamedTuple


class Kind(NamedTuple):
    """A classifier that has a name. Each path is `package.module:name`."""

    record: str  # the model that it returns
    fit: str
    shortcut: str | None = None  # exact leave-one-out probabilities, without a refit for each row
    citation: str | None = None  # only where the record's own is not the right one


CLASSIFIERS = {
    "logistic": Kind(
        "classifiers.logistic:Logistic",
        "classifiers.logistic:fit_logistic",
        "classifiers.leave_one_out:logistic_leave_one_out",
    ),
    "naive-bayes": Kind(
        "classifiers.naive_bayes:NaiveBayes",
        "classifiers.naive_bayes:fit_naive_bayes",
        "classifiers.leave_one_out:naive_bayes_leave_one_out",
    ),
    "c45": Kind("classifiers.c45:Tree", "classifiers.c45:fit_c45"),
    "bayes-net": Kind(
        "classifiers.bayes_net:BayesNet",
        "classifiers.bayes_net:fit_bayes_net",
        "classifiers.leave_one_out:bayes_net_leave_one_out",
    ),
    "mlp": Kind(
        "classifiers.mlp:Mlp",
        "classifiers.mlp:fit_mlp",
        "classifiers.leave_one_out:mlp_leave_one_out",
    ),
    "svm": Kind(
        "classifiers.svm:Svm",
        "classifiers.svm:fit_svm",
        "classifiers.leave_one_out:svm_leave_one_out",
    ),
    "knn": Kind(
        "classifiers.knn:Knn",
        "classifiers.knn:fit_knn",
        "classifiers.knn_leave_one_out:knn_leave_one_out",
    ),
    "forest": Kind("classifiers.forest:Forest", "classifiers.forest:fit_forest"),
    "boosting": Kind("classifiers.boosting:Boosting", "classifiers.boosting:fit_boosting"),
    "balanced-forest": Kind(
        "classifiers.forest:Forest",
        "classifiers.forest:fit_balanced_forest",
        citation="Chen, Liaw and Breiman 2004",
    ),
    "easy-ensemble": Kind(
        "classifiers.bagged:Bagged",
        "samplers.ensembles:fit_easy_ensemble",
        citation="Liu, Wu and Zhou 2009",
    ),
    "rusboost": Kind(
        "classifiers.boosted:Boosted",
        "samplers.ensembles:fit_rusboost",
        citation="Seiffert et al. 2010",
    ),
    "smoteboost": Kind(
        "classifiers.boosted:Boosted",
        "samplers.ensembles:fit_smoteboost",
        citation="Chawla et al. 2003",
    ),
}

WRAPPERS = (
    "classifiers.adjusted:Adjusted",
    "classifiers.bagged:Bagged",
    "classifiers.indicators:Indicated",
    "classifiers.selected:Selected",
)

# Records that models hold, and that are no models themselves.
PARTS = (
    "data.schema:Schema",
    "data.schema:Column",
    "data.design:Design",
    "classifiers.adjusted:Draw",
    "classifiers.kernels:Kernel",
    "bayesnet.learned:Learned",
    "bayesnet.network:Network",
    "bayesnet.learned:Search",
)


def _by_name(*paths: str) -> dict[str, str]:
    return {path.partition(":")[2]: path for path in paths}


MODELS = _by_name(*(kind.record for kind in CLASSIFIERS.values()), *WRAPPERS)
RECORDS = MODELS | _by_name(*PARTS)  # all that a saved file may name


def find(path: str) -> Any:
    """What a path of this table stands for."""
    module, _, name = path.partition(":")
    return getattr(import_module(f"..{module}", __package__), name)
