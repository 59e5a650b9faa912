"""The parts of a self-contained HTML page. Each takes plain text, and escapes it."""

import base64
import io
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from importlib.util import find_spec
from typing import Any, NamedTuple

from ..text import TextRows

INSTALL = 'figures need matplotlib: run pip install ".[plot]" in the source folder'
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
.text { text-align: left }
pre { overflow-x: auto; font-size: .85rem }
thead tr, tr.last { border-bottom: 1px solid #999 }
tbody tr:hover { background: #f2f7fb }
.figures { display: grid; gap: 1.5rem;
  grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)) }
figure { margin: 0 0 1.5rem; max-width: 36rem }
img { width: 100% }
figcaption, .small { font-size: .85rem; color: #555 }
"""


class Panel(NamedTuple):
    """A figure to be drawn: `draw(ax)` returns the axes."""

    draw: Callable[[Any], Any]
    caption: str
    inches: tuple[float, float] = (4.2, 3.6)


def page(title: str, sections: Mapping[str, str]) -> str:
    """A whole page, from headings and the HTML under each. Empty sections are left out."""
    body = "\n".join(f"{tagged('h2', [name])}\n{part}" for name, part in sections.items() if part)
    return (
        '<!doctype html>\n<html lang="en">\n<head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title><style>{STYLE}</style></head>\n"
        f"<body><h1>{escape(title)}</h1>\n{body}\n</body></html>\n"
    )


def tagged(tag: str, texts: Iterable[str], style: str = "") -> str:
    """Each text in an element of its own, of the CSS class `style`."""
    opening = f'<{tag} class="{style}">' if style else f"<{tag}>"
    return "".join(f"{opening}{escape(text)}</{tag}>" for text in texts)


def callout(lines: Iterable[str]) -> str:
    """The lines that a reader should see first."""
    return f'<div class="verdict">{tagged("p", lines)}</div>'


def bullets(texts: Sequence[str], style: str = "") -> str:
    """A list, or nothing if there are no texts."""
    return f"<ul>{tagged('li', texts, style)}</ul>" if texts else ""


def table(rows: TextRows, left: int = 1) -> str:
    """A table under its first row. The first `left` columns are text, and the rest figures.

    With two or more of those, a rule is drawn where the first column changes.
    """

    def cells(tag: str, row: Sequence[str]) -> str:
        return tagged(tag, row[:left], "text") + tagged(tag, row[left:])

    header, *body = rows
    lines = []
    for row, after in zip(body, [*body[1:], [""]]):
        opening = '<tr class="last">' if left > 1 and row[0] != after[0] else "<tr>"
        lines.append(f"{opening}{cells('td', row)}</tr>\n")
    head = f"<thead><tr>{cells('th', header)}</tr></thead>"
    return f'<div class="scroll"><table>{head}\n<tbody>{"".join(lines)}</tbody></table></div>'


def figures(*rows: Sequence[Panel]) -> str:
    """Rows of figures, each wrapping to fit the window; without matplotlib, how to get them."""
    if find_spec("matplotlib") is None:
        return tagged("p", [f"None were drawn, because {INSTALL}."])
    drawn = ["".join(map(_figure, row)) for row in rows]
    return "".join(
        f'<div class="figures">{html}</div>' if len(row) > 1 else html
        for row, html in zip(rows, drawn)
    )


def _figure(panel: Panel) -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    out = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "refimpl"}), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # the browser's fonts draw the text, not ours
        figure = Figure(figsize=panel.inches, layout="constrained")
        panel.draw(figure.subplots()).spines[["top", "right"]].set_visible(False)
        figure.savefig(out, format="svg", metadata={"Date": None})
    # Inside an <img>, nothing in a figure can run or reach the page.
    source = "data:image/svg+xml;base64," + base64.b64encode(out.getvalue()).decode()
    image = f'<img src="{source}" alt="{escape(panel.caption)}">'
    return f"<figure>{image}{tagged('figcaption', [panel.caption])}</figure>"
