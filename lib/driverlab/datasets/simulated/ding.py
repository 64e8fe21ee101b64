"""A simulated panel study that gives only counts."""

import pandas as pd

from driverlab.datasets.simulated import world
from driverlab.datasets.simulated.genes import panel


def ding_counts() -> pd.DataFrame:
    tumours = [f"SIM-D{number:03}" for number in range(188)]
    calls = world.calls("ding", tumours, per_tumour=5).query("variant_class != 'Silent'")
    counts = pd.crosstab(calls.gene, calls["sample"]).rename_axis(columns=None)
    return counts.reindex(index=panel("ding/panel").gene, columns=tumours, fill_value=0)
