"""Rerun a paper's experiments beside its published figures."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

import numpy as np

from ..data.dataset import Dataset
from ..data.schema import find_columns
from ..errors import InputError, check_count
from ..io.parse import parse, refuse_stray_text
from ..io.table import read_table
from ..papers import model_driven, reliability
from ..papers.published import RELIABILITY
from ..report.papers import model_driven_text, reliability_text
from ..samplers.smoterand import READINGS
from . import options
from .console import note, progress, say
from .workers import workers

ABSENT = {
    "pima": "its donors withdrew it over consent",
    "mammography": "its terms are unconfirmed",
}
HEADINGS = {
    "asia": "Table 3: asia (synthetic, drawn from the published network; not the paper's draw)",
    "pima": "Table 4: Pima",
    "mammography": "Table 5: mammography",
    "asthma": "Table 6: bone-marrow, in place of the private asthma set (figures not comparable)",
}


def configure(parser: ArgumentParser) -> None:
    papers = parser.add_subparsers(dest="paper", required=True)
    first = papers.add_parser("reliability", help="Košir, Bosnić and Kononenko: Tables 1 to 4")
    first.add_argument("--data", metavar="FILE", help="your table, with a continuous target")
    first.add_argument(
        "--misclassified", choices=READINGS, default="floor", help="how SMOTERAND weighs such rows"
    )
    first.add_argument("--tables", type=int, nargs="+", choices=(1, 2, 3, 4), help="(default: all)")
    options.add_table_options(first)
    options.add_run_options(first, repeats=None)
    second = papers.add_parser("model-driven", help="Yin and Leong: Tables 2 to 6")
    for name in ABSENT:
        second.add_argument(f"--{name}", metavar="FILE", help="your copy, with the class last")
    options.add_run_options(second, repeats=3)


def run(args: Namespace) -> None:
    check_count("--repeats", 1 if args.repeats is None else args.repeats)
    (_reliability if args.paper == "reliability" else _model_driven)(args)


def _reliability(args: Namespace) -> None:
    own = _cut_at_percentiles(args) if args.data else {}
    if own and args.tables and not {3, 4} & set(args.tables):
        raise InputError("--data takes the role of the carotid sets, so it needs --tables 3 or 4")
    say(
        "The paper's data is not public, so these data differ: compare patterns, not figures.\n"
        "Each is one table. Another draw of a stand-in moves its AUC by 0.04 to 0.10."
    )
    with workers(args.jobs) as executor:
        for table, name in RELIABILITY:
            if (args.tables and table not in args.tables) or (own and name not in own):
                continue
            if own:
                data, source = own[name], f"{args.data}, cut at percentile {name[-2:]}"
            else:
                data, source = read_table(name), f"{name} (a synthetic stand-in)"
            result = reliability.rerun(
                table,
                name,
                data,
                misclassified=args.misclassified,
                runs=args.repeats,
                folds=args.folds,
                executor=executor,
                progress=progress,
                rng=args.seed,
            )
            say("\n" + reliability_text(result, source))


def _cut_at_percentiles(args: Namespace) -> dict[str, Dataset]:
    """The user's table in the role of each carotid set: "high" above the percentile."""
    sheet = options.sheet_of(args, args.data, as_text=args.group)
    (j,) = find_columns(args.target or -1, sheet.names, "target")
    outcome = parse(sheet, j)
    refuse_stray_text(sheet, j, outcome, numeric=True)
    values, known = outcome.values, ~np.isnan(outcome.values)
    if not known.any():
        raise InputError(f"the target {sheet.names[j]!r} holds no values")
    args.target, args.positive, sets = sheet.names[j], ["high"], {}
    for percentile in (95, 99):
        is_high = values > np.percentile(values[known], percentile)
        labels = np.where(known, np.where(is_high, "high", "low"), "").tolist()
        columns = [labels if i == j else cells for i, cells in enumerate(sheet.columns)]
        sets[f"carotid{percentile}"] = options.table_of(args, replace(sheet, columns=columns)).data
    note(sets["carotid95"].notes)
    return sets


def _model_driven(args: Namespace) -> None:
    sources = {
        "asia": "asia",
        "pima": args.pima,
        "mammography": args.mammography,
        "asthma": "bone-marrow",
    }
    sets = {role: read_table(source) for role, source in sources.items() if source}
    say(
        "matching: one parent each, and bins learned from all rows before the folds are cut,\n"
        "which leaks test labels. leak-free: default settings.\n"
        "The paper's c45 and svm figures are from its Table 2."
    )
    with workers(args.jobs) as executor:
        for role, heading in HEADINGS.items():
            if role not in sets:
                say(f"\n{heading} is not bundled, as {ABSENT[role]}; use --{role} FILE.")
                continue
            note(sets[role].notes)
            lines = model_driven.rerun(
                role,
                sets[role],
                repeats=args.repeats,
                folds=args.folds,
                executor=executor,
                progress=progress,
                rng=args.seed,
            )
            say("\n" + model_driven_text(lines, heading))
