"""Simulated labelled mutations. A label follows the gene and the residue's conservation, never the window."""

from functools import cache

import numpy as np
import pandas as pd
from Bio.Seq import reverse_complement
from scipy.special import expit

from driverlab.datasets import nbdriver as real
from driverlab.datasets.cache import stands_in_for
from driverlab.datasets.nbdriver import DESCRIPTIVE_FEATURES, TOOLS
from driverlab.datasets.simulated import world

COLUMNS = ["gene", "chrom", "pos", "ref", "alt", "window", "protein_change", "residue", "codon", "label"]
# Gene: (rows, log odds of a driver at a middling residue). As in the real set, four genes dominate.
ASSAYED = {"POLE": (200, -4), "POLD1": (120, -4), "TP53": (240, 1), "BRCA1": (100, -1.5), "BRCA2": (50, -1.5)}
ASSAYED |= dict.fromkeys([*world.ONCOGENES, "PTEN", "ATM"], (30, 0.8))
SIGNAL = {"GERP": 1, "HMMPHC": 1, "PredRSAE": -1, "PredBFactorS": 1, "VEST": 1, "CHASM": 1}
FLAGS = ["UniprotDOM_PostModEnz", "UniprotREGIONS"]


def _window(gene: str, offset: int, reverse: bool) -> str:
    bases = world.genes().cds[gene][offset - 10 : offset + 11]
    return reverse_complement(bases) if reverse else bases


@cache
def _assayed() -> pd.DataFrame:
    rng, sites = world.generator("assayed"), world.snvs()
    sites = sites[
        sites.gene.isin(ASSAYED) & (sites.consequence == "missense") & sites.residue.between(5, 250)
    ]
    drawn = [sites[sites.gene == gene].sample(rows, random_state=rng) for gene, (rows, _) in ASSAYED.items()]
    table = world.forward_strand(pd.concat(drawn))
    odds = table.gene.map(lambda gene: ASSAYED[gene][1]) + 6 * (table.conservation - 0.5)
    return table.assign(
        window=list(map(_window, table.gene, table.offset, table.reverse)),
        codon=table.gene + ":" + table.residue.astype(str),
        label=rng.binomial(1, expit(odds)),
        in_test=~table.gene.isin(["POLE", "POLD1"]) & (rng.random(len(table)) < 0.35),
    )


def _rows(name: str) -> pd.DataFrame:
    table = _assayed()
    if name in ("brown_reduced", "martelotto"):
        return table[table.in_test == (name == "martelotto")].reset_index(drop=True)
    drivers = table[table.in_test & (table.label == 1)]
    return drivers.sample(30, random_state=world.generator(name), ignore_index=True)


def _calls(name: str) -> pd.DataFrame:
    conservation = _rows(name).conservation.to_numpy()[:, None]
    noise = world.generator(f"{name} calls").normal(0, 0.25, (len(conservation), len(TOOLS)))
    return pd.DataFrame(conservation + noise > 0.45, columns=list(TOOLS.values())).astype(int)


@stands_in_for(real.brown)
def brown() -> pd.DataFrame:
    return _assayed()[COLUMNS].copy()


@stands_in_for(real.brown_reduced)
def brown_reduced() -> pd.DataFrame:
    return _rows("brown_reduced")[COLUMNS]


@stands_in_for(real.martelotto)
def martelotto() -> pd.DataFrame:
    return _rows("martelotto")[COLUMNS]


@stands_in_for(real.martelotto_calls)
def martelotto_calls() -> pd.DataFrame:
    return _calls("martelotto")


@stands_in_for(real.known_drivers)
def known_drivers(name: str) -> pd.DataFrame:
    return _rows(name)[["chrom", "ref", "alt", "window", "label"]]


@stands_in_for(real.rare_drivers)
def rare_drivers() -> pd.DataFrame:
    table = _rows("rare")[COLUMNS].assign(tissue=["GBM", "OV"] * 15)
    return table.join(_calls("rare")[["NBDriver", "Mutation Taster", "Condel"]])


@stands_in_for(real.descriptive_features)
def descriptive_features(name: str) -> pd.DataFrame:
    centred = _rows(name).conservation.to_numpy() - 0.5
    weights = [3 * SIGNAL.get(feature, 0.3) for feature in DESCRIPTIVE_FEATURES]
    noise = world.generator(f"{name} features").normal(size=(len(centred), len(DESCRIPTIVE_FEATURES)))
    table = pd.DataFrame(expit(np.outer(centred, weights) + noise), columns=DESCRIPTIVE_FEATURES)
    table[FLAGS] = (table[FLAGS] > 0.75).astype(float)
    return table


@stands_in_for(real.authors_distances)
def authors_distances() -> pd.DataFrame:
    levels = {"window": range(1, 11), "contrast": ["true labels", "random labels"], "run": range(30)}
    runs = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False).drop(columns="run")
    return runs.assign(distance=world.generator("distances").normal(0.2, 0.01, len(runs)))
