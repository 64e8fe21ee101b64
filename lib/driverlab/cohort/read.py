"""From a table of calls to a checked Cohort."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from driverlab.cohort.model import Cohort
from driverlab.datasets.symbols import resolve_symbols

CHROMOSOMES = [*map(str, range(1, 23)), "X", "Y"]
MAF_CLASSES = {
    "Missense_Mutation": "missense",
    "Nonsense_Mutation": "nonsense",
    "Silent": "silent",
    "Splice_Site": "splice",
    "Frame_Shift_Del": "frameshift",
    "Frame_Shift_Ins": "frameshift",
    "In_Frame_Del": "inframe",
    "In_Frame_Ins": "inframe",
    "Nonstop_Mutation": "nonstop",
    "Translation_Start_Site": "start_lost",
}


def read_cohort(
    source: pd.DataFrame,
    *,
    samples: Iterable[str] | None = None,
    genes: Iterable[str] | None = None,
    build: str = "GRCh37",
) -> Cohort:
    """Check a table of calls. `samples` names every sequenced tumour, and `genes` the panel."""
    calls = source.astype(dict.fromkeys(source.select_dtypes("string"), object))
    calls["chrom"] = calls.chrom.replace({"23": "X", "24": "Y"})
    names = list(calls["sample"].unique() if samples is None else samples)
    faults = {
        "not on chromosomes 1 to 22, X or Y": ~calls.chrom.isin(CHROMOSOMES),
        "no position": calls.pos.isna(),
        "not among the sequenced samples": ~calls["sample"].isin(names),
        "duplicate": calls.duplicated(["sample", "chrom", "pos", "ref", "alt"]),
    }
    reason = np.select(list(faults.values()), list(faults), "")
    kept = calls[reason == ""].reset_index(drop=True).astype({"pos": int})
    change = kept.protein_change.str.removeprefix("p.")
    parts = change.str.extract(r"^([A-Z*])(\d+)([A-Z*=]$)?")
    kept = kept.assign(
        gene=resolve_symbols(kept.gene, kept.chrom),
        consequence=kept.pop("variant_class").map(MAF_CLASSES).fillna("noncoding"),
        protein_change=change.where(change.str.contains(r"\d", na=False), None),
        ref_aa=parts[0],
        residue=parts[1].astype("Int64"),
        alt_aa=parts[2].mask(parts[2] == "=", parts[0]),
    )
    table = pd.DataFrame({"patient": names}, pd.Index(names, name="sample"))
    cohort = Cohort(kept, table, build, calls.assign(reason=reason)[reason != ""])
    return cohort if genes is None else cohort.with_genes(genes)
