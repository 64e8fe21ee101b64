"""What each tumour was sequenced for, and what follows from that."""

from collections.abc import Mapping

import pandas as pd

from driverlab.cohort import patients as people
from driverlab.cohort.dropping import RowAccount
from driverlab.cohort.mixtures import exomes_among, lacks_genes, panels_among
from driverlab.cohort.model import EXOME
from driverlab.cohort.panel import calls_of, inferred_panel, listed_panel, mutated_genes, unseen_share
from driverlab.cohort.relatives import lineages
from driverlab.cohort.sample_facts import (
    IMPACT_KEYS,
    built_in_panel,
    is_exome_name,
    panel_key,
    panels_in_barcodes,
    stated,
)
from driverlab.errors import InputError
from driverlab.formats.lists import Names, read_names
from driverlab.formats.panels import UNNAMED, named_panels
from driverlab.formats.text import is_among, some

MOST_STRAY = 0.05  # of calls outside a panel; with more, they are not slips of annotation
LEAST_UNLISTED = 0.01  # of a panel's tumours; a gene that is mutated in so many was sequenced
MOST_UNSEEN = 0.25  # of a panel's mutations may be expected in genes that show none, if its list is guessed
FEWEST_EXOME_GENES = 20  # that a named group must mutate, scattered, to pass for exomes


def with_coverage(
    calls: pd.DataFrame,
    sample_table: pd.DataFrame,
    account: RowAccount,
    given: Mapping[str, Names],
    exome: bool,
    renamed: dict[str, str],
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, list[str]]]:
    """The calls in sequenced genes, the table of tumours with each one's panel, and the panels' genes."""
    panels: dict[str, list[str]] = {}
    if not exome:
        names = stated("panel", sample_table, account)
        sample_table = sample_table.loc[names.index]
        coverage = Coverage(calls, names.index, account, given, renamed)
        coverage.settle(names)
        calls, panels = coverage.without_strays(), coverage.panels
        if panels:
            sample_table = sample_table.assign(panel=coverage.panel_of)
    if (types := stated("cancer_type", sample_table, account)).any():
        sample_table = sample_table.assign(cancer_type=types.mask(types == ""))
    return calls, _describe_samples(calls, sample_table, panels, account), panels


class Coverage:
    """The `panel_of` each sample and the genes of the `panels`, as they are settled group by group."""

    def __init__(
        self,
        calls: pd.DataFrame,
        samples: pd.Index,
        account: RowAccount,
        given: Mapping[str, Names],
        renamed: dict[str, str],
    ) -> None:
        self._calls, self._account, self._renamed = calls, account, renamed
        self.panel_of = pd.Series(EXOME, samples)
        self._given = list(given)
        self.panels: dict[str, list[str]] = {}
        self._listed: list[str] = []  # the panels whose genes come from a list, and not from the calls
        files = account.source.study.panel_files
        sources = {**(named_panels(files) if files else {}), **given}
        self._sources = {panel_key(name): source for name, source in sources.items()}

    def settle(self, names: pd.Series) -> None:
        """`names` has each sample's stated panel, or "" where nothing states one."""
        by_barcode = panels_in_barcodes(self._calls, names.index[names == ""], MOST_STRAY)
        all_names = names.mask(names == "", by_barcode).fillna("")
        keys = all_names.map(panel_key)
        only = self._given[0] if len(self._given) == 1 else None
        if only is not None and panel_key(only) not in set(keys):
            self._cut_all_to(self._genes(only) or [], names)
            return
        for key, group in all_names[all_names != ""].groupby(keys):
            is_stated = (names[group.index] != "").any() or key in self._sources
            self._settle_named(group.iloc[0], group.index, is_stated)
        unnamed = names.index[all_names == ""]
        if len(unnamed) and only is not None:
            self._assign(unnamed, only, self._genes(only) or [], is_listed=True)
        elif len(unnamed):
            self._settle_unnamed(unnamed)
        if self.panel_of.nunique() > 1:
            sizes = (f"{name} ({count:,})" for name, count in self.panel_of.value_counts().items())
            self._account.notes.append(
                f"Tumours were sequenced for different genes: {some(sizes, 8)}. "
                "A tumour counts only for its own genes."
            )

    def without_strays(self) -> pd.DataFrame:
        """The calls, less those in a gene that the list of their tumour's panel lacks."""
        calls = self._calls
        is_stray = pd.Series(False, calls.index)
        for name in self._listed:
            own = calls_of(calls, self.panel_of.index[self.panel_of == name])
            is_stray[own.index] = ~is_among(own.gene, self.panels[name])
        strays = calls.gene[is_stray & (calls.consequence != "noncoding")]
        if len(strays):
            self._account.notes.append(
                f"Coding mutations outside their tumour's panel were dropped: {len(strays):,}, "
                f"most often in {some(strays.value_counts().index[:3])}."
            )
        return self._account.drop(calls, {"not in a gene of the panel": is_stray})

    def _genes(self, name: str) -> list[str] | None:
        if (source := self._sources.get(panel_key(name))) is not None:
            return listed_panel(read_names(source, "gene"), self._renamed)
        return built_in_panel(name)

    def _assign(self, samples: pd.Index, name: str, genes: list[str], is_listed: bool) -> None:
        name = next((known for known in self.panels if panel_key(known) == panel_key(name)), name)
        self.panel_of[samples] = name
        self.panels.setdefault(name, genes)
        if is_listed:
            self._listed.append(name)

    def _cut_all_to(self, genes: list[str], names: pd.Series) -> None:
        """One list holds for every tumour, as far as its own panel has those genes."""
        inside = self._calls[is_among(self._calls.gene, genes)]
        for name, group in names.groupby(names):
            own = self._genes(str(name))
            if own is not None and not set(genes) <= set(own):
                self._assign(group.index, str(name), sorted(set(genes) & set(own)), is_listed=True)
                continue
            is_unknown = name and own is None and not is_exome_name(str(name))
            if is_unknown and lacks_genes(inside, group.index, names.index):
                raise InputError(_needs_genes(str(name), "It lacks genes of the list that was given."))
            self._assign(group.index, UNNAMED, genes, is_listed=True)

    def _settle_named(self, name: str, samples: pd.Index, is_stated: bool) -> None:
        if is_exome_name(name):
            return
        calls = calls_of(self._calls, samples)
        mutated = mutated_genes(calls)
        genes = self._genes(name)
        if genes is not None and (is_stated or not _is_cut_short(calls, genes)):
            self._assign(samples, name, self._with_unlisted(genes, calls, name), is_listed=True)
        elif genes is None and panel_key(name) in IMPACT_KEYS:  # each version holds the one before
            self._guess(samples, name, sorted({*mutated, *(built_in_panel("IMPACT410") or [])}))
        elif genes is not None:
            self._guess(
                samples, name, sorted(set(genes).intersection(self._calls.gene.unique()).union(mutated))
            )
        elif inferred_panel(calls) is None and len(mutated) >= FEWEST_EXOME_GENES:
            self._account.notes.append(
                f"The mutations on {name} are scattered like an exome's, and count as one."
            )
        elif mutated and (len(samples) == len(self.panel_of) or unseen_share(calls) <= MOST_UNSEEN):
            self._guess(samples, name, mutated)
        else:
            raise InputError(
                _needs_genes(name, f"Its tumours ({some(samples, 3)}) are too few to show them.")
            )

    def _with_unlisted(self, genes: list[str], calls: pd.DataFrame, name: str) -> list[str]:
        """A list can miss a gene, or have it under an ambiguous name: MLL2 is both KMT2D and KMT2B."""
        coding = calls[calls.consequence != "noncoding"]
        outside = coding[~is_among(coding.gene, genes)]
        tumours = outside.drop_duplicates(["sample", "gene"]).gene.value_counts()
        unlisted = tumours.index[tumours >= max(3, LEAST_UNLISTED * coding["sample"].nunique())]
        if unlisted.empty or len(outside) > MOST_STRAY * len(coding):
            return genes
        self._account.notes.append(f"The list of {name} lacks {some(unlisted)}, which it evidently covers.")
        return sorted({*genes, *unlisted})

    def _settle_unnamed(self, samples: pd.Index) -> None:
        on_panels = samples.difference(exomes_among(self._calls, samples), sort=False)
        if on_panels.empty:
            return
        if self._given:
            raise InputError(
                f"Nothing says which of the panels {some(self._given)} was used for {some(on_panels, 3)}. "
                "Name it in a GENE_PANEL column of the mutations or of --samples."
            )
        groups = panels_among(self._calls, on_panels)
        for number, group in enumerate(groups, 1):
            name = UNNAMED if len(groups) == 1 and not self.panels else f"unnamed panel {number}"
            self._guess(group, name, mutated_genes(calls_of(self._calls, group)))

    def _guess(self, samples: pd.Index, name: str, genes: list[str]) -> None:
        self._assign(samples, name, genes, is_listed=False)
        if name == UNNAMED and len(samples) == len(self.panel_of):
            self._account.notes.append(
                f"This looks like a gene panel, so only the genes with a coding mutation ({len(genes):,}) "
                "count as sequenced. Name the panel's genes (--genes) to count the others, or set exome."
            )
        else:
            self._account.notes.append(
                f"{len(samples):,} tumours ({some(samples, 2)}) are on a gene panel, {name!r}, whose "
                f"{len(genes):,} genes were inferred from the mutations. Give its list (--genes) to be exact."
            )


def _is_cut_short(calls: pd.DataFrame, genes: list[str]) -> bool:
    """Whether the calls keep to under half of a panel's genes, by Chao's estimate of those still unseen."""
    hits = calls.drop_duplicates(["sample", "gene"]).gene.value_counts()
    once, twice = (hits == 1).sum(), (hits == 2).sum()
    return len(hits) + once * (once - 1) / (2 * (twice + 1)) < len(genes) / 2


def _needs_genes(name: str, reason: str) -> str:
    return (
        f"The genes of the panel {name} are not known. {reason} "
        f"Give each panel's list (--genes) in a file named after it, such as {name}.txt."
    )


def _describe_samples(
    calls: pd.DataFrame, table: pd.DataFrame, panels: dict[str, list[str]], account: RowAccount
) -> pd.DataFrame:
    table = table.assign(
        burden=people.coding_burden(calls, table.index), lineage=lineages(calls, table.index)
    )
    table["hypermutated"] = people.hypermutated(table, panels)
    if table.hypermutated.any():
        account.notes.append(f"Hypermutated tumours: {some(table.index[table.hypermutated])}.")
    relatives = table[table.lineage != table.index]
    if len(relatives):
        pairs = some((f"{first} and {other}" for other, first in relatives.lineage.items()), 3)
        account.notes.append(
            f"Some samples share so many mutations that they may come from one patient: {pairs}. "
            "If so, give a patient column beside the samples (--samples)."
        )
    return table
