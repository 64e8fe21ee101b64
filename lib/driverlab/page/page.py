"""One notebook's run: its figures, tables and verdicts."""

import json
import os
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import TypeVar

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import HTML, Image, Markdown, display
from matplotlib.figure import Figure

from driverlab.claims import Ledger
from driverlab.claims.conclusions import tally
from driverlab.datasets.cache import is_simulated, use_data
from driverlab.errors import InputError
from driverlab.formats.tsv import write_table
from driverlab.page.files import Writer, preview, rasterise, save_pdf, save_png
from driverlab.page.sections import literal
from driverlab.page.tables import readable
from driverlab.parallel import keep_pieces, local_workers
from driverlab.paths import COHORT_TABLES, versions
from driverlab.plots.theme import use_theme

T = TypeVar("T")
_NO_FORMULAS = ["tex2jax_ignore", "mathjax_ignore"]  # in Jupyter, a dollar sign in a name stays text
PROFILES = ("quick", "default", "full")


class Page:
    """Its files go under `DRIVERLAB_OUT`, which `driverlab run` sets, or `results/`.

    `write_behind` is for a notebook that leaves a core idle. Its files are whole only after `versions`.
    """

    def __init__(
        self, number: str, profile: str = "default", data: str = "real", write_behind: bool = False
    ) -> None:
        if profile not in PROFILES:
            raise InputError(f"profile must be one of {', '.join(PROFILES)}, not {profile!r}.")
        use_data(data)
        use_theme()
        pd.set_option("display.precision", 3, "display.max_colwidth", 160, "display.max_columns", 40)
        self.number, self.profile = number, profile
        self.out = Path(os.environ.get("DRIVERLAB_OUT", "results/simulated" if is_simulated() else "results"))
        self.tables: dict[str, pd.DataFrame] = {}
        self._writer = Writer(write_behind and local_workers() > 1)
        self._changed: list[str] = []
        self._figures: set[str] = set()
        self._shown_tables: set[str] = set()
        self._findings: dict[str, str] = {}
        keep_pieces(profile == "full")
        if is_simulated():
            self.say(
                "> **SIMULATED.** This page ran on invented data. It says nothing about any paper or tumour."
            )

    def size(self, quick: T, default: T, full: T) -> T:
        """The number of repeats, or the grid, for this run's profile."""
        return {"quick": quick, "default": default, "full": full}[self.profile]

    def setting(self, ledger: Ledger, **parameters: object) -> None:
        """Take note of the parameters that leave the paper's setting, and say that this is an exploration."""
        self._changed = [name for name, value in ledger.setting.items() if parameters[name] != value]
        changes = "; ".join(
            f"{name} is {parameters[name]}, not {ledger.setting[name]}" for name in self._changed
        )
        if changes:
            self.say(
                f"> **An exploration.** This run leaves the paper's setting: {literal(changes)}. "
                "The claims and conclusions that depend on that get no verdict."
            )
        self._record("exploration", changes)

    def meanwhile(self, prepare: Callable[[], object]) -> None:
        """With `write_behind`, let the idle core store something that a later cell would have to compute."""
        self._writer.prepare(prepare)

    def say(self, markdown: str) -> None:
        """Show prose that holds computed numbers."""
        display(Markdown(markdown))

    def figure(
        self, figure: Figure, name: str, caption: str = "", alt: str = "", data: pd.DataFrame | None = None
    ) -> None:
        """Show a figure, and save it as `figures/NN_name`, in PNG and PDF, with its `data` as a table.

        `caption` says how to read it, and `alt` what it looks like, for those who cannot see it.
        """
        if is_simulated():
            figure.text(0.5, 0.5, "SIMULATED", size=44, alpha=0.2, ha="center", va="center", rotation=20)
        plt.close(figure)
        raster = rasterise(figure)
        self._writer.write(save_png, raster, self._path("figures", f"{self.number}_{name}.png"))
        self._writer.write(save_pdf, figure, self._path("figures", f"{self.number}_{name}.pdf"))
        if data is not None:
            self.save(data, name)
        self._figures.add(name)
        display(Image(preview(raster), alt=alt or caption), metadata={"figure": name, "caption": caption})
        if caption:
            display(Markdown(f"*{literal(caption)}*"), metadata={"caption_of": name})

    def save(self, table: pd.DataFrame, name: str) -> pd.DataFrame:
        """Save a table as `tables/NN_name.tsv`, and for the ledger, without showing it."""
        self.tables[name] = table
        prefix = "" if self.number == "06" and name in COHORT_TABLES else f"{self.number}_"
        self._writer.write(write_table, table, self._path("tables", f"{prefix}{name}.tsv"))
        return table

    def table(
        self, table: pd.DataFrame, name: str, caption: str = "", shown: pd.DataFrame | None = None
    ) -> None:
        """Save a table and show it, or show `shown`, a shorter or pivoted view of it."""
        self.save(table, name)
        self._shown_tables.add(name)
        self._display_table(table if shown is None else shown, caption, {"table": name})

    def show(self, table: pd.DataFrame, caption: str = "") -> None:
        """Show a table that is not worth a file, such as an example."""
        self._display_table(table, caption, {})

    def finding(self, markdown: str, evidence: str) -> None:
        """Show one of our own results, with its caveat. The report's front page repeats it."""
        self.say(f"> {markdown}")
        self._findings[markdown] = self._link(evidence)
        self._record("findings", self._findings)

    def verdicts(self, ledger: Ledger) -> None:
        """Judge the saved tables by a paper's ledger. Show its conclusions, with the claims folded below."""
        claims = ledger.judge_claims(self.tables, self._changed)
        conclusions = ledger.judge_conclusions(self.tables, claims, self._changed)
        if is_simulated():
            claims = claims.assign(data="SIMULATED", verdict="", note="")
            conclusions = conclusions.assign(
                numbers="", fair_test="", figure="SIMULATED", control="", tally=""
            )
        for name, rows in {"claims": claims, "conclusions": conclusions}.items():
            self._record(name, rows.assign(evidence=rows.evidence.map(self._link)).to_dict("records"))
        if is_simulated():
            return self.say("Simulated data gets no verdicts.")
        shown = conclusions[["conclusion", "numbers", "fair_test", "figure", "control", "rule"]]
        self._display_table(shown, "", {"verdicts": "conclusions"})
        columns = ["source", "quantity", "published", "measured", "verdict", "rule", "note"]
        summary = f"The {len(claims)} published numbers behind these: {tally(claims.verdict)}"
        fold = f"<details><summary>{summary}</summary>{_html(claims[columns])}</details>"
        display(HTML(fold), metadata={"verdicts": "claims"})

    def versions(self) -> None:
        """End the page."""
        self._writer.wait()
        self.say(", ".join(f"{name} {number}" for name, number in versions().items()) + ".")

    def _display_table(self, table: pd.DataFrame, caption: str, metadata: dict[str, str]) -> None:
        html = _html(table)
        if caption:
            html = html.replace(">", f"><caption>{escape(caption)}</caption>", 1)
        text = readable(table).to_string(index=False)
        display({"text/html": html, "text/plain": text}, raw=True, metadata=metadata)

    def _link(self, name: str) -> str:
        """The anchor of the figure or table of this name, or the path of a table that is only saved."""
        if name in self._figures:
            return f"#figure-{name}"
        if name in self._shown_tables:
            return f"#table-{name}"
        if name in self.tables:
            return f"tables/{self.number}_{name}.tsv"
        if self._changed:  # an exploration may leave out parts of the paper
            return ""
        raise KeyError(f"This notebook has no figure or table {name!r}.")

    def _record(self, name: str, content: object) -> None:
        """Leave something for the report to pick up."""
        self._path(name, f"{self.number}.json").write_text(json.dumps(content))

    def _path(self, folder: str, name: str) -> Path:
        (self.out / folder).mkdir(parents=True, exist_ok=True)
        return self.out / folder / name


def _html(table: pd.DataFrame) -> str:
    with pd.option_context("display.max_colwidth", None):
        return readable(table).to_html(index=False, border=0, classes=_NO_FORMULAS)
