"""How often each guard on a table raises a false alarm, and how often it misses.

Every generated table is synthetic. Each is judged as it is, and again with one fault planted.
"""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import refimpl as ri
from refimpl.data.folds import group_index
from refimpl.evaluation.columns import GIVES_AWAY, giveaways
from refimpl.io.files import BUNDLED

from ..support import ROOT

TABLES = 300
# What each public table is known to hold. Its other columns are features.
NOT_FEATURES = {
    "ctg_full.csv": {"FileName", "Date", "SegFile"},
    "diabetic_data.csv.gz": {"encounter_id", "patient_nbr"},
    "heart_disease_uci.csv": {"id"},
}
PATIENTS = {"ctg_full.csv": "FileName", "diabetic_data.csv.gz": "patient_nbr"}


def _zipf(rng, z, levels):
    """Codes of which a few are common, and which depend somewhat on `z`."""
    shares = np.cumsum(1 / np.arange(1, levels + 1) ** rng.uniform(0.3, 1.2))
    ranks = (z + rng.normal(size=len(z))).argsort().argsort() / len(z)
    return rng.permutation(levels)[np.searchsorted(shares / shares[-1], ranks)]


COARSE = {
    "age": lambda rng, z: np.rint(60 + 12 * z).clip(18, 95),
    "flag": lambda rng, z: (z > rng.uniform(0, 1.8)) * 1.0,
    "grade": lambda rng, z: np.digitize(z, [-1, 0, 0.7, 1.5]) * 1.0,
    "count": lambda rng, z: rng.poisson(np.exp(z / 2)) * 1.0,
}
KINDS = COARSE | {
    "lab": lambda rng, z: np.exp(1 + z / 2).round(rng.integers(1, 3)),
    "ratio": lambda rng, z: np.rint(75 + 12 * z.clip(-3, 4)) / rng.integers(150, 195, len(z)),
    "platelets": lambda rng, z: np.rint(np.exp(5.5 + z / 3)) * 1000,
    "grams": lambda rng, z: np.rint(3300 + 500 * z),
    "cost": lambda rng, z: np.rint(np.exp(9 + z)),
    "ward": lambda rng, z: np.char.add("W", _zipf(rng, z, rng.integers(4, 30)).astype(str)),
    "drug": lambda rng, z: np.char.add("D", _zipf(rng, z, max(10, len(z) // 12)).astype(str)),
}


def honest_table(seed, rows=None, visits=1, steadiness=0.8):
    """Named columns and labels. Every third table is coarse; the names say nothing.

    With `visits`, so many rows in turn are one patient's, and share `steadiness` of their variance.
    """
    rng = np.random.default_rng(seed)
    rows = rows or int(rng.choice([100, 300, 1000, 3000]))
    kinds = rng.choice(list(KINDS if seed % 3 else COARSE), rng.integers(3, 13 if seed % 3 else 8))

    def normal():
        own = np.repeat(rng.normal(size=rows), visits)[:rows]
        return steadiness**0.5 * own + (1 - steadiness) ** 0.5 * rng.normal(size=rows)

    severity, columns = normal(), {}
    for j, kind in enumerate(kinds):
        loading = rng.uniform(0, 0.8)
        values = KINDS[kind](rng, loading * severity + (1 - loading**2) ** 0.5 * normal())
        if kind in ("lab", "grams") and rng.random() < 0.5:
            values[rng.random(rows) < 0.15] = np.nan
        columns[f"c{j}"] = values
    risk = severity * rng.uniform(0, 1.5) + normal()
    return columns, (risk > np.quantile(risk, 1 - rng.uniform(0.08, 0.35))) * 1


def _written(data, last_row):
    """Whether the table is refused when its file ends with this further line."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "t.csv"
        ri.write_table(data, path)
        path.write_text(path.read_text("utf-8") + last_row, "utf-8")
        try:
            ri.read_table(path)
        except ri.InputError:
            return True
    return False


def _as_received(data):
    """A table as someone else would get it, with nothing to say which rows were made."""
    x, y = ri.to_arrays(data)
    return ri.dataset(x, y, categorical=data.categorical, infer=False)


def _oversampled(data, sampler):
    return bool(ri.oversampling_sign(_as_received(sampler(data, rng=0).data)))


def _alarms(data, not_features=(), patient=None):
    """Which guards go off on an honest table."""
    left_out = {note.split("'")[1] for note in data.notes if "is left out" in note}
    return {
        "oversampled (refuses)": bool(ri.oversampling_sign(data)),
        "totals row (refuses)": _written(data[:3000], ""),
        "identifier": bool(left_out - set(not_features)),
        "patient": data.schema.group != patient,
        "sentinel": any(column.missing for column in data.schema.columns),
        "one column leaks": bool(giveaways(data).max() >= GIVES_AWAY),
    }


def _found(columns, y, rng):
    """Which guards go off when their fault is planted in an honest table."""
    data, rows = ri.dataset(columns, y), len(y)
    numeric = np.flatnonzero(~data.categorical)
    found = {}
    if 2 * data.counts.min() < data.counts.max():
        found["oversampled (refuses)", "random copies"] = _oversampled(data, ri.random_oversample)
        if len(numeric) > 1:
            found["oversampled (refuses)", "SMOTE"] = _oversampled(data, ri.smote)
    sums = ["" if flag else f"{v}" for flag, v in zip(data.categorical, np.nansum(data.encoded, 0))]
    if len(numeric) and data.groups is None:
        found["totals row (refuses)", "unlabelled sums"] = _written(data, ",".join([*sums, "\n"]))
    index = np.sort(rng.permutation(2 * rows)[:rows])
    found["identifier", "a filtered index"] = "k" not in ri.dataset(columns | {"k": index}, y).names
    leaky = ri.dataset(columns | {"k": y + rng.normal(0, 0.2, rows)}, y)
    found["one column leaks", "the outcome plus noise"] = giveaways(leaky)[-1] >= GIVES_AWAY
    pile = np.where(rng.random(rows) < 0.08, 999, rng.normal(27, 5, rows).round(1))
    with_pile = ri.dataset(columns | {"k": pile}, y)
    found["sentinel", "999 as a BMI"] = bool(with_pile.schema.columns[-1].missing)
    twice = ri.dataset({k: np.tile(v, 2) for k, v in columns.items()}, np.tile(y, 2))
    first, second = np.split(group_index(twice), 2)
    found["twins", "each row twice"] = (first == second).mean() > 0.9
    return found


def _finds_patients(seed, steadiness):
    rng = np.random.default_rng(seed)
    visits = int(rng.integers(2, 7))
    columns, y = honest_table(seed, None, visits, steadiness)
    patient = np.arange(len(y)) // visits
    forms = [
        patient + 1,
        (1_000_000 + rng.choice(9_000_000, len(y), replace=False))[patient],
        np.array([f"P{p:04}" for p in patient]),
        np.array([f"{p + 100}_{i % visits}" for i, p in enumerate(patient)]),
    ]
    return ri.dataset(columns | {"k": forms[seed % 4]}, y).schema.group == "k"


def _generated(seed):
    columns, y = honest_table(seed)
    data = ri.dataset(columns, y)
    alarms = _alarms(data) | {
        "twins": data.groups is None and group_index(data).max() < len(y) * 0.95
    }
    found = _found(columns, y, np.random.default_rng(seed))
    for share in (0.8, 0.5):
        found["patient", f"{share:.0%} of the variance"] = _finds_patients(seed, share)
    return alarms, found


def _public(source):
    data, name = ri.read_table(source), Path(source).name
    alarms = _alarms(data, NOT_FEATURES.get(name, ()), PATIENTS.get(name))
    data, found = data[:: 1 + len(data) // 12_000], {}
    if data.counts.min() * 2 < data.counts.max() and data.counts.max() >= 40:
        found["oversampled (refuses)", "random copies"] = _oversampled(data, ri.random_oversample)
        if (~data.categorical).sum() > 1:
            found["oversampled (refuses)", "SMOTE"] = _oversampled(data, ri.smote)
    return alarms, found


def _shares(outcomes, wanted):
    """For each key, "k of n": on how many of the tables that have it, it has the wanted value."""
    tried = Counter(key for outcome in outcomes for key in outcome)
    hit = Counter(key for outcome in outcomes for key, value in outcome.items() if value == wanted)
    return {key: f"{hit[key]} of {count}" for key, count in tried.items()}


def guards(pool):
    """False alarms on honest tables and misses of planted faults, public and generated."""
    sources = [*BUNDLED, *sorted((ROOT.parent / "shared" / "data").glob("*.*"))]
    each = pool.map if pool else map
    runs = [list(each(_public, sources)), list(each(_generated, range(TABLES)))]
    alarms = [_shares([alarms for alarms, _ in run], True) for run in runs]
    misses = [_shares([found for _, found in run], False) for run in runs]
    yield [
        "Guard",
        "False alarms, files",
        "generated",
        "Planted fault",
        "Misses, files",
        "generated",
    ]
    for guard, fault in sorted(misses[1]):
        raised = (shares.get(guard, "-") for shares in alarms)
        yield [guard, *raised, fault, *(shares.get((guard, fault), "-") for shares in misses)]
