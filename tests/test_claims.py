"""Verdicts, and the tables that notebooks write."""

import pandas as pd
import pytest

from driverlab import claims
from driverlab.page.tables import write_table


@pytest.mark.parametrize(
    ("rule", "tolerance", "inside", "outside"),
    [
        ("0.85", "0.01", 0.84, 0.8399),
        ("200", "10%", 220, 221),
        ("1e-4", "x10", 1e-5, 2e-3),
        ("5265", "", 5265, 5264),
        ("<0.05", "", 0.049, 0.05),
        (">=25", "", 25, 24),
        ("0.7..0.9", "", 0.9, 0.69),
        ("TP53", "", "TP53", "KRAS"),
    ],
)
def test_rules(rule, tolerance, inside, outside):
    assert claims.holds(inside, rule, tolerance)
    assert not claims.holds(outside, rule, tolerance)
    assert isinstance(inside, str) or not claims.holds(float("nan"), rule, tolerance)


@pytest.mark.parametrize(
    ("stand_in_rule", "measured", "verdict", "in_note"),
    [
        ("", 0.91, "reproduced", "why"),
        ("", 0.8, "differs", "cause"),
        ("", None, "not testable", "why"),
        (">0.7", 0.9, "consistent", ">0.7"),
        (">0.7", 0.6, "differs", "cause"),
        ("tolerance", 0.91, "consistent", "0.9 within 0.02"),
        ("tolerance", 0.8, "differs", "cause"),
    ],
)
def test_verdicts(monkeypatch, stand_in_rule, measured, verdict, in_note):
    row = {"paper": "drive", "source": "Table 1", "quantity": "AUC", "published": "0.9", "tolerance": "0.02"}
    monkeypatch.setattr(
        claims, "published", lambda: pd.DataFrame(row | {"stand_in_rule": stand_in_rule}, ["a"])
    )
    judged = claims.judge("a", measured, "data", note="why", cause="cause")
    assert judged["verdict"] == verdict
    assert in_note in judged["note"]
    assert ("cause" in judged["note"]) == (verdict == "differs")


def test_every_published_number_names_its_paper_and_place():
    table = claims.published()
    assert set(table.paper) == set(claims.PAPERS)
    assert table.source.str.match(r"(Table|Figure|Section) \w|Abstract|Methods|Results|Discussion").all()
    assert (table[["quantity", "published"]] != "").all(axis=None)


def test_text_stays_text_in_a_spreadsheet_and_numbers_stay_numbers(tmp_path):
    table = pd.DataFrame({"sample": ["=1+1", "@x", "007"], "alt": ["-", "T", "+A"], "effect": [-1.5, 0, 2]})
    write_table(table, tmp_path / "table.tsv")
    lines = (tmp_path / "table.tsv").read_text().splitlines()
    assert lines == ["sample\talt\teffect", "'=1+1\t-\t-1.5", "'@x\tT\t0", "007\t'+A\t2"]
