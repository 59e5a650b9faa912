"""How often `audit_rows` finds a leak, and how often it accuses a clean pipeline."""

from collections import Counter
from itertools import product

import refimpl as ri

from ..audit.pipelines import ARTEFACTS, LEAKS, PREPARATIONS, SAMPLERS, TABLES, study

SEEDS = range(10, 20)  # the audit was developed on 0 to 9


def outcome(name, preparation, sampler, order, seed, with_original):
    try:
        original, train, test = study(name, preparation, sampler, order, seed)
    except ValueError:  # imbalanced-learn refuses a class with too few rows
        return "refused"
    audit = ri.audit_rows(original if with_original else None, train, test=test)
    kinds = {finding.kind for finding in audit.findings}
    wanted = {
        "clean": kinds - ARTEFACTS,
        "resampled first": kinds & LEAKS,
        "prepared first": [kind for kind in kinds if kind.endswith("from test rows")],
    }
    return "found" if wanted[order] else "cannot tell" if audit.cannot_tell else "nothing"


def _count(pool, preparation, order, with_original, runs):
    cases = [
        (name, preparation, s, order, seed, with_original) for name in TABLES for s, seed in runs
    ]
    counts = Counter((pool.map if pool else map)(outcome, *zip(*cases)))
    del counts["refused"]
    return counts


def _table(pool, with_original, runs):
    yield "Preparation", "Leaks found", "Cannot tell", "Missed", "Clean accused", "Cannot tell"
    totals = Counter(), Counter()
    for preparation in (*PREPARATIONS, "total"):
        leaky, clean = totals
        if preparation != "total":
            orders = "resampled first", "clean"
            leaky, clean = (_count(pool, preparation, o, with_original, runs) for o in orders)
            totals = totals[0] + leaky, totals[1] + clean
        found, accused = (f"{c['found']} of {c.total()}" for c in (leaky, clean))
        yield (
            preparation,
            found,
            leaky["cannot tell"],
            leaky["nothing"],
            accused,
            clean["cannot tell"],
        )


def audit_with_original(pool):
    yield from _table(pool, True, list(product(SAMPLERS, SEEDS)))


def _in_turn():
    """Ten seeds, with the samplers taking turns."""
    return list(zip([*SAMPLERS] * 2, SEEDS))


def audit_without_original(pool):
    yield from _table(pool, False, _in_turn())


def audit_of_preparation(pool):
    yield "Learned before the split", "Found with the original", "Found without"
    for preparation in ("standardised", "min-max", "imputed", "all but integers"):
        counts = (_count(pool, preparation, "prepared first", w, _in_turn()) for w in (True, False))
        yield preparation, *(f"{c['found']} of {c.total()}" for c in counts)
