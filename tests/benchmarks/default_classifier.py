"""The default model's cross-validated log loss, beside scikit-learn's.

    default_classifier.py PROGRAM FILE.csv...

Each file has a header, numeric features and then the label. All sides get the
same three stratified folds, and standardise the features. It exits with 1
unless gpclab beats the Gaussian process classifier on every file, and logistic
regression in the geometric mean.
"""
import json
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def gpclab(program: str, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """The probabilities of the classes, in the order of their names."""
    with tempfile.TemporaryDirectory() as folder:
        files = [f"{folder}/train.csv", f"{folder}/test.csv"]
        for file, rows in zip(files, (train, test)):
            np.savetxt(file, rows, "%s", ",")
        fit = json.loads(subprocess.check_output(
            [program, "fit", files[0], "--test", files[1], "--header", "false",
             "--task", "classification", "--json", "--no-gradient"],
            stderr=subprocess.DEVNULL))
    probabilities: np.ndarray = np.array(fit["test"]["probabilities"])
    return probabilities[:, np.argsort(fit["classes"])]


def log_losses(program: str, file: str) -> np.ndarray:
    table = np.loadtxt(file, str, delimiter=",", skiprows=1)
    x = table[:, :-1].astype(float)
    y = np.unique(table[:, -1], return_inverse=True)[1]
    peers = [
        GaussianProcessClassifier(ConstantKernel() * RBF(np.sqrt(x.shape[1]))),
        LogisticRegressionCV(scoring="neg_log_loss", max_iter=1000),
    ]
    folds = StratifiedKFold(3, shuffle=True, random_state=1)
    total = np.zeros(1 + len(peers))
    for train, test in folds.split(x, y):
        found = [gpclab(program, table[train], table[test])]
        for peer in peers:
            model = make_pipeline(StandardScaler(), peer)
            found.append(model.fit(x[train], y[train]).predict_proba(x[test]))
        total -= [np.log(p[range(len(test)), y[test]]).sum() for p in found]
    return total / len(y)


def show(name: str, losses: np.ndarray) -> np.ndarray:
    print(f"{name:<16}" + "".join(f"{x:>10.4f}" for x in losses), flush=True)
    return losses


def main() -> int:
    warnings.simplefilter("ignore")  # The peers often warn of their bounds.
    program, *files = sys.argv[1:]
    print(f"{'':<16}{'gpclab':>10}{'GP':>10}{'logistic':>10}")
    rows = [show(Path(file).stem, log_losses(program, file)) for file in files]
    mean = show("geometric mean", np.exp(np.log(rows).mean(axis=0)))
    return 0 if all(r[0] < r[1] for r in rows) and mean[0] < mean[2] else 1


if __name__ == "__main__":
    sys.exit(main())
