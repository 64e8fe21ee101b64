"""`driverlab run`, on small notebooks written here."""

import subprocess
import sys

import nbformat
import pandas as pd
import pytest

from driverlab.claims import published, read_ledger
from driverlab.datasets.fetch import manifest
from driverlab.run import committed
from driverlab.run.cli import main

CLAIM = published().index[0]
PAGE = "from driverlab.page import Page\nimport pandas as pd\npage = Page('01', profile, data)"
RESULTS = f"page.table(pd.DataFrame([1]), 'result')\npage.claim({CLAIM!r}, 7 + seed, 'test')\npage.verdicts()"
DECLARED = (
    'name: str = "x"\nfast: bool = True\nrate: float = 0.5\ntable: str = ""\nk: int = 2  # one of: 2, 3'
)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out {1}"


def run(out, *arguments):
    return main(["run", "--out", str(out), *arguments])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-p sead 1", "Did you mean seed?"),
        ("-p seed one", "seed must be a whole number"),
        ("-p seed 1.5", "seed must be a whole number"),
        ("-p seed -1", "seed must be a whole number"),
        ("-p rate nan", "rate must be a number"),
        ("-p fast maybe", "true or false"),
        ("-p k 4", "one of 2, 3"),
        ("-p table absent.csv", "no file or folder 'absent.csv'"),
        ("-p profile quick", "--profile quick"),
        ("09", "no notebook '09'"),
        ("--jobs 0", "--jobs"),
        ("--check --profile quick", "default profile"),
        ("--publish -p seed 1", "no -p"),
    ],
)
def test_a_bad_argument_is_refused_before_anything_runs(write_notebook, out, capsys, arguments, message):
    write_notebook("01_a", parameters=DECLARED)
    assert run(out, *arguments.split()) == 2
    assert message in capsys.readouterr().err
    assert not out.exists()


@pytest.mark.parametrize("name", ["007", 'é "\\n\n{0}'])
def test_parameters_arrive_with_their_declared_types(write_notebook, out, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_text("mine")
    check = f"assert (name, fast, k, open(table).read()) == ({name!r}, False, 3, 'mine')"
    write_notebook("01_a", check, parameters=DECLARED)
    assert run(out, "-p", "name", name, *"-p fast FALSE -p k 3 -p table mine.csv".split()) == 0  # noqa: SIM905


def test_a_failure_is_named_the_others_run_and_no_stale_result_stays(
    write_notebook, out, capsys, monkeypatch
):
    monkeypatch.setenv("DRIVERLAB_JOBS", "1")  # restored afterwards, since --jobs sets it
    write_notebook("01_a", PAGE, RESULTS)
    assert run(out) == 0
    assert list(read_ledger(out / "claims.tsv").measured) == ["7"]
    assert 'href="notebooks/01_a.html#results"' in (out / "index.html").read_text()
    (out / "tables" / "mine.tsv").write_text("mine")

    write_notebook("01_a", PAGE, RESULTS, "raise KeyError('<boom>')")
    write_notebook("02_b", "import os\nos._exit(1)")
    write_notebook("03_c", "print(6 * 7)")
    write_notebook("04_d")
    assert run(out, "--jobs", "2") == 1
    errors = capsys.readouterr().err
    assert "01_a failed in cell [4] `raise KeyError('<boom>')`: KeyError" in errors
    assert "02_b lost its kernel" in errors
    assert nbformat.read(out / "notebooks/03_c.ipynb", 4).cells[-1].outputs[0].text == "42\n"
    assert read_ledger(out / "claims.tsv").empty
    assert [path.name for path in (out / "tables").iterdir()] == ["mine.tsv"]
    assert "&lt;boom&gt;" in (out / "index.html").read_text()


def test_a_file_of_the_users_is_never_replaced(write_notebook, out, capsys):
    write_notebook("01_a")
    out.mkdir()
    (out / "index.html").write_text("mine")
    assert run(out) == 2
    assert "not written by driverlab" in capsys.readouterr().err
    assert (out / "index.html").read_text() == "mine"


def test_an_earlier_output_given_as_input_is_never_replaced(write_notebook, out, capsys):
    write_notebook("01_a", parameters=DECLARED)
    out.mkdir()
    (out / "claims.tsv").write_text("earlier")
    (out / ".driverlab.json").write_text('{"format": 1, "files": ["claims.tsv"]}')
    assert run(out, "-p", "table", str(out / "claims.tsv")) == 2
    assert "is an input" in capsys.readouterr().err
    assert (out / "claims.tsv").read_text() == "earlier"


@pytest.fixture
def needs_a_file(write_notebook, tmp_path, monkeypatch):
    monkeypatch.setenv("DRIVERLAB_CACHE", str(tmp_path / "empty cache"))
    write_notebook("01_a", PAGE, RESULTS, needs=["genes/oncogenes"], parameters=DECLARED)


def test_without_the_real_data_a_run_says_so_first_and_last(needs_a_file, out, capsys):
    assert run(out) == 0
    lines = capsys.readouterr().out.splitlines()
    assert "SIMULATED" in lines[0] and "SIMULATED" in lines[-1]
    assert [path.name for path in out.iterdir()] == ["simulated"]
    assert list(read_ledger(out / "simulated/claims.tsv").verdict) == [""]
    assert all("SIMULATED" in page.read_text() for page in out.rglob("*.html"))


@pytest.mark.parametrize("arguments", [["--data", "real"], ["--check"], ["-p", "table", __file__]])
def test_some_runs_never_fall_back(needs_a_file, out, capsys, arguments):
    assert run(out, *arguments) == 2
    assert "Could not get genes/oncogenes" in capsys.readouterr().err


def test_a_failed_checksum_never_falls_back(needs_a_file, out, tmp_path, capsys):
    wrong = tmp_path / "no mirror" / manifest().path["genes/oncogenes"]
    wrong.parent.mkdir(parents=True)
    wrong.write_text("wrong")
    assert run(out) == 2
    assert "checksum" in capsys.readouterr().err


def test_check_names_a_claim_that_moved_since_publishing(write_notebook, out, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(committed, "PROJECT", tmp_path / "project")
    monkeypatch.setattr(committed, "LEDGER", tmp_path / "project" / "claims.tsv")
    path = write_notebook("01_a", PAGE, RESULTS)
    assert run(out, "--publish") == 0
    notebook = nbformat.read(path, 4)
    assert notebook.cells[-1].outputs
    assert notebook.metadata.driverlab.outputs_from == committed.code_digest(notebook)
    assert run(out, "--check", "-p", "seed", "1") == 1
    assert f"moved: {CLAIM}: 7 " in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new", "moved"),
    [("0.8312", "0.8313", False), ("0.8312", "0.836", True), ("5265", "5264", True), ("", "0.5", True)]
    + [("1e-30", "1e-20", True), ("TP53", "TP53", False), ("TP53", "KRAS", True)],
)
def test_what_counts_as_moved(old, new, moved):
    before, after = (
        pd.DataFrame([{"id": "a", "paper": "p", "measured": m, "verdict": "v"}]) for m in (old, new)
    )
    assert bool(committed.moved_claims(after, before)) == moved


def test_help_imports_nothing_heavy():
    code = "import sys, driverlab.run.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
