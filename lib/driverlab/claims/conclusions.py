"""The verdicts on a paper's conclusion: do its numbers reproduce, and does it survive a fair test?"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from driverlab.claims.verdicts import read_ledger
from driverlab.paths import DATA

Outcome = Literal["survives", "fails", "not shown", "not testable", "not run"]
CONCLUSION_COLUMNS = [
    "id",
    "paper",
    "conclusion",
    "numbers",
    "fair_test",
    "figure",
    "control",
    "rule",
    "tally",
    "main",
    "evidence",
]


@dataclass(frozen=True)
class FairTest:
    """The outcome, the figure that decided it, that figure's control, and the rule, as short phrases."""

    outcome: Outcome
    figure: str
    control: str
    rule: str


def outcome_of(low: float, high: float, negligible: float = 0.0) -> Outcome:
    """From the interval of a lead over the control.

    It fails if even the interval's top is `negligible`, survives if its bottom is above 0, and is otherwise
    not shown: a wide interval shows neither that there is a lead nor that there is none.
    """
    if not low <= high:  # NaN
        return "not testable"
    if high <= negligible:
        return "fails"
    return "survives" if low > 0 else "not shown"


def numbers_verdict(verdicts: Iterable[str]) -> str:
    """One verdict for the claims that a conclusion rests on: `partly` if some hold and some differ."""
    counts = Counter(verdicts)
    held = counts["reproduced"] + counts["consistent"]
    if counts[""]:
        return ""
    if counts["uninformative"] > held + counts["differs"]:
        return "uninformative"
    if counts["differs"]:
        return "partly" if held else "differs"
    if held:
        return "consistent" if counts["consistent"] else "reproduced"
    return "not run" if counts["not run"] else "not testable"


def tally(verdicts: Iterable[str]) -> str:
    """Such as `12 reproduced, 3 differs`."""
    return ", ".join(f"{count} {verdict}" for verdict, count in Counter(verdicts).most_common() if verdict)


def fair_test_notes(*conclusions: str) -> list[str]:
    """What the committed run found for these conclusions, for those who use a paper's model on their data."""
    rows = read_ledger(DATA / "conclusions.tsv")
    return [
        f'The paper concludes: "{row.conclusion}" '
        f"Fair test ({row.fair_test}): {row.figure}. Control: {row.control}."
        for row in rows[rows.id.isin(conclusions)].itertuples()
    ]
