"""What a notebook writes: its figures, tables and claims."""

import json
import os
from pathlib import Path
from typing import TypeVar

import matplotlib.pyplot as plt
import pandas as pd
from IPython import get_ipython
from IPython.display import Image, Markdown, display
from matplotlib.figure import Figure

from driverlab import claims
from driverlab.datasets.cache import is_simulated, use_data
from driverlab.errors import InputError
from driverlab.parallel import keep_pieces
from driverlab.paths import versions
from driverlab.plots.theme import use_theme

T = TypeVar("T")
PROFILES = ("quick", "default", "full")


def _current_cell() -> int | None:
    """The running cell's execution count, by which the report links a result to its section."""
    shell = get_ipython()
    return shell.displayhook.prompt_count if shell else None


class Page:
    """One notebook's run. Its files go under `DRIVERLAB_OUT`, which `driverlab run` sets, or `results/`."""

    def __init__(self, number: str, profile: str = "default", data: str = "real") -> None:
        if profile not in PROFILES:
            raise InputError(f"profile must be one of {', '.join(PROFILES)}, not {profile!r}.")
        use_data(data)
        use_theme()
        pd.set_option("display.precision", 3, "display.max_colwidth", 160, "display.max_columns", 40)
        self.number, self.profile = number, profile
        self.out = Path(os.environ.get("DRIVERLAB_OUT", "results/simulated" if is_simulated() else "results"))
        self._claims: dict[str, dict[str, object]] = {}
        self._findings: dict[str, int | None] = {}
        keep_pieces(profile == "full")
        if is_simulated():
            self.say(
                "> **SIMULATED.** This page ran on invented data. It says nothing about any paper or tumour."
            )

    def size(self, quick: T, default: T, full: T) -> T:
        """The number of repeats, or the grid, for this run's profile."""
        return {"quick": quick, "default": default, "full": full}[self.profile]

    def say(self, markdown: str) -> None:
        """Show prose that holds computed numbers."""
        display(Markdown(markdown))

    def figure(self, figure: Figure, name: str) -> None:
        """Show a figure, and save it as `figures/NN_name`, in PNG and PDF."""
        if is_simulated():
            figure.text(0.5, 0.5, "SIMULATED", size=44, alpha=0.2, ha="center", va="center", rotation=20)
        path = self._path("figures", f"{self.number}_{name}.png")
        figure.savefig(path)
        figure.set_layout_engine("none")  # the layout is settled, and is the slow part of drawing
        figure.savefig(path.with_suffix(".pdf"), metadata={"CreationDate": None})
        plt.close(figure)
        display(Image(path.read_bytes(), alt=name.replace("_", " ")))

    def table(self, table: pd.DataFrame, name: str, numbered: bool = True) -> pd.DataFrame:
        """Save a table as `tables/NN_name.tsv`, and return it for display."""
        path = self._path("tables", f"{self.number}_{name}.tsv" if numbered else f"{name}.tsv")
        write_table(table, path)
        return table

    def claim(self, claim: str, measured: float | str, data: str, note: str = "", cause: str = "") -> None:
        """Record what this run measured for a row of data/published.tsv, and on which data."""
        self._record(claims.judge(claim, measured, data, note, cause))

    def not_testable(self, claim: str, missing: str) -> None:
        """Record that a claim cannot be tested, and name the missing input."""
        self._record(claims.judge(claim, None, "none", missing))

    def finding(self, markdown: str) -> None:
        """Show one of the few results that matter most. The report's front page repeats it."""
        self.say(f"> {markdown}")
        self._findings[markdown] = _current_cell()
        self._path("findings", f"{self.number}.json").write_text(json.dumps(self._findings))

    def verdicts(self) -> None:
        """Save the recorded claims. Show the count of each verdict, with the claims folded below."""
        self._path("claims", f"{self.number}.json").write_text(json.dumps(list(self._claims.values())))
        if is_simulated():
            return self.say("Simulated data gets no verdicts.")
        ledger = pd.DataFrame(self._claims.values()).set_index("id")
        counts = ledger.verdict.value_counts().reindex(claims.VERDICTS, fill_value=0)
        self.say(
            f"Of {len(ledger)} claims: " + ", ".join(f"**{n}** {name}" for name, n in counts.items()) + "."
        )
        table = ledger[["source", "quantity", "published", "measured", "verdict", "note"]]
        with pd.option_context("display.max_colwidth", None):
            html = table.to_html(index=False, border=0)
        self.say(f"<details><summary>Every claim</summary>\n\n{html}\n\n</details>")

    def versions(self) -> None:
        self.say(", ".join(f"{name} {number}" for name, number in versions().items()) + ".")

    def _record(self, row: dict[str, str]) -> None:
        if is_simulated():
            row |= {"data": "SIMULATED", "verdict": "", "note": ""}
        self._claims[row["id"]] = {**row, "cell": _current_cell()}

    def _path(self, folder: str, name: str) -> Path:
        (self.out / folder).mkdir(parents=True, exist_ok=True)
        return self.out / folder / name


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write a TSV in which text that a spreadsheet would run as a formula gets a leading apostrophe."""
    unnamed_rows = table.index.names == [None] and pd.api.types.is_integer_dtype(table.index)
    table = table.reset_index(drop=unnamed_rows, allow_duplicates=True)
    for position in range(table.shape[1]):
        column = table.iloc[:, position]
        if not pd.api.types.is_numeric_dtype(column):
            formulas = {text: f"'{text}" for text in column.dropna().unique() if _looks_like_formula(text)}
            if formulas:
                table.isetitem(position, column.astype(object).replace(formulas))
    table.to_csv(path, sep="\t", index=False, float_format="%.6g")


def _looks_like_formula(text: object) -> bool:
    return (
        isinstance(text, str)
        and text != "-"
        and text.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
    )
