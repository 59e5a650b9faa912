"""The shape of the package, and what embedding it relies on."""

import ast
import doctest
import inspect
import re
import shutil
import subprocess
import sys
from importlib import import_module

import numpy as np
import pytest

import refimpl as ri

from .support import ROOT

PURE = [
    "algorithms",
    "fast",
    "data",
    "neighbours",
    "bayesnet",
    "metrics",
    "c",
    "classifiers",
    "samplers",
    "evaluation",
    "audit",
    "papers",
]
LAYERS = [*PURE, "io", "report", "cli"]
HARMLESS = (
    "__future__ collections concurrent contextlib copy dataclasses functools itertools math numbers"
)
HARMLESS += " heapq importlib inspect json numpy pickle re statistics textwrap typing unicodedata"
PACKAGE = ROOT / "refimpl"


def python(code, cwd=ROOT):
    return subprocess.run(
        [sys.executable, "-c", code], cwd=cwd, capture_output=True, text=True, check=True
    ).stdout


def imports(tree):
    """`(dots, first name)` of every import, wherever it stands."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name.split(".")[0]) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = [node.module] if node.module else [alias.name for alias in node.names]
            yield from ((node.level, name.split(".")[0]) for name in names)


def without_displays(tree):
    """A record's display in a notebook may call on `report`, when it is asked for."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name in ("_repr_html_", "__str__"):
            node.body = []
    return tree


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_up_and_pure_layers_reach_nothing_outside(layer):
    for path in (PACKAGE / layer).glob("*.py"):
        tree = without_displays(ast.parse(path.read_text("utf-8")))
        for dots, name in imports(tree):
            assert dots < 2 or layer != "algorithms", path
            assert dots < 2 or name not in LAYERS[LAYERS.index(layer) :], path
            assert dots or layer not in PURE or name in HARMLESS.split(), path
        for node in ast.walk(tree) if layer in PURE else ():
            assert not isinstance(node, ast.Global), path
            assert getattr(node, "id", "") not in ("print", "open"), path
    assert len(ast.parse((PACKAGE / layer / "__init__.py").read_text("utf-8")).body) == 1


def test_oracles_share_no_code_with_the_package():
    for path in (ROOT / "tests" / "oracles").glob("*.py"):
        for dots, name in imports(ast.parse(path.read_text("utf-8"))):
            assert dots < 2 and name not in ("refimpl", "tests", "importlib"), path


def test_the_stub_lists_the_public_names():
    stub = ast.parse((PACKAGE / "__init__.pyi").read_text("utf-8"))
    assert {alias.name: node.module for node in stub.body for alias in node.names} == ri._MODULE
    assert not hasattr(ri, "absent")


@pytest.mark.parametrize("name", [name for name in dir(ri) if name != "__version__"])
def test_a_public_name_has_a_docstring_of_its_own_that_gives_arguments_and_result(name):
    thing = getattr(ri, name)
    assert inspect.isfunction(thing) or inspect.isclass(thing)  # help() shows partial's own text
    text = vars(thing).get("__doc__") if inspect.isclass(thing) else thing.__doc__
    assert text and not text.startswith(f"{name}(")  # which a dataclass makes up
    if inspect.isfunction(thing):
        signature = inspect.signature(thing)
        assert [p for p in signature.parameters if not re.search(rf"\b{p}\b", text)] == []
        assert signature.return_annotation in (None, "None") or "Returns:" in text


@pytest.mark.parametrize(
    "path",
    [path for path in sorted(PACKAGE.rglob("*.py")) if ">>> " in path.read_text("utf-8")],
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_the_examples_in_docstrings_give_what_is_shown(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    result = doctest.testmod(module, extraglobs={"ri": ri, "np": np})
    assert result.attempted and not result.failed


def test_the_algorithms_run_when_their_folder_is_copied_elsewhere(tmp_path):
    shutil.copytree(PACKAGE / "algorithms", tmp_path / "textbook")
    code = """
import doctest, importlib, pkgutil, sys, numpy, textbook
sys.modules["refimpl"] = None
for module in pkgutil.iter_modules(textbook.__path__, "textbook."):
    assert not doctest.testmod(importlib.import_module(module.name)).failed
from textbook.metrics import auc
print(auc(numpy.array([False, True, True]), numpy.array([0.5, 0.9, 0.5])))
"""
    assert python(code, tmp_path) == "0.75\n"


def test_import_loads_only_numpy_and_the_standard_library_and_touches_nothing():
    code = """
import sys, threading, numpy
before, events = set(sys.modules), []
sys.addaudithook(lambda event, args: events.append((event, str(args[:1]))))
from refimpl import *
loaded = {m.split(".")[0] for m in set(sys.modules) - before}
print(sorted(loaded - sys.stdlib_module_names - {"numpy"}))
risky = ("open", "subprocess", "os.fork", "os.exec", "os.posix_spawn", "_thread", "socket")
print([e for e in events if e[0].startswith(risky) and ".py" not in e[1] and not e[1][1].isdigit()])
print(threading.active_count())
"""
    assert python(code).splitlines() == ["['refimpl']", "[]", "1"]


@pytest.mark.parametrize("zipped", [False, True])
def test_the_pure_packages_work_under_another_name_and_from_a_zip(tmp_path, zipped):
    shutil.copytree(
        PACKAGE,
        tmp_path / "lib" / "mine",
        ignore=shutil.ignore_patterns("__pycache__", *LAYERS[len(PURE) :]),
    )
    place = (
        shutil.make_archive(tmp_path / "z", "zip", tmp_path / "lib") if zipped else tmp_path / "lib"
    )
    code = f"""
import sys; sys.path.insert(0, {str(place)!r}); sys.modules["refimpl"] = None
import mine
data = mine.dataset([[i] for i in range(40)], [i > 29 for i in range(40)])
print(mine.compare(data, "smote,mds", "all", folds=2, rng=0).results[0].scores.auc)
"""
    assert python(code, tmp_path) == "1.0\n"


def test_no_seed_is_not_a_source_of_randomness():
    data = ri.read_table("haberman")
    for method in (ri.smote, ri.fit_mlp, ri.fit_forest, ri.compare, ri.assign_folds):
        with pytest.raises(ri.InputError, match="rng must be a seed"):
            method(data, rng=None)
