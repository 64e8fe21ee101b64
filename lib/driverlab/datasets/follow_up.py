"""What became of the patients of TCGA and METABRIC."""

import pandas as pd

from driverlab.datasets.cache import cached_table
from driverlab.datasets.fetch import fetch
from driverlab.datasets.genes import read_supplement

DAYS_PER_MONTH = 365.25 / 12
TCGA_ENDPOINTS = {"overall": "OS", "disease-specific": "DSS", "relapse-free": "DFI"}
ENDPOINTS = list(TCGA_ENDPOINTS)


def stack_endpoints(patients: pd.DataFrame, outcomes: dict[str, tuple[pd.Series, pd.Series]]) -> pd.DataFrame:
    """One copy of `patients` per endpoint, with that endpoint's months and event."""
    return pd.concat(
        patients.assign(endpoint=endpoint, months=months, event=event.astype(float))
        for endpoint, (months, event) in outcomes.items()
    ).rename_axis("patient")


@cached_table
def tcga_follow_up() -> pd.DataFrame:
    """By patient, a row for each of `ENDPOINTS`: cancer_type, age, endpoint, months, event.

    From the Clinical Data Resource (Liu et al. 2018), without the cases that TCGA redacted.
    """
    facts = {"type": "cancer_type", "age_at_initial_pathologic_diagnosis": "age"}
    outcomes = [code + suffix for code in TCGA_ENDPOINTS.values() for suffix in ("", ".time")]
    table = read_supplement("tcga/survival", usecols=["bcr_patient_barcode", "Redaction", *facts, *outcomes])
    table = table[table.Redaction.isna()].set_index("bcr_patient_barcode")
    return stack_endpoints(
        table[list(facts)].rename(columns=facts),
        {
            name: (table[f"{code}.time"] / DAYS_PER_MONTH, table[code])
            for name, code in TCGA_ENDPOINTS.items()
        },
    )


def tcga_survival(study: str, endpoint: str = "overall") -> pd.DataFrame:
    """By patient (`TCGA-XX-XXXX`) of one study, sequenced or not: age, months, event."""
    table = tcga_follow_up()
    chosen = (table.cancer_type == study.split("_")[0]) & (table.endpoint == endpoint)
    return table.loc[chosen, ["age", "months", "event"]]


@cached_table
def metabric_follow_up() -> pd.DataFrame:
    """By patient, sequenced or not, a row for each of `ENDPOINTS`: age, other_death, endpoint, months, event.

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
