"""The docs' examples run, and their links and names are real."""

import doctest
import re
import runpy
import shlex
import sys

import pytest

import refimpl as ri
from refimpl.cli.main import build_parser, main

from .support import ROOT

PAGES = [ROOT / "README.md", ROOT / "datasets" / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
EVERYTHING = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pages
def test_examples_and_commands_give_what_is_shown(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for peer in re.findall(r">>> from (imblearn|sklearn)", page.read_text(encoding="utf-8")):
        pytest.importorskip(peer)
    for example in "".join(blocks(page, "console")).split("$ refimpl ")[1:]:
        command, *shown = example.strip().splitlines()
        assert main(shlex.split(command)) == 0
        printed = capsys.readouterr().out.splitlines()
        assert [line for line in shown if line.strip() != "..." and line not in printed] == []
    for text in blocks(page, "toml"):
        (tmp_path / "k.toml").write_text(text, encoding="utf-8")
        assert ri.mds(
            ri.read_table("asia"), knowledge=ri.read_knowledge("k.toml"), rng=0
        ).origin.network.arcs
    examples = doctest.DocTestParser().get_doctest(
        "".join(blocks(page, "pycon")), {}, page.name, None, 0
    )
    assert doctest.DocTestRunner().run(examples).failed == 0


@pages
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / (path or page.name)
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_named_tests_functions_and_experiments_exist():
    tests, source = (
        "".join(p.read_text(encoding="utf-8") for p in ROOT.glob(f"{d}/**/*.py"))
        for d in ("tests", "refimpl")
    )
    assert [n for n in re.findall(r"`(test_\w+)`", EVERYTHING) if f"def {n}(" not in tests] == []
    assert [
        n for n in re.findall(r"tests\.experiments (\w+)", EVERYTHING) if f"def {n}(" not in tests
    ] == []
    rows = re.findall(
        r"^\|[^|]*\| `(\w+)` \| `test_",
        (ROOT / "docs/verification.md").read_text(encoding="utf-8"),
        re.MULTILINE,
    )
    assert len(rows) > 20
    assert [name for name in rows if not re.search(rf"(def|class) {name}\b", source)] == []


def test_the_papers_steps_name_functions_of_the_algorithms():
    source = "".join(p.read_text("utf-8") for p in ROOT.glob("refimpl/algorithms/*.py"))
    for page in (ROOT / "README.md", ROOT / "docs/architecture.md"):
        cells = re.findall(r"algorithms/\w+\.py\) \| (.*) \|$", page.read_text("utf-8"), re.M)
        names = re.findall(r"`(\w+)`", " ".join(cells))
        assert len(names) > 8 and [name for name in names if f"def {name}(" not in source] == []


def test_every_public_name_and_option_is_documented():
    assert [name for name in dir(ri) if not re.search(rf"[`.]{name}\b", EVERYTHING)] == [
        "__version__"
    ]
    commands = build_parser()._subparsers._group_actions[0].choices.values()
    options = {
        action.option_strings[0] for c in commands for action in c._actions if action.option_strings
    }
    assert [option for option in options - {"-h"} if option not in EVERYTHING] == []


def test_the_figures_can_be_drawn(tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path)])
    runpy.run_path(ROOT / "docs" / "make_figures.py", run_name="__main__")
    assert {p.name for p in tmp_path.iterdir()} == {p.name for p in ROOT.glob("docs/figures/*")}
