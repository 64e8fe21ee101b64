"""Features of missense variants that depend on the variant alone, never on the rest of its cohort."""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from driverlab.cohort.lift import lift_positions
from driverlab.cohort.pooled import known_substitutions
from driverlab.datasets import proteins
from driverlab.datasets.cache import remembered
from driverlab.datasets.reference import coding_exons
from driverlab.features.amino_acids import amino_acid_features
from driverlab.features.conservation import CONSERVATION_FEATURES, alignment, conservation_features
from driverlab.features.domains import in_domain, isoform_domains
from driverlab.features.isoforms import Isoform, choose_isoform, encode_variants
from driverlab.genetic_code import AMINO_ACIDS

MIN_ORTHOLOGUES = 10
NO_ALIGNMENT = "no orthologue alignment for this gene"
RECURRENCE_FEATURES = ["change_count", "codon_count", *(f"repeats_within_{width}" for width in (1, 3, 10))]
_COLUMNS = ["gene", "chrom", "pos", "residue", "ref_aa", "alt_aa"]
_MEASURED = [*CONSERVATION_FEATURES, "sift_like", "orthologues", *RECURRENCE_FEATURES, "in_domain"]


def variant_features(variants: pd.DataFrame, build: str = "GRCh37") -> pd.DataFrame:
    """For rows with gene, chrom, pos, residue, ref_aa and alt_aa: features, aligned_residue and reason.

    `reason` says why a row has only its amino-acid features, and is missing for the others. A row with no
    pos is placed by its residue number.
    """
    chemistry = amino_acid_features(variants)
    is_substitution = (chemistry.grantham > 0).to_numpy()
    is_aligned = variants.gene.isin(proteins.aligned_genes().gene).to_numpy()
    rows = variants[_COLUMNS].reset_index(drop=True)[is_substitution & is_aligned]
    if build == "GRCh38":
        rows = rows.assign(pos=lift_positions(rows, build).pos)
    found = _measure(rows).reindex(range(len(variants))).set_axis(variants.index)
    faults = {
        NO_ALIGNMENT: ~is_aligned,
        "not a single amino-acid substitution": ~is_substitution,
        "the reference amino acid is not in the aligned isoform": found.aligned_residue.isna(),
        f"fewer than {MIN_ORTHOLOGUES} orthologues cover this residue": found.orthologues < MIN_ORTHOLOGUES,
    }
    reason = np.array([*faults, None])[np.select(list(faults.values()), range(len(faults)), -1)]
    found.loc[pd.notna(reason), _MEASURED] = np.nan
    table = pd.concat([found.astype({"aligned_residue": "Int64"}), chemistry], axis=1)
    return table.assign(reason=reason)


def assayed_rows(assayed: pd.DataFrame) -> pd.DataFrame:
    """Assayed variants (gene, protein_change) as missense rows that their residue number will place.

    An assay tests a protein change, and a few of Brown et al.'s carry the position of that number in another
    transcript. So pos is emptied.
    """
    parts = assayed.protein_change.str.extract(r"(?P<ref_aa>\D)(?P<residue>\d+)(?P<alt_aa>\D)")
    return assayed.assign(**parts.astype({"residue": int}), consequence="missense", pos=np.nan)


def _measure(rows: pd.DataFrame) -> pd.DataFrame:
    values, variants = np.full((len(rows), 1 + len(_MEASURED)), np.nan), encode_variants(rows)
    for gene, where in rows.groupby("gene", observed=True).indices.items():
        table = proteins.orthologues(gene)
        isoform = _isoform(gene, table)
        site = isoform.place(variants[where])
        placed = where[site >= 0]
        distinct, repeat = np.unique(20 * site[site >= 0] + variants["alt"][placed], return_inverse=True)
        values[placed] = _change_features(gene, isoform, table, *np.divmod(distinct, 20))[repeat]
    return pd.DataFrame(values, rows.index, ["aligned_residue", *_MEASURED])


def _change_features(
    gene: str, isoform: Isoform, orthologues: pd.DataFrame, site: np.ndarray, alt: np.ndarray
) -> np.ndarray:
    length, known = len(isoform.protein), _known()(gene)
    codes = alignment(isoform.protein, orthologues.orthologue[orthologues.human == isoform.protein])
    missense = known[(known["alt"] >= 0) & (known["alt"] != known["ref"])]
    features = {
        **conservation_features(codes, site, alt),
        **recurrence_features(isoform.place(missense), missense["alt"], length, site, alt),
        "in_domain": in_domain(isoform_domains(_domains()(gene), length), site + 1),
    }
    return np.column_stack([site + 1, *(features[name] for name in _MEASURED)])


def recurrence_features(
    known_site: np.ndarray, known_alt: np.ndarray, length: int, site: np.ndarray, alt: np.ndarray
) -> dict[str, np.ndarray]:
    """Log counts of known mutations at each change and its codon, and of repeats at the codons around it.

    Counts are in units of the gene's typical codon, since nearly every codon of TP53 is mutated often.
    """
    counts, placed = np.zeros((length, 20)), known_site >= 0
    np.add.at(counts, (known_site[placed], known_alt[placed]), 1)
    counts /= np.exp(np.log(counts.sum(axis=1).clip(1)).mean())
    at_codon = counts.sum(axis=1)
    repeats = np.log(at_codon.clip(1))  # a codon seen once is what chance alone gives
    nearby = [gaussian_filter1d(repeats, width)[site] for width in (1, 3, 10)]
    values = [np.log1p(counts[site, alt]), np.log1p(at_codon[site]), *nearby]
    return dict(zip(RECURRENCE_FEATURES, values, strict=True))


def domains_as_numbered(mutations: pd.DataFrame, genes: Iterable[str]) -> pd.DataFrame:
    """The rows of `proteins.domains` that hold for the residue numbers that `mutations` use in these genes.

    Where the isoform cannot be told, they are the domains on which all long enough isoforms agree.
    """
    found = []
    for gene in genes:
        rows = mutations[(mutations.gene == gene) & mutations.ref_aa.isin(AMINO_ACIDS)].dropna(
            subset="residue"
        )
        variants, domains = encode_variants(rows.assign(pos=np.nan)), _domains()(gene)
        domains = domains[domains["length"] > variants["site"].max(initial=0)]
        if len(rows) and gene in proteins.aligned_genes().gene.to_numpy():
            isoform = _isoform(gene, proteins.orthologues(gene))
            if (isoform.place(variants) >= 0).mean() >= 0.9:
                domains = isoform_domains(_domains()(gene), len(isoform.protein))
        table = pd.DataFrame(domains)
        isoforms = table.groupby(["start", "end"]).length.transform("nunique")
        found.append(table[isoforms == table.length.nunique()].drop_duplicates(["start", "end"]))
    return pd.concat(found, ignore_index=True) if found else proteins.domains().head(0)


def _isoform(gene: str, orthologues: pd.DataFrame) -> Isoform:
    candidates = [protein for protein, _ in Counter(orthologues.human).most_common()]
    return choose_isoform(candidates, _exons()(gene), _known()(gene))


def _by_gene(table: pd.DataFrame, records: np.ndarray) -> Callable[[str], np.ndarray]:
    """A look-up of a gene's records. Slicing a DataFrame for each of 500 genes would take seconds."""
    rows, array = table.groupby("gene", observed=True).indices, np.asarray(records)
    return lambda gene: array[rows.get(gene, [])]


@remembered
def _known() -> Callable[[str], np.ndarray]:
    return _by_gene(table := known_substitutions(), encode_variants(table))


@remembered
def _exons() -> Callable[[str], np.ndarray]:
    return _by_gene(table := coding_exons(), table.to_records(index=False))


@remembered
def _domains() -> Callable[[str], np.ndarray]:
    return _by_gene(table := proteins.domains(), table.to_records(index=False))
