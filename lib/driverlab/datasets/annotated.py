"""Labelled SNVs that come with conservation and other scores already attached."""

import pandas as pd

from driverlab.datasets.cache import cached_table
from driverlab.datasets.fetch import fetch

RIVALS = ["CScape", "FATHMM-XF"]  # to compare with, never to train on


@cached_table
def annotated_coding() -> pd.DataFrame:
    """CScape-XF's features, and label: 1 for somatic in ICGC, 0 for common in 1000 Genomes."""
    table = pd.read_csv(fetch("svm/coding"), sep="\t")
    table = table.drop(columns=["chrom", "pos", "ref_allele", "alt_allele"])
    labels = table.pop("driver_stat").astype(int)
    return table.loc[:, table.notna().mean() > 0.5].assign(label=labels)


def with_groups(features: pd.DataFrame) -> pd.DataFrame:
    """The features of `annotated_coding`, named `group: feature`."""
    conserved = features.columns.str.contains("phyloP|phastCons")
    names = features.columns.str.removeprefix("hg38").str.removesuffix("score")
    return features.set_axis(("conservation: " + names).where(conserved, "context: " + names), axis=1)


@cached_table
def annotated_noncoding(kind: str = "cancer") -> pd.DataFrame:
    """regBase's 14 scores, `RIVALS` among them, and label: 1 for recurrent (`cancer`) or `pathogenic`."""
    no_score = [".", "-99"]
    table = pd.read_csv(fetch(f"svm/noncoding_{kind}"), sep="\t", na_values=no_score)
    return table.drop(columns=["#Chromosome", "Position", "Ref", "Alt"])
