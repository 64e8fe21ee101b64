"""Simulated covariates, which follow each gene's background rate, and lists of the planted drivers."""

import numpy as np
import pandas as pd

from driverlab.datasets import genes as real
from driverlab.datasets.cache import stands_in_for
from driverlab.datasets.simulated import world
from driverlab.datasets.tumours import ONCOTREE_CODES


@stands_in_for(real.covariates)
def covariates() -> pd.DataFrame:
    late = world.genes().lateness
    noise = world.generator("covariates").normal(0, 0.5, (4, len(late)))
    return pd.DataFrame(
        {
            "expression": np.exp(13 - late + noise[0]),
            "replication_time": 500 + 150 * (late + noise[1]),
            "hic": 0.02 * (noise[2] - late),
            "gc": 0.45 + 0.04 * (noise[3] - late),
        }
    )


@stands_in_for(real.epigenome)
def epigenome() -> pd.DataFrame:
    late = world.genes().lateness
    components = world.generator("epigenome").normal(0, 0.3, (len(late), 20))
    components[:, 0] += late
    return pd.DataFrame(components, late.index, [f"PC{number}" for number in range(1, 21)])


@stands_in_for(real.network)
def network() -> pd.DataFrame:
    role = world.genes().role
    degree = world.generator("network").geometric(np.where(role == "passenger", 0.1, 0.02))
    return pd.DataFrame({"betweenness": degree**2 / 1e7, "degree": degree}, role.index)


@stands_in_for(real.vogelstein)
def vogelstein() -> pd.DataFrame:
    return world.genes().query("role != 'passenger'")[["role"]]


@stands_in_for(real.bailey)
def bailey() -> pd.DataFrame:
    pairs = dietlein().merge(pd.Series([*ONCOTREE_CODES, "PANCAN"], name="cancer_type"), how="cross")
    return pairs.sample(frac=0.7, random_state=world.generator("bailey"), ignore_index=True)


@stands_in_for(real.dietlein)
def dietlein() -> pd.DataFrame:
    return vogelstein().index.to_frame(index=False)


@stands_in_for(real.intogen)
def intogen() -> pd.DataFrame:
    return dietlein().assign(in_census=lambda table: table.index % 6 > 0)


@stands_in_for(real.drivers_by_cancer_type)
def drivers_by_cancer_type() -> pd.DataFrame:
    return bailey()


@stands_in_for(real.listed_hotspots)
def listed_hotspots() -> pd.DataFrame:
    residues = world.residues().query("is_hotspot")
    return residues[["gene", "residue"]].assign(inframe=False).reset_index(drop=True)


@stands_in_for(real.panel)
def panel(name: str) -> pd.DataFrame:
    size = {"msk/panel_341": 60, "msk/panel_410": 80, "ding/panel": 200}[name]
    return world.genes().index[:size].to_frame(index=False)
