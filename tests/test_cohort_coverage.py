"""Who was sequenced for what, who is related, and who is hypermutated."""

import pandas as pd

from driverlab import Cohort
from driverlab.cohort.model import EXOME


def test_exomes_and_panels_side_by_side():
    samples = pd.DataFrame({"panel": ["small", EXOME, "large", "small"]}, list("ABCD"))
    mutations = pd.DataFrame({"sample": ["A", "B"], "gene": ["TP53", "TTN"]})
    panels = {"small": ["TP53"], "large": ["KRAS", "TP53"]}
    cohort = Cohort(mutations, samples, "GRCh37", pd.DataFrame(), panels)
    genes = ["TTN", "KRAS", "TP53", "KRAS"]
    assert cohort.sequenced(genes).loc["C"].tolist() == [False, True, True, True]
    assert cohort.sequenced(genes).sum().tolist() == cohort.tumours_sequenced(genes).tolist() == [1, 2, 4, 2]
    assert cohort.genes is None and cohort.with_samples("AD").genes == ["TP53"]
    assert cohort.with_samples("B").panels == {}
    assert cohort.with_genes(["TTN", "TP53"]).tumours_sequenced(genes).tolist() == [1, 0, 4, 0]
