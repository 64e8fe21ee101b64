"""The committed results: refreshing them from a run, and comparing a run with them."""

import hashlib
import math
import shutil
from pathlib import Path

import nbformat
import pandas as pd
from nbformat import NotebookNode

from driverlab.claims import published, read_ledger
from driverlab.paths import DATA, PROJECT
from driverlab.run.execute import Outcome

LEDGER = DATA / "claims.tsv"
DRIFT = 0.002  # the ledger has four digits, and the last may differ between processors


def code_digest(notebook: NotebookNode) -> str:
    """A fingerprint of the code cells. A published notebook carries the one that made its outputs."""
    code = "\0".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    return hashlib.sha256(code.encode()).hexdigest()[:16]


def publish(outcomes: list[Outcome], ledger: pd.DataFrame, out: Path) -> None:
    """Copy these notebooks' outputs, figures and claims into the checkout."""
    for outcome in outcomes:
        node, number = outcome.notebook.node, outcome.notebook.number
        for cell, executed in zip(node.cells, outcome.executed.cells, strict=True):
            if cell.cell_type == "code":
                cell.update(outputs=executed.outputs, execution_count=executed.execution_count)
        node.metadata.setdefault("driverlab", {})["outputs_from"] = code_digest(node)
        nbformat.write(node, outcome.notebook.path)
        for figure in (PROJECT / "figures").glob(f"{number}_*"):
            figure.unlink()
        for figure in out.glob(f"figures/{number}_*.png"):
            shutil.copy(figure, PROJECT / "figures")
    earlier = read_ledger(LEDGER) if LEDGER.exists() else ledger
    rows = pd.concat([earlier[~earlier.paper.isin(ledger.paper)], ledger])
    published()[[]].reset_index().merge(rows).to_csv(LEDGER, sep="\t", index=False)


def moved_claims(ledger: pd.DataFrame, committed: pd.DataFrame) -> list[str]:
    """A line for each claim of the run's papers whose value or verdict is not the committed one."""
    both = committed[committed.paper.isin(ledger.paper)].merge(ledger, "outer", "id", suffixes=("_was", ""))
    return [
        f"{row.id}: {row.measured_was} ({row.verdict_was}) -> {row.measured} ({row.verdict})"
        for row in both.fillna("absent").itertuples()
        if row.verdict != row.verdict_was or not _same(row.measured, row.measured_was)
    ]


def _same(new: str, old: str) -> bool:
    if new == old or (new.isdigit() and old.isdigit()):  # counts do not drift
        return new == old
    return math.isclose(*pd.to_numeric([new, old], errors="coerce"), rel_tol=DRIFT)
