"""What published lists of drivers add to a result. They never enter `p_value` or `q_value`."""

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from driverlab.datasets.genes import drivers_by_cancer_type
from driverlab.errors import InputError

# The share of the error rate for listed genes: four in five of a cancer type's drivers drive another too.
LISTED_SHARE = 0.8
# The lists' wider types, whose tumours include those of a TCGA study.
WIDER_TYPES = {
    "COAD": ["COADREAD"],
    "READ": ["COADREAD"],
    "DLBC": ["LY", "NHLY"],
    "GBM": ["HGG"],
    "LGG": ["HGG"],
    "LUAD": ["NSCLC"],
    "LUSC": ["NSCLC"],
}


def known_drivers() -> set[str]:
    """The genes that IntOGen or Bailey et al. (2018) list, in any cancer type."""
    return set(drivers_by_cancer_type().gene)


def cancer_types() -> list[str]:
    """The types that `types_driven` can leave out."""
    return sorted({*drivers_by_cancer_type().cancer_type, *WIDER_TYPES} - {"PANCAN"})


def types_driven(leave_out: str | None = None) -> pd.Series:
    """By listed gene, the number of cancer types that it drives, apart from the one to `leave_out`."""
    if leave_out is not None and leave_out not in cancer_types():
        raise InputError(f"cancer_type must be one of {', '.join(cancer_types())}, not {leave_out!r}.")
    left_out = ["PANCAN", leave_out, *WIDER_TYPES.get(leave_out or "", [])]  # PANCAN pools every type
    listed = drivers_by_cancer_type()
    return listed.gene[~listed.cancer_type.isin(left_out)].value_counts()


def weighted_q_values(p_values: pd.Series, prior: pd.Series) -> pd.Series:
    """By gene, Benjamini and Hochberg's q of p / weight, with weights that follow `prior` and average 1.

    Any weights that do not depend on the p-values keep the false discovery rate (Genovese et al. 2006).
    """
    prior = prior.reindex(p_values.index, fill_value=0)
    weights = 1 - LISTED_SHARE + LISTED_SHARE * prior / prior.mean() if prior.any() else 1
    # A p-value of 1 is no evidence, however large its weight.
    weighted = np.where(p_values < 1, (p_values / weights).clip(upper=1), 1)
    return pd.Series(false_discovery_control(weighted), p_values.index)
