"""Methods by name, with settings after colons: `smote:k=3`, `mlp:hidden=10:epochs=100`."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ..classifiers import leave_one_out as loo
from ..classifiers.bayes_net import fit_bayes_net
from ..classifiers.c45 import fit_c45
from ..classifiers.knn import fit_knn
from ..classifiers.logistic import fit_logistic
from ..classifiers.mlp import fit_mlp
from ..classifiers.model import Learner
from ..classifiers.naive_bayes import fit_naive_bayes
from ..classifiers.svm import fit_svm
from ..errors import SettingError, check_choice
from ..samplers import borderline, chain, condensing, editing, near_miss, random, smoterand, votes
from ..samplers.adasyn import adasyn
from ..samplers.centroids import cluster_centroids
from ..samplers.generative import generative_oversample
from ..samplers.hardness import instance_hardness
from ..samplers.ipf import partition_filter
from ..samplers.kmeans_smote import kmeans_smote
from ..samplers.mds import mds
from ..samplers.polynom_fit import polynom_fit_smote
from ..samplers.prowsyn import prowsyn
from ..samplers.resampled import Sampler
from ..samplers.safe_level import safe_level_smote
from ..samplers.smote import smote
from ..samplers.svm_smote import svm_smote
from ..samplers.tomek import tomek_links
from ..settings import open_settings

Method = Callable[..., Any]

SAMPLERS: Mapping[str, Sampler] = {
    "class-weights": random.class_weights,
    "random-undersample": random.random_undersample,
    "random-oversample": random.random_oversample,
    "smote": smote,
    "smoterand-asc": smoterand.smoterand_asc,
    "smoterand-desc": smoterand.smoterand_desc,
    "mds": mds,
    "borderline-smote": borderline.borderline_smote,
    "borderline-smote2": borderline.borderline_smote2,
    "adasyn": adasyn,
    "svm-smote": svm_smote,
    "kmeans-smote": kmeans_smote,
    "safe-level-smote": safe_level_smote,
    "smote-nc": votes.smote_nc,
    "smote-n": votes.smote_n,
    "polynom-fit-smote": polynom_fit_smote,
    "prowsyn": prowsyn,
    "generative-oversample": generative_oversample,
    "near-miss": near_miss.near_miss,
    "near-miss2": near_miss.near_miss2,
    "near-miss3": near_miss.near_miss3,
    "cluster-centroids": cluster_centroids,
    "instance-hardness": instance_hardness,
    "tomek-links": tomek_links,
    "edited-nearest-neighbours": editing.edited_nearest_neighbours,
    "repeated-edited-nearest-neighbours": editing.repeated_edited_nearest_neighbours,
    "all-knn": editing.all_knn,
    "neighbourhood-cleaning": editing.neighbourhood_cleaning,
    "condensed-nearest-neighbour": condensing.condensed_nearest_neighbour,
    "one-sided-selection": condensing.one_sided_selection,
    "partition-filter": partition_filter,
    "smote-tomek": chain.smote_tomek,
    "smote-enn": chain.smote_enn,
    "smote-ipf": chain.smote_ipf,
}

LEARNERS: Mapping[str, Learner] = {
    "logistic": fit_logistic,
    "naive-bayes": fit_naive_bayes,
    "c45": fit_c45,
    "bayes-net": fit_bayes_net,
    "mlp": fit_mlp,
    "svm": fit_svm,
    "knn": fit_knn,
}

SHORTCUTS: Mapping[str, Method] = {
    "logistic": loo.logistic_leave_one_out,
    "naive-bayes": loo.naive_bayes_leave_one_out,
    "bayes-net": loo.bayes_net_leave_one_out,
    "mlp": loo.mlp_leave_one_out,
    "svm": loo.svm_leave_one_out,
    "knn": loo.knn_leave_one_out,
}

UNBALANCED = ("none", "threshold")  # in every comparison


def by_name(spec: str, table: Mapping[str, Method], kind: str) -> Method:
    """The method that `name:setting=value:...` means."""
    name, *assignments = spec.split(":")
    check_choice(kind, name := name.strip().replace("_", "-").lower(), table)
    takes, settings = open_settings(table[name]), {}
    for assignment in assignments:
        key, _, text = assignment.partition("=")
        key = key.strip().replace("-", "_")
        if key not in takes.keys() - {"knowledge"} or not text:
            raise SettingError(
                f"{spec}: write settings as name=value; {name} has {', '.join(takes) or 'none'}"
            )
        settings[key] = _value(key, text.strip(), takes[key])
    return partial(table[name], **settings) if settings else table[name]


def _value(key: str, text: str, default: Any) -> Any:
    if key in ("learner", "probabilities"):
        return by_name(text, LEARNERS if key == "learner" else SHORTCUTS, key)
    if isinstance(default, bool):
        check_choice(key, text.lower(), ("true", "false"))
        return text.lower() == "true"
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            continue
    return text


def named(methods: Any, table: Mapping[str, Method], kind: str) -> dict[str, Method]:
    """Names for methods given as `{name: method}`, or as a list of names and functions."""
    if isinstance(methods, str) or callable(methods):
        methods = methods.split(",") if isinstance(methods, str) else [methods]
    pairs = methods.items() if isinstance(methods, Mapping) else [(None, m) for m in methods]
    result: dict[str, Method] = {}
    for name, method in pairs:
        if method is None or (kind == "sampler" and str(method).strip() in UNBALANCED):
            continue
        if method == "all":
            result |= table
        elif isinstance(method, str):
            result[name or method.strip()] = by_name(method, table, kind)
        else:
            name = name or _name_of(method, table)
            result[name if name not in result else f"{name}#{len(result) + 1}"] = method
    if kind == "sampler" and result.keys() & set(UNBALANCED):
        raise SettingError("the sampler names 'none' and 'threshold' stand for no resampling")
    return result


def _name_of(method: Method, table: Mapping[str, Method]) -> str:
    if listed := [name for name, known in table.items() if known is method]:
        return listed[0]
    if isinstance(method, partial):
        plain = {k: v for k, v in method.keywords.items() if isinstance(v, str | int | float)}
        return _name_of(method.func, table) + "".join(f":{k}={v}" for k, v in plain.items())
    name: str = getattr(method, "__name__", type(method).__name__)
    return name.lstrip("_").removeprefix("fit_").replace("_", "-").lower()
