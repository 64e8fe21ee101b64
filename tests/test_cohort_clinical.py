"""Clinical tables, and numbers as they are typed."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from driverlab import Cohort, InputError
from driverlab.cohort.clinical import read_survival
from driverlab.formats.text import to_numbers

SAMPLES = pd.DataFrame({"patient": ["NA", "007", "TCGA-AB-0003"]}, ["S1", "S2", "TCGA-AB-0003-01A"])
COHORT = Cohort(pd.DataFrame(), SAMPLES, "GRCh37", pd.DataFrame())


def survival(text, tmp_path):
    (tmp_path / "clinical.txt").write_text(text)
    return read_survival(tmp_path / "clinical.txt", COHORT)[0]


@pytest.mark.parametrize(
    "text",
    [
        "#Patient Identifier\tOverall Survival Status\tOverall Survival (Months)\n#STRING\tSTRING\tNUMBER\n"
        "PATIENT_ID\tOS_STATUS\tOS_MONTHS\nNA\t1:DECEASED\t48\n007\t0:LIVING\t1.5\nother\t1:DECEASED\t3\n",
        "Title\n\nSample;Vital status;Survival (months)\nS1;Dead;48\nS2;alive;1,5\nTCGA.AB.0003;NA;NA\n",
        "id,OS,OS.time\nS1,1,1461\nS2,0,45.656\nS2,0,45.656\nTCGA-AB-0003,0,-4\n",
        "id,status,OS (years)\nS1,1.0,4\nS2,0.0,0.125\n",
        "submitter_id,vital_status,days_to_death,days_to_last_follow_up\n"
        "NA,Dead,1461,200\n007,Alive,'--,45.656\n"
        "TCGA-AB-0003,Dead,[Not Available],9\n",
    ],
)
def test_status_and_time_in_any_spelling(text, tmp_path):
    table = survival(text, tmp_path)
    assert table.event.to_dict() == {"NA": 1, "007": 0}
    assert table.months.tolist() == pytest.approx([48, 1.5], abs=1e-4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("patient,OS_STATUS,OS_MONTHS\n7,1,3\n", "No id in column 'patient'"),
        ("patient,status,months\n007,2,3\nNA,1,3\n", "Column 'status', row 2: '2'"),
        ("patient,status,time\n007,1,30\n", "Column 'time' could hold days, months"),
        ("patient,status,OS_MONTHS\n007,1,3000\n", "cannot be months"),
        ("patient,status,OS_MONTHS\n007,1,>60\n", "Column 'OS_MONTHS', row 2"),
        ('patient,status,OS_DAYS\n007,1,"1,234"\n', "decimal or a thousands comma"),
        ("patient,status,months\n007,1,3\n007,0,3\n", "disagree"),
        ("patient,age,months\n007,1,3\n", "no column of survival status"),
        ("patient,status,age\n007,1,3\n", "no column of survival time"),
    ],
)
def test_messages_name_the_column(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        survival(text, tmp_path)


@given(st.lists(st.floats(-1e7, 1e7), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_numbers_in_any_locale(values, marks):
    written = [f"{value:,.2f}".translate(str.maketrans(",.", marks)) for value in values]
    numbers = to_numbers(pd.Series([*written, "n/a"]))
    np.testing.assert_allclose(numbers, [*values, np.nan], atol=0.006)
