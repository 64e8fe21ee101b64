"""A background rate for each gene: predicted from covariates, then updated by its own neutral mutations."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq, minimize_scalar
from scipy.special import betainc, gammaln, softmax
from scipy.stats import false_discovery_control
from sklearn import config_context
from sklearn.linear_model import PoissonRegressor

from driverlab.datasets.cache import remembered
from driverlab.datasets.genes import covariates, epigenome
from driverlab.datasets.sites import SITE_SUBSTITUTIONS
from driverlab.genes.catalogue import EFFECTS, INDEL_EFFECTS, TRUNCATING_EFFECTS, Catalogue
from driverlab.genes.combined import tuning
from driverlab.genes.combined.compound import Factor

_EFFECT = np.arange(len(EFFECTS))


class GeneRates(NamedTuple):
    """`scale` multiplies the expected counts, by gene and effect. `factor` is what remains unknown of a
    gene's rate, and `shape` and `indel_shape` are those of the priors: the lower, the more genes differ."""

    scale: np.ndarray
    factor: Factor
    shape: float
    indel_shape: float


def gene_covariates(catalogue: Catalogue) -> pd.DataFrame:
    """By gene: the epigenome, expression, replication time, chromatin, length and base composition."""
    table = _published_covariates().reindex(catalogue.genes.index)
    length, sites = catalogue.genes.length, catalogue.sites.sum(axis=2)
    return table.assign(
        expression=np.log(table.expression + tuning.EXPRESSION_FLOOR),
        length=np.log(length),
        unusual_length=np.log(length / length.median()) ** 2,
        cpg=np.log((sites[:, SITE_SUBSTITUTIONS.index("CpG>T")] + 1) / length),
        at=sites[:, SITE_SUBSTITUTIONS.index("A>G")] / length,
    )


@remembered
def _published_covariates() -> pd.DataFrame:
    return pd.concat([epigenome(), covariates()], axis=1)


def _shapes(shape: float) -> np.ndarray:
    return np.array([shape, shape / tuning.STRAY_FOLD, tuning.WILD_SHAPE])


def prior_factor(shape: float, genes: int) -> Factor:
    shapes = np.tile(_shapes(shape), (genes, 1))
    return Factor(np.tile(tuning.COMPONENT_SHARES, (genes, 1)), shapes, shapes)


def fit_gene_rates(
    observed: np.ndarray,
    expected: np.ndarray,
    neutral: np.ndarray,
    features: pd.DataFrame,
    genes: pd.DataFrame,
) -> GeneRates:
    """Fit the background to counts by gene and effect. `neutral` is, by gene, the effect that is its guide.

    The first fit sees neutral mutations alone. Each later one adds the other substitutions of the genes
    that show no excess, which are most of the data, and the rates of neighbours on the chromosome.
    `genes` has chrom, start, and panel: the one that supplies most of the gene's tumours.
    """
    undescribed = (features.isna().any(axis=1) | genes.start.isna()).to_numpy()
    X = np.column_stack([_standardised(features), undescribed])
    order = np.lexsort((genes.start, pd.factorize(genes.chrom, sort=True)[0]))
    reaches = tuning.NEIGHBOUR_REACHES if features.shape[1] else ()
    is_neutral, is_selected = neutral[:, None] == _EFFECT, neutral[:, None] < _EFFECT

    def fit_factor(count: np.ndarray, due: np.ndarray, mean: np.ndarray) -> tuple[float, Factor]:
        shape = _fit_shape(*_discount(count, due, tuning.SITE_ERROR / 2))
        return shape, _posterior(shape, observed[is_neutral], mean[is_neutral], undescribed)

    used, level = is_neutral, np.ones(len(EFFECTS))
    first_rate = _regress(X, observed[used], expected[used])
    mean = expected * first_rate[:, None]
    shape, factor = fit_factor(observed[used], mean[used], mean)
    for _ in range(tuning.FITS - 1):
        passenger = _show_no_excess(observed * is_selected, mean * is_selected, factor)
        used = used | (passenger[:, None] & is_selected & ~np.isin(_EFFECT, INDEL_EFFECTS))
        count, exposure = (used * observed).sum(axis=1), (used * expected * level).sum(axis=1)
        around = [_neighbours(count, exposure * first_rate, order, reach) for reach in reaches]
        rate = _regress(np.column_stack([X, *around]), count, exposure)
        level = _levels(observed, expected * rate[:, None], passenger, genes.panel.to_numpy())
        mean = expected * level * rate[:, None]
        shape, factor = fit_factor(count, exposure * rate, mean)

    scale = level * rate[:, None]
    of_passengers = np.outer(passenger, np.isin(_EFFECT, INDEL_EFFECTS))
    with_rate = np.column_stack([X, tuning.LOG_RATE_SCALE * np.log(rate / rate.mean())])
    indel_scale, indel_shape = _fit_indels(with_rate, observed * of_passengers, mean * of_passengers)
    scale[:, INDEL_EFFECTS] *= indel_scale[:, INDEL_EFFECTS]
    return GeneRates(scale, factor, shape, indel_shape)


def _levels(observed: np.ndarray, mean: np.ndarray, passenger: np.ndarray, panel: np.ndarray) -> np.ndarray:
    """By gene and effect, observed over expected in the passengers of the same panel.

    Many of a panel's calls are drivers, so its tumours' counts overstate their rates more than an exome's do.
    """
    among = (panel == np.arange(panel.max() + 1)[:, None]) & passenger
    return ((among @ observed + tuning.LEVEL_PRIOR) / (among @ mean + tuning.LEVEL_PRIOR))[panel]


def _fit_indels(X: np.ndarray, count: np.ndarray, mean: np.ndarray) -> tuple[np.ndarray, float]:
    """Indels follow repeats and coverage as well as the local rate, so they get a regression of their own."""
    rate = _regress(X, count.sum(axis=1), mean.sum(axis=1))[:, None]
    mean = mean * rate
    level = (count.sum(axis=0) + 1) / (mean.sum(axis=0) + 1)
    return rate * level, _fit_shape(count.sum(axis=1), mean.sum(axis=1))


def _standardised(features: pd.DataFrame) -> np.ndarray:
    """In standard deviations from the mean, with 0 for what is missing or never varies."""
    values = features.to_numpy(float)
    known = ~np.isnan(values)
    count = known.sum(axis=0).clip(min=1)
    centred = np.where(known, values - values.sum(axis=0, where=known) / count, 0)
    deviation = np.sqrt((centred**2).sum(axis=0) / count).clip(min=1e-9)
    return (centred / deviation).clip(-tuning.WILDEST_COVARIATE, tuning.WILDEST_COVARIATE)


def _regress(X: np.ndarray, count: np.ndarray, exposure: np.ndarray) -> np.ndarray:
    """Each gene's rate, by ridge Poisson regression. Weights and a cap stop a few genes from deciding it."""
    overall = (count.sum() + 0.5) / (exposure.sum() + 0.5)
    if count.sum() < tuning.FEWEST_FOR_REGRESSION or not np.ptp(X, axis=0).any():
        return np.full(len(X), overall)
    mean = np.maximum(overall * exposure, 1e-9)
    weight = mean / (1 + tuning.GENE_VARIANCE * mean)
    ratio = np.minimum(count, tuning.COUNT_CAP * (1 + mean)) / mean
    model = PoissonRegressor(alpha=tuning.RATE_RIDGE / weight.sum(), solver="newton-cholesky", tol=1e-3)
    with config_context(assume_finite=True):
        return overall * model.fit(X, ratio, sample_weight=weight).predict(X)


def _neighbours(count: np.ndarray, mean: np.ndarray, order: np.ndarray, reach: int) -> np.ndarray:
    """The log of observed over expected in the genes around each one, itself left out."""
    width = 4 * reach
    distance = np.abs(np.arange(-width, width + 1))
    kernel = np.where(distance > 0, np.exp(-distance / reach), 0)
    weight = 1 / (1 + tuning.NEIGHBOUR_VARIANCE * mean)

    def around(values: np.ndarray) -> np.ndarray:
        return np.convolve((weight * values)[order], kernel)[width:-width] + tuning.NEIGHBOUR_PRIOR

    return tuning.LOG_RATE_SCALE * np.log(around(count) / around(mean))[np.argsort(order)]


def _discount(count: np.ndarray, mean: np.ndarray, error: float) -> tuple[np.ndarray, np.ndarray]:
    """Shrink a count and its mean together, until they fix a rate no better than the relative `error`."""
    kept = 1 / (1 + error**2 * np.maximum(count, mean))
    return count * kept, mean * kept


def _log_evidence(shape: float, count: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """By component and gene, the negative binomial log-likelihood, less the terms that have no shape."""
    a = _shapes(shape)[:, None]
    constant = np.log(tuning.COMPONENT_SHARES)[:, None] + a * np.log(a) - gammaln(a)
    return constant + gammaln(count + a) - (count + a) * np.log(mean + a)


def _shape_cost(count: np.ndarray, mean: np.ndarray) -> Callable[[float], float]:
    """Minus the log-likelihood of a log shape. Genes that agree to about 2% are computed once."""
    steps = np.rint(50 * np.log([count + 0.01, mean + 0.01])).astype(int)
    group = pd.factorize(steps[0] * 10_000 + steps[1])[0]
    size = np.bincount(group)
    count, mean = np.bincount(group, count) / size, np.bincount(group, mean) / size
    return lambda log_shape: -np.logaddexp.reduce(_log_evidence(np.exp(log_shape), count, mean)) @ size


def _fit_shape(count: np.ndarray, mean: np.ndarray) -> float:
    """The gamma shape, one standard error below its best fit: scant data must not pass for uniform genes."""
    cost, lowest = _shape_cost(count, mean), tuning.LOG_SHAPES[0]
    best = minimize_scalar(cost, bounds=tuning.LOG_SHAPES, options={"xatol": 0.1})

    def standard_errors(log_shape: float) -> float:
        return np.sqrt(2 * max(cost(log_shape) - best.fun, 0))

    if standard_errors(lowest) <= 1:
        return np.exp(lowest)
    return np.exp(brentq(lambda log_shape: standard_errors(log_shape) - 1, lowest, best.x, xtol=0.05))


def _posterior(shape: float, count: np.ndarray, mean: np.ndarray, undescribed: np.ndarray) -> Factor:
    count, mean = _discount(count, mean, tuning.SITE_ERROR)
    evidence = _log_evidence(shape, count, mean)
    evidence[0, undescribed] = -np.inf  # with covariates missing, a gene is taken to be one that strays
    share = softmax(evidence, axis=0).T.copy()
    return Factor(share, _shapes(shape) + count[:, None], _shapes(shape) + mean[:, None])


def _show_no_excess(observed: np.ndarray, mean: np.ndarray, factor: Factor) -> np.ndarray:
    """A quick screen of all the mutations given, and of the truncating ones, by negative binomial tails."""
    p = np.ones(len(observed))
    for effects in (_EFFECT, TRUNCATING_EFFECTS):
        count, due = observed[:, effects].sum(axis=1), mean[:, effects].sum(axis=1)
        rows = np.flatnonzero(count > np.maximum(due, 1))
        share, shape, rate = factor.rows(rows)
        tails = betainc(count[rows, None], shape, due[rows, None] / (rate + due[rows, None]))
        p[rows] = np.minimum(p[rows], 2 * (share * tails).sum(axis=1))
    return false_discovery_control(p) > tuning.SCREEN_FDR
