"""The figures and text of a report on a user's cohort."""

import io

import numpy as np
import pandas as pd
from bs4 import BeautifulSoup
from hypothesis import example, given
from hypothesis import strategies as st
from nbconvert.filters import markdown2html

from driverlab import read_cohort
from driverlab.page.sections import literal
from driverlab.plots.cohort import oncoplot, spectrum

ODD = r"$\frac$"  # matplotlib would fail on it as a formula
CALLS = pd.DataFrame(
    {
        "sample": ["A", "B", "B", "B"],
        "gene": [ODD, ODD, ODD, "G2"],
        "chrom": "1",
        "pos": [10, 20, 30, 40],
        "ref": list("CGGA"),
        "alt": list("TAAC"),
        "variant_class": "Missense_Mutation",
    }
)


@given(st.text("ab*_`$<>&[]()#!|\\:/~=", min_size=1))
@example("<script>alert(1)</script> $x$ [a](b)")
def test_names_stay_text(name):
    paragraph = BeautifulSoup(markdown2html(literal(name)), "html.parser").p
    assert paragraph.text == name and not paragraph.find()


def test_oncoplot_counts_unmutated_tumours():
    figure = oncoplot(read_cohort(CALLS, samples=list("ZYAB")), ["G2", ODD])
    figure.savefig(io.BytesIO())
    ax = figure.axes[0]
    assert [label.get_text() for label in ax.get_yticklabels()] == [f"{ODD}  50%", "G2  25%"]
    assert (np.asarray(ax.images[0].get_array()) > 0).tolist() == [[1, 1, 0, 0], [1, 0, 0, 0]]


def test_spectrum_joins_the_two_strands():
    assert [bar.get_height() for bar in spectrum(CALLS).axes[0].patches] == [0.75, 0, 0, 0, 0, 0.25]
