"""The amino-acid substitutions of public tumours, in the genes that have orthologues."""

import pandas as pd

from driverlab.datasets import proteins, tumours
from driverlab.datasets.symbols import resolve_symbols
from driverlab.formats.effects import change_parts, short_changes
from driverlab.formats.text import as_text


def known_changes() -> pd.DataFrame:
    """One row per substitution in a patient: study, gene, pos (GRCh37), residue, ref_aa, alt_aa and common.

    Silent and nonsense ones are there too. These are the calls as published, not checked cohorts: each
    study's own residue numbers are wanted, and 19 in 20 of an exome's rows are not.
    """
    tcga = _in_aligned_genes(pd.concat(map(tumours.tcga_calls, tumours.MC3_COHORTS), ignore_index=True))
    msk = _in_aligned_genes(tumours.msk_calls())
    tcga = tcga.assign(
        study="TCGA", patient=tcga["sample"].str.replace(r"^(TCGA-..-....).*", r"\1", regex=True)
    )
    msk = msk.assign(study="MSK", patient=msk["sample"].map(tumours.msk_samples().patient), common=False)
    calls = pd.concat([tcga, msk], ignore_index=True).drop_duplicates(["patient", "gene", "pos", "alt"])
    calls = calls.join(change_parts(short_changes(as_text(calls.protein_change))))
    calls = calls[calls.alt_aa != ""].reset_index(drop=True)
    return calls[["study", "gene", "pos", "residue", "ref_aa", "alt_aa", "common"]]


def _in_aligned_genes(calls: pd.DataFrame) -> pd.DataFrame:
    genes = resolve_symbols(calls.gene, calls.chrom)
    return calls.assign(gene=genes)[genes.isin(proteins.aligned_genes().gene)]
