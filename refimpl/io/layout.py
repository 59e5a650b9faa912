"""Finding a delimited file's separator, width and header from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from operator import length_hint

from ..data.schema import folded
from ..errors import InputError
from ..limits import check_size
from ..records import record
from .cells import clean, is_missing, is_numeral
from .files import lines_of

SEPARATORS = "\t;,| "  # in order of preference; a space stands for any run of blanks
SAMPLE = 200
Record = tuple[int, list[str]]


@record
class Layout:
    """Where the table is."""

    delimiter: str
    width: int
    header: list[str] | None
    sample: list[list[str]]  # the first rows of data
    start: int  # how many lines come before the data


def records(blocks: Sequence[str], delimiter: str, start: int = 0) -> Iterator[Record]:
    """The first line number and the cells of each row."""
    lines: Iterator[str] = islice(lines_of(blocks), start, None)
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    beyond = iter([""])  # a row takes this too only if it ends inside a quote
    reader = csv.reader(chain(lines, beyond), delimiter=delimiter, skipinitialspace=True)
    number = start + 1
    try:
        for cells in reader:
            end, is_past_end = start + reader.line_num, not length_hint(beyond)
            if end > number and (is_past_end or _swallows(cells, delimiter)):
                raise csv.Error
            if not is_past_end:
                yield number, cells
            number = end + 1
    except csv.Error:
        raise InputError(f"line {number}: a quote is not closed, or a cell is too long") from None


def _filled_records(blocks: Sequence[str], delimiter: str, start: int) -> Iterator[Record]:
    """The first rows that are not blank."""
    rows = (row for row in records(blocks, delimiter, start) if "".join(row[1]).strip())
    return islice(rows, SAMPLE)


def _swallows(cells: list[str], delimiter: str) -> bool:
    """Whether a cell holds whole rows, numbers and all, as it does after a quote left open."""
    numbers = [j for j, cell in enumerate(cells) if is_numeral(cell)]
    inner = (line.split(delimiter) for cell in cells for line in cell.split("\n")[1:-1])
    rows = (row for row in inner if len(row) >= max(3, len(cells)) and delimiter != " ")
    return any(is_numeral(row[j]) for row in rows for j in numbers)


def find_layout(
    blocks: Sequence[str], header: bool | None, expected: Sequence[str], keep_empty: bool
) -> Layout:
    """`header` says whether there is one, if known; a row of the `expected` names is one."""
    delimiter, start = _find_delimiter(blocks, expected)
    rows = list(_filled_records(blocks, delimiter, start))
    if not rows:
        raise InputError("there are no rows")
    if header is not False and _has_row_names(rows):
        rows[0][1].insert(0, "")
        header = True
    usual = _usual_width(rows)
    width = max(_filled_width(cells) for _, cells in rows if len(cells) == usual)
    body = [cells for _, cells in rows if len(cells) >= width]
    # Titles fill few cells, or do not fit the table.
    first = next((i for i, (_, cells) in enumerate(rows) if _is_full(cells, width)), 0)
    number, top = rows[first]
    if header is None:
        later = body[body.index(top) + 1 :] if top in body else body
        is_expected = not set(map(folded, expected)).isdisjoint(folded(clean(c)) for c in top)
        header = is_expected or _is_header(top[:width], later)
    if not header:
        first = next((i for i, (_, cells) in enumerate(rows) if not _is_title(cells)), 0)
    data = rows[first + 1 :] if header else rows[first:]
    if header and keep_empty:
        begins = number + "".join(top).count("\n")
    else:
        begins = data[0][0] - 1 if data else sum(block.count("\n") for block in blocks)
    if next(islice(lines_of(blocks), begins, None), None) is None:
        raise InputError("there is a header, but no rows")
    width = max(width, _filled_width(top)) if header else width
    sample = [cells for _, cells in data if len(cells) >= width]
    names = (top + [""] * width)[:width] if header else None
    return Layout(delimiter, width, names, sample, begins)


def _find_delimiter(blocks: Sequence[str], expected: Sequence[str]) -> tuple[str, int]:
    """The separator, and how many lines Excel's `sep=` takes."""
    lines = list(islice(lines_of(blocks), 5))
    if lines and [folded(lines[0].strip('"\n'))] == list(map(folded, expected)):
        return ",", 0  # one column, whose cells may hold blanks
    hint = re.fullmatch(r'"?sep=(.)"?', lines[0].strip(" \n")) if lines else None
    start = 1 if hint else 0
    options = [hint[1]] if hint and hint[1] in SEPARATORS else list(SEPARATORS)
    check_size(1, max((line.count(d) for line in lines for d in options[:4]), default=0))
    return max(options, key=lambda d: _regularity(blocks, d, start)), start


def _has_row_names(rows: list[Record]) -> bool:
    """R's `write.table` starts each row with its name, for which the header has no cell."""
    top, *body = (cells for _, cells in rows)
    if len(top) < 2 or not body or any(len(cells) != len(top) + 1 for cells in body):
        return False
    are_names = all(cell.strip() and not is_numeral(clean(cell)) for cell in top)
    is_last_filled = any(cells[-1].strip() for cells in body)
    first = [cells[0].strip() for cells in body]
    is_counted = first == [str(i + 1) for i in range(len(body))]
    are_labels = len(set(first)) == len(body) >= 8 and not any(map(_has_fraction, first))
    return are_names and is_last_filled and (is_counted or are_labels)


def _has_fraction(text: str) -> bool:
    return is_numeral(text) and not text.isdecimal()


def _regularity(blocks: Sequence[str], delimiter: str, start: int) -> float:
    """The share of rows that this separator cuts into the same number of cells, two or more."""
    rows: list[Record] = []
    try:
        rows.extend(_filled_records(blocks, delimiter, start))
    except InputError:
        rows.append((0, []))
    usual = _usual_width(rows) if rows else 0
    cells = [cell for _, row in rows for cell in row[:-1]]
    if usual < 2 or (
        delimiter == " " and 4 * sum(c.endswith((",", ";")) for c in cells) > len(cells)
    ):
        return 0.01 if delimiter == "," else 0
    share = sum(len(row) == usual for _, row in rows) / len(rows)
    # If every row, even the header, still holds a tab or semicolon, these commas are decimal ones.
    held = all(re.search("[\t;]", "".join(row)) for _, row in rows)
    return share - 0.5 if delimiter == "," and held else share


def _usual_width(rows: list[Record]) -> int:
    counts = Counter(len(cells) for _, cells in rows)
    return max(counts, key=lambda width: (width > 1, counts[width]))


def _filled_width(cells: list[str]) -> int:
    return max((j + 1 for j, cell in enumerate(cells) if cell.strip()), default=0)


def _is_full(cells: list[str], width: int) -> bool:
    filled = sum(bool(cell.strip()) for cell in cells)
    return len(cells) >= width and 2 * filled > width and not cells[0].startswith("# ")


def _is_title(cells: list[str]) -> bool:
    is_lone_text = _filled_width(cells) == 1 and not is_numeral(clean(cells[0]))
    return is_lone_text or cells[0].startswith("# ")


def _is_header(top: list[str], later: list[list[str]]) -> bool:
    """A header's cells are unlike those below: text over numbers, or a level seen only once."""
    names = [clean(cell) for cell in top]
    if len(names) > 2 and names[:-1] == [str(j) for j in range(len(names) - 1)]:
        return True  # pandas' names for unnamed columns
    unlike, alike = [], 0
    for name, cells in zip(names, zip(*later)):
        below = [text for text in map(clean, cells) if not is_missing(text)]
        if is_missing(name) or not below:
            continue
        if 2 * sum(map(is_numeral, below)) > len(below):
            alike += is_numeral(name)
            if not is_numeral(name):
                unlike.append(name)
        elif folded(name) in (levels := set(map(folded, below))):
            alike += 1
        elif 2 * len(levels) <= len(below):
            unlike.append(name)
    if not alike:
        return bool(unlike) or not any(map(is_numeral, names))
    # Some names are numbers, such as years; then at least the outcome's must be a word.
    return len(unlike) > alike or (
        names[-1] in unlike and names[-1][:1].isalpha() and len(later) > 20
    )
