"""The original and the audited tables, lined up in the audited columns and the original units."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..data.schema import Label
from ..errors import listing
from ..records import Array, record
from .given import Given, label_indices
from .links import Link, name_of
from .recovery import recover_links
from .rows import Rows, agree, first_equal

VOTERS = 30  # rows with a gap that are looked up, to learn what filled it


@record
class Aligned:
    """Tables with one column for each link. The original has its gaps filled, as they were."""

    known: Rows
    gaps: Array  # where `known` was filled
    rows: Rows
    test: Rows | None
    links: tuple[Link, ...]
    names: tuple[str, ...]
    categorical: Array
    numeric: Array  # where new rows were interpolated: numbers, and categories taken for numbers
    classes: tuple[Label, ...]
    is_complete: bool  # whether every column of each table is accounted for
    recovered: tuple[str, ...]


def align(original: Given, table: Given, test: Given | None) -> Aligned | None:
    """Undo the preparation of `table` and `test`. None if no column can be traced."""
    links = recover_links(table, original)
    if not links:
        return None
    known = np.column_stack([link.source.of(original.values) for link in links.values()])
    links = {j: link.extended_to(source) for (j, link), source in zip(links.items(), known.T)}
    audited = table.values if test is None else np.vstack([table.values, test.values])
    values = np.column_stack(
        [_restored(audited[:, j], link, known[:, i]) for i, (j, link) in enumerate(links.items())]
    )
    errors = 2 * np.array([link.error for link in links.values()])
    fills = _fills(known, values, errors)
    kept = np.array([fill is not None for fill in fills])
    if not kept.any():
        return None
    links = {
        j: link._replace(fill=f) for (j, link), f in zip(links.items(), fills) if f is not None
    }
    known, values, errors = known[:, kept], values[:, kept], errors[kept]
    fill = np.array([link.fill for link in links.values()])
    gaps = np.isnan(known) & ~np.isnan(fill)
    known = np.where(gaps, fill, known)

    parts = np.split(values, [len(table.values)])
    becomes, classes = _recoding(original, known, table, parts[0])

    def as_rows(part: Array, labels: Array) -> Rows:
        return Rows(part, labels, np.broadcast_to(errors, part.shape))

    def labels_of(given: Given) -> Array:
        return np.asarray(label_indices(given.classes, classes)[given.class_index])

    sources = [link.source for link in links.values()]
    categorical = np.array([original.categorical[s.column] or s.level is not None for s in sources])
    is_text = np.array([table.texts[j] is not None for j in links])
    numeric = ~categorical
    for j in np.flatnonzero(categorical & ~is_text):
        numeric[j] = np.count_nonzero(is_foreign(values[:, j], known[:, j])) >= 3
    lost = _others(original, {source.column for source in sources})
    untraced = _others(table, set(links))
    recovered = list(_descriptions(links, original, table))
    if classes is not original.classes:
        pairs = (f"{old!r} is {classes[c]!r}" for old, c in zip(original.classes, becomes))
        recovered.append(f"labels: {', '.join(pairs)}")
    if lost:
        recovered.append(f"dropped, or changed in another way: {listing(lost)}")
    if untraced:
        recovered.append(f"not traced to the original, and ignored: {listing(untraced)}")
    return Aligned(
        known=as_rows(known, becomes[original.class_index]),
        gaps=gaps,
        rows=as_rows(parts[0], labels_of(table)),
        test=None if test is None else as_rows(parts[1], labels_of(test)),
        links=tuple(links.values()),
        names=tuple(name_of(source, original) for source in sources),
        categorical=categorical,
        numeric=numeric,
        classes=classes,
        is_complete=not (lost or untraced),
        recovered=tuple(recovered),
    )


def is_foreign(values: Array, known: Array) -> Array:
    """Which values are none of the known ones, and not missing."""
    return np.asarray(~np.isin(values, known) & ~np.isnan(values))


def _others(table: Given, used: set[int]) -> list[str]:
    """The names of the columns that were not used, apart from constant ones."""
    varies = np.fmin.reduce(table.values) < np.fmax.reduce(table.values)
    return [name for j, name in enumerate(table.names) if varies[j] and j not in used]


def _restored(audited: Array, link: Link, known: Array) -> Array:
    """Scaled back; what comes within the error of a known value or a whole number becomes it."""
    if not link.is_scaled:
        return audited
    values, levels = link.undo(audited), np.unique(known[~np.isnan(known)])
    nearest = levels[((levels[1:] + levels[:-1]) / 2).searchsorted(np.nan_to_num(values))]
    is_known = np.abs(values - nearest) <= link.error
    if not (levels % 1).any():
        values = np.where(np.abs(values - np.rint(values)) <= link.error, np.rint(values), values)
    return np.where(is_known, nearest, values)


def _fills(known: Array, values: Array, errors: Array) -> list[float | None]:
    """What filled each column's gaps: NaN if nothing did, and None if it was no one constant."""
    gaps = np.isnan(known)
    fills: list[float | None] = [np.nan] * known.shape[1]
    filled = np.flatnonzero(gaps.any(axis=0) & ~np.isnan(values).any(axis=0))
    if len(filled) == 0:
        return fills
    order = np.argsort([-len(np.unique(column)) for column in values.T])  # most telling first
    fullest_first = np.argsort(gaps.sum(axis=1), kind="stable")
    voters = [fullest_first[gaps[fullest_first, j]][:VOTERS] for j in filled]
    same = {i: _lookalikes(known[i], values, errors, order) for i in set(np.concatenate(voters))}
    for j, rows in zip(filled, voters):
        ballots = [np.unique(values[same[i], j]) for i in rows if len(same[i])]
        if ballots:
            fills[j] = _elected(ballots, values[:, j], known[:, j])
    return fills


def _elected(ballots: list[Array], audited: Array, known: Array) -> float | None:
    """The one value that rows with a gap have, given the values of each one's lookalikes."""
    options, votes = np.unique(np.concatenate(ballots), return_counts=True)
    # A row that was left out can have lookalikes by chance, which hold known values.
    support = votes * np.where(is_foreign(options, known) & (votes > 1), 3, 1)
    runner_up = np.sort(np.append(0, support))[-2]
    if votes.max() < 0.8 * len(ballots) and support.max() < 2 * runner_up:
        return None
    # Of several that fit, the fill is the value that the original has least cause for.
    tied = options[support == support.max()][:100]
    excess = [np.sum(audited == value) / (np.sum(known == value) + 0.5) for value in tied]
    return float(tied[np.argmax(excess)])


def _lookalikes(row: Array, values: Array, errors: Array, order: Array) -> Array:
    """The audited rows that equal an original row wherever it has a value."""
    columns, found = order[~np.isnan(row[order])], np.arange(len(values))
    for part in np.split(columns, [1, 4]):  # few rows are left for the many last columns
        found = found[agree(values[np.ix_(found, part)], row[part], errors[part]).all(axis=1)]
    return found


def _recoding(
    original: Given, known: Array, table: Given, values: Array
) -> tuple[Array, tuple[Label, ...]]:
    """The class that each of the original's has become, by a vote of the rows; and all classes."""
    count = len(original.classes)
    unchanged = np.arange(count), original.classes
    same = label_indices(table.classes, original.classes)
    if set(same) >= set(range(count)):
        return unchanged
    mine, theirs = (Rows(v, np.zeros(len(v)), v) for v in (values, known))
    twin, votes = first_equal(mine, theirs), np.zeros((count, len(table.classes)))
    np.add.at(votes, (original.class_index[twin[twin >= 0]], table.class_index[twin >= 0]), 1)
    becomes, has_rows = votes.argmax(axis=1), votes.any(axis=1)
    if (same[becomes] == np.arange(count))[has_rows].all():
        return unchanged
    absent = np.flatnonzero(~has_rows)
    becomes[absent] = len(table.classes) + np.arange(len(absent))
    return becomes, (*table.classes, *(original.classes[c] for c in absent))


def _descriptions(links: dict[int, Link], original: Given, table: Given) -> Iterator[str]:
    """A line for each kind of change that was undone."""
    names = {j: original.names[link.source.column] for j, link in links.items()}
    encoded = {names[j] for j, link in links.items() if link.source.level is not None}
    renamed = [
        f"{table.names[j]!r} is {names[j]!r}"
        for j in links
        if table.names[j] != names[j]
        and names[j] not in encoded
        and (table.named or j != links[j].source.column)
    ]
    scaled = [
        f"{table.names[j]!r} = {link.scale:.4g} * {name_of(link.source, original)!r} "
        f"{'-' if link.offset < 0 else '+'} {abs(link.offset):.4g}"
        for j, link in links.items()
        if link.is_scaled
    ]
    imputed = [
        f"{names[j]!r} with {_value(link, original)}"
        for j, link in links.items()
        if not np.isnan(link.fill) and names[j] not in encoded
    ]
    one_hot = [repr(name) for name in original.names if name in encoded]
    kinds = {"renamed": renamed, "one-hot": one_hot, "imputed": imputed, "scaled": scaled}
    for kind, items in kinds.items():
        if items:
            yield f"{kind}: {_first_few(items)}"


def _value(link: Link, original: Given) -> str:
    texts = original.texts[link.source.column]
    if texts is None or link.fill % 1:
        return f"{link.fill:.6g}"
    return repr(texts[int(link.fill)]) if 0 <= link.fill < len(texts) else "a level of its own"


def _first_few(items: Sequence[str]) -> str:
    shown = ", ".join(items[:4])
    return shown if len(items) <= 4 else f"{shown} and {len(items) - 4:,} more"
