"""DRIVE's features at its three levels: the codon, the gene and the mutation."""

from typing import NamedTuple

import pandas as pd

from driverlab.cohort.model import CONSEQUENCES, TRUNCATING, Cohort
from driverlab.cohort.pooled import pooled_tcga
from driverlab.datasets import genes
from driverlab.datasets.cache import stored
from driverlab.features.amino_acids import AMINO_ACID_FEATURES
from driverlab.features.hotspots import CODON, codon_table
from driverlab.features.mutability import change_rates
from driverlab.features.ratios import SILENT_RATIOS, gene_ratios
from driverlab.features.variants import variant_features

B_SCORE = "codon: b_score"
VEP_SCORES = ["sift", "polyphen", "cadd", "condel"]
# Ensembl's impact classes, from 0 (modifier) to 3 (high).
IMPACT = {"noncoding": 0, "silent": 1, "missense": 2, "inframe": 2}
IMPACT |= dict.fromkeys([*TRUNCATING, "nonstop", "start_lost"], 3)


class Background(NamedTuple):
    """What DRIVE needs silent calls and passenger genes for: `change_rates` and the `SILENT_RATIOS`."""

    rates: pd.DataFrame
    silent_ratios: pd.DataFrame


def background_of(exomes: Cohort) -> Background:
    return Background(change_rates(exomes), gene_ratios(exomes.mutations)[SILENT_RATIOS])


@stored
def tcga_background() -> Background:
    return background_of(pooled_tcga())


def drive_features(
    cohort: Cohort, variants: pd.DataFrame, exomes: Cohort | Background | None = None
) -> pd.DataFrame:
    """Features of `variants`: rows of the cohort's mutations, or others like them on the same build.

    Columns are named `level: feature`, and unknown values are NaN. A gene panel has no silent calls, so
    `exomes`, or their `Background`, can supply the mutability and the ratios to silent mutations.
    """
    background = exomes if isinstance(exomes, Background) else background_of(exomes or cohort)
    counted = counted_features(cohort, variants, background)
    gene_tables = pd.concat([genes.covariates().hic, genes.network()], axis=1)
    of_gene = gene_tables.reindex(variants.gene).set_axis(variants.index).add_prefix("gene: ")
    of_mutation = _mutation_features(variants, cohort.build).add_prefix("mutation: ")
    return pd.concat([counted, of_gene, of_mutation], axis=1).astype(float)


def counted_features(cohort: Cohort, variants: pd.DataFrame, background: Background) -> pd.DataFrame:
    """The columns of `drive_features` that count mutations: the B-score and each gene's ratios."""
    codons = codon_table(cohort, background.rates, also=variants[variants.consequence == "missense"])
    b_score = -variants[CODON].join(codons.log10_b, on=CODON).log10_b
    own_ratios = gene_ratios(cohort.mutations)[["position_entropy", "oncogene_score", "suppressor_score"]]
    ratios = [table.reindex(variants.gene) for table in (background.silent_ratios, own_ratios)]
    of_gene = pd.concat([table.set_axis(variants.index) for table in ratios], axis=1)
    return pd.concat([b_score.rename(B_SCORE), of_gene.add_prefix("gene: ")], axis=1)


def _mutation_features(variants: pd.DataFrame, build: str) -> pd.DataFrame:
    table = variant_features(variants, build)[["conservation", "sift_like", *AMINO_ACID_FEATURES]]
    table = table.assign(
        consequence=pd.Index(CONSEQUENCES).get_indexer(variants.consequence),
        impact=variants.consequence.map(IMPACT),
        **{name: variants[name] for name in VEP_SCORES if name in variants},
    )
    if "biotype" in variants:
        table["protein_coding"] = variants.biotype.isin(["protein_coding"]).where(variants.biotype.notna())
    return table
