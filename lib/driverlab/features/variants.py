"""Features of missense variants that depend on the variant alone, never on the rest of its cohort."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from driverlab.cohort.lift import lift_positions
from driverlab.datasets import proteins
from driverlab.features.amino_acids import amino_acid_features, fold_features
from driverlab.features.atlas import protein_atlas
from driverlab.features.domains import isoform_domains
from driverlab.features.isoforms import encode_variants
from driverlab.features.numbering import AMBIGUOUS, NOWHERE, place_by_number
from driverlab.features.recurrence import COUNTED_STUDIES, public_recurrence
from driverlab.genetic_code import AMINO_ACIDS

MIN_ORTHOLOGUES = 10
NO_ALIGNMENT = "no orthologue alignment for this gene"
NO_SUBSTITUTION = "not a single amino-acid substitution"
WRONG_REFERENCE = "the reference amino acid is not in the aligned isoform"


def variant_features(
    variants: pd.DataFrame, build: str = "GRCh37", studies: tuple[str, ...] = COUNTED_STUDIES
) -> pd.DataFrame:
    """For rows with gene, chrom, pos, residue, ref_aa and alt_aa: features, aligned_residue and reason.

    `reason` says why a row has only its amino-acid features, and is missing for the others. A row whose pos
    is missing must be numbered as the aligned protein is. A table with no pos at all may use any numbering
    that `place_by_number` knows. Recurrence is counted in `studies`.
    """
    chemistry = amino_acid_features(variants)
    is_substitution = (chemistry.grantham > 0).to_numpy()
    is_aligned = variants.gene.isin(protein_atlas().genes).to_numpy()
    rows = variants.reset_index(drop=True)[is_substitution & is_aligned]
    site, measured = _measure(rows, build, studies)
    site, measured = site.reindex(range(len(variants))), measured.reindex(range(len(variants)))
    faults = {
        NO_ALIGNMENT: ~is_aligned,
        NO_SUBSTITUTION: ~is_substitution,
        WRONG_REFERENCE: site == NOWHERE,
        "the residue number fits two isoforms; give the genomic position": site == AMBIGUOUS,
        f"fewer than {MIN_ORTHOLOGUES} orthologues cover this residue": measured.orthologues
        < MIN_ORTHOLOGUES,
    }
    reason = np.array([*faults, None])[np.select(list(faults.values()), range(len(faults)), -1)]
    measured.loc[pd.notna(reason)] = np.nan
    measured.insert(0, "aligned_residue", (site + 1).where(site >= 0).astype("Int64"))
    table = pd.concat([measured.set_axis(variants.index), chemistry, fold_features(variants)], axis=1)
    return table.assign(reason=reason)


def assayed_rows(assayed: pd.DataFrame) -> pd.DataFrame:
    """Assayed variants (gene, protein_change) as missense rows that their residue number will place.

    An assay tests a protein change, and a few of Brown et al.'s carry the position of that number in another
    transcript. So pos is emptied.
    """
    parts = assayed.protein_change.str.extract(r"(?P<ref_aa>\D)(?P<residue>\d+)(?P<alt_aa>\D)")
    return assayed.assign(**parts.astype({"residue": int}), consequence="missense", pos=np.nan)


def _measure(rows: pd.DataFrame, build: str, studies: tuple[str, ...]) -> tuple[pd.Series, pd.DataFrame]:
    """Each row's site on its protein, and the features of the rows that have one."""
    atlas, has_positions = protein_atlas(), "pos" in rows
    if not has_positions:
        rows = rows.assign(pos=np.nan)
    elif build == "GRCh38":
        rows = rows.assign(pos=lift_positions(rows, build).pos)
    records, site = encode_variants(rows), np.empty(len(rows), int)
    for gene, where in rows.groupby("gene", observed=True).indices.items():
        if has_positions:
            site[where] = atlas.isoforms[gene].place(records[where])
        else:
            site[where] = place_by_number(atlas, gene, records[where])
    is_placed = site >= 0
    place = (rows.gene.astype(object).map(atlas.first).to_numpy(int) + site)[is_placed]
    alt = records["alt"][is_placed]
    features = atlas.profile.features(place, alt) | public_recurrence(studies).features(place, alt)
    table = pd.DataFrame(features | {"in_domain": atlas.in_domain[place]}, rows.index[is_placed], dtype=float)
    return pd.Series(site, rows.index), table


def domains_as_numbered(mutations: pd.DataFrame, genes: Iterable[str]) -> pd.DataFrame:
    """The rows of `proteins.domains` that hold for the residue numbers that `mutations` use in these genes.

    Where the isoform cannot be told, they are the domains on which all long enough isoforms agree.
    """
    every_domain, found = proteins.domains(), []
    for gene in genes:
        rows = mutations[mutations.gene == gene]
        rows = rows[rows.ref_aa.isin(AMINO_ACIDS) & rows.residue.notna()]
        variants = encode_variants(rows.assign(pos=np.nan))
        of_gene = every_domain[every_domain.gene == gene].to_records(index=False)
        domains = of_gene[of_gene["length"] > variants["site"].max(initial=0)]
        isoform = protein_atlas().isoforms.get(gene)
        if len(rows) and isoform and (isoform.place(variants) >= 0).mean() >= 0.9:
            domains = isoform_domains(of_gene, len(isoform.protein))
        table = pd.DataFrame(domains)
        isoforms = table.groupby(["start", "end"]).length.transform("nunique")
        found.append(table[isoforms == table.length.nunique()].drop_duplicates(["start", "end"]))
    return pd.concat(found, ignore_index=True) if found else every_domain.head(0)
