"""Findlay et al.'s (2018) saturation genome editing of BRCA1."""

import pandas as pd

from driverlab.datasets.cache import cached_table
from driverlab.datasets.genes import read_supplement

BRCA1_TOOLS = ["CADD", "phyloP", "SIFT", "PolyPhen"]


@cached_table
def brca1_assay() -> pd.DataFrame:
    """Missense SNVs classed as loss of function (label 1) or functional (0), scored by `BRCA1_TOOLS`.

    Beside those: gene, chrom, pos, ref, alt (GRCh37) and protein_change. A higher score is more damaging.
    """
    table = read_supplement("benchmark/brca1_assay", header=2)
    table = table[(table.consequence == "Missense") & table["func.class"].isin(["LOF", "FUNC"])]
    return pd.DataFrame(
        {
            "gene": table.gene,
            "chrom": table.chromosome.astype(str),
            "pos": table["position (hg19)"],
            "ref": table.reference,
            "alt": table.alt,
            "protein_change": table.protein_variant.str.removeprefix("p."),
            "label": (table["func.class"] == "LOF").astype(int),
            "CADD": table["CADD.score"],
            "phyloP": table["phyloP (mammalian)"],
            "SIFT": 1 - table.sift.astype(float),
            "PolyPhen": table.polyphen2.astype(float),
        }
    ).reset_index(drop=True)
