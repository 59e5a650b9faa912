"""Domain knowledge from a TOML file, whose keys are the arguments of `knowledge`."""

import tomllib
from pathlib import Path

from ..bayesnet.knowledge import Knowledge, knowledge
from ..errors import InputError, check_choice
from .bif import read_bif
from .files import Source, read_text

KEYS = ("required", "forbidden", "order", "edges", "network", "sample_size")


def read_knowledge(source: Source, *, encoding: str = "utf-8") -> Knowledge:
    """Read an expert's knowledge from a TOML file.

    Args:
        source: the file. Its keys are the arguments of `knowledge`, where `network` names a BIF
            file, relative to this one.
        encoding: of both files.

    Returns:
        The `knowledge` argument of `mds` and `fit_bayes_net`.
    """
    text = read_text(source, encoding)
    try:
        entries = tomllib.loads(text)
        if not entries:
            raise InputError(f"it holds nothing; its keys can be {', '.join(KEYS)}")
        for key in entries:
            check_choice("a key", key, KEYS)
        if "network" in entries:
            entries["network"] = read_bif(
                Path(source).parent / str(entries["network"]), encoding=encoding
            )
        return knowledge(**entries)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: {error}") from None
