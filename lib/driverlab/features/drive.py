"""DRIVE's features at its three levels: the codon, the gene and the mutation."""

import pandas as pd

from driverlab.cohort.model import CONSEQUENCES, TRUNCATING, Cohort
from driverlab.datasets import genes
from driverlab.features.amino_acids import AMINO_ACID_FEATURES
from driverlab.features.hotspots import CODON, codon_table
from driverlab.features.mutability import change_rates
from driverlab.features.ratios import SILENT_RATIOS, gene_ratios
from driverlab.features.variants import variant_features

VEP_SCORES = ["sift", "polyphen", "cadd", "condel"]
# Ensembl's impact classes, from 0 (modifier) to 3 (high).
IMPACT = {"noncoding": 0, "silent": 1, "missense": 2, "inframe": 2}
IMPACT |= dict.fromkeys([*TRUNCATING, "nonstop", "start_lost"], 3)


def drive_features(cohort: Cohort, variants: pd.DataFrame, exomes: Cohort | None = None) -> pd.DataFrame:
    """Features of `variants`: rows of the cohort's mutations, or others like them on the same build.

    Columns are named `level: feature`, and unknown values are NaN. A gene panel has no silent calls, so
    `exomes` can supply the mutability and the ratios to silent mutations in the cohort's place.
    """
    exomes = exomes or cohort
    codons = codon_table(cohort, change_rates(exomes), also=variants[variants.consequence == "missense"])
    of_codon = variants[CODON].join(codons, on=CODON)
    in_exomes = gene_ratios(exomes.mutations[exomes.mutations.gene.isin(variants.gene.unique())])
    of_gene = [
        in_exomes[SILENT_RATIOS],
        gene_ratios(cohort.mutations)[["position_entropy", "oncogene_score", "suppressor_score"]],
        genes.covariates().hic,
        genes.network(),
    ]
    levels = {
        "codon": pd.DataFrame({"b_score": -of_codon.log10_b}),
        "gene": pd.concat(of_gene, axis=1).reindex(variants.gene).set_axis(variants.index),
        "mutation": _mutation_features(variants, cohort.build),
    }
    return pd.concat([table.add_prefix(f"{level}: ") for level, table in levels.items()], axis=1).astype(
        float
    )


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
