"""What Feizi et al. chose, and what they printed."""

import pandas as pd

from driverlab.claims import printed
from driverlab.features.gold_standard import MIN_CANCER_TYPES, MIN_PATIENTS

SETTING = {
    "age_cutoff": 45,
    "gene": "TP53",
    "protein_change": "R248Q",
    "min_patients": MIN_PATIENTS["coding"],
    "min_cancer_types": MIN_CANCER_TYPES,
}
MARKER = f"{SETTING['gene']} {SETTING['protein_change']}"
PROGNOSTIC_GENE = "MUC16"
SETS = {"METABRIC": ("metabric", "coding"), "TCGA-CD": ("tcga", "coding"), "TCGA-NC": ("tcga", "noncoding")}
RECURRENT = {
    "METABRIC": 4,
    "TCGA-CD": 4,
    "TCGA-NC": 2,
}  # patients of an SNV, or SNVs of a gene, to be screened
STRICT_THRESHOLD = 0.8  # the abstract's
ALPHA = 0.05


def gold_sizes() -> pd.DataFrame:
    """By region, the positives and negatives of the authors' gold standard."""
    return printed("somatic_svm.gold.{region}.{count}").unstack()[["positives", "negatives"]]


def aucs() -> pd.Series:
    """By region, the SVM's AUC in 10 folds."""
    return printed("somatic_svm.figure2.{region}.auc")


def thresholds() -> pd.DataFrame:
    """By region, threshold and false_positive_rate."""
    return printed("somatic_svm.threshold.{region}.{quantity}").unstack()


def census() -> pd.DataFrame:
    return printed("somatic_svm.cohort.{study}.{count}").unstack()


def table2() -> pd.DataFrame:
    return printed("somatic_svm.table2.{set}.{count}").unstack().rename(index=str.upper)


def table3(name: str) -> list[str]:
    """The recurrent predictions of one of `SETS`, such as `17:7674220 C>T`, on GRCh38."""
    return _listed(f"table3.{name.lower()}")


def table4() -> pd.DataFrame:
    return printed("somatic_svm.table4.{set}.{snvs}").unstack().rename(index=str.upper, columns=int)


def table5(library: str) -> list[str]:
    """The gene sets that Table 5 names for a library."""
    return _listed(f"table5.{library.lower()}")


def p_values(marker: str, age_cutoff: float) -> dict[tuple[str, str], float]:
    """By endpoint and age group, the log-rank p of Figures 4 to 7. Empty if the paper made no such test."""
    claim = {MARKER: "r248q", PROGNOSTIC_GENE: "muc16"}.get(marker)
    if claim is None or age_cutoff != SETTING["age_cutoff"]:
        return {}
    return printed(f"somatic_svm.{claim}.{{endpoint}}.{{age}}").to_dict()


def beside(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Each cell as `ours (the paper's)`."""
    theirs = theirs.loc[ours.index, ours.columns]
    return ours.map("{:,g}".format) + theirs.map(" ({:,g})".format)


def _listed(claim: str) -> list[str]:
    return printed(f"somatic_svm.{claim}", "quantity").split(": ", 1)[1].split("; ")
