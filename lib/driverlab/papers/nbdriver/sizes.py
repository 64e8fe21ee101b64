"""The sizes of the data and of the encodings: Tables 1 and 2."""

import pandas as pd

from driverlab.features.context import WINDOWS, ContextEncoder, base_codes, kmer_counts, one_hot

KMER_LENGTHS = (2, 3, 4)


def table1(**sets: pd.DataFrame) -> pd.DataFrame:
    """By set of mutations: mutations, drivers, passengers and genes."""
    rows = {
        name: [len(table), table.label.sum(), (table.label == 0).sum(), table.gene.nunique()]
        for name, table in sets.items()
    }
    columns = ["mutations", "drivers", "passengers", "genes"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("set")


def table2(mutations: pd.DataFrame) -> pd.DataFrame:
    """By window, the one-hot columns and the k-mers of one sequence. A last row counts distinct k-mers."""
    rows: dict[int | str, dict[str, int]] = {}
    for window in WINDOWS:
        bases = base_codes(mutations.window[:1], window)
        rows[window] = {"one-hot": one_hot(bases).shape[1]}
        for k in KMER_LENGTHS:
            rows[window][f"{k}-mers"] = kmer_counts(bases, k).sum() if k <= bases.shape[1] else 0
    encoders = {k: ContextEncoder(WINDOWS[-1], f"count{k}").fit(mutations) for k in KMER_LENGTHS}
    rows["vocabulary"] = {f"{k}-mers": len(encoder.vocabulary_) for k, encoder in encoders.items()}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("window")
