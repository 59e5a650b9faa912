"""Run one experiment and print its table.

An experiment is a function in this folder that takes a `pool` and yields rows, the heading first.
"""

import argparse
import re
from importlib import import_module
from pathlib import Path

from refimpl.cli.workers import workers
from refimpl.report.tables import as_markdown

# Found by reading, since each module needs peers of its own.
MODULE = {
    name: path.stem
    for path in Path(__file__).parent.glob("*.py")
    for name in re.findall(r"^def ([a-z]\w*)\(_?pool\):", path.read_text("utf-8"), re.MULTILINE)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m tests.experiments", description=__doc__)
    parser.add_argument("name", choices=sorted(MODULE))
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    experiment = getattr(import_module(f".{MODULE[args.name]}", __package__), args.name)
    with workers(args.jobs) as pool:
        print(as_markdown([list(map(str, row)) for row in experiment(pool)]))
