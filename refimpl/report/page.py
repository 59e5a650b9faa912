"""A comparison as one self-contained HTML page. All text passes through `escape`."""

import base64
import hashlib
import io
import platform
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from html import escape
from importlib.util import find_spec
from typing import Any

import numpy as np

from ..data.dataset import Dataset
from ..evaluation.comparison import Comparison
from ..samplers.resampled import Resampled
from ..version import __version__
from . import figures
from .methods_text import methods_paragraph
from .summary import data_lines, legend, result_rows

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; margin: 0 auto;
  max-width: 72rem; padding: 1rem; overflow-wrap: anywhere }
h2 { margin: 2rem 0 .5rem; font-size: 1.2rem }
p, li { max-width: 52rem }
.verdict { border-left: 4px solid #0072b2; background: #f2f7fb; padding: .4rem 1rem }
.verdict p { margin: .4rem 0; white-space: pre-wrap }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; text-align: right; white-space: nowrap }
th:nth-child(-n+2), td:nth-child(-n+2) { text-align: left }
thead tr, tr.last { border-bottom: 1px solid #999 }
tbody tr:hover { background: #f2f7fb }
.figures { display: grid; gap: 1.5rem;
  grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)) }
figure { margin: 0 0 1.5rem; max-width: 36rem }
img { width: 100% }
figcaption, .small { font-size: .85rem; color: #555 }
"""
CURVES = (
    (figures.plot_roc, "ROC curves of the best unbalanced model and the best balanced ones."),
    (figures.plot_precision_recall, "Precision against sensitivity."),
    (figures.plot_calibration, "Calibration. Below the diagonal, predicted risk is too high."),
    (figures.plot_decision_curve, "Decision curves. Higher is better; 0 is treating nobody."),
)


def to_html(
    comparison: Comparison,
    *,
    title: str = "Does balancing help?",
    example: Resampled | None = None,
    rerun: Sequence[str] = (),
) -> str:
    """The page. `example` is a resampling to draw; `rerun` gives lines such as the command."""
    data, test = comparison.splits.data, comparison.splits.test
    versions = f"refimpl {__version__}, numpy {np.__version__}, Python {platform.python_version()}"
    facts = [*rerun, f"Versions: {versions}", f"Data hash (SHA-256, as read): {data_hash(data)}"]
    facts += [f"Test set hash: {data_hash(test)}"] if test else []
    sections = {
        "Verdict": f'<div class="verdict">{_each("p", comparison.verdict.lines)}</div>',
        "How the data was read": _list([*data_lines(data), *data.notes]),
        "Results": _table(result_rows(comparison))
        + f'<p class="small">{escape(legend(comparison))}</p>'
        + _list(comparison.notes, "small"),
        "Figures": _figures(comparison, example),
        "Methods": _each("p", [methods_paragraph(comparison)]),
        "To rerun": _list(facts),
    }
    body = "\n".join(f"<h2>{heading}</h2>\n{content}" for heading, content in sections.items())
    return (
        '<!doctype html>\n<html lang="en">\n<head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title><style>{STYLE}</style></head>\n"
        f"<body><h1>{escape(title)}</h1>\n{body}\n</body></html>\n"
    )


def data_hash(data: Dataset) -> str:
    """A digest of the names, values, labels, weights and groups, whatever file they came from."""
    groups = None if data.groups is None else data.groups.tolist()
    digest = hashlib.sha256(
        repr((data.names, [c.levels for c in data.schema.columns], data.classes, groups)).encode()
    )
    for values in (np.fmin(data.encoded, np.inf), data.class_index, data.weights):
        digest.update(np.ascontiguousarray(values, dtype="<f8").tobytes())
    return digest.hexdigest()


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)


def _list(texts: Sequence[str], style: str = "") -> str:
    return f'<ul class="{style}">{_each("li", texts)}</ul>' if texts else ""


def _table(rows: list[list[str]]) -> str:
    header, *body = rows
    ends = [row[0] != after[0] for row, after in zip(body, [*body[1:], [""]])]
    lines = "\n".join(
        f'<tr class="{"last" * end}">{_each("td", row)}</tr>' for row, end in zip(body, ends)
    )
    head = f"<thead><tr>{_each('th', header)}</tr></thead>"
    return f'<div class="scroll"><table>{head}\n<tbody>{lines}</tbody></table></div>'


def _figures(comparison: Comparison, example: Resampled | None) -> str:
    if find_spec("matplotlib") is None:
        return _each("p", [f"None were drawn, because {figures.INSTALL}."])
    forest, tests = "", len(comparison.verdict.within)
    if tests:
        caption = (
            "Each method against the same classifier unbalanced, with uncorrected 95% intervals. "
            "After correction, blue is better, orange is worse, and grey is not distinguishable."
        )
        forest = _figure(
            partial(figures.plot_differences, comparison), caption, (5.4, 0.9 + 0.22 * tests)
        )
    panels = [_figure(partial(plot, comparison), caption) for plot, caption in CURVES]
    if example is not None:
        order = np.lexsort((-np.nan_to_num(comparison.column_aucs), example.data.categorical))
        draw = partial(figures.plot_resampled, example, columns=np.resize(order, 2).tolist())
        panels.append(
            _figure(
                draw,
                "Real and synthetic rows in the two most telling columns. This shows real values.",
            )
        )
    return f'{forest}<div class="figures">{"".join(panels)}</div>'


def _figure(
    draw: Callable[[Any], Any], caption: str, size: tuple[float, float] = (4.2, 3.6)
) -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    out = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "refimpl"}), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # the browser's fonts draw the text, not ours
        figure = Figure(figsize=size, layout="constrained")
        draw(figure.subplots()).spines[["top", "right"]].set_visible(False)
        figure.savefig(out, format="svg", metadata={"Date": None})
    # Inside an <img>, nothing in a figure can run or reach the page.
    source = "data:image/svg+xml;base64," + base64.b64encode(out.getvalue()).decode()
    image = f'<img src="{source}" alt="{escape(caption)}">'
    return f"<figure>{image}{_each('figcaption', [caption])}</figure>"
