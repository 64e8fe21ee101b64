"""What became of the patients of TCGA and METABRIC."""

import pandas as pd

from driverlab.datasets.cache import cached_table
from driverlab.datasets.fetch import fetch
from driverlab.datasets.genes import read_supplement

DAYS_PER_MONTH = 365.25 / 12
TCGA_ENDPOINTS = {"overall": "OS", "disease-specific": "DSS", "relapse-free": "DFI"}
TCGA_CODES = [*TCGA_ENDPOINTS.values(), "PFI"]


def stack_endpoints(patients: pd.DataFrame, outcomes: dict[str, tuple[pd.Series, pd.Series]]) -> pd.DataFrame:
    """One copy of `patients` per endpoint, with that endpoint's months and event."""
    return pd.concat(
        patients.assign(endpoint=endpoint, months=months, event=event.astype(float))
        for endpoint, (months, event) in outcomes.items()
    ).rename_axis("patient")


@cached_table
def tcga_clinical() -> pd.DataFrame:
    """By patient: cancer_type, age, sex, stage, grade, subtype, and OS_STATUS, OS_MONTHS and their like.

    From the Clinical Data Resource (Liu et al. 2018), without the cases that TCGA redacted. The stage is the
    pathologic one, or else the clinical one. The subtype is histological.
    """
    table = read_supplement("tcga/survival", index_col="bcr_patient_barcode")
    table = table[table.Redaction.isna()].rename_axis("patient")
    words = table.select_dtypes(object)
    words = words.mask(words.map(lambda word: str(word).startswith("[")))  # such as [Not Available]
    columns = {
        "cancer_type": words.type,
        "age": table.age_at_initial_pathologic_diagnosis,
        "sex": words.gender,
        "stage": words.ajcc_pathologic_tumor_stage.combine_first(words.clinical_stage),
        "grade": words.histological_grade,
        "subtype": words.histological_type,
    }
    for code in TCGA_CODES:
        columns |= {f"{code}_STATUS": table[code], f"{code}_MONTHS": table[f"{code}.time"] / DAYS_PER_MONTH}
    return pd.DataFrame(columns)


def tcga_follow_up() -> pd.DataFrame:
    """By patient, a row for each endpoint: cancer_type, age, endpoint, months, event."""
    table = tcga_clinical()
    outcomes = {
        name: (table[f"{code}_MONTHS"], table[f"{code}_STATUS"]) for name, code in TCGA_ENDPOINTS.items()
    }
    return stack_endpoints(table[["cancer_type", "age"]], outcomes)


def tcga_patients(study: str) -> pd.DataFrame:
    """`tcga_clinical` for one study, such as `LGG` or `UCEC_firehose`, sequenced or not."""
    table = tcga_clinical()
    return table[table.cancer_type == study.split("_")[0]]


@cached_table
def metabric_follow_up() -> pd.DataFrame:
    """By patient, sequenced or not, a row for each endpoint: age, other_death, endpoint, months, event.

    In disease-specific survival, a death from another cause (`other_death`) is censored.
    """
    table = pd.read_csv(fetch("metabric/clinical"), skiprows=1, index_col="PATIENT_ID")
    of_disease = table.VITAL_STATUS.map({"Living": 0, "Died of Other Causes": 0, "Died of Disease": 1})
    return stack_endpoints(
        pd.DataFrame(
            {"age": table.AGE_AT_DIAGNOSIS, "other_death": table.VITAL_STATUS == "Died of Other Causes"}
        ),
        {
            "overall": (table.OS_MONTHS, table.OS_STATUS.str[0]),
            "disease-specific": (table.OS_MONTHS, of_disease),
            "relapse-free": (table.RFS_MONTHS, table.RFS_STATUS.str[0]),
        },
    )
