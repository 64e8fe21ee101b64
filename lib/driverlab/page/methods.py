"""A methods paragraph for a cohort paper, from the parts of the report that really ran."""

from collections.abc import Collection

from driverlab.cohort.model import Cohort
from driverlab.models import likely_drivers
from driverlab.paths import versions

# By part, in the order of the paragraph: its sentences, with fields for the settings.
SENTENCES = {
    "genes": (
        "Driver genes were called with its combined test, which joins mutation burden, excess of truncating "
        "mutations and clustering, against a background for each gene and tumour. The background uses the "
        "covariates of MutSigCV (Lawrence et al. 2013) and dNdScv (Martincorena et al. 2017) and the site "
        "counts of DriverML (Han et al. 2019). Hypermutated tumours (n = {hypermutated:,}), common variants, "
        "and sites that recurred as artefacts do were left out, except at the hot spots of "
        "cancerhotspots.org (Chang et al. 2018). Genes with a Benjamini-Hochberg q < {fdr:g} were called. "
        "dN/dS ratios have 95% intervals. Roles were inferred from the mutations. Known drivers are those "
        "of IntOGen (Martínez-Jiménez et al. 2020) or Bailey et al. (2018)."
    ),
    "hotspots": "Hot spots were codons mutated more than their gene's rate explains, at q < {fdr:g}.",
    "variants": (
        "Missense variants were scored from conservation, amino-acid change, protein domain and recurrence "
        "in TCGA (Ellrott et al. 2018) and MSK-IMPACT (Zehir et al. 2017), by a model trained on the labels "
        "of Brown et al. (2019). A score of {high_score:g} or more counted as high."
    ),
    "alphamissense": "AlphaMissense (Cheng et al. 2023) was blended in, and used alone in other genes.",
    "nbdriver": "Variants were also scored by a reimplementation of NBDriver (Banerjee et al. 2021).",
    "drive": "Variants were also scored by a reimplementation of DRIVE (Akbar et al.).",
    "somatic_svm": "Variants were also scored by a reimplementation of the SVM of Feizi et al. (2022).",
    "pathways": (
        "Pathways of KEGG (2019) and Reactome (2016), without their disease classes, were tested by the "
        "hypergeometric test against the sequenced genes."
    ),
    "survival": (
        "Each gene with five or more carriers was tested for a link with {endpoint} survival by a log-rank "
        "test adjusted for {adjusted}, within cancer types and panels where there were several, with "
        "Benjamini-Hochberg correction. Hazard ratios are from Cox models in lifelines {lifelines} "
        "(Davidson-Pilon 2019)."
    ),
}


def methods_paragraph(
    cohort: Cohort, parts: Collection[str], fdr: float, endpoint: str = "", adjust: Collection[str] = ()
) -> str:
    """`parts` are the keys of `SENTENCES` that gave a result."""
    numbers = versions()
    opening = (
        f"Somatic mutations of {len(cohort.samples):,} tumours ({coverage(cohort)}; {cohort.build}) were "
        f"analysed with driverlab {numbers['driverlab']} (Python {numbers['Python']}, NumPy "
        f"{numbers['numpy']}, SciPy {numbers['scipy']}, pandas {numbers['pandas']}). Of "
        f"{len(cohort.mutations) + len(cohort.dropped):,} calls, {len(cohort.mutations):,} were kept."
    )
    settings = {
        "fdr": fdr,
        "hypermutated": cohort.sample_table.hypermutated.sum(),
        "high_score": likely_drivers.HIGH_SCORE,
        "endpoint": endpoint,
        "adjusted": ", ".join(["mutation burden", *adjust]),
        "lifelines": numbers["lifelines"],
    }
    return " ".join(
        [opening, *(text.format(**settings) for part, text in SENTENCES.items() if part in parts)]
    )


def coverage(cohort: Cohort) -> str:
    """Such as `100 exomes, 1,183 on a panel of 410 genes`."""
    groups = []
    for name, tumours in cohort.panel_of.value_counts().items():
        if name in cohort.panels:
            groups.append(f"{tumours:,} on a panel of {len(cohort.panels[name]):,} genes")
        else:
            groups.append(f"{tumours:,} exomes" if cohort.panels else "exomes")
    return ", ".join(groups)
