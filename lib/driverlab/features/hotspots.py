"""Codons that more tumours mutate than chance explains: DRIVE's B-score, and a test."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logsumexp
from scipy.stats import binom, false_discovery_control

from driverlab.cohort.model import Cohort
from driverlab.features.amino_acids import amino_acid_codes
from driverlab.features.mutability import change_rates, codon_mutability, codons_sequenced, is_missense

CODON = ["gene", "ref_aa", "residue"]


def log10_b_score(tumours: ArrayLike, sequenced: ArrayLike, mutability: ArrayLike) -> np.ndarray:
    """Equation 1 of Akbar et al.: the binomial chance of exactly that many mutated tumours."""
    return binom.logpmf(tumours, sequenced, mutability) / np.log(10)


def log10_tail(tumours: ArrayLike, sequenced: ArrayLike, mutability: ArrayLike) -> np.ndarray:
    """The binomial chance of that many mutated tumours or more, even where a float would round it to 0."""
    k, n, p = np.broadcast_arrays(*np.atleast_1d(tumours, sequenced, mutability))
    tail = binom.sf(k - 1, n, p)
    far = tail < 1e-250
    result = np.log(np.where(far, 1, tail))
    # So far out the terms shrink fast, and the first hundreds are the whole sum.
    result[far] = logsumexp(binom.logpmf(k[far, None] + np.arange(300), n[far, None], p[far, None]), axis=1)
    return result / np.log(10)


def codon_table(
    cohort: Cohort, rates: pd.DataFrame | None = None, also: pd.DataFrame | None = None
) -> pd.DataFrame:
    """By `CODON` with a missense mutation: tumours, sequenced, mutability, log10_b, log10_p and q_value.

    `rates` defaults to the cohort's own `change_rates`. Rows in `also` add their codons without being
    counted. The p-values are a plain binomial's; `genes.hotspots.find_hotspots` has a test that holds.
    """
    rows = cohort.mutations.loc[is_missense(cohort.mutations), ["sample", *CODON, "alt_aa"]]
    if also is not None:
        rows = pd.concat([rows, also[[*CODON, "alt_aa"]].dropna()], ignore_index=True)
    by_codon = rows.groupby(CODON, observed=True)
    table = by_codon["sample"].nunique().to_frame("tumours")
    seen = np.zeros((len(table), 20), bool)
    seen[by_codon.ngroup(), amino_acid_codes(rows.alt_aa)] = True
    codons = table.index.to_frame()
    sequenced = cohort.tumours_sequenced(codons.gene).to_numpy()
    # Calls beyond the stated panels have no known denominator, and the whole cohort is the cautious one.
    table["sequenced"] = np.where(sequenced >= table.tumours.clip(lower=1), sequenced, len(cohort.samples))
    rates = change_rates(cohort) if rates is None else rates
    table["mutability"] = codon_mutability(amino_acid_codes(codons.ref_aa), seen, rates)
    binomial = table.tumours, table.sequenced, table.mutability
    table["log10_b"], table["log10_p"] = log10_b_score(*binomial), log10_tail(*binomial)
    return table.assign(q_value=q_values(10**table.log10_p, cohort))


def q_values(p_values: ArrayLike, cohort: Cohort) -> np.ndarray:
    """Benjamini and Hochberg's, given the p-values of just the mutated codons among those sequenced."""
    # The others have p = 1, so counting them only scales the q-values.
    among_mutated = false_discovery_control(p_values)
    scale = max(codons_sequenced(cohort).sum() / max(len(among_mutated), 1), 1)
    return np.minimum(among_mutated * scale, 1)
