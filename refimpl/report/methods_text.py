"""The methods paragraph of a report, with its sources."""

from ..evaluation.comparison import Comparison
from ..evaluation.scores import OF_COUNTS
from ..evaluation.verdict import title
from ..version import __version__
from .summary import protocol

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
    "svm": "Cortes and Vapnik 1995; Platt 1999",
    "c45": "Quinlan 1993",
    "bayes-net": "Cooper and Herskovits 1992",
}


def methods_paragraph(comparison: Comparison) -> str:
    """What was done, in words that can go into a paper."""
    splits, results, metric = comparison.splits, comparison.results, comparison.metric
    if splits.test is None:
        test = "the corrected resampled t-test (Nadeau and Bengio 2003)"
        test += ", on jackknife pseudo-values of the pooled counts" * (metric in OF_COUNTS)
    elif metric == "auc" and splits.test.groups is None and len(splits.data.classes) == 2:
        test = "the paired test of DeLong, DeLong and Clarke-Pearson (1988)"
    else:
        test = "a paired jackknife over parts of the test set"
    return (
        f"Classifiers ({_cited([r.classifier for r in results])}) were fitted without resampling, "
        "with the decision threshold moved to the prevalence (van den Goorbergh et al. 2022), and "
        f"after each balancing method ({_cited([r.method for r in results if r.is_balanced])}). "
        f"Performance was estimated by {protocol(splits)}, with the same rows for all methods. "
        "Resampling, scaling, imputation and discretisation used training rows only. Differences "
        f"in {title(metric)} were tested by {test}, with Holm's (1979) correction at the 5% level; "
        "a gain was accepted only from a model whose AUC also exceeded chance. Calibration is "
        "given as the Brier score, intercept and slope, and clinical use as net benefit (Vickers "
        f"and Elkin 2006). The analysis used refimpl {__version__}."
    )


def _cited(names: list[str]) -> str:
    def cite(name: str) -> str:
        keys = [key for key in SOURCES if name.startswith(key)]
        return f"{name} [{SOURCES[max(keys, key=len)]}]" if keys else name

    return ", ".join(map(cite, dict.fromkeys(names))) or "none"
