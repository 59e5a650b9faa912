"""`verify`: is this result what its method should have made of this data?"""

from ..classifiers.model import Model
from ..data.dataset import Dataset, check_dataset
from ..errors import InputError
from ..records import record
from ..samplers.resampled import Resampled
from .certify import certify
from .replay import replay


@record
class Certificate:
    """True if every check held."""

    passed: tuple[str, ...]
    failed: tuple[str, ...]

    def __bool__(self) -> bool:
        return not self.failed

    def __str__(self) -> str:
        return "\n".join(
            [*(f"FAILED: {c}" for c in self.failed), *(f"ok: {c}" for c in self.passed)]
        )


def verify(result: Resampled | Model, data: Dataset) -> Certificate:
    """Replay a sampler's result on its input, or certify a model on the rows it was fitted to.

    A model is certified through all its wrappers. If it resampled, the rows are drawn again from
    the random state that it kept, and that resampling is replayed too. Platt's map and a chosen
    threshold come from held-out predictions that the model does not keep, so they are not checked.

    Args:
        result: what a sampler, a learner or `load` returned.
        data: the Dataset that the sampler or the learner was given.

    Returns:
        A Certificate: true if every check held, with the claims that `passed` and `failed`.

    >>> data = ri.read_table("haberman")
    >>> ri.verify(ri.fit_logistic(data), data).passed
    ('the gradient is 0',)
    >>> bool(ri.verify(ri.fit_logistic(data[:200]), data))
    False
    """
    check_dataset(data)
    passed: list[str] = []
    failed: list[str] = []
    try:
        for claim, holds in (replay if isinstance(result, Resampled) else certify)(result, data):
            (passed if holds else failed).append(claim)
    except InputError:
        raise
    except (IndexError, KeyError, ValueError):
        failed.append("its indices and shapes fit the data")
    return Certificate(tuple(dict.fromkeys(passed)), tuple(dict.fromkeys(failed)))
