"""The shape of the package, and what embedding it relies on."""

import ast
import re
import shutil
import subprocess
import sys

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
HARMLESS += " numpy re statistics typing unicodedata"
PACKAGE = ROOT / "refimpl"


def python(code, cwd=ROOT):
    return subprocess.run(
        [sys.executable, "-c", code], cwd=cwd, capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_up_and_pure_layers_reach_nothing_outside(layer):
    for path in (PACKAGE / layer).glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level == 2:
                assert node.module.split(".")[0] not in LAYERS[LAYERS.index(layer) :], path
            elif (
                layer in PURE
                and isinstance(node, ast.Import | ast.ImportFrom)
                and not getattr(node, "level", 0)
            ):
                assert (
                    getattr(node, "module", node.names[0].name).split(".")[0] in HARMLESS.split()
                ), path
            elif layer in PURE:
                assert not isinstance(node, ast.Global) and getattr(node, "id", "") not in (
                    "print",
                    "open",
                ), path
    assert len(ast.parse((PACKAGE / layer / "__init__.py").read_text()).body) == 1


def test_oracles_share_no_code_with_the_package():
    for path in (ROOT / "tests" / "oracles").glob("*.py"):
        assert not re.search(r"(from|import) (refimpl|\.\.)", path.read_text().split('"""')[-1])


def test_the_stub_lists_the_public_names():
    stub = ast.parse((PACKAGE / "__init__.pyi").read_text())
    assert {alias.name: node.module for node in stub.body for alias in node.names} == ri._MODULE
    assert all(getattr(ri, name).__doc__ for name in dir(ri))
    assert not hasattr(ri, "absent")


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
