"""Tables about genes: covariates, published driver lists and sequencing panels."""

from typing import Any

import pandas as pd

from driverlab.datasets.cache import cached_table
from driverlab.datasets.fetch import fetch
from driverlab.datasets.r_files import read_r_table
from driverlab.datasets.reference import one_isoform, read_exon_file
from driverlab.datasets.symbols import by_gene, resolve_listed


def read_supplement(name: str, **options: Any) -> pd.DataFrame:
    """A sheet of a journal's Excel supplement."""
    return pd.read_excel(fetch(name), engine="calamine", **options)


@cached_table
def covariates() -> pd.DataFrame:
    """By gene: expression, replication_time (higher is later), hic (higher is more open) and gc."""
    table = pd.read_csv(fetch("genes/covariates"), sep="\t", dtype={"chr": str})
    names = {"expression_CCLE": "expression", "HiC_compartment": "hic", "local_GC_content": "gc"}
    table = by_gene(table.rename(columns=names), table.chr.replace({"23": "X", "24": "Y"}))
    return table[["expression", "replication_time", "hic", "gc"]]


@cached_table
def epigenome() -> pd.DataFrame:
    """By gene: dNdScv's 20 principal components of the epigenome, PC1 to PC20."""
    table = read_r_table(fetch("genes/epigenome")).rename_axis("gene").reset_index()
    chrom = table.gene.map(read_exon_file(fetch("reference/coding_exons")).set_index("gene").chrom)
    return by_gene(one_isoform(table), chrom)


@cached_table
def network() -> pd.DataFrame:
    """By gene: degree and betweenness in BioGRID's protein interaction network."""
    table = pd.read_csv(fetch("genes/network"), sep="\t", header=0, names=["gene", "betweenness", "degree"])
    return by_gene(table.dropna())


@cached_table
def vogelstein() -> pd.DataFrame:
    """By gene: role, `oncogene` or `tumour suppressor`, for the 125 genes of Vogelstein et al. (2013)."""
    files = {"oncogene": "genes/oncogenes", "tumour suppressor": "genes/tumour_suppressors"}
    lists = [pd.read_csv(fetch(name), names=["gene"]).assign(role=role) for role, name in files.items()]
    return by_gene(pd.concat(lists, ignore_index=True))


@cached_table
def bailey() -> pd.DataFrame:
    """Driver genes of Bailey et al. (2018): gene, cancer_type (a TCGA code, or PANCAN)."""
    table = read_supplement("genes/bailey", sheet_name="Table S1", header=3)
    return pd.DataFrame({"gene": resolve_listed(table.Gene), "cancer_type": table.Cancer})


@cached_table
def dietlein() -> pd.DataFrame:
    """Driver genes of Dietlein et al. (2020): gene."""
    table = read_supplement("genes/dietlein", sheet_name="Supplementary Table 4")
    return resolve_listed(table.Gene.astype(str)).to_frame()


@cached_table
def intogen() -> pd.DataFrame:
    """Driver genes of IntOGen (2020): gene, in_census (the Cancer Gene Census flag)."""
    table = pd.read_csv(fetch("genes/intogen"), sep="\t").drop_duplicates("SYMBOL", ignore_index=True)
    return pd.DataFrame({"gene": resolve_listed(table.SYMBOL), "in_census": table.CGC_GENE})


@cached_table
def drivers_by_cancer_type() -> pd.DataFrame:
    """Bailey's and IntOGen's drivers: gene, cancer_type (TCGA's code where there is one, else IntOGen's)."""
    table = pd.read_csv(fetch("genes/intogen"), sep="\t", usecols=["SYMBOL", "COHORT", "CANCER_TYPE"])
    tcga = table[table.COHORT.str.startswith("TCGA_WXS_")]
    codes = dict(zip(tcga.CANCER_TYPE, tcga.COHORT.str.removeprefix("TCGA_WXS_"), strict=True))
    columns = {"gene": resolve_listed(table.SYMBOL), "cancer_type": table.CANCER_TYPE.replace(codes)}
    return pd.concat([bailey(), pd.DataFrame(columns)]).drop_duplicates(ignore_index=True)


@cached_table
def listed_hotspots() -> pd.DataFrame:
    """Every residue of cancerhotspots.org v2: gene, residue, inframe (it is in a run that indels strike)."""
    table = pd.read_csv(fetch("drive/cancerhotspots"), sep="\t", dtype={"Amino_Acid_Position": str})
    ends = table.Amino_Acid_Position.str.split("-")
    columns = {
        "gene": resolve_listed(table.Hugo_Symbol),
        "residue": [range(int(run[0]), int(run[-1]) + 1) for run in ends],
        "inframe": table.Indel_Size.notna(),
    }
    residues = pd.DataFrame(columns).explode("residue").astype({"residue": int})
    return residues.drop_duplicates(ignore_index=True)


@cached_table
def panel(name: str) -> pd.DataFrame:
    """The genes of a cBioPortal panel file: `msk/panel_341`, `msk/panel_410` or `ding/panel`."""
    fields = dict(line.split(":", 1) for line in fetch(name).read_text().splitlines() if line)
    symbols = pd.Series(fields["gene_list"].split())
    if name.startswith("msk/"):
        # These files give MLL2 its other meaning. The study's MLL2 calls are all on chromosome 12.
        symbols = symbols.replace("KMT2B", "KMT2D")
    return resolve_listed(symbols).drop_duplicates(ignore_index=True).to_frame()
