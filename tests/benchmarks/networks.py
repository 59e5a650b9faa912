"""Against pyAgrum. Its time for K2 leaves out reading the file."""

import time
from functools import partial

import pyagrum

import refimpl as ri

from ..peers import dag_parents, pyagrum_learner, write_codes
from .harness import FOLDER, SHARED, Case, Timed, close


def their_k2(path):
    runs = []
    for learner in [pyagrum_learner(path, 4, threads) for threads in (1, 2) * 3]:
        start = time.perf_counter()
        dag = learner.learnDAG()
        runs.append(time.perf_counter() - start)
    return Timed(min(runs), dag_parents(dag))


def same_arcs(ours, theirs):
    return sum(set(a) != set(b) for a, b in zip(ours.parents, theirs)) <= 1


def their_sample(net, name, rows):
    generator = pyagrum.BNDatabaseGenerator(net)
    start = time.perf_counter()
    generator.drawSamples(rows)
    seconds = time.perf_counter() - start
    column = generator.varOrderNames().index(name)
    return Timed(seconds, sum(generator.samplesAt(i, column) for i in range(5000)) / 5000)


def cases():
    path = SHARED / "networks" / "alarm.bif"
    net = ri.read_bif(path)
    for rows, goal in ((1000, 2), (100_000, 6)):
        codes = ri.forward_sample(net, rows, rng=1)
        peer = partial(their_k2, write_codes(codes, FOLDER / f"alarm{rows}.csv"))
        yield Case(
            f"k2, alarm, {rows} rows", goal, partial(ri.k2, codes, max_parents=4), [peer], same_arcs
        )
    for rows in (5000, 200_000):
        yield Case(
            f"forward_sample, alarm, {rows} rows", 10,
            lambda rows=rows: ri.forward_sample(net, rows, rng=0)[:, -1].mean(),
            [partial(their_sample, pyagrum.loadBN(str(path)), net.names[-1], rows)],
            close(0.06),
        )  # fmt: skip
