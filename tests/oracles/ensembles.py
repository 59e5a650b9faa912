"""Trees, forests and boosting as their papers write them: one node and one row at a time."""

import math


def class_weights(rows, y, weight, classes):
    return [sum(weight[i] for i in rows if y[i] == c) for c in range(classes)]


def gini(rows, y, weight, classes):
    """Impurity times weight (Breiman et al. 1984)."""
    totals = class_weights(rows, y, weight, classes)
    return sum(totals) * (1 - sum((t / sum(totals)) ** 2 for t in totals))


def parted(rows, x, feature, cut):
    return [i for i in rows if x[i][feature] <= cut], [i for i in rows if x[i][feature] > cut]


def every_cut(rows, x):
    """(feature, cut) for each way to part the rows."""
    return [(j, v) for j in range(len(x[0])) for v in sorted({x[i][j] for i in rows})[:-1]]


def random_cuts(rows, x, tries, random):
    """Geurts et al.'s Pick_a_random_split, on whole numbers, for `tries` random features."""
    cuts = []
    for j in random.sample(range(len(x[0])), len(x[0])):
        low, high = min(x[i][j] for i in rows), max(x[i][j] for i in rows)
        if low < high:
            cuts.append((j, random.randrange(low, high)))
    return cuts[:tries]


def tree_shares(x, y, weight, min_rows, candidates):
    """The class shares of each training row's leaf. `candidates(rows)` gives a node's cuts."""
    classes, shares = max(y) + 1, [None] * len(y)

    def impurity(rows, split):
        return sum(gini(part, y, weight, classes) for part in parted(rows, x, *split))

    def grow(rows):
        splits = candidates(rows) if len(rows) >= min_rows and len({y[i] for i in rows}) > 1 else []
        if splits:
            for part in parted(rows, x, *min(splits, key=lambda split: impurity(rows, split))):
                grow(part)
        else:
            totals = class_weights(rows, y, weight, classes)
            for i in rows:
                shares[i] = [t / sum(totals) for t in totals]

    grow(list(range(len(y))))
    return shares


def boosted_scores(x, y, weight, rounds, rate, depth, ridge):
    """Each row's score for each class, by Chen and Guestrin's exact greedy algorithm.

    With two classes, the first keeps a score of 0.
    """
    everyone, classes = list(range(len(y))), max(y) + 1
    outputs = [1] if classes == 2 else range(classes)
    totals = class_weights(everyone, y, weight, classes)
    scores = [[math.log(t / totals[0]) for t in totals] for _ in everyone]

    def grow(rows, left, g, h, penalty):
        def sums(part):
            for c in outputs:
                yield c, sum(g[i][c] for i in part), sum(h[i][c] for i in part) + penalty[c]

        def quality(*parts):
            return sum(G**2 / H for part in parts for _, G, H in sums(part))

        options = [parted(rows, x, *split) for split in every_cut(rows, x)] if left else []
        best = max([(rows,), *options], key=lambda parts: quality(*parts))
        if len(best) == 2:
            for part in best:
                grow(part, left - 1, g, h, penalty)
        else:
            for c, G, H in sums(rows):
                for i in rows:
                    scores[i][c] -= rate * G / H

    for _ in range(rounds):
        p = [[math.exp(s) / sum(map(math.exp, row)) for s in row] for row in scores]
        g = [[weight[i] * (p[i][c] - (y[i] == c)) for c in range(classes)] for i in everyone]
        h = [[weight[i] * q * (1 - q) for q in p[i]] for i in everyone]
        grow(everyone, depth, g, h, [ridge * math.sqrt(sum(column)) for column in zip(*h)])
    return scores


def adaboost_m2(weak_learn, y, classes, rounds):
    """Freund and Schapire's figure for AdaBoost.M2. Returns each row's final plausibilities."""
    mislabels = [(i, c) for i in range(len(y)) for c in range(classes) if c != y[i]]
    d = dict.fromkeys(mislabels, 1 / len(mislabels))
    final = [[0] * classes for _ in y]
    for _ in range(rounds):
        h = weak_learn([sum(d.get((i, c), 0) for c in range(classes)) for i in range(len(y))])
        loss = sum(d[i, c] * (1 - h[i][y[i]] + h[i][c]) for i, c in mislabels) / 2
        beta = loss / (1 - loss)
        d = {(i, c): d[i, c] * beta ** ((1 + h[i][y[i]] - h[i][c]) / 2) for i, c in mislabels}
        total = sum(d.values())
        d = {pair: value / total for pair, value in d.items()}
        for i in range(len(y)):
            for c in range(classes):
                final[i][c] += math.log(1 / beta) * h[i][c]
    return final
