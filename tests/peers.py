"""Driving pyAgrum and Weka, for the tests and the benchmarks."""

import shutil
import subprocess
from pathlib import Path

import numpy as np

WEKA = Path("/usr/share/java/weka.jar")
HAS_WEKA = WEKA.exists() and bool(shutil.which("java"))
WEKA_SETS = ["breast-cancer", "contact-lenses", "credit-g", "diabetes", "glass", "ionosphere"]
WEKA_SETS += ["iris", "labor", "segment-challenge", "soybean", "unbalanced", "vote"]
WEKA_SETS += ["weather.nominal", "weather.numeric"]


def write_codes(codes, path):
    names = ",".join(f"v{j}" for j in range(codes.shape[1]))
    np.savetxt(path, codes, fmt="s%d", delimiter=",", header=names, comments="")
    return path


def pyagrum_learner(path, limit, threads=1):
    import pyagrum

    learner = pyagrum.BNLearner(str(path))
    learner.useScoreK2()
    learner.useNoPrior()
    learner.setMaxIndegree(limit)
    learner.setNumberOfThreads(threads)
    learner.useK2(list(range(learner.nbCols())))
    return learner


def dag_parents(dag):
    return [sorted(dag.parents(v)) for v in range(dag.size())]


def pyagrum_k2(path, limit):
    return dag_parents(pyagrum_learner(path, limit).learnDAG())


def write_arff(data, path):
    """Codes as level names, so that nothing needs quoting."""
    sizes = [len(c.levels or ()) for c in data.schema.columns] + [len(data.classes)]
    kinds = ["{" + ",".join(f"{i}.0" for i in range(n)) + "}" if n else "numeric" for n in sizes]
    head = ["@relation r", *(f"@attribute a{j} {kind}" for j, kind in enumerate(kinds)), "@data"]
    rows = np.column_stack([data.encoded, data.class_index]).tolist()
    path.write_text(
        "\n".join(head + [",".join(map(repr, row)).replace("nan", "?") for row in rows])
    )
    return path


def j48_predictions(train, test, folder):
    files = [
        "-t",
        write_arff(train, folder / "train.arff"),
        "-T",
        write_arff(test, folder / "test.arff"),
    ]
    command = ["java", "-cp", WEKA, "weka.classifiers.trees.J48", *files, "-p", "0"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    fields = [line.split() for line in lines]
    return np.array([int(f[2].split(":")[0]) - 1 for f in fields if f and f[0].isdigit()])
