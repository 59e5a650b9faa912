"""Run the groups that are named (by default, all), and print each ratio beside its goal."""

import argparse
import os
import sys
import tracemalloc
import warnings
from collections import defaultdict
from importlib import import_module
from statistics import geometric_mean

from refimpl.report.tables import as_markdown

from .harness import best_times

GROUPS = ("jobs", "ensembles", "neighbours", "classifiers", "samplers", "calls")
HEADER = ["Work", "Ours, s", "Peer, s", "Ratio", "Goal", "Peak MB", "Agree"]

parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
parser.add_argument("--only", default="", metavar="TEXT", help="cases whose name holds this")


def traced_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measure(case):
    ours, *peers = best_times([case.ours, *case.peers])
    peer = min(peers, key=lambda timed: timed.seconds)
    megabytes = ours.megabytes or (case.memory and traced_megabytes(case.ours))
    ratio = peer.seconds / ours.seconds
    figures = [f"{value:.3g}" for value in (ours.seconds, peer.seconds, ratio, case.goal)]
    agrees = "yes" if case.agree(ours.result, peer.result) else "NO"
    return ratio, [case.name, *figures, f"{megabytes:.0f}" if megabytes else "-", agrees]


if __name__ == "__main__":
    args, rows, families = parser.parse_args(), [], defaultdict(list)
    warnings.simplefilter("ignore")
    os.environ["PYTHONWARNINGS"] = "ignore"  # the peer's, in its own processes
    for group in args.groups or GROUPS:
        for case in import_module(f".{group}", __package__).cases():
            if args.only in case.name:
                ratio, cells = measure(case)
                print(*cells, sep="  ", file=sys.stderr)
                rows.append(cells)
                families[case.family].append(ratio)
    print(as_markdown([HEADER, *rows]))
    for family, ratios in families.items():
        if family:
            mean, least = geometric_mean(ratios), min(ratios)
            print(f"{family}: geometric mean {mean:.2f}, least {least:.2f}, of {len(ratios)}")
    sys.exit(any(cells[-1] == "NO" for cells in rows))
