"""Run the groups that are named (by default, all), and print the worst ratio to its goal first."""

import argparse
import os
import sys
import warnings
from importlib import import_module

from refimpl.report.tables import as_markdown

from .harness import best_times, peak_megabytes

GROUPS = ("samplers", "neighbours", "classifiers", "networks", "metrics", "files", "studies")

parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
parser.add_argument("--only", default="", metavar="TEXT", help="cases whose name holds this")

if __name__ == "__main__":
    args, rows = parser.parse_args(), []
    warnings.simplefilter("ignore")
    os.environ["PYTHONWARNINGS"] = "ignore"  # the peer's, in its own processes
    for group in args.groups or GROUPS:
        for case in import_module(f".{group}", __package__).cases():
            if args.only not in case.name:
                continue
            ours, *peers = best_times([case.ours, *case.peers])
            peer = min(peers, key=lambda timed: timed.seconds)
            ratio, agrees = peer.seconds / ours.seconds, case.agree(ours.result, peer.result)
            memory = f"{peak_megabytes(case.ours):.0f}" if case.memory else "-"
            times = [f"{1000 * t.seconds:,.{0 if t.seconds > 0.1 else 2}f}" for t in (ours, peer)]
            cells = [
                case.name,
                *times,
                f"{ratio:.2f}",
                f"{case.goal:g}",
                memory,
                "yes" if agrees else "NO",
            ]
            print(*cells, sep="  ", file=sys.stderr)
            rows.append((ratio / case.goal, cells))
    header = ["Work", "Ours, ms", "Peer, ms", "Ratio", "Goal", "Peak MB", "Agree"]
    print(as_markdown([header, *(cells for _, cells in sorted(rows))]))
    sys.exit(any(cells[-1] == "NO" for _, cells in rows))
