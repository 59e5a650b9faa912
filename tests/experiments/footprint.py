"""Time and peak resident memory of whole processes, each under a 512 MB limit on address space."""

import time

from ..benchmarks.harness import python

START = """
import resource, time
resource.setrlimit(resource.RLIMIT_AS, (512 * 2**20,) * 2)
import numpy as np
def table(rows, width, share=0.05):
    rng = np.random.default_rng(0)
    y = rng.random(rows) < share
    x = rng.normal(size=(rows, width))
    x[y] += 1
    return ri.dataset(x, y)
def command(line):
    from refimpl.cli.main import main
    assert main([*line.split(), "--jobs", "1"]) == 0
start, remark = time.perf_counter(), ""
import refimpl as ri
"""
END = """
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(f"{int(peak) / 1000:.0f}", remark)
"""
WORK = {
    "import refimpl": "remark = f'{1000 * (time.perf_counter() - start):.1f} ms after numpy'",
    "load a saved model, predict one row": """
model = ri.load("tests/fixtures/v1/selected.json")
row = [[61, 1.5, "arm", 1]]
first, start = time.perf_counter() - start, time.perf_counter()
for _ in range(1000): ri.predict_proba(model, row)
remark = f"import and load {1000 * first:.0f} ms, a row {time.perf_counter() - start:.2f} ms"
""",
    "compare hypothyroid": "command('compare hypothyroid')",
    "reproduce reliability": "command('reproduce reliability')",
    "SMOTE, 1,000,000 x 8": "ri.smote(table(1_000_000, 8), rng=0)",
    "kNN, fit and predict 200,000 x 8": "d = table(200_000, 8); ri.predict(ri.fit_knn(d), d)",
    "SVM, 100,000 x 6": "assert ri.fit_svm(table(100_000, 6)).converged",
    "audit 100,000 SMOTE rows from 5,000": """
d = table(110_000, 8, 1 / 22)
assert ri.audit_rows(d, ri.smote(d, rng=0).data, expect="smote").clean
""",
    "audit 100,000 MDS rows from 5,000": """
d = table(110_000, 8, 1 / 22)
ri.audit_rows(d, ri.mds(d, rng=0).data)
""",
}


def footprint(pool):
    yield ["Work", "Seconds", "Peak MB", "Also"]
    for name, code in WORK.items():
        start = time.perf_counter()
        peak, _, remark = python("-c", START + code + END).splitlines()[-1].partition(" ")
        yield [name, f"{time.perf_counter() - start:.1f}", peak, remark]
