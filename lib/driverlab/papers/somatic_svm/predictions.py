"""The SVM applied to breast cancer patients, and the counts of Tables 2 to 4."""

import pandas as pd
from sklearn.pipeline import Pipeline

from driverlab.cohort.lift import lift_positions
from driverlab.cohort.model import Cohort
from driverlab.features.genomic import snv_features
from driverlab.features.gold_standard import MIN_PATIENTS, SITE

YOUNG = 45


def snv_names(snvs: pd.DataFrame) -> pd.Series:
    """Such as `17:7577538 C>T`."""
    chrom, pos, ref, alt = (snvs[column].astype(str) for column in SITE)
    return chrom + ":" + pos + " " + ref + ">" + alt


def with_age(snvs: pd.DataFrame, follow_up: pd.DataFrame) -> pd.DataFrame:
    """Adds snv (its name) and young to a table of `patient_snvs`. An unknown age is not young."""
    young = follow_up.index[follow_up.age < YOUNG]
    gene = snvs.gene.mask(snvs.gene == "Unknown")  # a MAF's word for a site between genes
    return snvs.assign(gene=gene, snv=snv_names(snvs), young=snvs.patient.isin(young))


def census(cohort: Cohort, snvs: pd.DataFrame) -> pd.Series:
    """The counts of Section 2.7, from a cohort and its table of `with_age`."""
    young = snvs[snvs.young]
    counts = {"patients": cohort.sample_table.patient.nunique(), "snvs": len(snvs)}
    counts |= {"young_patients": young.patient.nunique(), "young_snvs": len(young)}
    return pd.Series(counts | {f"young_{region}": (young.region == region).sum() for region in MIN_PATIENTS})


def predict(
    snvs: pd.DataFrame, region: str, model: Pipeline, threshold: float, gold: pd.DataFrame
) -> pd.DataFrame:
    """A region's rows of `with_age`, with score, pathogenic and in_training (as a positive of `gold`).

    Older patients serve only for comparison, so they are scored only in the genes of young patients' SNVs.
    """
    snvs = snvs[snvs.region == region]
    snvs = snvs[snvs.gene.isin(snvs.gene[snvs.young])]
    distinct = snvs.drop_duplicates("snv").set_index("snv")
    scores = model.predict_proba(snv_features(distinct, region == "coding"))[:, 1]
    score = snvs.snv.map(pd.Series(scores, distinct.index))
    in_training = snvs.snv.isin(snv_names(gold[gold.label == 1]))
    return snvs.assign(score=score, pathogenic=score >= threshold, in_training=in_training)


def young_pathogenic(predicted: pd.DataFrame) -> pd.DataFrame:
    """By snv, those predicted in young patients: gene, protein_change, score, in_training and patients."""
    rows = predicted[predicted.young & predicted.pathogenic]
    table = rows.drop_duplicates("snv").set_index("snv")[["gene", "protein_change", "score", "in_training"]]
    return table.assign(patients=rows.snv.value_counts()).sort_values(
        "patients", ascending=False, kind="stable"
    )


def prediction_counts(found: pd.DataFrame) -> pd.Series:
    """A row of Table 2, from `young_pathogenic`."""
    counts = {"predicted": len(found), "in_training": found.in_training.sum(), "genes": found.gene.nunique()}
    for patients in (2, 3, 4):
        recurrent = found[found.patients >= patients]
        counts |= {f"snvs_{patients}": len(recurrent), f"genes_{patients}": recurrent.gene.nunique()}
    return pd.Series(counts)


def genes_with(found: pd.DataFrame, at_least: int) -> list[str]:
    """The genes with that many distinct SNVs in a table of `young_pathogenic`."""
    counts = found.gene.value_counts()
    return sorted(counts.index[counts >= at_least])


def on_grch37(names: list[str]) -> pd.Series:
    """The GRCh37 names of SNVs named on GRCh38. One that lifts to nowhere or to the other strand is NaN."""
    sites = pd.Series(names).str.extract(r"(?P<chrom>\w+):(?P<pos>\d+) (?P<ref>\w)>(?P<alt>\w)")
    lifted = lift_positions(sites.astype({"pos": int}), "GRCh38")
    return snv_names(lifted.join(sites[["ref", "alt"]])).where(lifted.pos.notna() & ~lifted.reversed)
