"""The somatic SVM's labels: recurrent SNVs are positive, and those frequent in the population negative."""

from collections.abc import Iterable

import pandas as pd

from driverlab.cohort.model import Cohort
from driverlab.datasets.tumours import MC3_COHORTS
from driverlab.genetic_code import BASES

REGIONS = ["coding", "noncoding"]
LABEL_STUDIES = [*MC3_COHORTS, "LUAD_firehose"]  # with MSK-IMPACT, these stand in for COSMIC
MIN_PATIENTS = {"coding": 4, "noncoding": 3}  # the paper's
MIN_CANCER_TYPES = 2  # the paper's
MIN_FREQUENCY = 0.001  # the paper's 1% leaves almost no negatives in calls that were already filtered
SITE = ["chrom", "pos", "ref", "alt"]
ANNOTATION = ["gene", "consequence", "protein_change", "ref_aa", "alt_aa"]


def is_snv(mutations: pd.DataFrame) -> pd.Series:
    return mutations.ref.isin(BASES) & mutations.alt.isin(BASES)


def region_of(mutations: pd.DataFrame) -> pd.Series:
    """`coding` or `noncoding`. Silent and splice-site SNVs are coding."""
    return (mutations.consequence == "noncoding").map({False: "coding", True: "noncoding"})


def patient_snvs(cohort: Cohort) -> pd.DataFrame:
    """The single-base substitutions, once per patient, with patient and region."""
    snvs = cohort.mutations[is_snv(cohort.mutations)]
    snvs = snvs.assign(patient=snvs["sample"].map(cohort.sample_table.patient), region=region_of(snvs))
    return snvs.drop_duplicates(["patient", *SITE], ignore_index=True)


def _observations(cohort: Cohort) -> pd.DataFrame:
    snvs = patient_snvs(cohort)
    # MSK-IMPACT pools colon and rectum, and its rarer cancers have no TCGA code.
    cancer_type = cohort.sample_table.cancer_type.replace({"READ": "COADREAD"}).fillna("other")
    return snvs[[*SITE, *ANNOTATION, "region"]].assign(
        cancer_type=snvs["sample"].map(cancer_type),
        common=snvs.get("common", False),
        frequency=snvs.get("population_frequency", float("nan")),
    )


def recurrence(cohorts: Iterable[Cohort]) -> pd.DataFrame:
    """One row per SNV of GRCh37 cohorts that share no patient, with its first annotation and its region.

    Counts: patients and cancer_types. Population evidence: common (flagged so) and frequency.
    """
    seen = pd.concat(map(_observations, cohorts), ignore_index=True)
    site = seen.groupby(SITE, sort=False, observed=True).ngroup()
    counts = seen.groupby(site).agg(
        patients=("pos", "size"),
        cancer_types=("cancer_type", "nunique"),
        common=("common", "any"),
        frequency=("frequency", "max"),
    )
    first = seen.loc[~site.duplicated(), [*SITE, *ANNOTATION, "region"]]
    return first.reset_index(drop=True).join(counts)


def _somatic_only(snvs: pd.DataFrame, region: str) -> pd.Series:
    return (snvs.region == region) & ~snvs.common & ~(snvs.frequency > 0)


def threshold_counts(snvs: pd.DataFrame, region: str) -> pd.DataFrame:
    """How many positives each pair of thresholds would give, from the table of `recurrence`."""
    candidates = snvs.loc[_somatic_only(snvs, region), ["patients", "cancer_types"]]
    counts = {
        types: {
            n: ((candidates.patients >= n) & (candidates.cancer_types >= types)).sum() for n in range(1, 7)
        }
        for types in range(1, 5)
    }
    return pd.DataFrame(counts).rename_axis(index="patients, at least", columns="cancer types, at least")


def gold_standard(
    snvs: pd.DataFrame, region: str, min_patients: int | None = None, min_cancer_types: int = MIN_CANCER_TYPES
) -> pd.DataFrame:
    """The labelled rows of `recurrence`. A positive recurs and is unknown in healthy people.

    `min_patients` defaults to the paper's value for the region.
    """
    recurs = (snvs.patients >= (min_patients or MIN_PATIENTS[region])) & (
        snvs.cancer_types >= min_cancer_types
    )
    positive = recurs & _somatic_only(snvs, region)
    negative = (snvs.region == region) & (snvs.common | (snvs.frequency >= MIN_FREQUENCY))
    labelled = positive | negative
    return snvs[labelled].assign(label=positive[labelled].astype(int)).reset_index(drop=True)
