"""Moving positions between GRCh37 and GRCh38."""

import pandas as pd
from liftover import ChainFile

from driverlab.datasets.cache import remembered
from driverlab.datasets.reference import chain_file


@remembered
def _chain(source: str) -> ChainFile:
    return ChainFile(str(chain_file(source)), one_based=True)


def lift_positions(sites: pd.DataFrame, source: str) -> pd.DataFrame:
    """For rows with chrom and pos (from 1) on build `source`: chrom, pos and reversed on the other build.

    `reversed` means that alleles must be complemented. A site with no single image has no chrom or pos.
    """
    chain, unique = _chain(source), sites[["chrom", "pos"]].drop_duplicates()
    images = (chain.query(f"chr{chrom}", pos) for chrom, pos in unique.itertuples(index=False))
    rows = [
        (hits[0][0].removeprefix("chr"), hits[0][1], hits[0][2] == "-")
        if len(hits) == 1
        else (None, None, False)
        for hits in images
    ]
    lifted = pd.DataFrame(rows, pd.MultiIndex.from_frame(unique), ["chrom", "pos", "reversed"])
    lifted = lifted.reindex(pd.MultiIndex.from_frame(sites[["chrom", "pos"]])).set_axis(sites.index)
    return lifted.astype({"pos": "Int64", "reversed": bool})
