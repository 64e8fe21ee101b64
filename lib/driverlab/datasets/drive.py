"""Tables of the DRIVE group, and the published results that our DRIVE features are checked against."""

import pandas as pd

from driverlab.datasets.cache import cached_table
from driverlab.datasets.fetch import fetch
from driverlab.datasets.symbols import by_gene, resolve_listed, resolve_symbols

# The 11 of the paper's 17 features that the follow-up table has.
FOLLOW_UP_FEATURES = {
    "missense.to.silent": "missense_to_silent",
    "non.silent.to.silent": "non_silent_to_silent",
    "HiC_compartment": "hic",
    "gene_betweeness": "betweenness",
    "gene_degree": "degree",
    "normalized.missense.position.entropy": "position_entropy",
    "oncogene.score": "oncogene_score",
    "tsg.score": "suppressor_score",
    "SIFT": "sift",
    "PolyPhen": "polyphen",
    "Condel": "condel",
}


@cached_table
def follow_up_table() -> pd.DataFrame:
    """The group's labelled variants: gene, chrom, pos (GRCh38), label, chasmplus and the 11 features.

    The file names no genes, so `gene` is the chromosome and coding length, and POLD1 for 19:3324.
    """
    table = pd.read_csv(fetch("drive/benchmark"), sep="\t")
    site = table.VEP_merge_col2.str.split("_", expand=True)
    gene = (site[0] + ":" + table["gene.length"].astype(str)).replace("19:3324", "POLD1")
    label = (table.Class_label_MutaGene == "driver").astype(int)
    rows = {"gene": gene, "chrom": site[0], "pos": site[1].astype(int), "label": label}
    features = table[list(FOLLOW_UP_FEATURES)].rename(columns=FOLLOW_UP_FEATURES)
    return pd.DataFrame(rows).assign(chasmplus=table.CHASMplus_score).join(features)


@cached_table
def published_hotspots() -> pd.DataFrame:
    """The group's significant codons in AACR GENIE: gene, ref_aa, residue, tumours, mutability, b_score."""
    table = pd.read_csv(fetch("drive/hotspots"), sep="\t")
    codon = table.codon_id.str.extract(r"_(?P<ref_aa>[A-Z])(?P<residue>\d+)$")
    gene = resolve_symbols(table.hugo_symbol, table.chromosome.str.removeprefix("chr"))
    values = {"tumours": table.occurence, "mutability": table.mutability, "b_score": table.Bscore}
    return gene.to_frame().join(codon).assign(**values).dropna(ignore_index=True).astype({"residue": int})


@cached_table
def published_mutability() -> pd.DataFrame:
    """MutaGene's mutability of protein changes: ref_aa, alt_aa, mutability. Its labels are left out."""
    table = pd.read_csv(fetch("drive/mutability"), usecols=["mutation", "mutability"])
    return pd.DataFrame(
        {"ref_aa": table.mutation.str[0], "alt_aa": table.mutation.str[-1], "mutability": table.mutability}
    )


@cached_table
def cancer_hotspots() -> pd.DataFrame:
    """The single residues of cancerhotspots.org v2 with a missense change: gene, ref_aa, residue."""
    table = pd.read_csv(fetch("drive/cancerhotspots"), sep="\t")
    codon = table.Residue.str.extract(r"^(?P<ref_aa>[A-WY])(?P<residue>\d+)$")
    changes = table.Variant_Amino_Acid.str.findall(r"(?:^|\|)([A-Z]):").explode()
    is_missense = (changes.notna() & (changes != codon.ref_aa[changes.index])).groupby(level=0).any()
    codons = resolve_listed(table.Hugo_Symbol).to_frame().join(codon)[is_missense]
    return codons.dropna(ignore_index=True).astype({"residue": int})


@cached_table
def published_ratios() -> pd.DataFrame:
    """By gene, 20/20+'s values of `features.ratios.gene_ratios`. Being listed leaks driver status."""
    table = by_gene(pd.read_csv(fetch("genes/ratios_published"), sep="\t"))
    return pd.DataFrame(
        {
            "missense_to_silent": table["missense to silent"],
            "non_silent_to_silent": table["non-silent to silent"],
            "position_entropy": table["normalized missense position entropy"],
            "oncogene_score": table["recurrent missense"],
            "suppressor_score": table.nonsense + table["splice site"] + table["frameshift indel"],
        }
    )
