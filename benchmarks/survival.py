"""The survival screen: its speed, and, run as a script, how often it rejects when no gene matters."""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd
from timing import Timing, timed

from driverlab.survival import logrank, survival_screen

GENES = 200  # in each simulated cohort
LEVELS = [0.05, 0.01, 0.001]


def bench_survival_screen() -> Timing:
    """500 genes in 2,000 patients, against a loop over lifelines' log-rank test."""
    from lifelines.statistics import logrank_test

    rng = np.random.default_rng(0)
    patients = pd.DataFrame({"months": rng.exponential(120, 2000).round(1), "event": rng.random(2000) < 0.5})
    mutated = rng.random((500, 2000)) < np.geomspace(0.005, 0.3, 500)[:, None]
    carriers = pd.DataFrame(np.argwhere(mutated), columns=["gene", "patient"])

    def loop() -> list[float]:
        months, event = patients.months.to_numpy(), patients.event.to_numpy()
        return [logrank_test(months[has], months[~has], event[has], event[~has]).p_value for has in mutated]

    screen, ours = timed(lambda: survival_screen(patients, carriers), repeats=3)
    expected, baseline = timed(loop)
    np.testing.assert_allclose(logrank(patients, carriers).p_value, expected, rtol=1e-9)
    common = screen[screen.carriers > 300]
    np.testing.assert_allclose(common.p_value, np.take(expected, common.index), atol=0.05)
    return Timing("Survival screen of 500 genes", ours, baseline)


def cohort(
    rng: np.random.Generator,
    carriers: int,
    patients: int = 300,
    follow_up: float = 1,
    carriers_follow_up: float = 1,
    ratio: float = 1,
    burden: bool = False,
    step: float = 1e-9,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Lifetimes have a mean of 1, and patients are followed for up to `follow_up`.

    Carriers come from a fifth of the patients, who are followed `carriers_follow_up` times as long. With
    `burden`, both the hazard and the chance to carry a gene grow with it. Times are rounded up to `step`.
    """
    table = pd.DataFrame({"burden": rng.lognormal(4, 0.8, patients)} if burden else {}, range(patients))
    hazard = table.burden.to_numpy() / np.exp(4) if burden else np.ones(patients)
    pool = patients if carriers_follow_up == 1 else patients // 5
    genes = GENES if ratio == 1 else 1
    # The first arrivals of exponential clocks are a weighted draw without replacement.
    chosen = np.argsort(rng.exponential(1 / hazard[:pool], (genes, pool)))[:, :carriers]
    hazard[chosen[0]] *= ratio
    lifetime = rng.exponential(1 / hazard)
    last_seen = rng.uniform(0, follow_up, patients)
    last_seen[:pool] *= carriers_follow_up
    lifetime, last_seen = np.ceil(lifetime / step), np.ceil(last_seen / step)
    table = table.assign(months=np.minimum(lifetime, last_seen), event=lifetime <= last_seen)
    return table, pd.DataFrame({"gene": np.repeat(range(genes), carriers), "patient": chosen.ravel()})


SETTINGS: dict[str, Callable[[np.random.Generator], tuple[pd.DataFrame, pd.DataFrame]]] = {
    "5 carriers": lambda rng: cohort(rng, 5),
    "5 carriers, no censoring": lambda rng: cohort(rng, 5, follow_up=1000),
    "5 carriers, 7% die": lambda rng: cohort(rng, 5, follow_up=0.15),
    "5 carriers of 30 patients": lambda rng: cohort(rng, 5, patients=30, follow_up=2),
    "6 carriers followed 5 times as long": lambda rng: cohort(rng, 6, follow_up=0.3, carriers_follow_up=5),
    "6 carriers followed a fifth as long": lambda rng: cohort(rng, 6, carriers_follow_up=0.2),
    "20 carriers, times in 4 steps": lambda rng: cohort(rng, 20, follow_up=2, step=0.5),
    "5 carriers, hazard follows burden": lambda rng: cohort(rng, 5, burden=True),
    "90 carriers, hazard follows burden": lambda rng: cohort(rng, 90, burden=True),
    "90 carriers": lambda rng: cohort(rng, 90),
}


def rejections(cohorts: int) -> pd.DataFrame:
    """By setting, the percentage of genes with p below each of `LEVELS`, for both tests."""
    rng = np.random.default_rng(0)
    rows = {}
    for name, simulate in SETTINGS.items():
        drawn = [simulate(rng) for _ in range(cohorts)]
        rows[name] = {}
        for test in survival_screen, logrank:
            p_values = pd.concat(test(*tables).p_value for tables in drawn)
            rows[name] |= {(test.__name__, level): 100 * (p_values < level).mean() for level in LEVELS}
    return pd.DataFrame(rows).T


def power(cohorts: int) -> pd.DataFrame:
    """The percentage of cohorts in which one gene with a true effect has p < 0.001, for both tests."""
    rng = np.random.default_rng(0)
    rows = {}
    for carriers, ratio in [(5, 8), (20, 3), (90, 2)]:
        drawn = [cohort(rng, carriers, ratio=ratio) for _ in range(cohorts)]
        rows[f"{carriers} carriers, hazard ratio {ratio}"] = {
            test.__name__: 100 * np.mean([test(*tables).p_value.item() < 0.001 for tables in drawn])
            for test in (survival_screen, logrank)
        }
    return pd.DataFrame(rows).T


if __name__ == "__main__":
    repeats = int(sys.argv[1]) if sys.argv[1:] else 500
    print(rejections(repeats).round(3).to_string(), power(repeats).round().to_string(), sep="\n\n")
