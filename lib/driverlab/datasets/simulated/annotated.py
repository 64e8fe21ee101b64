"""Simulated score tables: noisy readings, on unlike scales and with gaps, of one hidden harm."""

import numpy as np
import pandas as pd

from driverlab.datasets import annotated as real
from driverlab.datasets.cache import stands_in_for
from driverlab.datasets.simulated import world

CODING = """
hg38phyloP17wayscore hg38phyloP7wayscore hg38phyloP100wayscore hg38phastCons4wayscore
hg38phastCons100wayscore hg38phastCons20wayscore hg38phyloP30wayscore hg38phastCons30wayscore
hg38phyloP470wayscore 2000CpG_obs_exp k36Bismapscore hg38phastCons17wayscore 1_Inclination BLOSUM30
500CpG_obs_exp hg38phyloP4wayscore 40CpG_obs_exp 200CpG_obs_exp hg38phyloP20wayscore 20GCContent
hg38phastCons7wayscore NMD_transcript_variant
"""
NONCODING = """
CADD DANN FATHMM-MKL FunSeq2 Eigen Eigen_PC GenoCanyon FIRE ReMM LINSIGHT fitCons FATHMM-XF CScape CDTS
"""


def _scores(name: str, columns: list[str], negatives: int, positives: int) -> pd.DataFrame:
    rng, labels = world.generator(name), np.repeat([0, 1], [negatives, positives])
    harm = rng.normal(1.5 * labels)[:, None]
    values = rng.normal(harm * rng.random(len(columns))) * rng.lognormal(0, 1.5, len(columns))
    return pd.DataFrame(values, columns=columns).mask(rng.random(values.shape) < 0.03).assign(label=labels)


@stands_in_for(real.annotated_coding)
def annotated_coding() -> pd.DataFrame:
    return _scores("annotated coding", CODING.split(), 200, 1000)


@stands_in_for(real.annotated_noncoding)
def annotated_noncoding(kind: str = "cancer") -> pd.DataFrame:
    return _scores(kind, NONCODING.split(), 400, 400 if kind == "cancer" else 80)
