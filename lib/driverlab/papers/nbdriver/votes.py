"""Majority votes of prediction tools, and comparisons of tools by their intervals."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from driverlab.evaluation.calls import call_metrics


def majority(calls: pd.DataFrame) -> pd.Series:
    """1 where more than half of the columns call a driver. A tie is a passenger."""
    return (2 * calls.sum(axis=1) > calls.shape[1]).astype(int)


def named_votes(calls: pd.DataFrame, panels: Mapping[str, list[str]]) -> pd.DataFrame:
    """Each panel's `majority`. A panel that can tie also gets a column `NAME, ties by TOOL` for each tool."""
    votes = {name: majority(calls[tools]) for name, tools in panels.items()}
    for name, tools in panels.items():
        if len(tools) % 2 == 0:
            votes |= {f"{name}, ties by {tool}": majority(calls[[*tools, tool]]) for tool in tools}
    return pd.DataFrame(votes)


def all_votes(labels: pd.Series, calls: pd.DataFrame) -> pd.DataFrame:
    """The `call_metrics` of the `majority` of every two or more columns, by their names joined with ` + `."""
    panels = [panel for size in range(2, calls.shape[1] + 1) for panel in combinations(calls, size)]
    members = np.array([[tool in panel for panel in panels] for tool in calls], dtype=float)
    votes = 2 * calls.to_numpy(float) @ members > members.sum(axis=0)
    table = call_metrics(labels, pd.DataFrame(votes, columns=[" + ".join(panel) for panel in panels]))
    return table.rename_axis("vote")


def changes(intervals: pd.DataFrame, tool: str, reference: str, metrics: Sequence[str]) -> pd.Series:
    """By metric, from `call_intervals`: `higher` or `lower` if the intervals are apart, or `no change`."""
    ours, theirs = (intervals.loc[name].loc[metrics] for name in (tool, reference))
    apart = [ours.low >= theirs.high, ours.high <= theirs.low]
    return pd.Series(np.select(apart, ["higher", "lower"], "no change"), ours.index)
