"""The options that commands share, and what they stand for."""

import csv
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..audit.oversampled import oversampling_sign
from ..bayesnet.learn import learn_network
from ..classifiers.indicators import with_indicators
from ..data.dataset import Dataset
from ..data.schema import Schema, positions
from ..errors import InputError, check_count
from ..evaluation.columns import column_notes
from ..evaluation.methods import LEARNERS, SAMPLERS, Method, named
from ..io.formats import read_sheet, read_sheet_like
from ..io.knowledge import read_knowledge
from ..io.new_rows import table_like
from ..io.sheet import Sheet
from ..io.table import Table, to_table
from ..settings import bind, open_settings

LIST: dict[str, Any] = {"action": "append", "default": [], "metavar": "A,B"}
MISSING_HELP = "a further missing marker; COLUMN=TEXT for one column"
ROLES = ("features", "drop", "categorical", "numeric", "whole")


def add_file_options(parser: ArgumentParser) -> None:
    """How text is read."""
    add = parser.add_argument_group("reading the file").add_argument
    add("--encoding", default="utf-8", help="such as cp1252 or utf-16 (default: utf-8)")
    add("--header", choices=("yes", "no"), help="whether there are column names (default: see)")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark (default: see)")
    add("--missing", action="append", default=[], metavar="TEXT", help=MISSING_HELP)


def add_table_options(parser: ArgumentParser) -> None:
    """Which column is what."""
    add = parser.add_argument_group("the columns").add_argument
    add("--target", metavar="COLUMN", help="the outcome (default: the last column)")
    add("--positive", **LIST, help="the label(s) of interest (default: 1, True, or the rarer)")
    add("--features", **LIST, help="learn from these columns only")
    add("--drop", **LIST, help="leave these columns out")
    add("--categorical", **LIST, help="columns whose numbers are categories")
    add("--numeric", **LIST, help="columns whose every cell is a measurement, even 007 or 999")
    add("--whole", **LIST, help="columns of counts, whose synthetic values are rounded")
    add("--group", metavar="COLUMN", help="the patient, whose rows stay in one fold (default: see)")
    add("--no-groups", action="store_true", help="no rows belong together, not even twins")
    add("--weights", metavar="COLUMN", help="training weights")
    add_file_options(parser)


def add_run_options(parser: ArgumentParser, *, repeats: int | None = 1) -> None:
    """How methods are cross-validated."""
    add = parser.add_argument_group("cross-validation").add_argument
    add("--folds", type=int, default=10, help="(default: 10)")
    add("--repeats", type=int, default=repeats, help="shuffles of the folds")
    add("--seed", type=int, default=0, help="(default: 0)")
    add("--jobs", type=int, metavar="N", help="processes to use (default: the cores, if it pays)")


def add_study_options(parser: ArgumentParser) -> None:
    """All that `compare` and `train` share."""
    parser.add_argument("data", metavar="DATA", help="a file, a bundled name, or - for stdin")
    parser.add_argument("--knowledge", metavar="FILE", help="TOML, for mds and bayes-net")
    parser.add_argument(
        "--missing-indicators", action="store_true", help="let models see which values are missing"
    )
    parser.add_argument(
        "--allow-oversampled", action="store_true", help="go on although DATA looks oversampled"
    )
    add_table_options(parser)
    add_run_options(parser)


def items(values: Sequence[str], whole_names: Sequence[str] = ()) -> list[str]:
    """Repeated, comma-separated values as one list. A known name may itself hold commas."""
    rows = ([v] if v in whole_names else next(csv.reader([v.replace("\n", " ")])) for v in values)
    return [item.strip() for row in rows for item in row if item.strip()]


def sheet_of(args: Namespace, source: str, like: Schema | None = None, **how: Any) -> Sheet:
    """A file's cells, under the reading options; or new rows of the table that it is `like`."""
    header = None if args.header is None else args.header == "yes"
    options = args.encoding, header, args.decimal
    if like:
        sheet = read_sheet_like(source, like, *options, **how)
    else:
        codes = vars(args).get("categorical", [])
        how.setdefault("as_text", [*codes, *items(codes), vars(args).get("group")])
        sheet = read_sheet(source, *options, **how)
    return replace(sheet, markers=[_marker(text, sheet.names) for text in args.missing])


def _marker(text: str, names: Sequence[str]) -> str | dict[str, str]:
    """`bmi=999` is for one column, if there is one of that name."""
    column, _, marker = text.rpartition("=")
    return {column: marker} if positions([column], names) != [None] else text


def table_of(args: Namespace, sheet: Sheet) -> Table:
    """A sheet's Dataset, under the column options."""
    roles = {key: items(getattr(args, key), sheet.names) for key in ROLES}
    positive = items(args.positive) or None
    return to_table(
        sheet, args.target, positive, args.group, args.weights, not args.no_groups, **roles
    )


def new_table(args: Namespace, source: str, schema: Schema) -> Table:
    """Labelled rows, read as the table that `schema` describes was."""
    group = vars(args).get("group")
    if vars(args).get("no_groups"):
        schema = replace(schema, group=None, independent=True)
    elif group:
        schema = replace(schema, group=group, group_is_found=False)
    return table_like(sheet_of(args, source, schema), schema, group)


def study_data(args: Namespace) -> tuple[Dataset, tuple[str, ...]]:
    """The data to cross-validate on, and notes on it. An oversampled table is refused."""
    data = table_of(args, sheet_of(args, args.data)).data
    if not args.allow_oversampled and (sign := oversampling_sign(data)):
        raise InputError(
            f"{args.data} looks already oversampled: {sign}. Test rows would have relatives in "
            "training, so the scores would be too good. Give the original table, which is then "
            "resampled inside each fold; or, if this is the original, pass --allow-oversampled"
        )
    return data, data.notes + column_notes(data)


def methods_of(
    args: Namespace, data: Dataset, samplers: Sequence[str], classifiers: Sequence[str]
) -> tuple[dict[str, Method], dict[str, Method]]:
    """Samplers and learners by name, given the knowledge and indicators that were asked for."""
    check_count("--seed", args.seed, 0)
    chosen = named(samplers, SAMPLERS, "sampler"), named(classifiers, LEARNERS, "classifier")
    if args.knowledge:
        known = read_knowledge(args.knowledge, encoding=args.encoding)
        if not any("knowledge" in open_settings(m) for table in chosen for m in table.values()):
            raise InputError("--knowledge is used by mds and bayes-net, and neither was chosen")
        # Tried once here, so that a mistake stops the command instead of failing some cells.
        learn_network(data, max_parents=0, naive=False, pseudo_count=1, bins=1, knowledge=known)
        for table in chosen:
            table.update({name: bind(method, knowledge=known) for name, method in table.items()})
    if getattr(args, "missing_indicators", False):
        chosen[1].update({name: with_indicators(learner) for name, learner in chosen[1].items()})
    return chosen


def check_outputs(inputs: Sequence[str | None], outputs: Sequence[str | None]) -> None:
    """Before any work: each output can be written, and is neither an input nor another output."""
    taken = [Path(path) for path in inputs if path and path != "-"]
    for path in (Path(path) for path in outputs if path and path != "-"):
        if any(_same_file(path, other) for other in taken) or ("-" in inputs and _is_stdin(path)):
            raise InputError(f"{path} is also an input or another output; choose another name")
        folder = Path(os.path.realpath(path)).parent
        is_device = os.path.exists(path) and not os.path.isfile(path)
        if os.path.isdir(path) or not (is_device or os.path.isdir(folder)):
            raise InputError(f"{path}: cannot be written: it is a folder, or its folder is absent")
        if not os.access(path if is_device else folder, os.W_OK):
            raise InputError(f"{path}: cannot be written: there is no permission to write there")
        taken.append(path)


def _is_stdin(path: Path) -> bool:
    with suppress(OSError):
        return path.is_file() and os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()))
    return False


def _same_file(a: Path, b: Path) -> bool:
    both_exist = os.path.exists(a) and os.path.exists(b)
    return a.samefile(b) if both_exist else os.path.realpath(a) == os.path.realpath(b)
