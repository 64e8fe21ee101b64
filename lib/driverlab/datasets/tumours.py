"""Somatic calls of TCGA and MSK-IMPACT, as tables that `cohort.builtin` turns into cohorts."""

import pandas as pd

from driverlab.datasets.cache import cached_table
from driverlab.datasets.fetch import fetch
from driverlab.datasets.r_files import read_maftools, read_r_table
from driverlab.errors import InputError

MC3_COHORTS = "ACC BLCA BRCA CHOL DLBC ESCA GBM KICH KIRC LAML LGG LIHC MESO OV PRAD READ THCA UVM".split()  # noqa: SIM905
# Uncurated calls, with the artefacts that users' files have. Each has a list of drivers in the benchmark.
FIREHOSE_COHORTS = [f"{code}_firehose" for code in ("ACC", "COAD", "LUSC", "PAAD", "STAD", "UCEC")]
STUDIES = [*MC3_COHORTS, *FIREHOSE_COHORTS, "LUAD_firehose"]
CALL_COLUMNS = {
    "Tumor_Sample_Barcode": "sample",
    "Hugo_Symbol": "gene",
    "Chromosome": "chrom",
    "Start_Position": "pos",
    "Reference_Allele": "ref",
    "Tumor_Seq_Allele2": "alt",
    "Variant_Classification": "variant_class",
    "HGVSp_Short": "protein_change",
    "Protein_Change": "protein_change",
}
# OncoTree codes by TCGA study. CANCER_TYPE would pool LUAD with LUSC, and GBM with LGG.
ONCOTREE_CODES = {
    "ACC": "ACC",
    "BLCA": "BLCA",
    "BRCA": "IDC ILC MDLC BRCA BRCANOS BRCNOS IMMC MBC",
    "CESC": "CESC ECAD CEAS",
    "CHOL": "CHOL IHCH EHCH",
    "COADREAD": "COAD READ COADREAD MACR",
    "DLBC": "DLBCL DLBCLNOS",
    "ESCA": "ESCA ESCC GEJ",
    "GBM": "GB GBM GSARC",
    "HNSC": "HNSC OCSC OPHSC LXSC HPHSC",
    "KICH": "CHRCC",
    "KIRC": "CCRCC",
    "KIRP": "PRCC",
    "LGG": "ASTR AASTR ODG AODG OAST AOAST",
    "LIHC": "HCC",
    "LUAD": "LUAD",
    "LUSC": "LUSC",
    "MESO": "PLMESO PLEMESO PLBMESO PLSMESO",
    "OV": "HGSOC SOC",
    "PAAD": "PAAD",
    "PCPG": "PHC PGNG",
    "PRAD": "PRAD",
    "SARC": "LMS ULMS DDLS MFH MFS SYNS MPNST",
    "SKCM": "SKCM",
    "STAD": "STAD DSTAD TSTAD ISTAD MSTAD SSRCC",
    "TGCT": "SEM MGCT NSGCT EMBCA TT TYST",
    "THCA": "THPA",
    "THYM": "THYM",
    "UCEC": "UEC USC UCEC",
    "UCS": "UCS",
    "UVM": "UM",
}


def tidy_calls(maf: pd.DataFrame) -> pd.DataFrame:
    """A MAF's core columns under their short names: what all built-in tables of calls share."""
    calls = maf[[column for column in CALL_COLUMNS if column in maf]].rename(columns=CALL_COLUMNS)
    text = {column: "string[pyarrow]" for column in calls if column != "pos"}
    return calls.astype({**text, "pos": float}).astype({"pos": "Int64"})


@cached_table
def tcga_calls(study: str) -> pd.DataFrame:
    """GRCh37 calls of one of `STUDIES`.

    Beside the core columns: flags (MC3's FILTER, such as `wga`), common (flagged as common in ExAC) and
    population_frequency (1000 Genomes; BLCA and BRCA have this, and no flags).
    """
    if study not in STUDIES:
        raise InputError(f"study must be one of {', '.join(STUDIES)}, not {study!r}.")
    maf = read_maftools(fetch(f"tcga/{study}"), [*CALL_COLUMNS, "FILTER", "GMAF"])
    absent = pd.Series("", maf.index)
    flags = maf.get("FILTER", absent).fillna("").replace("PASS", "")
    frequency = maf.get("GMAF", absent).str.extract(r":([\d.e-]+)")[0].astype(float)
    common = flags.str.contains("common_in_exac")
    return tidy_calls(maf).assign(flags=flags, common=common, population_frequency=frequency)


@cached_table
def msk_calls() -> pd.DataFrame:
    """GRCh37 calls of MSK-IMPACT (2017), which has almost no silent ones."""
    return tidy_calls(read_r_table(fetch("msk/mutations")))


@cached_table
def msk_samples() -> pd.DataFrame:
    """By sample: patient, panel, is_primary, oncotree_code, cancer_type (a TCGA study, where one fits)."""
    table = pd.read_csv(fetch("msk/samples"), sep="\t", skiprows=4, index_col="SAMPLE_ID")
    studies = {code: study for study, codes in ONCOTREE_CODES.items() for code in codes.split()}
    return pd.DataFrame(
        {
            "patient": table.PATIENT_ID,
            "panel": table.index.str[-3:].map({"IM3": "msk/panel_341", "IM5": "msk/panel_410"}),
            "is_primary": table.SAMPLE_TYPE == "Primary",
            "oncotree_code": table.ONCOTREE_CODE,
            "cancer_type": table.ONCOTREE_CODE.map(studies),
        }
    ).rename_axis("sample")
