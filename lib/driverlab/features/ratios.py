"""Gene-level features from the mix of a gene's mutations, after 20/20+ (Tokheim et al. 2016)."""

import numpy as np
import pandas as pd
from scipy.special import entr

from driverlab.cohort.model import CONSEQUENCES, NON_SILENT, TRUNCATING

SILENT_RATIOS = ["missense_to_silent", "non_silent_to_silent"]
FEWEST_RECURRENT = 3  # mutations at a codon; two meet by chance too often
RECURRENT_SHARE = 0.02  # of a gene's missense mutations, so that the bar rises with the size of the cohort


def gene_ratios(mutations: pd.DataFrame) -> pd.DataFrame:
    """By gene with a coding mutation: their number, and five features.

    The `SILENT_RATIOS` add one to the silent count. position_entropy is that of the missense mutations over
    codons, as a share of its maximum: 1 if no codon repeats. The two scores are the shares in the 20/20 rule
    (Vogelstein et al. 2013): of recurrent missense mutations, and of truncating ones.
    """
    counts = mutations.groupby(["gene", "consequence"], observed=True).size().unstack(fill_value=0)
    counts = counts.reindex(columns=CONSEQUENCES, fill_value=0)
    non_silent = counts[NON_SILENT].sum(axis=1)
    coding = non_silent + counts.silent
    missense = mutations.loc[mutations.consequence == "missense", ["gene", "residue"]]
    at_codon = missense.groupby(["gene", "residue"], observed=True).size()
    total = at_codon.groupby("gene", observed=True).transform("sum")
    entropy = entr(at_codon / total) / np.log(total.clip(lower=2))
    is_recurrent = (at_codon >= FEWEST_RECURRENT) & (at_codon >= RECURRENT_SHARE * total)
    per_codon = {"entropy": entropy.where(total > 1, 1), "recurrent": at_codon.where(is_recurrent, 0)}
    sums = pd.DataFrame(per_codon).groupby("gene", observed=True).sum().reindex(counts.index)
    table = {
        "mutations": coding,
        "missense_to_silent": counts.missense / (counts.silent + 1),
        "non_silent_to_silent": non_silent / (counts.silent + 1),
        "position_entropy": sums.entropy.fillna(1),
        "oncogene_score": sums.recurrent.fillna(0) / coding,
        "suppressor_score": counts[TRUNCATING].sum(axis=1) / coding,
    }
    return pd.DataFrame(table)[coding > 0]
