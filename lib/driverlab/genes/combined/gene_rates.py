"""A background rate for each gene: predicted from covariates, then updated by its own neutral mutations."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq, minimize_scalar
from scipy.special import gammaln, softmax
from scipy.stats import false_discovery_control, nbinom
from sklearn.linear_model import PoissonRegressor

from driverlab.datasets.genes import covariates, epigenome
from driverlab.datasets.sites import SITE_SUBSTITUTIONS
from driverlab.genes.catalogue import EFFECTS, INFRAME, TRUNCATING_EFFECTS, Catalogue
from driverlab.genes.combined.compound import Factor

# A tenth of genes stray five times as far, in variance, from what their covariates predict. A rare few may
# be anywhere, so that a gene with many silent mutations is believed even if all the others are alike.
SHARES, WILD_SHAPE = np.array([0.898, 0.1, 0.002]), 0.3
SITE_ERROR = 0.15  # however many neutral mutations a gene has, they predict the others no better than this
RIDGE = 400  # coefficients of standardised covariates have a prior standard deviation of 0.05


class GeneRates(NamedTuple):
    """`scale` multiplies the expected counts, by gene and effect. `factor` is what remains unknown of a
    gene's rate, and `shape` and `indel_shape` are those of the priors: the lower, the more genes differ."""

    scale: np.ndarray
    factor: Factor
    shape: float
    indel_shape: float


def gene_covariates(catalogue: Catalogue) -> pd.DataFrame:
    """By gene: the epigenome, expression, replication time, chromatin, length and base composition."""
    table = epigenome().join(covariates(), how="outer").reindex(catalogue.genes.index)
    length, sites = catalogue.genes.length, catalogue.sites.sum(axis=2)
    return table.assign(
        expression=np.log(table.expression + 1000),
        length=np.log(length),
        unusual_length=np.log(length / length.median()) ** 2,
        cpg=np.log((sites[:, SITE_SUBSTITUTIONS.index("CpG>T")] + 1) / length),
        at=sites[:, SITE_SUBSTITUTIONS.index("A>G")] / length,
    )


def _shapes(shape: float) -> np.ndarray:
    return np.array([shape, shape / 5, WILD_SHAPE])


def prior_factor(shape: float, genes: int) -> Factor:
    shapes = np.tile(_shapes(shape), (genes, 1))
    return Factor(np.tile(SHARES, (genes, 1)), shapes, shapes)


def fit_gene_rates(
    observed: np.ndarray, expected: np.ndarray, neutral: int, features: pd.DataFrame, places: pd.DataFrame
) -> GeneRates:
    """Fit the background to counts by gene and effect. `neutral` is the effect that selection spares.

    The first fit sees neutral mutations alone. Each later one adds the other substitutions of the genes
    that show no excess, which are most of the data, and the rates of neighbours on the chromosome.
    """
    standard = ((features - features.mean()) / features.std()).clip(-4, 4).fillna(0)
    undescribed = (features.isna().any(axis=1) | places.start.isna()).to_numpy()
    X = np.column_stack([standard, undescribed])
    order = places.reset_index().sort_values(["chrom", "start"]).index.to_numpy()
    effects = np.arange(len(EFFECTS))
    used = np.tile(effects == neutral, (len(X), 1))
    level, passenger = np.ones(len(EFFECTS)), np.zeros(len(X), bool)
    for step in range(3):
        count, exposure = (observed * used).sum(axis=1), (expected * level * used).sum(axis=1)
        if step == 0:
            rate = local = _regress(X, count, exposure)
        elif features.shape[1]:
            around = [_neighbours(count, exposure * local, order, reach) for reach in (2, 15)]
            rate = _regress(np.column_stack([X, *around]), count, exposure)
        else:
            rate = _regress(X, count, exposure)
        shape = _fit_shape(*_discount(count, exposure * rate, SITE_ERROR / 2))
        if step:
            level = (passenger @ observed + 10) / ((passenger * rate) @ expected + 10)
        mean = expected * level * rate[:, None]
        factor = _posterior(shape, observed[:, neutral], mean[:, neutral], undescribed)
        if step < 2:
            passenger = _show_no_excess(observed, mean, factor, neutral)
            used |= passenger[:, None] & (effects >= neutral) & (effects < INFRAME)

    # Indels follow repeats and coverage as well as the local rate, so they get a regression of their own.
    scale = level * rate[:, None]
    count, exposure = observed[:, INFRAME:] * passenger[:, None], mean[:, INFRAME:] * passenger[:, None]
    indel_rate = _regress(
        np.column_stack([X, 4 * np.log(rate / rate.mean())]), count.sum(axis=1), exposure.sum(axis=1)
    )
    exposure *= indel_rate[:, None]
    scale[:, INFRAME:] *= indel_rate[:, None] * (count.sum(axis=0) + 1) / (exposure.sum(axis=0) + 1)
    return GeneRates(scale, factor, shape, _fit_shape(count.sum(axis=1), exposure.sum(axis=1)))


def _regress(X: np.ndarray, count: np.ndarray, exposure: np.ndarray) -> np.ndarray:
    """Each gene's rate, by ridge Poisson regression. Weights and a cap stop a few genes from deciding it."""
    overall = (count.sum() + 0.5) / (exposure.sum() + 0.5)
    if count.sum() < 10 or not np.ptp(X, axis=0).any():
        return np.full(len(X), overall)
    mean = np.maximum(overall * exposure, 1e-9)
    weight = mean / (1 + 0.1 * mean)
    model = PoissonRegressor(alpha=RIDGE / weight.sum(), solver="newton-cholesky", tol=1e-3)
    return overall * model.fit(X, np.minimum(count, 5 + 5 * mean) / mean, sample_weight=weight).predict(X)


def _neighbours(count: np.ndarray, mean: np.ndarray, order: np.ndarray, reach: int) -> np.ndarray:
    """The log of observed over expected in the genes around each one, itself left out."""
    distance = np.abs(np.arange(-4 * reach, 4 * reach + 1))
    kernel = np.exp(-distance / reach) * (distance > 0)
    seen, due = (
        np.convolve((values / (1 + 0.2 * mean))[order], kernel)[4 * reach : -4 * reach]
        for values in (count, mean)
    )
    return 4 * np.log((seen + 5) / (due + 5))[np.argsort(order)]  # 4 brings its spread near the others' 1


def _discount(count: np.ndarray, mean: np.ndarray, error: float) -> tuple[np.ndarray, np.ndarray]:
    """Shrink a count and its mean together, until they fix a rate no better than the relative `error`."""
    kept = 1 / (1 + error**2 * np.maximum(count, mean))
    return count * kept, mean * kept


def _log_evidence(shape: float, count: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """By component and gene, the negative binomial log-likelihood, less the terms that have no shape."""
    a = _shapes(shape)[:, None]
    constant = np.log(SHARES)[:, None] + a * np.log(a) - gammaln(a)
    return constant + gammaln(count + a) - (count + a) * np.log(mean + a)


def _fit_shape(count: np.ndarray, mean: np.ndarray) -> float:
    """The gamma shape, one standard error below its best fit: scant data must not pass for uniform genes."""

    def cost(log_shape: float) -> float:
        return -np.logaddexp.reduce(_log_evidence(np.exp(log_shape), count, mean)).sum()

    lowest = -1.0
    best = minimize_scalar(cost, bounds=(lowest, 4.5), options={"xatol": 0.1})
    if cost(lowest) <= best.fun + 0.5:
        return np.exp(lowest)
    return np.exp(
        brentq(lambda x: np.sqrt(max(cost(x) - best.fun, 0)) - np.sqrt(0.5), lowest, best.x, xtol=0.05)
    )


def _posterior(shape: float, count: np.ndarray, mean: np.ndarray, undescribed: np.ndarray) -> Factor:
    count, mean = _discount(count, mean, SITE_ERROR)
    evidence = _log_evidence(shape, count, mean)
    evidence[0, undescribed] = -np.inf  # with covariates missing, a gene is taken to be one that strays
    share = softmax(evidence, axis=0).T.copy()
    return Factor(share, _shapes(shape) + count[:, None], _shapes(shape) + mean[:, None])


def _show_no_excess(observed: np.ndarray, mean: np.ndarray, factor: Factor, neutral: int) -> np.ndarray:
    """A quick screen of all selected mutations and of truncating ones, at a false discovery rate of 10%."""
    p = np.ones(len(observed))
    for effects in (list(range(neutral + 1, len(EFFECTS))), TRUNCATING_EFFECTS):
        count, due = observed[:, effects].sum(axis=1), mean[:, effects].sum(axis=1)
        rows = np.flatnonzero(count > np.maximum(due, 1))
        share, shape, rate = factor.rows(rows)
        tails = nbinom.sf(count[rows, None] - 1, shape, rate / (rate + due[rows, None]))
        p[rows] = np.minimum(p[rows], 2 * (share * tails).sum(axis=1))
    return false_discovery_control(p) > 0.1
