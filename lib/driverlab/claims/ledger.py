"""A paper's ledger: functions that turn its notebook's tables into claims and conclusions."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import pandas as pd

from driverlab.claims.conclusions import CONCLUSION_COLUMNS, FairTest, numbers_verdict, tally
from driverlab.claims.printed import published
from driverlab.claims.verdicts import Kind, Result, blank_row, judge

Tables = Mapping[str, pd.DataFrame]
Measure = Callable[[Tables], Iterable[Result]]
Trial = Callable[[Tables], FairTest]


@dataclass(frozen=True)
class _ClaimGroup:
    ids: list[str]
    measure: Measure
    evidence: str
    data: str
    kind: Kind
    depends_on: Collection[str]


@dataclass(frozen=True)
class _Conclusion:
    sentence: str
    rests_on: list[str]
    trial: Trial
    evidence: str
    depends_on: Collection[str]
    main: bool


class Ledger:
    """`setting` holds the paper's values of the notebook's parameters. Ids here omit the paper's name.

    `evidence` names the figure or table of the notebook that shows a result. A function is not called,
    and its rows get no verdict, in a run that changes a parameter that it `depends_on`.
    """

    def __init__(self, paper: str, setting: Mapping[str, object]) -> None:
        self.paper, self.setting = paper, setting
        self.ids = list(published().index[published().paper == paper])
        self._groups: list[_ClaimGroup] = []
        self._conclusions: dict[str, _Conclusion] = {}

    def claims(
        self,
        *patterns: str,
        evidence: str,
        data: str,
        kind: Kind = "recomputed",
        depends_on: Collection[str] = (),
    ) -> Callable[[Measure], Measure]:
        """Register a function that yields a result for each claim that matches, such as `table1.*`."""

        def register(measure: Measure) -> Measure:
            self._groups.append(
                _ClaimGroup(self._matching(patterns), measure, evidence, data, kind, depends_on)
            )
            return measure

        return register

    def conclusion(
        self,
        sentence: str,
        *,
        rests_on: Sequence[str],
        evidence: str,
        depends_on: Collection[str] = (),
        main: bool = False,
    ) -> Callable[[Trial], Trial]:
        """Register a conclusion's fair test, under the function's name. The README shows the `main` ones."""

        def register(trial: Trial) -> Trial:
            claims = self._matching(rests_on)
            self._conclusions[trial.__name__] = _Conclusion(
                sentence, claims, trial, evidence, depends_on, main
            )
            return trial

        return register

    def judge_claims(self, tables: Tables, changed: Collection[str] = ()) -> pd.DataFrame:
        """A row for each of the paper's claims, in the order of data/published.tsv, with its `evidence`."""
        rows = []
        for group in self._groups:
            rows += [row | {"evidence": group.evidence} for row in self._judge_group(group, tables, changed)]
        _require_each_once([row["id"] for row in rows], self.ids, f"The ledger of {self.paper}")
        return pd.DataFrame(rows).set_index("id").loc[self.ids].reset_index()

    def judge_conclusions(
        self, tables: Tables, claims: pd.DataFrame, changed: Collection[str] = ()
    ) -> pd.DataFrame:
        """A row for each conclusion, given the rows of `judge_claims`."""
        rows = []
        for name, conclusion in self._conclusions.items():
            verdicts = claims.verdict[claims.id.isin(conclusion.rests_on)]
            row = {
                "id": f"{self.paper}.{name}",
                "paper": self.paper,
                "conclusion": conclusion.sentence,
                "numbers": numbers_verdict(verdicts),
                "tally": tally(verdicts),
                "main": "yes" if conclusion.main else "no",
                "evidence": conclusion.evidence,
            }
            if note := _exploration_note(conclusion.depends_on, changed):
                row["figure"] = note
            else:
                test = conclusion.trial(tables)
                row.update(fair_test=test.outcome, figure=test.figure, control=test.control, rule=test.rule)
            rows.append(row)
        return pd.DataFrame(rows, columns=CONCLUSION_COLUMNS, dtype=object).fillna("")

    def _judge_group(
        self, group: _ClaimGroup, tables: Tables, changed: Collection[str]
    ) -> list[dict[str, str]]:
        if note := _exploration_note(group.depends_on, changed):
            return [blank_row(claim, group.data, group.kind) | {"note": note} for claim in group.ids]
        results = group.measure(tables)
        rows = [judge(f"{self.paper}.{result.claim}", result, group.data, group.kind) for result in results]
        _require_each_once([row["id"] for row in rows], group.ids, group.measure.__name__)
        return rows

    def _matching(self, patterns: Sequence[str]) -> list[str]:
        found = []
        for pattern in patterns:
            matches = [claim for claim in self.ids if fnmatchcase(claim, f"{self.paper}.{pattern}")]
            if not matches:
                raise KeyError(f"No claim of {self.paper} matches {pattern!r}.")
            found += matches
        return list(dict.fromkeys(found))


def _exploration_note(depends_on: Collection[str], changed: Collection[str]) -> str:
    names = [name for name in depends_on if name in changed]
    return f"No verdict: this run leaves the paper's {' and '.join(names)}." if names else ""


def _require_each_once(given: list[str], expected: list[str], who: str) -> None:
    faults = sorted(claim for claim in {*given, *expected} if given.count(claim) != expected.count(claim))
    if faults:
        raise ValueError(
            f"{who} must give each of its claims once, and no other. Wrong: {', '.join(faults)}."
        )
