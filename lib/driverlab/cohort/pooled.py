"""The built-in cohorts taken together, as a fixed record of what tumours mutate."""

import pandas as pd

from driverlab.cohort.model import Cohort
from driverlab.cohort.read import read_cohort
from driverlab.datasets import tumours
from driverlab.datasets.cache import remembered, stored


@remembered
@stored
def pooled_tcga() -> Cohort:
    """The exomes of all `tumours.MC3_COHORTS`."""
    calls = pd.concat(map(tumours.tcga_calls, tumours.MC3_COHORTS), ignore_index=True)
    return read_cohort(calls, build="GRCh37", exome=True)
