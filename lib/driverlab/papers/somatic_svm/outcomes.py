"""Survival of young and old carriers, under the paper's conventions and as a fair test.

`follow_up` has a row for each patient and endpoint, as `datasets.follow_up` returns it.
"""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from lifelines.statistics import logrank_test

from driverlab.papers.somatic_svm.predictions import YOUNG, genes_with, young_pathogenic
from driverlab.survival import MIN_GROUP, with_carriers

AGE_GROUPS = {"young": f"under {YOUNG}", "old": f"{YOUNG} or over"}


def without_other_deaths(follow_up: pd.DataFrame) -> pd.DataFrame:
    """The paper's convention: patients who died of another cause vanish from disease-specific survival."""
    return follow_up[~(follow_up.other_death & (follow_up.endpoint == "disease-specific"))]


def age_groups(follow_up: pd.DataFrame, endpoint: str) -> dict[str, pd.DataFrame]:
    """The survival tables of the young and of the old. A patient of unknown age is in neither."""
    table = follow_up[follow_up.endpoint == endpoint]
    return {"young": table[table.age < YOUNG], "old": table[table.age >= YOUNG]}


def lifelines_p(patients: pd.DataFrame) -> float:
    """lifelines' log-rank p for a table of `with_carriers`, however small a group. NaN if one is empty."""
    carriers, others = patients[patients.carrier], patients[~patients.carrier]
    return float(logrank_test(carriers.months, others.months, carriers.event, others.event).p_value)


def markers(predicted: pd.DataFrame, at_least: int) -> pd.DataFrame:
    """Patient and marker, for all that the paper screens, from a table of `predict`.

    A marker is a predicted SNV of `at_least` young patients, or a gene with that many predicted SNVs in them.
    """
    found, rows = young_pathogenic(predicted), predicted[predicted.pathogenic]
    recurrent = found[found.patients >= at_least]
    unclear = recurrent.protein_change.isna() | recurrent.duplicated(["gene", "protein_change"], keep=False)
    names = (
        recurrent.gene.fillna("intergenic")
        + " "
        + recurrent.protein_change.mask(unclear, recurrent.index.to_series())
    )
    snvs = rows.assign(marker=rows.snv.map(names)).dropna(subset="marker")
    genes = rows.assign(marker=rows.gene)[rows.gene.isin(genes_with(found, at_least))]
    return pd.concat([snvs, genes])[["patient", "marker"]].drop_duplicates(ignore_index=True)


def named(patients: Mapping[str, Iterable[str]]) -> pd.DataFrame:
    """A table like that of `markers`, from each marker's patients. A marker of nobody keeps an empty row."""
    carriers = pd.Series({marker: list(names) for marker, names in patients.items()}, name="patient")
    return carriers.rename_axis("marker").explode().reset_index()


def screen_by_age(
    follow_up: pd.DataFrame, carriers: pd.DataFrame, test: Callable[..., pd.DataFrame]
) -> pd.DataFrame:
    """By (endpoint, age, marker), the result of `test`: `survival.logrank` or `survival.survival_screen`."""
    screens = {
        (endpoint, age): test(patients, carriers, by="marker")
        for endpoint in follow_up.endpoint.unique()
        for age, patients in age_groups(follow_up, endpoint).items()
    }
    return pd.concat(screens, names=["endpoint", "age"]).sort_index()


def young_only(screen: pd.DataFrame, column: str = "p_value", alpha: float = 0.05) -> pd.DataFrame:
    """The paper's rule for a discovery: significant in the young, and not in the old."""
    values = screen[column].unstack("age").reindex(columns=list(AGE_GROUPS))
    table = values.assign(
        young_carriers=screen.carriers[screen.index.isin(["young"], "age")].droplevel("age")
    )
    return table[(values.young < alpha) & ~(values.old < alpha)]


def age_interaction(follow_up: pd.DataFrame, endpoint: str, patients: Iterable[str]) -> pd.Series:
    """A Cox model of carrier and carrier × young, with a baseline hazard for each age group.

    Returns both groups' hazard ratios, their ratio with its 95% interval and Wald p-value, or a reason.
    """
    table = with_carriers(follow_up[follow_up.endpoint == endpoint].dropna(subset="age"), patients)
    table = table.assign(young=table.age < YOUNG)
    cells = table.groupby(["young", "carrier"]).event.agg(["size", "sum"])
    if len(cells) < 4 or cells["size"].min() < MIN_GROUP or cells["sum"].min() == 0:
        return pd.Series({"reason": f"a group has fewer than {MIN_GROUP} patients, or no event"})
    design = table[["months", "event", "young", "carrier"]].assign(interaction=table.young & table.carrier)
    fit = CoxPHFitter().fit(design.astype(float).reset_index(drop=True), "months", "event", strata="young")
    old, ratio = fit.hazard_ratios_[["carrier", "interaction"]]
    low, high = np.exp(fit.confidence_intervals_.loc["interaction"])
    values = {
        "hazard_ratio_young": old * ratio,
        "hazard_ratio_old": old,
        "ratio": ratio,
        "low": low,
        "high": high,
    }
    return pd.Series({**values, "p_value": fit.summary.p["interaction"], "reason": ""})
