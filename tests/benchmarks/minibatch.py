"""Measures minibatch training and `--auto` on large tables, and exits with 1 if one misses.

    python3 tests/benchmarks/minibatch.py [spam] [landsat] [letter] [auto] [million]

The first three run beside GPyTorch. GPCLAB_DATA must hold spam.csv, satimage-train.csv,
satimage-test.csv and letter.csv, with the class last. All times are processor times on one thread.
"""
import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

PROGRAM = Path(__file__).resolve().parents[2] / "build/bin/gpclab"
BATCH = 1024
INDUCING = {"spam": 200, "landsat": 200, "letter": 100}
# The rate of GPyTorch's tutorial on classification. At 0.01 it is slower, and ends no better.
PEER_RATE = 0.1
missed = []


@dataclass
class Run:
    seconds: float
    gigabytes: float
    output: str

    def score(self, name: str) -> float:
        lines = self.output.splitlines()
        return next(float(line.split()[2]) for line in lines if line.startswith(f"test {name} "))


def goal(name: str, value: float, most: float) -> None:
    print(f"{'met   ' if value <= most else 'MISSED'} {name:<64}{value:8.3f}   at most {most}")
    if value > most:
        missed.append(name)


def fit(train: Path, *flags: str | Path) -> Run:
    command = [PROGRAM, "fit", train, "--threads", "1", *flags]
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        output.seek(0)
        run = Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9, output.read())
    if status != 0:
        sys.exit(run.output)
    return run


def split(name: str, folder: Path) -> tuple[Path, Path]:
    """Spam tests on three rows of each ten, and letter on its last 4000."""
    data = Path(os.environ["GPCLAB_DATA"])
    if name == "landsat":
        return data / "satimage-train.csv", data / "satimage-test.csv"
    header, *rows = (data / f"{name}.csv").read_text().splitlines(keepends=True)
    parts = [header], [header]
    for k, row in enumerate(rows):
        parts[k % 10 < 3 if name == "spam" else k >= 16000].append(row)
    files = folder / f"{name}-train.csv", folder / f"{name}-test.csv"
    for file, lines in zip(files, parts):
        file.write_text("".join(lines))
    return files


def arrays(file: Path) -> tuple[np.ndarray, np.ndarray]:
    cells = np.loadtxt(file, str, delimiter=",", skiprows=1)
    return cells[:, :-1].astype(float), np.unique(cells[:, -1], return_inverse=True)[1]


def beside_peer(name: str, folder: Path) -> None:
    """gpclab's times include reading the file. Neither side's include predicting."""
    import minibatch_peer

    train, test = split(name, folder)
    peer = minibatch_peer.train(arrays(train), arrays(test), INDUCING[name], BATCH, PEER_RATE)
    print(f"{name}, GPyTorch: log loss {peer.log_loss:.4f} in {peer.seconds:.1f} s")

    def measure(rounds: int) -> tuple[float, float]:
        method = "variational" if name == "spam" else "variational_logit"
        options = dict(type=method, inducing=INDUCING[name], batch=BATCH, max_iterations=rounds)
        flags = "--inference", json.dumps(options)
        return fit(train, *flags, "--test", test).score("log_loss"), fit(train, *flags).seconds

    loss, seconds = measure(200)
    print(f"{name}, until it stops by itself: log loss {loss:.4f} in {seconds:.1f} s")
    goal(f"{name}: log loss, less GPyTorch's", loss - peer.log_loss, 0)
    if loss > peer.log_loss:
        return
    for rounds in (2, 3, 4, 6, 8, 12, 16, 24, 200):
        loss, seconds = measure(rounds)
        if loss <= peer.log_loss:
            break
    print(f"{name}, in {rounds} rounds: log loss {loss:.4f} in {seconds:.1f} s")
    goal(f"{name}: time to GPyTorch's log loss, as a share of its", seconds / peer.seconds, 0.2)


def automatic(folder: Path, unit: float | None) -> None:
    """The unit is the time of a tuned sparse fit of Landsat without minibatches."""
    train, test = split("landsat", folder)
    sparse = "--inference", "{type: variational_logit, inducing: 200}"
    unit = unit or fit(train, "--test", test, *sparse).seconds
    for name, errors, share in ("landsat", 9, 0.1), ("letter", 3.8, 1):
        train, test = split(name, folder)
        run = fit(train, "--test", test, "--auto")
        print(f"{name}, --auto: log loss {run.score('log_loss'):.4f} in {run.seconds:.1f} s")
        goal(f"{name}: test errors, %", 100 * run.score("error_rate"), errors)
        goal(f"{name}: time, in units of {unit:.0f} s", run.seconds / unit, share)
        goal(f"{name}: peak memory, GB", run.gigabytes, 2)


def generate(file: Path, rows: int, seed: int) -> float:
    """Writes two classes that depend on 6 of 16 features, and returns their true log loss."""
    random = np.random.default_rng(seed)
    loss = 0.0
    with file.open("w") as output:
        print(*(f"x{k}" for k in range(16)), "label", sep=",", file=output)
        for _ in range(rows // 10_000):  # A child's peak memory counts that of this process.
            x = random.normal(size=(10_000, 16))
            f = 2 * np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + np.abs(x[:, 3]) - x[:, 4] + x[:, 5]
            y = random.logistic(size=len(f)) < f
            loss += np.logaddexp(0, np.where(y, -f, f)).sum() / rows
            np.savetxt(output, np.column_stack([x, y]), ["%.4f"] * 16 + ["%d"], ",")
    return loss


def million(folder: Path) -> None:
    train, test = folder / "million.csv", folder / "million-test.csv"
    generate(train, 1_000_000, 1)
    best = generate(test, 20_000, 2)
    run = fit(train, "--test", test, "--auto")
    print(run.output, f"It took {run.seconds:.0f} s. The true log loss is {best:.4f}.", sep="")
    goal("a million rows: peak memory, GB", run.gigabytes, 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=["million", "auto", *INDUCING])
    parser.add_argument("--unit", type=float, help="the seconds of Landsat's fit, if it is known")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for section in arguments.sections:
            if section == "auto":
                automatic(Path(folder), arguments.unit)
            elif section == "million":
                million(Path(folder))
            elif section in INDUCING:
                beside_peer(section, Path(folder))
            else:
                parser.error(f"there is no section '{section}'")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
