"""The paper's own figures, read from the list of claims so that each is written once."""

import pandas as pd

from driverlab.claims import published
from driverlab.enrichment import short_terms


def value(claim: str) -> float:
    return float(published().published[f"somatic_svm.{claim}"])


def listed(claim: str) -> list[str]:
    """The SNVs or gene sets that a claim of Table 3 or 5 names after its colon."""
    return published().quantity[f"somatic_svm.{claim}"].split(": ", 1)[1].split("; ")


def share_of_table5(results: pd.DataFrame, library: str, alpha: float = 0.05) -> float:
    """The share of a library's sets in Table 5 that are significant in some row of `results`."""
    terms = short_terms(results.term[(results.library == library) & (results.q_value < alpha)])
    # A factor and a PubMed id name a ChEA set, and one library's copy has lost its commas.
    named = pd.Series(listed(f"table5.{library.lower()}")).str.replace(",", "")
    return float(named.isin(terms.str.replace(r" ChIP-.*|,", "", regex=True)).mean())


def beside(table: pd.DataFrame, prefix: str) -> pd.DataFrame:
    """Each cell as `ours (paper's)`, where the claim of a cell is `prefix.row.column`."""
    return pd.DataFrame(
        {
            column: [
                f"{ours:,.9g} ({value(f'{prefix}.{row}.{column}'.lower()):,g})" for row, ours in cells.items()
            ]
            for column, cells in table.items()
        },
        table.index,
    )
