"""Putting the gene tests on trial: against lists of drivers, on cohorts with none, and on parts of one."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import bootstrap, false_discovery_control

from driverlab.genes.artefacts import at_listed_hotspot
from driverlab.genes.catalogue import SILENT, Catalogue, site_of
from driverlab.genes.combined import effects
from driverlab.genes.combined.screening import Screened, screen
from driverlab.genes.combined.signals import clustering_signal, combine, count_signals, with_clustering
from driverlab.genes.simulation import null_cohort, uneven_gene_rates
from driverlab.genes.youn_simon.statistic import ding_test, youn_simon_test
from driverlab.parallel import run_pieces

FDR = 0.05
OURS = "combined"


@dataclass(frozen=True)
class Trial:
    """Runs the combined test many times, with one table of `gene_covariates` and one of `listed_hotspots`."""

    covariates: pd.DataFrame
    hotspots: pd.DataFrame

    def designs(self, catalogues: dict[str, Catalogue]) -> dict[str, pd.DataFrame]:
        """For each cohort, by gene: the combined test's role and p-value, and its ablations' p-values."""
        return dict(zip(catalogues, run_pieces(self._designs, catalogues.values()), strict=True))

    def guards(self, catalogues: dict[str, Catalogue]) -> dict[str, pd.DataFrame]:
        """The same, but against the test with no artefact guards, and with a crude one."""
        return dict(zip(catalogues, run_pieces(self._guards, catalogues.values()), strict=True))

    def nulls(self, catalogue: Catalogue, spreads: list[float], random_state: int = 0) -> list[pd.Series]:
        """P-values on one driverless cohort for each spread of `uneven_gene_rates`."""
        return run_pieces(partial(self._null, catalogue), enumerate(spreads, random_state * len(spreads)))

    def subsamples(
        self, catalogues: dict[str, Catalogue], size: int, random_state: int = 0
    ) -> dict[str, pd.Series]:
        """For each cohort, p-values on `size` random tumours. With one seed, the samples are nested."""
        tables = run_pieces(partial(self._subsample, size, random_state), catalogues.values())
        return dict(zip(catalogues, tables, strict=True))

    def split_halves(self, catalogues: dict[str, Catalogue], random_state: int = 0) -> pd.DataFrame:
        """By cohort: the calls of two random halves, and how many the other half calls, or gives p < 0.05."""
        rows = run_pieces(partial(self._halves, random_state), catalogues.values())
        return pd.DataFrame(rows, pd.Index(catalogues, name="cohort"), ["calls", "called again", "supported"])

    def p_values(self, catalogue: Catalogue, without: Collection[str] = ()) -> pd.Series:
        return combine(self._signals(screen(catalogue, self.hotspots, without)))

    def _signals(self, screened: Screened) -> pd.DataFrame:
        counts, _, _ = count_signals(screened, self.covariates)
        return counts.assign(p_clustering=clustering_signal(screened).p_clustering)

    def _full_test(self, screened: Screened) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The three signals, and the first columns of `designs`. The list of hot spots changes only one."""
        signals = self._signals(screened)
        p = combine(signals)
        at_hotspots = effects.share_at_hotspots(screened.trusted, screened.hotspots)
        role = effects.roles(signals.assign(q_value=false_discovery_control(p)), at_hotspots)
        unlisted = clustering_signal(replace(screened, hotspots=self.hotspots[:0])).p_clustering
        columns = {
            "role": role,
            OURS: p,
            "no listed hot spots": combine(signals.assign(p_clustering=unlisted)),
        }
        return signals, pd.DataFrame(columns)

    def _designs(self, catalogue: Catalogue) -> pd.DataFrame:
        screened = screen(catalogue, self.hotspots)
        signals, table = self._full_test(screened)
        plain_counts, _, _ = count_signals(screened, self.covariates.iloc[:, :0])
        no_silent = replace(catalogue, calls=catalogue.calls[catalogue.calls.effect != SILENT])
        has_hypermutated = len(catalogue.hypermutated) > 0
        unfiltered = self.p_values(catalogue, ["hypermutation filter"]) if has_hypermutated else table[OURS]
        ablations = {
            "no silent calls": self.p_values(no_silent),
            "no covariates": combine(plain_counts.assign(p_clustering=signals.p_clustering)),
            "no hypermutation filter": unfiltered,
            "no artefact guards": self.p_values(catalogue, ["artefact guards"]),
            "no clustering": combine(signals.assign(p_clustering=1.0)),
            "no truncating test": with_clustering(signals.p_burden, signals.p_clustering),
            "burden alone": signals.p_burden,
            "truncating alone": signals.p_truncating,
            "clustering alone": signals.p_clustering,
        }
        return table.assign(**ablations)

    def _guards(self, catalogue: Catalogue) -> pd.DataFrame:
        _, table = self._full_test(screen(catalogue, self.hotspots))
        calls = catalogue.calls
        is_repeat = pd.Index(site_of(calls)).duplicated() & ~at_listed_hotspot(
            catalogue, calls, self.hotspots
        )
        rivals = {
            "each site once": self.p_values(replace(catalogue, calls=calls[~is_repeat]), ["artefact guards"]),
            "no artefact guards": self.p_values(catalogue, ["artefact guards"]),
        }
        return table.assign(**rivals)

    def _null(self, catalogue: Catalogue, run: tuple[int, float]) -> pd.Series:
        seed, spread = run
        return self.p_values(null_cohort(catalogue, uneven_gene_rates(self.covariates, spread, seed), seed))

    def _subsample(self, size: int, seed: int, catalogue: Catalogue) -> pd.Series:
        turn = np.random.default_rng(seed).permutation(len(catalogue.panel))
        return self.p_values(catalogue.with_tumours(turn < size))

    def _halves(self, seed: int, catalogue: Catalogue) -> tuple[int, int, int]:
        first = np.random.default_rng(seed).permutation(len(catalogue.panel)) % 2 == 0
        a, b = (self.p_values(catalogue.with_tumours(half)) for half in (first, ~first))
        in_a, in_b = called(a), called(b)
        supported = (b[list(in_a)] < 0.05).sum() + (a[list(in_b)] < 0.05).sum()
        return len(in_a) + len(in_b), 2 * len(in_a & in_b), supported


def paper_p_values(catalogues: dict[str, Catalogue]) -> dict[str, pd.DataFrame]:
    """For each cohort, by gene, the p-values of the two tests of notebook 04."""
    return dict(zip(catalogues, run_pieces(_paper_tests, catalogues.values()), strict=True))


def _paper_tests(catalogue: Catalogue) -> pd.DataFrame:
    results = {"Youn-Simon": youn_simon_test(catalogue), "Ding": ding_test(catalogue)}
    return pd.DataFrame({name: table.set_index("gene").p_value for name, table in results.items()})


def called(p_values: pd.Series) -> set[str]:
    return set(p_values.index[false_discovery_control(p_values) < FDR])


def tally(genes: set[str], truth: set[str], known: set[str]) -> dict[str, int]:
    """How many genes were called, are among the cancer type's drivers, and are on no list at all."""
    return {"calls": len(genes), "true drivers": len(genes & truth), "on no list": len(genes - known - truth)}


def precision_and_recall(p_values: pd.DataFrame, truth: set[str]) -> pd.DataFrame:
    """method, recall and precision for each column of p-values. Calling nothing has a precision of 0."""
    rows = []
    for method, column in p_values.select_dtypes("number").items():
        genes = called(column)
        found = len(genes & truth)
        rows.append({"method": method, "recall": found / len(truth), "precision": found / max(len(genes), 1)})
    return pd.DataFrame(rows)


def mean_with_interval(by_cohort: pd.DataFrame, random_state: int = 0) -> pd.DataFrame:
    """For each column: its mean, and the low and high ends of a 95% interval from resampling cohorts."""
    draws = bootstrap((by_cohort.to_numpy(),), np.mean, method="percentile", random_state=random_state)
    return by_cohort.mean().to_frame("mean").assign(**draws.confidence_interval._asdict())


def leave_cohorts_out(f1: pd.DataFrame) -> pd.DataFrame:
    """By cohort (row): the design (column) that is best on the other cohorts, and its f1 on this one."""
    best = (f1.sum() - f1).idxmax(axis=1)
    return pd.DataFrame({"design": best, "f1": [f1.loc[pair] for pair in best.items()]})
