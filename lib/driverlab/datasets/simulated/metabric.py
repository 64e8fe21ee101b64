"""A simulated breast cancer panel study, in which one tumour in twenty has TP53 R248Q."""

import pandas as pd

from driverlab.datasets import metabric as real
from driverlab.datasets.cache import stands_in_for
from driverlab.datasets.simulated import world

PATIENTS = [f"SIM-MB{number:04}" for number in range(830)]
SEQUENCED = PATIENTS[:800]


def r248q_carriers() -> list[str]:
    return SEQUENCED[::20]


@stands_in_for(real.metabric_samples)
def metabric_samples() -> pd.DataFrame:
    return pd.DataFrame({"has_normal": True}, pd.Index(SEQUENCED, name="sample"))


@stands_in_for(real.metabric_calls)
def metabric_calls() -> pd.DataFrame:
    calls = world.calls("metabric", SEQUENCED, per_tumour=10)
    calls = calls[calls.gene.isin(world.genes().index[:50])]
    site = world.forward_strand(world.snvs().query("is_hotspot and gene == 'TP53' and alt_aa == 'Q'"))
    site = site.assign(variant_class="Missense_Mutation", protein_change="p.R248Q")
    planted = site.merge(pd.Series(r248q_carriers(), name="sample"), how="cross")[calls.columns]
    return pd.concat([planted, calls]).drop_duplicates(["sample", "chrom", "pos"], ignore_index=True)


@stands_in_for(real.metabric_locations)
def metabric_locations() -> pd.DataFrame:
    location = metabric_calls().variant_class.map({"3'UTR": "UTR3", "Splice_Site": "splicing"})
    return location.fillna("exonic").rename("location").value_counts().to_frame("mutations")
