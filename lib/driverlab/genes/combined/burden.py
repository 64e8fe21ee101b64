"""Is a gene mutated more than its background explains, with each mutation weighed by impact and tumour?"""

import numpy as np
import pandas as pd

from driverlab.datasets.sites import SITE_SUBSTITUTIONS
from driverlab.genes.amino_acids import CHANGE_SEVERITY, N_SEVERITIES, severity_shares
from driverlab.genes.catalogue import (
    FRAMESHIFT,
    INFRAME,
    MISSENSE,
    MUTATION_KINDS,
    NONSENSE,
    SILENT,
    SPLICE,
    Catalogue,
)
from driverlab.genes.combined import tuning
from driverlab.genes.combined.compound import Factor, compound_tails
from driverlab.genes.combined.exposure import Exposure
from driverlab.genes.combined.gene_rates import GeneRates, prior_factor

MISSENSE_IMPACTS = ["mild missense", "moderate missense", "harsh missense"]
OTHER_IMPACTS = {"nonsense or splice": [NONSENSE, SPLICE], "inframe": [INFRAME], "frameshift": [FRAMESHIFT]}
IMPACTS = [*MISSENSE_IMPACTS, *OTHER_IMPACTS]
_IS_INDEL = np.isin(IMPACTS, ["inframe", "frameshift"])
_GRADE_OF_SEVERITY = np.digitize(np.arange(N_SEVERITIES), tuning.MISSENSE_GRADES)


def burden_tests(
    catalogue: Catalogue,
    calls: pd.DataFrame,
    exposure: Exposure,
    rates: GeneRates,
    tests: dict[str, tuple[dict[str, float], Factor]],
) -> pd.DataFrame:
    """By gene, a p-value for each test: a mix of `IMPACTS` that a driver might add, and the gene's factor.

    A driver mutation is about as likely in one tumour as in the next, and a passenger is not. So a
    mutation weighs log(1 + driver rate / background rate), for its impact and its tumour's class. This is
    the likelihood ratio for an excess that could just be detected. A tumour counts once for a gene.
    """
    calls, graded = calls[calls.effect != SILENT], catalogue.has_protein_changes
    genes, row = np.unique(calls.gene, return_inverse=True)
    sites = catalogue.sites[genes] * rates.scale[genes, None]
    due = exposure.expected(_sites_by_impact(sites, catalogue.changes, graded), genes)
    classing = _IS_INDEL.astype(int)
    relative = _driver_over_background(due, exposure.sizes[:, genes][classing].transpose(1, 0, 2))

    impact = _impacts(calls, graded)
    tumour_class = exposure.classes[classing[impact], calls.tumour]
    pair, pairs = pd.factorize(row * len(catalogue.panel) + calls.tumour.to_numpy())
    apart = due * _IS_INDEL[:, None] * tuning.OWN_INDEL_SHARE
    indel_factor = prior_factor(rates.indel_shape * tuning.OWN_INDEL_SHARE, len(genes))

    p_values = {name: np.ones(len(catalogue.genes)) for name in tests}
    for name, (mix, factor) in tests.items():
        nats = np.log1p(relative * _shares(mix, graded)[:, None])
        weights = np.rint(tuning.STEPS_PER_NAT * nats).astype(int).clip(0, tuning.HEAVIEST)
        heaviest = np.zeros(len(pairs), int)
        np.maximum.at(heaviest, pair, weights[row, impact, tumour_class])
        observed = np.bincount(pairs // len(catalogue.panel), heaviest, len(genes)).astype(int)
        shared, own = _by_weight(due - apart, weights), _by_weight(apart, weights)
        p_values[name][genes] = compound_tails(observed, shared, factor.rows(genes), own, indel_factor)
    return pd.DataFrame(p_values, catalogue.genes.index)


def _impacts(calls: pd.DataFrame, graded: bool) -> np.ndarray:
    """Each call's position in `IMPACTS`. If they are not `graded`, all missense calls have the first."""
    impact = _GRADE_OF_SEVERITY[CHANGE_SEVERITY[calls.change]] if graded else np.zeros(len(calls), int)
    for name, effects in OTHER_IMPACTS.items():
        impact[np.isin(calls.effect, effects)] = IMPACTS.index(name)
    return impact


def _sites_by_impact(sites: np.ndarray, changes: np.ndarray, graded: bool) -> np.ndarray:
    """From sites by gene, kind and effect, those by gene, kind and impact."""
    grades = np.zeros((len(MUTATION_KINDS), len(MISSENSE_IMPACTS)))
    if graded:
        in_grade = np.eye(len(MISSENSE_IMPACTS))[_GRADE_OF_SEVERITY]
        grades[: len(SITE_SUBSTITUTIONS)] = severity_shares(changes) @ in_grade
    else:
        grades[:, 0] = 1
    others = [sites[:, :, effects].sum(axis=2, keepdims=True) for effects in OTHER_IMPACTS.values()]
    return np.concatenate([sites[:, :, [MISSENSE]] * grades, *others], axis=2)


def _shares(mix: dict[str, float], graded: bool) -> np.ndarray:
    shares = pd.Series(mix).reindex(IMPACTS, fill_value=0)
    if not graded:
        shares[MISSENSE_IMPACTS] = [shares[MISSENSE_IMPACTS].sum(), 0, 0]
    return shares.to_numpy()


def _driver_over_background(due: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """By gene, impact and class: a detectable excess, spread evenly over the tumours, over what is due."""
    total = due.sum(axis=(1, 2), keepdims=True)
    excess = tuning.EXCESS_FLOOR + tuning.EXCESS_DEVIATIONS * np.sqrt(total) + tuning.EXCESS_SHARE * total
    share_of_tumours = sizes / np.maximum(sizes.sum(axis=2, keepdims=True), 1)
    return excess * share_of_tumours / np.maximum(due, 1e-12)


def _by_weight(due: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """By gene and weight, the mutations due."""
    steps = tuning.HEAVIEST + 1
    cell = np.arange(len(due))[:, None, None] * steps + weights
    return np.bincount(cell.ravel(), due.ravel(), len(due) * steps).reshape(-1, steps)
