"""Draw the manual's figures with the library: python docs/make_figures.py [FOLDER]"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import refimpl as ri
from refimpl.report.figures import COLOURS

# Where each variable of the asia network is drawn.
PLACES = {
    "dysp": (0, 3), "asia": (-2, 2), "tub": (-1, 1.4), "lung": (0.6, 1.4), "smoke": (2, 2.5),
    "bronc": (2, 1.2), "either": (-0.2, 0), "xray": (1.5, 0),
}  # fmt: skip


def resampled(data, sampler, **how):
    return partial(ri.plot_resampled, sampler(data, ratio=0.5, rng=0), **how)


def sharp_border():
    """Uniform points, of which those beyond a diagonal are the rare class."""
    x = np.random.default_rng(0).random((800, 2))
    return ri.dataset(x, np.where(x.sum(axis=1) > 1.5, "minority", "majority"), names=["x", "y"])


def arcs(network, ax):
    box = {"boxstyle": "round", "facecolor": "white"}
    nodes = {
        name: ax.text(*at, name, ha="center", va="center", bbox=box) for name, at in PLACES.items()
    }
    for parent, child in network.arcs:
        colour = "#bbbbbb" if parent == "dysp" else COLOURS[1]
        ends = {"patchA": nodes[parent].get_bbox_patch(), "patchB": nodes[child].get_bbox_patch()}
        arrow = {"arrowstyle": "-|>", "color": colour, "shrinkA": 4, "shrinkB": 4, **ends}
        ax.annotate("", PLACES[child], PLACES[parent], arrowprops=arrow, zorder=1)
    ax.set(xlim=(-2.5, 2.5), ylim=(-0.4, 3.4))
    ax.set_axis_off()
    return ax


def gains(comparison, ax):
    classifiers = list(dict.fromkeys(result.classifier for result in comparison.results))
    for sampler, shift, colour in (("none", -0.2, "#999999"), ("class-weights", 0.2, COLOURS[1])):
        aucs = [comparison.result(sampler, name).scores.auc for name in classifiers]
        ax.bar(np.arange(len(aucs)) + shift, aucs, 0.4, color=colour, label=sampler)
    ax.set_xticks(range(len(classifiers)), classifiers)
    ax.set(ylabel="AUC (0.5 is chance)", ylim=(0.5, 1))
    ax.legend(fontsize="small")
    return ax


def risk_map(learner, data, ax):
    model, positive = learner(data, rng=0), data.schema.positive_index
    across, up = np.meshgrid(*np.linspace(data.encoded.min(0), data.encoded.max(0), 120).T)
    risk = ri.predict_proba(model, np.column_stack([across.ravel(), up.ravel()]))[:, positive]
    shown = ax.pcolormesh(across, up, risk.reshape(up.shape), cmap="Oranges", vmin=0, vmax=1)
    ax.figure.colorbar(shown, label="predicted risk")
    ax.plot(*data.encoded[data.class_index == positive].T, ".", color=COLOURS[0], label="rare rows")
    ax.legend(fontsize="small")
    return ax


def figures():
    compare = partial(ri.compare, repeats=1, rng=0)
    hypothyroid = ri.read_table("hypothyroid")
    result = compare(hypothyroid, "random-undersample,smote,mds")
    haberman = compare(ri.read_table("haberman"), "smote", "logistic")
    border, corner = ri.read_table("border"), ri.read_table("corner")
    classifiers = compare(border, "class-weights", "logistic,knn,mlp,svm,c45")
    network = ri.mds(ri.read_table("asia"), rng=0).origin.network
    trees = {"C4.5": ri.fit_c45, "Forest": ri.fit_forest, "Boosting": ri.fit_boosting}
    return {
        "compare": {
            "Change from not balancing": partial(ri.plot_differences, result),
            "Balancing inflates predicted risk": partial(ri.plot_calibration, result),
        },
        "accuracy": {"Logistic regression on haberman": partial(ri.plot_roc, haberman)},
        "smote": {"SMOTE on corner (synthetic)": resampled(corner, ri.smote)},
        "reliability": {
            "ASC on a sharp border (synthetic)": resampled(sharp_border(), ri.smoterand_asc),
            "DESC on corner (synthetic)": resampled(corner, ri.smoterand_desc),
        },
        "mds": {
            "Asia (synthetic): the class's arcs, and K2's in blue": partial(arcs, network),
            "MDS on hypothyroid": resampled(hypothyroid, ri.mds, columns=["TT4", "FTI"]),
        },
        "classifiers": {"Class weights on border (synthetic)": partial(gains, classifiers)},
        "evaluating": {
            "Logistic regression on haberman": partial(ri.plot_decision_curve, haberman)
        },
        "trees": {
            f"{name} on corner (synthetic)": partial(risk_map, learner, corner)
            for name, learner in trees.items()
        },
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("figures")
    for name, panels in figures().items():
        figure = Figure(figsize=(5.2 * len(panels), 3.8), layout="constrained")
        for ax, (title, draw) in zip(
            figure.subplots(1, len(panels), squeeze=False)[0], panels.items()
        ):
            draw(ax=ax).set_title(title, fontsize="medium")
        figure.savefig(folder / f"{name}.png", dpi=80)
