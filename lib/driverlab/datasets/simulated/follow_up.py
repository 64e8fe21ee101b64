"""Simulated follow-up. TP53 shortens life in TCGA's BRCA, and R248Q in young METABRIC patients."""

import numpy as np
import pandas as pd

from driverlab.datasets import follow_up as real
from driverlab.datasets.cache import stands_in_for
from driverlab.datasets.follow_up import stack_endpoints
from driverlab.datasets.simulated import metabric, world
from driverlab.datasets.simulated.tumours import tcga_calls
from driverlab.datasets.tumours import STUDIES

_CATEGORIES = {
    "sex": ["FEMALE", "MALE"],
    "stage": ["Stage I", "Stage IIA", "Stage IIB", "Stage III", "Stage IV"],
    "grade": ["G2", "G3"],
    "subtype": ["Subtype A", "Subtype B", "Subtype C"],
}


def _patients(names: list[str], rng: np.random.Generator) -> pd.DataFrame:
    return pd.DataFrame({"age": rng.normal(54, 13, len(names)).clip(22, 95).round()}, names)


def _follow(patients: pd.DataFrame, hazard_ratio: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    relapse = pd.Series(rng.exponential(200 / hazard_ratio), patients.index)
    death = relapse * rng.uniform(1, 1.5, len(patients))
    other_death, last_seen = rng.exponential(500, len(patients)), rng.uniform(20, 300, len(patients))
    censored = np.minimum(other_death, last_seen)
    months, is_other = death.clip(upper=censored), other_death < death.clip(upper=last_seen)
    outcomes = {
        "overall": (months, months < last_seen),
        "disease-specific": (months, death < censored),
        "relapse-free": (relapse.clip(upper=censored), relapse < censored),
    }
    return stack_endpoints(patients.assign(other_death=is_other), outcomes)


@stands_in_for(real.tcga_clinical)
def tcga_clinical() -> pd.DataFrame:
    rng = world.generator("tcga follow-up")
    studies = dict.fromkeys(study.split("_")[0] for study in STUDIES)
    names = [f"SIM-{study}-{number:04}" for study in studies for number in range(300)]
    patients = _patients(names, rng)
    patients.insert(0, "cancer_type", patients.index.str.split("-").str[1])
    carriers = tcga_calls("BRCA").query("gene == 'TP53' and variant_class != 'Silent'")["sample"]
    followed = _follow(patients, np.where(patients.index.isin(carriers), 3, 1), rng)
    for name, choices in _CATEGORIES.items():
        patients[name] = rng.choice(choices, len(patients))
    for endpoint, code in [*real.TCGA_ENDPOINTS.items(), ("relapse-free", "PFI")]:
        outcome = followed[followed.endpoint == endpoint]
        patients[f"{code}_STATUS"], patients[f"{code}_MONTHS"] = outcome.event, outcome.months
    return patients.rename_axis("patient")


@stands_in_for(real.metabric_follow_up)
def metabric_follow_up() -> pd.DataFrame:
    rng = world.generator("metabric follow-up")
    patients = _patients(metabric.PATIENTS, rng)
    at_risk = patients.index.isin(metabric.r248q_carriers()) & (patients.age < 45)
    return _follow(patients, np.where(at_risk, 6, 1), rng)
