"""GPyTorch's sparse variational classifier, as `minibatch.py` runs it.

The model is gpclab's: a zero mean, one squared exponential kernel and one set of inducing inputs
for all the classes, and the probit or softmax likelihood. It starts at the same hyperparameters.
Adam moves everything, in single precision. Its rate falls tenfold when the bound stops rising,
and training ends when that happens again.
"""
import time
from dataclasses import dataclass

import gpytorch
import numpy as np
import torch
from gpytorch import variational

# The bound has stopped rising if the epochs of this many steps gain less than this for each row.
PATIENCE = 50
LEAST_GAIN = 1e-3


@dataclass
class Result:
    seconds: float
    log_loss: float
    error_rate: float


class Classifier(gpytorch.models.ApproximateGP):
    def __init__(self, inducing: torch.Tensor, classes: int) -> None:
        shape = torch.Size([classes] if classes > 2 else [])
        weights = variational.CholeskyVariationalDistribution(len(inducing), batch_shape=shape)
        strategy = variational.VariationalStrategy(self, inducing, weights)
        if classes > 2:
            strategy = variational.IndependentMultitaskVariationalStrategy(strategy, classes)
        super().__init__(strategy)
        self.kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel())
        self.kernel.outputscale = 1
        self.kernel.base_kernel.lengthscale = inducing.shape[1] ** 0.5

    def forward(self, x: torch.Tensor) -> gpytorch.distributions.MultivariateNormal:
        return gpytorch.distributions.MultivariateNormal(torch.zeros(x.shape[:-1]), self.kernel(x))


def log_probabilities(latent: gpytorch.distributions.Distribution, draws: int) -> torch.Tensor:
    """Softmax at draws from each row's marginals, which spares GPyTorch a joint covariance."""
    noise = torch.randn(draws, *latent.mean.shape)
    return torch.log_softmax(latent.mean + latent.variance.sqrt() * noise, -1)


def scores(model: Classifier, x: torch.Tensor, y: torch.Tensor, draws: int) -> tuple[float, float]:
    model.eval()
    parts = []
    with torch.no_grad():
        for some in x.split(500):
            latent = model(some)
            if latent.mean.dim() == 1:
                z = latent.mean / (1 + latent.variance).sqrt()
                parts.append(torch.special.log_ndtr(torch.stack([-z, z], 1)))
            else:
                parts.append(log_probabilities(latent, draws).logsumexp(0) - np.log(draws))
    logs = torch.cat(parts)
    return -logs[range(len(y)), y].mean().item(), (logs.argmax(1) != y).float().mean().item()


def train(
    rows: tuple[np.ndarray, np.ndarray],
    test: tuple[np.ndarray, np.ndarray],
    inducing: int,
    batch: int,
    rate: float,
) -> Result:
    """Returns the final test scores, and the processor time of training alone."""
    torch.set_num_threads(1)
    torch.manual_seed(1)
    centre, sd = rows[0].mean(0), rows[0].std(0)
    x, x_test = (torch.tensor((own[0] - centre) / sd).float() for own in (rows, test))
    y, y_test = torch.tensor(rows[1]), torch.tensor(test[1])
    classes = int(y.max()) + 1

    start = time.process_time()
    distinct = x.unique(dim=0)
    model = Classifier(distinct[torch.randperm(len(distinct))[:inducing]], classes)
    probit = gpytorch.likelihoods.BernoulliLikelihood()
    adam = torch.optim.Adam(model.parameters(), lr=rate)
    batches = -(-len(y) // batch)
    schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(
        adam, "max", patience=PATIENCE // batches, threshold=LEAST_GAIN, threshold_mode="abs"
    )
    while adam.param_groups[0]["lr"] > rate / 20:
        total = 0.0
        for some in torch.randperm(len(y)).tensor_split(batches):
            adam.zero_grad()
            latent = model(x[some])
            if classes > 2:
                expected = log_probabilities(latent, 10)[:, range(len(some)), y[some]].mean()
            else:
                expected = probit.expected_log_prob(y[some].float(), latent).mean()
            bound = expected - model.variational_strategy.kl_divergence().sum() / len(y)
            (-bound).backward()
            adam.step()
            total += bound.item() * len(some)
        schedule.step(total / len(y))
    return Result(time.process_time() - start, *scores(model, x_test, y_test, 2000))
