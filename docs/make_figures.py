"""Draw the manual's figures with the library: python docs/make_figures.py [FOLDER]"""

import sys
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

import refimpl as ri


def resampled(name, sampler, **how):
    out = sampler(ri.read_table(name), ratio=0.5, rng=0)
    return partial(ri.plot_resampled, out, **how)


def figures():
    result = ri.compare(ri.read_table("hypothyroid"), "random-undersample,smote,mds", rng=0)
    haberman = ri.compare(ri.read_table("haberman"), "smote", "logistic", rng=0)
    classifiers = ri.compare(ri.read_table("corner"), "class-weights", "all", rng=0)
    return {
        "compare": {
            "Change from not balancing": partial(ri.plot_differences, result),
            "Balancing inflates predicted risk": partial(ri.plot_calibration, result),
        },
        "accuracy": {"haberman": partial(ri.plot_roc, haberman)},
        "smote": {"SMOTE on corner (synthetic)": resampled("corner", ri.smote)},
        "reliability": {
            "Figure 1: ASC on border (synthetic)": resampled("border", ri.smoterand_asc),
            "Figure 2: DESC on corner (synthetic)": resampled("corner", ri.smoterand_desc),
        },
        "mds": {"MDS on hypothyroid": resampled("hypothyroid", ri.mds, columns=["TT4", "FTI"])},
        "classifiers": {
            "Class weights on corner (synthetic)": partial(ri.plot_differences, classifiers)
        },
        "evaluating": {"haberman": partial(ri.plot_decision_curve, haberman)},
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
