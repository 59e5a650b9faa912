"""Run one experiment and print its table."""

import argparse

from refimpl.cli.workers import workers
from refimpl.report.tables import as_markdown

from . import footprint, methods, trust

EXPERIMENTS = {
    f.__name__: f
    for f in (
        trust.noise,
        trust.best,
        trust.j48,
        methods.sources,
        methods.scarce,
        methods.ranking,
        footprint.footprint,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m tests.experiments", description=__doc__)
    parser.add_argument("name", choices=EXPERIMENTS)
    with workers(2) as pool:
        print(
            as_markdown(
                [list(map(str, row)) for row in EXPERIMENTS[parser.parse_args().name](pool)]
            )
        )
