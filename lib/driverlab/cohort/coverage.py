"""What each tumour was sequenced for, and what follows from that."""

import pandas as pd

from driverlab.cohort import patients as people
from driverlab.cohort.dropping import RowAccount
from driverlab.cohort.panel import inferred_panel, listed_panel
from driverlab.formats.lists import Names, read_names
from driverlab.formats.text import is_among, some


def with_coverage(
    calls: pd.DataFrame,
    sample_table: pd.DataFrame,
    account: RowAccount,
    genes: Names | None,
    exome: bool,
    renamed: dict[str, str],
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, list[str]]]:
    """The calls in sequenced genes, the table of tumours with each one's panel, and the panels' genes."""
    panel_names = None if genes is None else read_names(genes, "gene")
    panel = None
    if panel_names is not None:
        panel = listed_panel(panel_names, renamed)
        calls = account.drop(calls, {"not in a gene of the panel": ~is_among(calls.gene, panel)})
    elif not exome and (panel := inferred_panel(calls)):
        account.notes.append(
            f"This looks like a gene panel, so only the genes with a coding mutation ({len(panel):,}) count "
            "as sequenced. Name the panel's genes (--genes) to count the others, or set exome."
        )
    sample_table = _describe_samples(calls, sample_table, panel, account)
    panels = {} if panel is None else {"panel": panel}
    return calls, sample_table, panels


def _describe_samples(
    calls: pd.DataFrame, table: pd.DataFrame, panel: list[str] | None, account: RowAccount
) -> pd.DataFrame:
    counts = people.coding_burden(calls, table.index).to_numpy()
    table = table.assign(
        burden=counts,
        lineage=people.lineages(calls, table.index),
        hypermutated=people.is_hypermutated(counts, people.coding_bases(panel)),
    )
    if table.hypermutated.any():
        account.notes.append(f"Hypermutated tumours: {some(table.index[table.hypermutated])}.")
    relatives = table[table.lineage != table.index]
    if len(relatives):
        pairs = some((f"{first} and {other}" for other, first in relatives.lineage.items()), 3)
        account.notes.append(
            f"Some samples share so many mutations that they may come from one patient: {pairs}. "
            "If so, give a patient column beside the samples (--samples)."
        )
    return table if panel is None else table.assign(panel="panel")
