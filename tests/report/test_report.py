import base64
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest

import refimpl as ri
from refimpl.evaluation.methods import LEARNERS
from refimpl.report import html, methods_text, page
from refimpl.report.data import column_rows
from refimpl.report.figures import risk_bands

from ..support import blobs, mixed

MARKUP = "<script>alert(1)</script>$\\x$|*"


@pytest.fixture(params=[2, 3])
def marked_up(request):
    x, y = blobs([40, 20, 20][: request.param], 2)
    data = ri.dataset(
        x, np.array(["=a", MARKUP, '"><img>'])[y], names=[MARKUP, "&amp;"], target="<b>"
    )
    return ri.compare(data, {"=" + MARKUP: ri.smote}, "logistic", folds=3, rng=0)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text += text


def test_the_page_is_whole_and_users_text_stays_text(marked_up):
    pytest.importorskip("matplotlib")
    example = ri.smote(marked_up.splits.data, rng=0)
    parsed = Page(ri.to_html(marked_up, title=MARKUP, example=example, rerun=[MARKUP]))
    assert not {"script", "b", "link", "a"} & {tag for tag, _ in parsed.tags}
    assert all(
        line in parsed.text
        for line in (MARKUP, "&amp;", *marked_up.verdict.lines, "Nadeau and Bengio", "SHA-256")
    )
    sources = [attributes["src"] for tag, attributes in parsed.tags if tag == "img"]
    drawings = [
        ElementTree.fromstring(base64.b64decode(s.removeprefix("data:image/svg+xml;base64,")))
        for s in sources
    ]
    assert len(drawings) == 6
    assert all(MARKUP in "".join(svg.itertext()) for svg in drawings)


def test_without_matplotlib_the_page_says_how_to_add_figures(marked_up, monkeypatch):
    monkeypatch.setattr(html, "find_spec", lambda _: None)
    text = ri.to_html(marked_up)
    assert ".[plot]" in text and "<table>" in text and "<img" not in text


def test_markdown_and_csv_hold_no_markup_or_formula(marked_up):
    markdown = ri.to_markdown(marked_up)
    assert "<" not in markdown
    assert (
        len(
            {
                len(re.findall(r"(?<!\\)\|", line))
                for line in markdown.splitlines()
                if line.startswith("|")
            }
        )
        == 1
    )
    assert ri.to_csv(marked_up).splitlines()[-1].startswith("'=<script>")


def test_a_figure_draws_the_data_on_the_given_axes():
    ax = pytest.importorskip("matplotlib.figure").Figure().subplots()
    result = ri.compare(mixed(), "smote", "logistic", rng=0)
    assert ri.plot_roc(result, ax=ax) is ax
    p = result.results[0].scores.probabilities[0, :, 1]
    assert np.trapezoid(*ax.lines[0].get_data()[::-1]) == pytest.approx(
        ri.auc(mixed().class_index, p)
    )


def test_the_hash_is_of_the_values():
    assert page.data_hash(mixed()) == page.data_hash(mixed()) != page.data_hash(mixed(seed=1))


@pytest.mark.parametrize("counts", [(60, 20), (30, 20, 20)])
@pytest.mark.parametrize(
    ("name", "word"),
    list(
        zip(
            LEARNERS,
            ["Odds ratios", "site = arm", "|   ", "<- class", "16 units", "kernel", "5 nearest"],
        )
    ),
)
def test_every_model_is_described(name, word, counts):
    learner = ri.with_calibration(
        ri.with_indicators(ri.bagged(ri.smote, LEARNERS[name], bags=1)), "prior"
    )
    assert word in ri.describe(learner(mixed(counts), rng=0))


@pytest.mark.parametrize("positive", [0, 1])
def test_odds_ratios_are_those_of_the_predictions(positive):
    model = ri.fit_logistic(mixed(positive=positive))
    rows = [[50, 0, "arm", 0], [60, 0, "arm", 0], [50, 0, "hip", 0], [50, 0, "arm", 1]]
    p = ri.predict_proba(model, rows)[:, positive]
    odds, text = p / (1 - p), ri.describe(model)
    for label, row in ((r"age +\+10", 1), ("hip vs arm", 2), ("smoker +1 vs 0", 3)):
        assert float(re.search(label + r" +(\S+)", text)[1]) == pytest.approx(
            odds[row] / odds[0], rel=0.006
        )


def test_a_validation_page_and_every_display_keep_users_text_as_text(marked_up):
    data = marked_up.splits.data
    model = ri.fit_logistic(data)
    validation = ri.validate(model, data, by=[MARKUP, "<b>"] * (len(data) // 2))
    shown = [data, marked_up, model, validation]
    for text in (ri.to_html(validation), *(thing._repr_html_() for thing in shown)):
        parsed = Page(text)
        assert not {"script", "b"} & {tag for tag, _ in parsed.tags}
        assert MARKUP in parsed.text
    audit = ri.audit_rows(data, ri.smote(data, rng=0).data)
    assert f"segment{audit.counts['segment']}" in Page(audit._repr_html_()).text


def test_a_table_of_columns_gives_no_value_that_few_rows_have():
    x, y = blobs()
    lab = np.where(np.arange(75) < 2, 123.456, np.nan)
    data = ri.dataset({"x": x[:, 0], "lab": lab, "job": ["mayor"] + ["nurse", "cook"] * 37}, y)
    assert [row[1:] for row in column_rows(data)[2:]] == [
        ["-", "97.3%"],
        ["cook 49%, nurse 49%, 1 rarer", "0.0%"],
    ]


def test_the_calibration_bands_spread_over_a_rare_outcomes_risks():
    risk = 1 / (1 + np.exp(np.random.default_rng(0).normal(6, 3, 5000)))
    bands = risk_bands(risk)
    assert sorted(np.concatenate(bands)) == list(range(5000))
    assert sum(risk[rows].mean() > 0.3 for rows in bands) >= 4
    assert min(map(len, bands)) >= 10
    assert len(risk_bands(np.zeros(50))) == 1


@pytest.mark.parametrize(
    ("learner", "words"),
    [
        (ri.fit_forest, "is forest [Breiman 2001; Geurts, Ernst and Wehenkel 2006]. It takes miss"),
        (ri.fit_svm, "The penalty on margin violations is C = 1."),
        (ri.with_calibration(ri.with_sampler(ri.smote, ri.fit_knn)), "balanced by smote [Chawla"),
        (ri.bagged(ri.smote, ri.fit_c45, bags=2), "an ensemble [Breiman 1996] of fits of c45"),
    ],
)
def test_the_methods_text_says_what_the_model_is(learner, words):
    assert words in methods_text.of_validation(ri.validate(learner(mixed(), rng=0), mixed(seed=2)))
