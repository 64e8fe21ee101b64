"""Simulated exome studies and a simulated panel study."""

import numpy as np
import pandas as pd

from driverlab.datasets import tumours as real
from driverlab.datasets.cache import stands_in_for
from driverlab.datasets.simulated import world
from driverlab.datasets.simulated.genes import panel


@stands_in_for(real.tcga_calls)
def tcga_calls(study: str) -> pd.DataFrame:
    size = 300 if study == "BRCA" else 120
    calls = world.calls(study, [f"SIM-{study}-{number:04}" for number in range(size)])
    if study in real.FIREHOSE_COHORTS:
        calls = pd.concat([calls, _recurring_errors(study, calls["sample"].unique())], ignore_index=True)
    # Common germline variants that slipped through: they fall where the protein tolerates change.
    site = (
        world.snvs()
        .query("conservation < 0.3 and consequence != 'nonsense'")
        .sample(size // 2, random_state=world.generator(f"germline {study}"))
    )
    site = world.forward_strand(site)
    germline = site.assign(
        sample=calls["sample"].unique()[: len(site)],
        variant_class=site.consequence.map(world.MAF_CLASSES),
        protein_change="p." + site.protein_change,
    )
    germline.loc[::4, ["variant_class", "protein_change"]] = ["3'UTR", None]
    calls = pd.concat(
        [calls.assign(common=False), germline[calls.columns].assign(common=True)], ignore_index=True
    )
    common = calls.pop("common")
    return calls.assign(
        flags=np.where(common, "common_in_exac", ""), common=common, population_frequency=np.nan
    )


def _recurring_errors(study: str, samples: np.ndarray) -> pd.DataFrame:
    """Some 40 calls of any class that each come back in 3 to 12 tumours, with no flag."""
    rng = world.generator(f"errors {study}")
    sites = world.calls(f"error sites {study}", ["one"] * 4, per_tumour=10, drivers=False)
    errors = sites.loc[sites.index.repeat(rng.integers(3, 13, len(sites)))]
    return errors.assign(sample=rng.choice(samples, len(errors))).drop_duplicates()


@stands_in_for(real.msk_samples)
def msk_samples() -> pd.DataFrame:
    rng, size = world.generator("msk samples"), 1500
    study = rng.choice(["BRCA", "LUAD", "COADREAD", "PRAD", "GBM", "OTHER"], size)
    table = pd.DataFrame(
        {
            "patient": [f"SIM-P{number % 1450:04}" for number in range(size)],
            "panel": rng.choice(["msk/panel_341", "msk/panel_410"], size),
            "is_primary": rng.random(size) < 0.6,
            "oncotree_code": study,
            "cancer_type": np.where(study == "OTHER", np.array(None), study),
        }
    )
    return table.set_axis(pd.Index([f"SIM-S{number:04}" for number in range(size)], name="sample"))


@stands_in_for(real.msk_calls)
def msk_calls() -> pd.DataFrame:
    samples = msk_samples()
    calls = world.calls("msk", list(samples.index), per_tumour=12).query("variant_class != 'Silent'")
    covered = pd.concat(panel(name).assign(panel=name) for name in samples.panel.unique())
    return calls.join(samples.panel, on="sample").merge(covered).drop(columns="panel")
