"""The HTML report. Its pages hold no script and ask for nothing from the network."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urlsplit

import pandas as pd
from bs4 import BeautifulSoup
from jinja2 import Environment, PackageLoader
from latex2mathml.converter import convert as to_mathml
from markupsafe import Markup
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode, from_dict
from pygments.formatters import HtmlFormatter

from driverlab.claims import LEDGER_COLUMNS, PAPERS, VERDICTS
from driverlab.datasets.fetch import manifest
from driverlab.paths import versions
from driverlab.run.execute import Outcome
from driverlab.run.notebooks import Notebook

_TEMPLATES = Environment(loader=PackageLoader("driverlab.run"), autoescape=True, trim_blocks=True)


class _OfflineRenderer(IPythonRenderer):
    """Formulas become MathML, which browsers draw themselves. nbconvert would load MathJax."""

    def heading(self, text: str, level: int, **_: Any) -> str:
        anchor = "-".join(re.findall(r"[a-z0-9]+", Markup(text).striptags().lower()))
        return f'<h{level} id="{anchor}">{text}</h{level}>'

    def inline_math(self, body: str) -> str:
        return to_mathml(body)

    def block_math(self, body: str) -> str:
        return to_mathml(body, display="block")


def _markdown(source: str) -> str:
    return MarkdownWithMath(renderer=_OfflineRenderer(escape=False)).render(source)


def index_page(outcomes: list[Outcome], settings: Mapping[str, object]) -> str:
    """The scoreboard, the findings, the ledger and the record of the run."""
    claims: list[dict[str, Any]] = []
    findings = []
    for outcome in outcomes:
        page = f"notebooks/{outcome.notebook.name}.html"
        claims += [row | {"link": page} for row in outcome.claims]
        findings += [(outcome, Markup(_markdown(text)), page) for text in outcome.findings]
    ledger = pd.DataFrame(claims, columns=[*LEDGER_COLUMNS, "link"])
    simulated = settings["data"] == "simulated"
    return _render(
        "index.html",
        title="driverlab report",
        simulated=simulated,
        outcomes=outcomes,
        findings=[] if simulated else findings,
        scoreboard=pd.crosstab(ledger.paper, ledger.verdict).reindex(columns=VERDICTS, fill_value=0),
        ledger=ledger,
        papers=PAPERS,
        verdicts=VERDICTS,
        **_record(outcomes, settings),
    )


def notebook_page(outcome: Outcome, notebooks: list[Notebook]) -> str:
    body = _body(outcome.executed, {notebook.name for notebook in notebooks}, with_code=True)
    return _render("notebook.html", title=outcome.notebook.title, body=body, failure=outcome.failure)


def cohort_page(outcome: Outcome, settings: Mapping[str, object]) -> str:
    """Notebook 06 as a report: its results, without its code and exercises."""
    cells = outcome.executed.cells
    end = next((n for n, cell in enumerate(cells) if cell.source.startswith("## Exercises")), len(cells))
    body = _body(from_dict(outcome.executed | {"cells": cells[:end]}), set(), with_code=False)
    record = _record([outcome], settings)
    return _render("cohort.html", title="Cohort report", body=body, failure=outcome.failure, **record)


def _render(template: str, **values: object) -> str:
    code_style = Markup(HtmlFormatter().get_style_defs(".highlight"))
    return _TEMPLATES.get_template(template).render(code_style=code_style, **values)


def _record(outcomes: list[Outcome], settings: Mapping[str, object]) -> dict[str, object]:
    needs = {name for outcome in outcomes for name in outcome.notebook.needs}
    return {
        "settings": {"date": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC", **settings},
        "versions": versions(),
        "checksums": {}
        if settings.get("data") == "simulated"
        else manifest().sha256[sorted(needs)].to_dict(),
    }


def _body(notebook: NotebookNode, pages: set[str], with_code: bool) -> Markup:
    exporter = HTMLExporter(
        template_name="basic",
        exclude_input=not with_code,
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        filters={"markdown2html": _markdown},
    )
    soup = BeautifulSoup(exporter.from_notebook_node(notebook)[0], "html.parser")
    for link in soup.select("a[href]"):
        address = urlsplit(str(link["href"]))
        target = PurePosixPath(address.path)
        if target.suffix == ".ipynb" and target.stem in pages:
            link["href"] = address._replace(path=f"{target.stem}.html").geturl()
        elif address.path and not address.scheme:
            link.unwrap()  # a file of the repository, which the report does not hold
    for code in soup.select(".celltag_ledger .input"):
        fold = code.wrap(soup.new_tag("details"))
        fold.insert(0, soup.new_tag("summary", attrs={"class": "quiet"}, string="Entries for the ledger"))
    for style in soup.select("style"):
        style.decompose()  # pandas' own, which would set headings against their columns
    for cell in soup.select("td"):
        if " " not in cell.text:
            cell["class"] = "unbroken"  # a narrow screen would split 4e-05 at its hyphen
    for wide in soup.select("table, math[display=block]"):
        wide.wrap(soup.new_tag("div", attrs={"class": "scroll"}))
    return Markup(soup.decode())
