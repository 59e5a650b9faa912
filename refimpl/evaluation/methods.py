"""Methods by name, with settings after colons: `smote:k=3`, `mlp:hidden=10:epochs=100`."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ..classifiers.kinds import CLASSIFIERS, find
from ..classifiers.model import Learner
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
from ..samplers.resampled import Sampler, parse_counts
from ..samplers.rose import rose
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
    "rose": rose,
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

# A sampler's source is under the longest key that its name starts with.
SOURCES = {
    "smote": "Chawla et al. 2002",
    "smoterand": "Košir, Bosnić and Kononenko 2012, doi:10.4018/978-1-4666-1803-9.ch007",
    "mds": "Yin and Leong 2010, doi:10.3233/978-1-60750-588-4-856",
    "borderline": "Han, Wang and Mao 2005",
    "adasyn": "He et al. 2008",
    "svm-smote": "Nguyen, Cooper and Kamei 2011",
    "kmeans-smote": "Douzas, Bação and Last 2018",
    "safe-level": "Bunkhumpornpat et al. 2009",
    "polynom-fit": "Gazzah and Essoukri Ben Amara 2008",
    "prowsyn": "Barua, Islam and Murase 2013",
    "generative": "Liu, Ghosh and Martin 2007",
    "rose": "Menardi and Torelli 2014",
    "near-miss": "Zhang and Mani 2003",
    "instance-hardness": "Smith, Martinez and Giraud-Carrier 2014",
    "tomek": "Tomek 1976",
    "repeated-edited": "Tomek 1976",
    "all-knn": "Tomek 1976",
    "edited": "Wilson 1972",
    "neighbourhood": "Laurikkala 2001",
    "condensed": "Hart 1968",
    "one-sided": "Kubat and Matwin 1997",
    "partition-filter": "Khoshgoftaar and Rebours 2007",
    "smote-tomek": "Batista, Prati and Monard 2004",
    "smote-enn": "Batista, Prati and Monard 2004",
    "smote-ipf": "Sáez et al. 2015",
}

LEARNERS: Mapping[str, Learner] = {name: find(kind.fit) for name, kind in CLASSIFIERS.items()}
SHORTCUTS: Mapping[str, Method] = {
    name: find(kind.shortcut) for name, kind in CLASSIFIERS.items() if kind.shortcut
}
METHOD_SETTINGS = {"learner": LEARNERS, "probabilities": SHORTCUTS}  # their values are names

UNBALANCED = ("none", "threshold")  # in every comparison


def citation(spec: str) -> str:
    """The source of the sampler or classifier `name:setting=value:...`; empty if it has none."""
    name = _plain_name(spec)
    if kind := CLASSIFIERS.get(name):
        return kind.citation or str(getattr(find(kind.record), "citation", ""))
    keys = [key for key in SOURCES if name.startswith(key)]
    return SOURCES[max(keys, key=len)] if keys and name in SAMPLERS else ""


def _plain_name(spec: str) -> str:
    return spec.partition(":")[0].strip().replace("_", "-").lower()


def sampler_spec(sampler: Sampler) -> str | None:
    """The text from which `by_name` makes this very sampler, if there is one."""
    spec = _name_of(sampler, SAMPLERS)
    try:
        again = by_name(spec, SAMPLERS, "sampler")
    except SettingError:
        return None
    return spec if _unbound(again) == _unbound(sampler) else None


def _unbound(method: Method) -> tuple[Method, str]:
    """The function behind any `partial`, and its arguments as text."""
    bound = partial(method)
    return bound.func, repr((bound.args, sorted(bound.keywords.items())))


def by_name(spec: str, table: Mapping[str, Method], kind: str) -> Method:
    """The method that `name:setting=value:...` means."""
    name, assignments = _plain_name(spec), spec.split(":")[1:]
    check_choice(kind, name, table)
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
    if key in METHOD_SETTINGS:
        return by_name(text, METHOD_SETTINGS[key], key)
    if key == "counts":
        return parse_counts(text)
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
        for key, methods in METHOD_SETTINGS.items():
            if callable(given := method.keywords.get(key)):
                plain[key] = _name_of(given, methods)
        if isinstance(counts := method.keywords.get("counts"), Mapping):
            plain["counts"] = "+".join(f"{label}={rows}" for label, rows in counts.items())
        return _name_of(method.func, table) + "".join(f":{k}={v}" for k, v in plain.items())
    name: str = getattr(method, "__name__", type(method).__name__)
    return name.lstrip("_").removeprefix("fit_").replace("_", "-").lower()
