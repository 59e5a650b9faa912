"""Print what a saved model has learned."""

from argparse import ArgumentParser, Namespace

from ..bayesnet.network import to_dot
from ..classifiers.bayes_net import BayesNet
from ..classifiers.model import nested
from ..errors import InputError
from ..io.saved import load_with_facts
from ..report.models import describe
from .console import say


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file that train wrote")
    parser.add_argument("--dot", action="store_true", help="print its network for Graphviz")


def run(args: Namespace) -> None:
    model, about = load_with_facts(args.model)
    if not args.dot:
        facts = [str(about[key]) for key in ("performance", "command") if key in about]
        say("\n\n".join([describe(model), *facts]))
    elif networks := [part.network for part in nested(model) if isinstance(part, BayesNet)]:
        say(to_dot(networks[0]).rstrip())
    else:
        raise InputError(f"--dot: {args.model} holds no Bayesian network")
