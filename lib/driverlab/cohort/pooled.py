"""The built-in cohorts taken together, as a fixed record of what tumours mutate."""

import pandas as pd

from driverlab.cohort.builtin import msk_cohort
from driverlab.cohort.model import Cohort
from driverlab.cohort.read import read_cohort
from driverlab.datasets import proteins, tumours
from driverlab.datasets.cache import remembered, stored


@remembered
@stored
def pooled_tcga() -> Cohort:
    """The exomes of all `tumours.MC3_COHORTS`."""
    calls = pd.concat(map(tumours.tcga_calls, tumours.MC3_COHORTS), ignore_index=True)
    return read_cohort(calls, build="GRCh37", exome=True)


@stored
def known_substitutions() -> pd.DataFrame:
    """Amino-acid substitutions of TCGA and MSK-IMPACT in the genes with orthologues, one row per tumour.

    Columns: gene, pos (GRCh37), residue, ref_aa and alt_aa.
    """
    columns, genes = ["gene", "pos", "residue", "ref_aa", "alt_aa"], proteins.aligned_genes()
    calls = [cohort.mutations[columns] for cohort in (pooled_tcga(), msk_cohort())]
    return pd.concat([rows[rows.gene.isin(genes.gene)] for rows in calls]).dropna(ignore_index=True)
