"""VarScan's own tables, which write an indel as +T or -AG after the base before it."""

import pandas as pd

from driverlab.formats.columns import find_column

VARSCAN_HEADING = "tumorreads2"


def wrote(table: pd.DataFrame) -> bool:
    return (
        find_column(table, [VARSCAN_HEADING, "somaticstatus"]) is not None
        and find_column(table, ["var"]) is not None
    )


def with_conventions(calls: pd.DataFrame) -> pd.DataFrame:
    """Such indels as a VCF writes them."""
    is_signed = calls.alt.str.fullmatch("[-+][ACGTacgt]+")
    if not is_signed.any():
        return calls
    padded = calls.ref + calls.alt.str[1:]
    is_insertion = is_signed & calls.alt.str.startswith("+")
    is_deletion = is_signed & ~is_insertion
    alt = calls.alt.mask(is_insertion, padded).mask(is_deletion, calls.ref)
    return calls.assign(ref=calls.ref.mask(is_deletion, padded), alt=alt)
