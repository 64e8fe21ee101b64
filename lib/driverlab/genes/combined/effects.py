"""How strong the selection on a gene is, and what kind of driver its mutations suggest."""

import numpy as np
import pandas as pd
from scipy.special import fdtri

from driverlab.genes.artefacts import at_listed_hotspot
from driverlab.genes.catalogue import INFRAME, MISSENSE, NONSENSE, SILENT, SPLICE, Catalogue
from driverlab.genes.combined import tuning

RATIOS = {"dnds_missense": [MISSENSE], "dnds_truncating": [NONSENSE, SPLICE]}


def dnds(catalogue: Catalogue, due: np.ndarray, shape: np.ndarray) -> dict[str, np.ndarray]:
    """By gene, each of `RATIOS` with `_low` and `_high`: substitutions seen over those `due` by effect."""
    counts = catalogue.per_gene_and_effect(catalogue.calls)
    columns: dict[str, np.ndarray] = {}
    for name, effects in RATIOS.items():
        seen, expected = counts[:, effects].sum(axis=1), due[:, effects].sum(axis=1)
        ratios = ratio_with_interval(seen, np.where(expected > 0, expected, np.nan), shape)
        columns |= dict(zip([name, f"{name}_low", f"{name}_high"], ratios, strict=True))
    return columns


def ratio_with_interval(seen: np.ndarray, due: np.ndarray, shape: np.ndarray) -> tuple[np.ndarray, ...]:
    """seen / due and its 95% interval, for a Poisson count and a `due` that is known up to a gamma factor.

    The count's rate and the factor are both gamma, so their ratio has an F distribution. As the shape
    grows, this becomes Garwood's exact interval.
    """
    # Quantiles are slow, and most genes have one of a few counts and nearly the same shape.
    case, cases = pd.factorize(seen + 1j * np.round(np.log(shape), 2))
    count, freedom = cases.real, 2 * np.exp(cases.imag)
    low = count * fdtri(2 * count.clip(min=1), freedom, 0.025)
    high = (count + 1) * fdtri(2 * count + 2, freedom, 0.975)
    return seen / due, low[case] / due, high[case] / due


def share_at_hotspots(catalogue: Catalogue, hotspots: pd.DataFrame) -> pd.Series:
    """By gene, the share of non-silent calls that change a listed residue, or one that is struck again."""
    calls = catalogue.calls[catalogue.calls.effect.isin([MISSENSE, INFRAME])]
    codons = calls[["gene"]].assign(codon=calls.residue.where(calls.residue > 0, -calls.pos // 3))
    listed_share = hotspots.gene.map(3 * hotspots.gene.value_counts() / catalogue.genes.length)
    narrow = hotspots[listed_share <= tuning.MOST_LISTED]
    is_hot = codons.duplicated(keep=False) | at_listed_hotspot(catalogue, calls, narrow)
    non_silent = catalogue.per_gene(catalogue.calls[catalogue.calls.effect != SILENT])
    return pd.Series(catalogue.per_gene(calls[is_hot]) / non_silent.clip(min=1), catalogue.genes.index)


def roles(result: pd.DataFrame, at_hotspots: pd.Series) -> np.ndarray:
    """The first rule that fits. Suppressors have hot spots too, but oncogenes gain nothing from breaking."""
    p_truncating, clustered = result.p_truncating, result.p_clustering < tuning.ROLE_LEVEL
    surely_focal = (at_hotspots > tuning.SURELY_FOCAL) | (result.p_clustering < tuning.SURELY_CLUSTERED)
    rules = [
        (result.q_value >= tuning.ROLE_FDR, ""),
        (p_truncating < tuning.SURELY_BROKEN, "tumour suppressor"),
        (clustered & surely_focal, "oncogene"),
        (p_truncating < tuning.BROKEN, "tumour suppressor"),
        (clustered & (at_hotspots > tuning.FOCAL) & (p_truncating >= tuning.ROLE_LEVEL), "oncogene"),
    ]
    return np.select([fits for fits, _ in rules], [role for _, role in rules], "unclear")
