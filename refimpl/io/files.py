"""Text in and out of files. A file is written whole or not at all."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from importlib import resources
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError, listing
from ..limits import MAX_FILE_BYTES

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable

Source = str | os.PathLike[str]

BUNDLED = {
    "hypothyroid": "thyroid tests, Garavan Institute (UCI)",
    "hepatitis": "survival of hepatitis patients (UCI)",
    "haberman": "five-year survival after breast cancer surgery (UCI)",
    "spectf": "cardiac SPECT images (UCI)",
    "bone-marrow": "relapse after a bone marrow transplant in children (UCI)",
    "asia": "synthetic: drawn from the published Asia network",
    "border": "synthetic stand-in: a clear but thinly populated border",
    "corner": "synthetic stand-in: a minority corner, and noise deep in the majority",
    "carotid95": "synthetic stand-in: carotid geometries, top 5% of wall shear stress",
    "carotid99": "synthetic stand-in: carotid geometries, top 1% of wall shear stress",
}
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
BLOCK = 2**21  # characters


def is_bundled(source: Source) -> bool:
    """Whether a name means a bundled table. A file of that name comes first."""
    return isinstance(source, str) and source in BUNDLED and not Path(source).is_file()


def read_text(source: Source, encoding: str = "utf-8") -> str:
    """A file, a bundled table or standard input ("-"), perhaps gzipped, with "\\n" line ends."""
    return "".join(read_blocks(source, encoding))


def read_blocks(source: Source, encoding: str = "utf-8") -> list[str]:
    """That text in blocks of whole lines, which spares a large file from being copied about."""
    advice = "name its encoding in encoding=, such as cp1252 or utf-16"
    try:
        with _open(source) as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            if stream.peek(4).startswith(WORKBOOKS):
                raise InputError(f"{source} is a workbook or an archive; save the sheet as CSV")
            with io.TextIOWrapper(stream, encoding) as text:
                blocks = list(_blocks(text, source))
    except FileNotFoundError:
        bare = Path(source).suffix == ""
        hint = f"; the bundled tables are {listing(list(BUNDLED), 20)}" if bare else ""
        raise InputError(f"{source}: there is no such file{hint}") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{source}: cannot be read: {error}") from None
    except UnicodeError:
        raise InputError(f"{source} is not {encoding} text; {advice}") from None
    except LookupError:
        raise InputError(f"there is no text encoding {encoding!r}") from None
    if any("\0" in block for block in blocks):
        raise InputError(f"{source} holds NUL characters; if it is text, {advice}")
    return [block.removeprefix("\ufeff") for block in blocks[:1]] + blocks[1:]


def lines_of(blocks: Iterable[str]) -> Iterator[str]:
    """Each line, with its end."""
    return chain.from_iterable(map(io.StringIO, blocks))


def _open(source: Source) -> Any:
    if is_bundled(source):
        return _bundled(str(source)).open("rb")
    if source == "-":
        return open(sys.stdin.fileno(), "rb", closefd=False)
    _check_length(source, Path(source).stat().st_size)
    return open(source, "rb")


def _bundled(name: str) -> "Traversable":
    packaged = resources.files(__package__) / "datasets" / f"{name}.csv"
    # The wheel carries the tables inside the package; a checkout has them at its top.
    return (
        packaged if packaged.is_file() else Path(__file__).parents[2] / "datasets" / f"{name}.csv"
    )


def _blocks(text: io.TextIOWrapper, source: Source) -> Iterator[str]:
    length = 0
    while block := text.read(BLOCK):
        block += text.readline(MAX_FILE_BYTES - length)
        _check_length(source, length := length + len(block))
        yield block


def _check_length(source: Source, length: int) -> None:
    if length > MAX_FILE_BYTES:
        raise InputError(f"{source} is past the limit of {MAX_FILE_BYTES:,} bytes")


def write_text(path: Source, text: str) -> None:
    """Write UTF-8, gzipped if the name ends in .gz; "-" is standard output."""
    if path == "-":
        sys.stdout.write(text)
        return
    raw, target = text.encode(), Path(os.path.realpath(path))
    raw = gzip.compress(raw, mtime=0) if target.suffix == ".gz" else raw
    draft = target.parent / f".{target.name}.{os.getpid()}.part"
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a device or pipe is not replaced
            Path(path).write_bytes(raw)
            return
        try:
            # A file that was private stays private.
            draft.touch(target.stat().st_mode & 0o777 if target.exists() else 0o666)
            draft.write_bytes(raw)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
