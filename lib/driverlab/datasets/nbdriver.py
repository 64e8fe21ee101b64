"""The training, test and validation sets of Banerjee et al. (2021), on GRCh37's forward strand.

In every table `label` is 1 for a driver and 0 for a passenger, and `window` holds the 21 reference bases
centred on the mutation.
"""

from itertools import permutations

import pandas as pd

from driverlab.datasets.cache import cached_table
from driverlab.datasets.fetch import fetch
from driverlab.datasets.symbols import resolve_symbols

_ALLELES_OF_TYPE = pd.DataFrame(permutations("ACGT", 2), index=range(1, 13), columns=["ref", "alt"])
_COMPLEMENT = str.maketrans("ACGT", "TGCA")
TOOLS = {
    "NBDriver_int": "NBDriver",
    "NBDriver_nbd_only": "Neighbourhood only",
    "Mutation_Taster": "Mutation Taster",
    "FATHMM_cancer": "FATHMM cancer",
    "CHASMplus": "CHASMplus",
    "Condel": "Condel",
    "FATHMM_missense": "FATHMM missense",
    "PROVEAN": "PROVEAN",
    "SIFT": "SIFT",
    "PolyPhen2": "PolyPhen-2",
    "MutationAssessor": "Mutation Assessor",
    "VEST": "VEST",
    "Candraplus": "CanDrA+",
}
# The authors scaled each to run from 0 to 1 in their training set.
DESCRIPTIVE_FEATURES = [
    "GERP",
    "UniprotDOM_PostModEnz",
    "ExonSnpDensity",
    "HMMPHC",
    "MGARelEntropy",
    "HMMRelEntropy",
    "PredBFactorM",
    "PredRSAE",
    "PredBFactorS",
    "AABLOSUM",
    "AAGrantham",
    "AAEx",
    "HMMEntropy",
    "MGAEntropy",
    "UniprotREGIONS",
    "ExonConservation",
    "PredRSAB",
    "PredStabilityL",
    "PredStabilityH",
    "AAMJ",
    "VEST",
    "CHASM",
]


def _read(name: str) -> pd.DataFrame:
    return pd.read_csv(fetch(f"nbdriver/{name}"), sep="\t", encoding="latin-1", dtype={"Chromosome": str})


def _mutations(genes: pd.Series, changes: pd.Series, sites: pd.Series, windows: pd.Series) -> pd.DataFrame:
    """`sites` reads like `chr7:140453145-140453145_AT`."""
    site = sites.str.extract(r"chr(?P<chrom>\w+):(?P<pos>\d+)-\d+_(?P<ref>[ACGT])(?P<alt>[ACGT])")
    table = site.astype({"pos": int}).assign(window=windows, protein_change=changes)
    table.insert(0, "gene", resolve_symbols(genes, table.chrom))
    table["residue"] = changes.str[1:-1].astype(int)
    return table.assign(codon=table.gene + ":" + table.residue.astype(str))


def _on_forward_strand(table: pd.DataFrame) -> pd.DataFrame:
    """Two validation sets give some alleles on the gene's strand; the window's centre tells which."""
    reverse = table.ref != table.window.str[10]
    alleles = {
        name: table[name].mask(reverse, table[name].str.translate(_COMPLEMENT)) for name in ("ref", "alt")
    }
    return table.assign(**alleles)


@cached_table
def brown() -> pd.DataFrame:
    """Brown et al. (2019): gene, chrom, pos, ref, alt, window, protein_change, residue, codon, label.

    `protein_change` reads like `F595L`, and `codon` like `BRAF:595`.
    """
    table = _read("brown")
    return _mutations(table.Real_id, table.Real_mut, table.match_pos, table.new_nbd).assign(
        label=table.Label - 1
    )


@cached_table
def brown_reduced() -> pd.DataFrame:
    """The rows of `brown` that are not in `martelotto`, in the order of their `descriptive_features`."""
    rows = pd.Index(_read("brown").match_pos).get_indexer(_read("brown_reduced").match_pos)
    return brown().iloc[rows].reset_index(drop=True)


@cached_table
def martelotto() -> pd.DataFrame:
    """Martelotto et al. (2014), with the columns of `brown`."""
    table, windows = _read("martelotto"), _read("martelotto_windows")
    return _mutations(table.Gene, table["AA.change"], table.Position, windows.new_nbd).assign(
        label=windows.Label - 1
    )


@cached_table
def martelotto_calls() -> pd.DataFrame:
    """Row by row with `martelotto`, the calls of the authors' two models and of 11 tools: 1 for a driver."""
    return _read("martelotto_calls")[list(TOOLS)].rename(columns=TOOLS) - 1


@cached_table
def known_drivers(name: str) -> pd.DataFrame:
    """The drivers of `cmc`, `cgi` or `rheinbay`, which come without genes: chrom, ref, alt, window, label."""
    table = _read(f"{name}_windows")
    ref, alt = table.Type.map(_ALLELES_OF_TYPE.ref), table.Type.map(_ALLELES_OF_TYPE.alt)
    drivers = pd.DataFrame({"chrom": table.Chromosome, "ref": ref, "alt": alt, "window": table.new_nbd})
    return _on_forward_strand(drivers).assign(label=table.Label - 1)


@cached_table
def rare_drivers() -> pd.DataFrame:
    """Mao et al. (2013), with the columns of `brown`, tissue (GBM or OV), and the calls of three tools."""
    table = _read("rare")
    drivers = _on_forward_strand(_mutations(table.gene, table.Protein_change, table.match_pos, table.nbd))
    calls = {
        "NBDriver": table.NBDriver_int == 2,
        "Mutation Taster": table.MutationTaster.isin(["A", "D"]),  # disease causing, known or predicted
        "Condel": table.Condel == "D",
    }
    return drivers.assign(label=1, tissue=table.Tissue).join(pd.DataFrame(calls).astype(int))


@cached_table
def descriptive_features(name: str) -> pd.DataFrame:
    """The `DESCRIPTIVE_FEATURES`, row by row with the set of that name.

    `name` is `brown_reduced`, `martelotto`, `cmc`, `cgi`, `rheinbay` or `rare`.
    """
    table = pd.read_csv(fetch(f"nbdriver/{name}_features"))
    return table.rename(columns={"GERP.._RS": "GERP", "Cancer_driver_score_oneminuschasm": "CHASM"})


@cached_table
def authors_distances() -> pd.DataFrame:
    """The authors' 30 runs of the density experiment: window, contrast (true or random labels), distance."""
    files = {"true labels": "js_published", "random labels": "js_published_random"}
    runs = pd.concat(
        [_read(name).assign(contrast=contrast) for contrast, name in files.items()], ignore_index=True
    )
    return runs.rename(columns={"Window_Size": "window", "JS_distance": "distance"})[
        ["window", "contrast", "distance"]
    ]


def described(name: str) -> pd.DataFrame:
    """A set of mutations, named as for `descriptive_features`, with those features as further columns."""
    loaders = {"brown_reduced": brown_reduced, "martelotto": martelotto, "rare": rare_drivers}
    mutations = loaders[name]() if name in loaders else known_drivers(name)
    return mutations.join(descriptive_features(name))


def validation_drivers() -> pd.DataFrame:
    """All five sets of drivers, `described`, with source and in_training (the SNV is in `brown_reduced`)."""
    sets = [described(name).assign(source=name) for name in ("cmc", "cgi", "rheinbay")]
    table = pd.concat([*sets, described("rare").rename(columns={"tissue": "source"})], ignore_index=True)
    snv = ["chrom", "window", "alt"]  # three of the sets have no positions
    known = pd.MultiIndex.from_frame(table[snv]).isin(pd.MultiIndex.from_frame(brown_reduced()[snv]))
    return table.assign(source=table.source.str.lower(), in_training=known)
