"""How often public tumours have each change, and whether chance can explain it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy  # it loads ndimage and stats on first use, which looking up stored counts does not need

from driverlab.datasets.cache import remembered, stored
from driverlab.features.atlas import Atlas, protein_atlas

COUNTED_STUDIES = ("TCGA", "MSK")
RECURRENCE_FEATURES = ["change_count", "codon_count", *(f"repeats_within_{width}" for width in (1, 3, 10))]
# Even large, fast-mutating genes such as EPHA3 and PTPRT have under three times the usual density of changes.
# What TP53 has beyond that is selection, and must not be taken for its background.
FASTEST_BACKGROUND = 3
# Artefacts recur too, such as reads from a pseudogene. So no count of tumours is taken as surer than this.
LOWEST_Q = 0.01


@dataclass(frozen=True)
class Recurrence:
    """Features by place of the `Atlas`, and by `change_key` for the changes that some tumour has."""

    residues: pd.DataFrame
    changes: pd.DataFrame

    def features(self, place: np.ndarray, alt: np.ndarray) -> dict[str, np.ndarray]:
        """`RECURRENCE_FEATURES`, public_tumours and beyond_chance, for changes to `alt` at `place`.

        beyond_chance is minus the log of the change's `recurrence_q_values`: 0 if it was not seen twice.
        """
        changes = self.changes.reindex(change_key(place, alt), fill_value=0)
        tables = (self.residues.take(place), changes)
        return {str(name): column.to_numpy(float) for table in tables for name, column in table.items()}


def change_key(place: np.ndarray, alt: np.ndarray) -> np.ndarray:
    return 20 * place + alt


@remembered
@stored
def public_recurrence(studies: tuple[str, ...]) -> Recurrence:
    """The recurrence of missense changes in these studies, less the calls that are common in people."""
    atlas = protein_atlas()
    return measure_recurrence(atlas, atlas.known[atlas.known.study.isin(studies) & ~atlas.known.common])


def measure_recurrence(atlas: Atlas, calls: pd.DataFrame) -> Recurrence:
    """From rows of place and alt: log counts at each change and its codon, and of repeats around it.

    Those counts are in units of the gene's typical codon, since nearly every codon of TP53 is mutated often.
    """
    human = atlas.profile.human
    missense = calls[calls.alt != human[calls.place]]
    key, tumours = np.unique(
        change_key(missense.place.to_numpy(), missense.alt.to_numpy()), return_counts=True
    )
    place, alt = np.divmod(key, 20)
    spans = [atlas.span(gene) for gene in atlas.genes]
    gene = np.repeat(np.arange(len(spans)), [span.stop - span.start for span in spans])

    at_codon = np.bincount(place, tumours, len(human))
    typical = np.exp(np.bincount(gene, np.log(at_codon.clip(1))) / np.bincount(gene))[gene]
    repeats = np.log((at_codon / typical).clip(1))  # a codon seen once is what chance alone gives
    residues = pd.DataFrame({"codon_count": np.log1p(at_codon / typical)})
    for width in (1, 3, 10):
        smoothed = [scipy.ndimage.gaussian_filter1d(repeats[span], width) for span in spans]
        residues[f"repeats_within_{width}"] = np.concatenate(smoothed)
    q_values = recurrence_q_values(tumours, chance_counts(human, gene, place, alt))
    changes = {
        "change_count": np.log1p(tumours / typical[place]),
        "public_tumours": tumours,
        "beyond_chance": np.log(1 / q_values.clip(LOWEST_Q)),
    }
    return Recurrence(residues, pd.DataFrame(changes, key))


def chance_counts(human: np.ndarray, gene: np.ndarray, place: np.ndarray, alt: np.ndarray) -> np.ndarray:
    """The tumours that chance gives each distinct change to `alt` at `place`; `gene` is by place.

    It is the rate of that exchange of amino acids over all genes, which carries most of the effect of CpG,
    times the gene's own rate. Both count a change once however often it is seen, so hot spots raise neither.
    """
    composition = np.zeros((gene.max() + 1, 20))
    np.add.at(composition, (gene[human >= 0], human[human >= 0]), 1)
    seen = np.zeros((20, 20))
    np.add.at(seen, (human[place], alt), 1)
    exchange = seen / composition.sum(axis=0).clip(1)[:, None]
    gene_rate = np.bincount(gene[place])[gene[place]] / (composition @ exchange.sum(axis=1))[gene[place]]
    return exchange[human[place], alt] * gene_rate.clip(max=FASTEST_BACKGROUND)


def recurrence_q_values(tumours: np.ndarray, by_chance: np.ndarray) -> np.ndarray:
    """For changes seen at least once, the false discovery rate of calling them recurrent beyond chance.

    Sites differ in ways that `by_chance` does not know, so a passenger's count is taken to be geometric
    and not Poisson. Once it has been seen, each further tumour then has the chance m / (1 + m).
    """
    return scipy.stats.false_discovery_control((by_chance / (1 + by_chance)) ** (tumours - 1))
