"""Print what a saved model has learned."""

from argparse import ArgumentParser, Namespace

from ..io.saved import load_with_facts
from ..report.dot import to_dot
from ..report.models import describe
from .console import say


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file that train wrote")
    parser.add_argument("--dot", action="store_true", help="print its network or tree for Graphviz")
    parser.add_argument("--tree", type=int, default=0, help="which tree --dot draws, from 0")


def run(args: Namespace) -> None:
    model, about = load_with_facts(args.model)
    if not args.dot:
        facts = [str(about[key]) for key in ("performance", "command") if key in about]
        say("\n\n".join([describe(model), *facts]))
    else:
        say(to_dot(model, tree=args.tree).rstrip())
