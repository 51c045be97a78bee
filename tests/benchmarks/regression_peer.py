"""The side of GPyTorch in benchmark_peers: the evidence of a regression, and its gradient.

It uses a Cholesky factor in double precision, as gpclab does, and prints its time and its answer
as JSON.
"""
import json
import sys
import time

import gpytorch
import numpy as np
import torch


class Regression(gpytorch.models.ExactGP):
    def __init__(self, x: torch.Tensor, y: torch.Tensor) -> None:
        super().__init__(x, y, gpytorch.likelihoods.GaussianLikelihood())
        self.kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel())
        self.kernel.outputscale = 9
        self.kernel.base_kernel.lengthscale = 4
        self.likelihood.noise = 1

    def forward(self, x: torch.Tensor) -> gpytorch.distributions.MultivariateNormal:
        return gpytorch.distributions.MultivariateNormal(torch.zeros(len(x)), self.kernel(x))


def evidence(x: torch.Tensor, y: torch.Tensor) -> dict[str, float]:
    model = Regression(x, y)
    for_each_row = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)
    start = time.perf_counter()
    with gpytorch.settings.fast_computations(False, False, False):
        value = len(y) * for_each_row(model(x), y)
        value.backward()
    return {"seconds": time.perf_counter() - start, "value": value.item()}


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_default_dtype(torch.float64)
    table = torch.tensor(np.loadtxt(sys.argv[1], delimiter=","))
    # The first call loads parts of PyTorch.
    evidence(table[:20, :-1], table[:20, -1])
    print(json.dumps(evidence(table[:, :-1], table[:, -1])))
