"""List the samplers, classifiers, metrics and bundled tables."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping

from ..evaluation.methods import LEARNERS, SAMPLERS, Method
from ..io.files import BUNDLED
from ..metrics.catalogue import METRICS
from ..settings import open_settings
from ..text import aligned
from .console import say


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "Settings follow a colon, as in smote:k=3 or mlp:hidden=10:epochs=100."


def run(args: Namespace) -> None:
    unbalanced = [
        ["none", "no resampling"],
        ["threshold", "none, with the threshold at the prevalence"],
    ]
    for heading, rows in (
        ("Samplers and their settings", unbalanced + _with_settings(SAMPLERS)),
        ("Classifiers and their settings", _with_settings(LEARNERS)),
        ("Metrics", [[" ".join(METRICS)]]),
        ("Bundled tables", [list(entry) for entry in BUNDLED.items()]),
    ):
        say(f"{heading}\n" + aligned([["", *row] for row in rows], left=3) + "\n")


def _with_settings(methods: Mapping[str, Method]) -> list[list[str]]:
    def shown(key: str, default: object) -> str:
        return f"{key}={default}" if isinstance(default, str | int | float) else key

    return [
        [name, " ".join(shown(*pair) for pair in open_settings(method).items())]
        for name, method in methods.items()
    ]
