"""Cohorts with a known truth, drawn from the genes of a real one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from driverlab.datasets.sites import SITE_SUBSTITUTIONS, TO_CPG
from driverlab.genes.amino_acids import IS_MISSENSE, N_CHANGES
from driverlab.genes.catalogue import MISSENSE, Catalogue, kind_counts


def draw_calls(
    catalogue: Catalogue, weights: np.ndarray, tumours: np.ndarray, rng: np.random.Generator
) -> pd.DataFrame:
    """One call for each entry of `tumours`, placed by `weights`, which are by gene, kind and effect."""
    cells = rng.choice(weights.size, len(tumours), p=weights.ravel() / weights.sum())
    gene, kind, effect = np.unravel_index(cells, weights.shape)
    at_cpg = (kind >= SITE_SUBSTITUTIONS.index("CpG>T")) & (kind < len(SITE_SUBSTITUTIONS))
    # A gene's few CpGs are spread evenly along it, so that they are struck again and again.
    length = catalogue.genes.length.to_numpy(int)[gene]
    places = np.where(at_cpg, np.ceil(catalogue.sites[gene, kind, effect]), length).astype(int)
    offset = rng.integers(places) * length // places
    change = np.full(len(gene), N_CHANGES - 1)
    for number, sites in enumerate(catalogue.changes * IS_MISSENSE):
        rows = (kind == number) & (effect == MISSENSE)
        change[rows] = rng.choice(N_CHANGES, rows.sum(), p=sites / sites.sum())
    columns = {
        "gene": gene,
        "tumour": tumours,
        "kind": np.where(at_cpg, kind - TO_CPG, kind),
        "cpg": at_cpg.astype(float),
        "effect": effect,
    }
    calls = pd.DataFrame(columns).assign(change=change, pos=offset + 1, residue=offset // 3 + 1)
    return calls[catalogue.covered[gene, catalogue.panel[tumours]]].reset_index(drop=True)


def neutral_weights(catalogue: Catalogue) -> np.ndarray:
    """By gene, kind and effect: the mutations due if this cohort's were spread evenly over the sites."""
    rates = kind_counts(catalogue.calls) / catalogue.sites_per_tumour
    return catalogue.sites * rates[:, None]


def null_cohort(
    catalogue: Catalogue, gene_rates: np.ndarray | float = 1.0, random_state: int = 0
) -> Catalogue:
    """The same tumours, burdens and spectrum, with no driver. `gene_rates` makes some genes mutate faster."""
    weights = neutral_weights(catalogue) * np.reshape(gene_rates, (-1, 1, 1))
    calls = draw_calls(
        catalogue, weights, catalogue.calls.tumour.to_numpy(), np.random.default_rng(random_state)
    )
    return replace(catalogue, calls=calls)


def uneven_gene_rates(
    covariates: pd.DataFrame, unexplained: float = 0.3, random_state: int = 0
) -> np.ndarray:
    """Log-normal rates: 0.3 per standard deviation of replication time, and a part that nothing predicts."""
    late = covariates.replication_time
    late = ((late - late.mean()) / late.std()).fillna(0).to_numpy()
    return np.exp(0.3 * late + np.random.default_rng([random_state, 1]).normal(0, unexplained, len(late)))
