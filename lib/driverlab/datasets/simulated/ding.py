"""A simulated panel study that gives only counts."""

import pandas as pd

from driverlab.datasets import ding as real
from driverlab.datasets.cache import stands_in_for
from driverlab.datasets.simulated import world
from driverlab.datasets.simulated.genes import panel


@stands_in_for(real.ding_counts)
def ding_counts() -> pd.DataFrame:
    tumours = [f"SIM-D{number:03}" for number in range(188)]
    calls = world.calls("ding", tumours, per_tumour=5).query("variant_class != 'Silent'")
    counts = pd.crosstab(calls.gene, calls["sample"]).rename_axis(columns=None)
    return counts.reindex(index=panel("ding/panel").gene, columns=tumours, fill_value=0)
