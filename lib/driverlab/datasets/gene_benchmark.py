"""What the driver-gene tests are checked against: OpenEBench's lists, and calls with known context."""

import json

import pandas as pd

from driverlab.datasets.cache import cached_table
from driverlab.datasets.fetch import fetch
from driverlab.datasets.r_files import read_r_table
from driverlab.datasets.symbols import resolve_listed
from driverlab.datasets.tumours import tidy_calls


@cached_table
def consensus_drivers(study: str) -> pd.DataFrame:
    """The driver genes of an MC3 or Firehose cohort, from the consensus of Bailey et al. (2018): gene."""
    symbols = fetch(f"benchmark/{study.removesuffix('_firehose')}_truth").read_text().split()
    # In the stomach's list, a Spanish spreadsheet took AGO4 for the fourth of August.
    return resolve_listed(pd.Series(symbols).replace("ago.4", "AGO4")).to_frame()


@cached_table
def peer_scores(study: str) -> pd.DataFrame:
    """Published results of eight tools against that list: method, recall, precision."""
    page = json.loads(fetch(f"benchmark/{study}_peers").read_text())
    names = {"participant_id": "method", "metric_x": "recall", "metric_y": "precision"}
    table = pd.DataFrame(page["datalink"]["inline_data"]["challenge_participants"])[list(names)]
    return table.rename(columns=names).replace({"method": {"2020plus": "20/20+"}})


@cached_table
def calls_with_context(study: str) -> pd.DataFrame:
    """The Broad Institute's GRCh37 calls for `GBM` or `THCA`, with context: the 21 bases around each."""
    maf = read_r_table(fetch(f"tcga/{study}_with_context"))
    maf = maf.rename(columns={"Start_position": "Start_Position"}).reset_index(drop=True)
    return tidy_calls(maf).assign(context=maf.ref_context.str.upper())
