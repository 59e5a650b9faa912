"""Exact inference in C: variable elimination, in an order that is fixed when the file is written.

The order sums out every variable but the class. A known variable has one state to sum over, so a
row with nothing missing costs one look-up in each table.
"""

import math
from typing import Any

import numpy as np

from ..bayesnet.inference import elimination_order
from ..records import Array
from .program import Program


def network_form(c: Program, learned: Any, prior: Array) -> str:
    """Write P(class | what is known) for a `Learned` network; `prior` if that is impossible."""
    net, target = learned.network, learned.class_node
    count, classes = len(net.names), len(prior)
    order, scopes, buckets = _plan(net, target)
    sizes = [math.prod(len(net.states[v]) for v in scope) for scope in scopes[count:]]
    room = c.workspace(sum(sizes))
    edges = [None if v == target else learned.edges[j] for v, j in enumerate(learned.columns)]
    cuts = [np.empty(0) if own is None else own for own in edges]
    with np.errstate(divide="ignore"):
        log_table = np.log(np.concatenate([table.ravel() for table in net.tables]))
    body = f"""
        real work[{room}];
        int state[{count}];
        char known[{count}];
        for (int v = 0; v < {count}; v++) {{
            real value = v == {target} ? (real)NAN : x[column[v]];
            int found = isnan(value) ? -1 : 0;
            if (edges_at[v] < 0) found = level_of(value, states[v]);
            else while (found >= 0 && found < states[v] - 1 && value > edges[edges_at[v] + found])
                found++;
            known[v] = found >= 0;
            state[v] = known[v] ? found : 0;
        }}
        /* Factors below {count} are the tables. Each step multiplies its bucket of factors and sums
           one variable out, which makes the next factor. The last step sums nothing out. */
        for (int step = 0, made = {count}; step < {count}; step++, made++) {{
            const short *kept = scope + scope_at[made];
            int width = scope_at[made + 1] - scope_at[made];
            do {{
                real total = -INFINITY;
                do {{
                    real term = 0;
                    for (int i = bucket_at[step]; i < bucket_at[step + 1]; i++) {{
                        int f = bucket[i], axes = scope_at[f + 1] - scope_at[f];
                        int cell = start[f] + cell_of(scope + scope_at[f], axes, states, state);
                        term += f < {count} ? log_table[cell] : work[cell];
                    }}
                    total = log_add(total, term);
                }} while (next_states(order + step, step < {count - 1}, states, known, state));
                work[start[made] + cell_of(kept, width, states, state)] = total;
            }} while (next_states(kept, width, states, known, state));
        }}
        int possible = 0;
        for (int k = 0; k < {classes}; k++) {{
            p[k] = work[{room - classes} + k];
            possible |= !isinf(p[k]);
        }}
        if (possible) softmax(p, {classes});
        else for (int k = 0; k < {classes}; k++) p[k] = prior[k];
    """
    return c.function(
        "network",
        "A Bayesian network, in logarithms. What is missing is summed out.",
        body,
        column=np.array(learned.columns),
        states=np.array(net.sizes, dtype=np.int16),
        edges_at=np.where([own is None for own in edges], -1, c.starts(cuts)[:-1]),
        edges=c.thresholds(np.concatenate(cuts)),
        log_table=log_table,
        start=np.append(c.starts(net.tables)[:-1], np.cumsum([0, *sizes[:-1]])),
        scope_at=c.starts(scopes),
        scope=np.array([v for scope in scopes for v in scope], dtype=np.int16),
        bucket_at=c.starts(buckets),
        bucket=np.array([f for bucket in buckets for f in bucket]),
        order=np.array(order, dtype=np.int16),
        prior=prior,
    )


def _plan(net: Any, target: int) -> tuple[list[int], list[tuple[int, ...]], list[list[int]]]:
    """The order of elimination, each factor's variables, and the factors that each step takes."""
    scopes = [(*parents, v) for v, parents in enumerate(net.parents)]
    order, _ = elimination_order(net, [(scope, np.empty(0)) for scope in scopes], [target])
    step_of = {v: step for step, v in enumerate([*order, target])}
    buckets: list[list[int]] = [[] for _ in step_of]

    def put(factor: int) -> None:
        buckets[min((step_of[v] for v in scopes[factor]), default=-1)].append(factor)

    for factor in range(len(scopes)):
        put(factor)
    for v, bucket in zip(order, buckets):
        scopes.append(tuple(sorted({u for factor in bucket for u in scopes[factor]} - {v})))
        put(len(scopes) - 1)
    return order, [*scopes, (target,)], buckets
