"""Mutation testing with mutmut, on a random sample: `python -m tests.mutation [COUNT [SEED]]`.

It prints the tally, and each survivor's change. Plain `mutmut run` tries every mutant.
"""

import json
import os
import random
import subprocess
import sys
from collections import Counter

from .support import ROOT


def mutmut(*arguments):
    command = [sys.executable, "-m", "mutmut", *arguments]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


def exit_codes():
    files = sorted((ROOT / "mutants").rglob("*.meta"))
    return {k: v for f in files for k, v in json.loads(f.read_text())["exit_code_by_key"].items()}


def main(count=400, seed=0):
    listing = mutmut("run", "no-such-mutant")  # makes the mutants, and finds each one's tests
    if not (names := sorted(exit_codes())):
        sys.exit(listing.stdout + listing.stderr)
    sample = random.Random(seed).sample(names, count)
    if (run := mutmut("run", *sample)).returncode:
        sys.exit(run.stdout[-3000:] + run.stderr)
    codes = exit_codes()
    fates = {0: "survived", 1: "killed", 5: "untested", 33: "untested", None: "not run"}
    fate = {name: fates.get(codes[name], "hung or crashed") for name in sample}
    print(f"{count} of {len(names)} mutants:", dict(Counter(fate.values())))
    for name in sorted(name for name in sample if fate[name] in ("survived", "untested")):
        lines = mutmut("show", name).stdout.splitlines()
        print(name, *(line for line in lines if line.startswith(("- ", "+ "))), sep="\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
