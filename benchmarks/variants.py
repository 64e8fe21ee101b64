"""Scoring variants at the size of a national cohort."""

from dataclasses import replace

import numpy as np
from timing import Timing, timed

from driverlab import score_variants
from driverlab.cohort.pooled import pooled_tcga


def bench_score_variants() -> Timing:
    """3 million rows drawn from TCGA. The baseline is linear growth: ten times the first tenth's time.

    Most of the tenth's time goes on reading each gene's alignment, which the whole also does only once.
    """
    tcga = pooled_tcga()
    rows = tcga.mutations.sample(3_000_000, replace=True, random_state=0, ignore_index=True)
    score_variants(["KRAS G12D"])
    tenth, tenth_s = timed(lambda: score_variants(replace(tcga, mutations=rows[:300_000])))
    whole, whole_s = timed(lambda: score_variants(replace(tcga, mutations=rows)))
    np.testing.assert_array_equal(whole.driver_score[: len(tenth)], tenth.driver_score)
    return Timing("score_variants, 3 million rows, against linear growth", whole_s, 10 * tenth_s)
