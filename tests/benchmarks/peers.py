"""The side of scikit-learn and scipy in benchmark_peers.

Runs one task on CSV files, and prints its time and its answers as JSON.
"""
import json
import sys
import time
from typing import Any, Callable

import numpy as np
import scipy
import sklearn
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from threadpoolctl import threadpool_info


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    answer = work()
    return time.perf_counter() - start, answer


def read(file: str) -> tuple[np.ndarray, np.ndarray]:
    table = np.loadtxt(file, delimiter=",")
    return table[:, :-1], table[:, -1]


def untuned(train: str) -> GaussianProcessClassifier:
    kernel = ConstantKernel(9) * RBF(4)
    return GaussianProcessClassifier(kernel, optimizer=None).fit(*read(train))


def versions() -> dict[str, Any]:
    return {
        "scikit-learn": sklearn.__version__,
        "scipy": scipy.__version__,
        "blas": [
            {
                "version": each["version"],
                "kernels": each["architecture"],
                "threads": each["num_threads"],
            }
            for each in threadpool_info()
            if each["user_api"] == "blas"
        ],
    }


def evidence(train: str) -> dict[str, Any]:
    model = untuned(train)
    theta = model.kernel_.theta
    seconds, (value, gradient) = timed(
        lambda: model.log_marginal_likelihood(theta, eval_gradient=True)
    )
    return {"seconds": seconds, "value": value, "gradient": list(gradient)}


def tune(train: str) -> dict[str, Any]:
    x, y = read(train)
    kernel = ConstantKernel(9) * RBF(np.full(x.shape[1], 4.0))
    seconds, model = timed(lambda: GaussianProcessClassifier(kernel).fit(x, y))
    return {"seconds": seconds, "value": model.log_marginal_likelihood_value_}


def predict(train: str, test: str) -> dict[str, Any]:
    model = untuned(train)
    x, _ = read(test)
    seconds, probabilities = timed(lambda: model.predict_proba(x))
    return {"seconds": seconds, "values": list(probabilities[:, 1])}


def orthant(file: str, points: str, seed: str) -> dict[str, Any]:
    covariance = np.loadtxt(file, delimiter=",")
    normal = multivariate_normal(
        cov=covariance, seed=int(seed), maxpts=int(points), abseps=0, releps=0
    )
    seconds, value = timed(lambda: normal.cdf(np.zeros(len(covariance))))
    return {"seconds": seconds, "value": float(value)}


if __name__ == "__main__":
    tasks = (versions, evidence, tune, predict, orthant)
    task = {each.__name__: each for each in tasks}[sys.argv[1]]
    print(json.dumps(task(*sys.argv[2:])))
