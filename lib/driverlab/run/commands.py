"""What `driverlab run`, `cohort` and `fetch` do."""

import os
import sys
from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path

import nbformat
import pandas as pd
from tqdm import tqdm

from driverlab.claims import CONCLUSION_COLUMNS, LEDGER_COLUMNS, read_ledger
from driverlab.datasets.fetch import fetch_all, names_matching
from driverlab.errors import DataUnavailable, InputError
from driverlab.parallel import local_workers
from driverlab.paths import IN_CHECKOUT, cache_folder
from driverlab.run import committed, report
from driverlab.run.execute import Outcome, execute_all
from driverlab.run.folder import OutputFolder
from driverlab.run.notebooks import Notebook, Value, parse_parameters, select

FALLBACK = "The real data could not be fetched, so this run is on SIMULATED data and gives no verdicts."


def run(arguments: Namespace) -> int:
    notebooks = select(arguments.notebooks)
    values = parse_parameters(notebooks, arguments.parameters)
    _check_committed_options(arguments)
    _choose_workers(arguments)
    inputs = _input_paths(notebooks, values)
    data = arguments.data or "real"
    out = arguments.out or Path("results" if data == "real" else "results/simulated")
    fell_back = False
    try:
        fetch_all(_needs(notebooks) if data == "real" else [])
    except DataUnavailable as error:
        if arguments.data or inputs or arguments.publish or arguments.check:
            raise
        _tell(f"{FALLBACK}\n{error}")
        data, out, fell_back = "simulated", out / "simulated", True

    folder = OutputFolder(out)
    folder.clear([notebook.number for notebook in notebooks], inputs)
    settings: dict[str, Value] = {"profile": arguments.profile, "data": data}
    jobs, outcomes = [(notebook, settings | values[notebook.number]) for notebook in notebooks], []
    for outcome in execute_all(jobs, _share_cores(notebooks, arguments)):
        outcomes.append(_store(outcome, folder))
        folder.add(f"notebooks/{outcome.notebook.name}.html", report.notebook_page(outcome, notebooks))
    outcomes.sort(key=lambda outcome: outcome.notebook.number)
    ledger = pd.DataFrame([row for outcome in outcomes for row in outcome.claims], columns=LEDGER_COLUMNS)
    folder.add("claims.tsv", ledger.to_csv(sep="\t", index=False))
    conclusions = pd.DataFrame(
        [row for outcome in outcomes for row in outcome.conclusions], columns=CONCLUSION_COLUMNS
    )
    folder.add("conclusions.tsv", conclusions.to_csv(sep="\t", index=False))
    shown = {**settings, "seed": 0} | dict(arguments.parameters)
    index = folder.add("index.html", report.index_page(outcomes, shown))

    problems = [outcome.failure for outcome in outcomes if outcome.failure]
    if arguments.check:
        moved = committed.moved_claims(ledger, read_ledger(committed.LEDGER))
        problems += [f"moved: {line}" for line in moved]
        _tell(f"{len(moved)} of {len(ledger)} claims moved from the committed ledger.")
    if arguments.publish and not problems:
        committed.publish(outcomes, ledger, folder.path)
        _tell("Refreshed the committed notebooks, figures and ledger.")
    for problem in problems:
        _tell(problem, error=True)
    _tell(f"Report: {index}" + (f"\n{FALLBACK}" if fell_back else ""))
    return 1 if problems else 0


def cohort(arguments: Namespace) -> int:
    (notebook,) = select(["06"])
    files = {
        name: getattr(arguments, name) for name in ("mutations", "clinical", "samples", "genes", "genome")
    }
    if "" in files.values():  # an unset shell variable must not bring up the built-in cohort
        raise InputError("A file name is empty.")
    given = [*([name, path] for name, path in files.items() if path), *arguments.parameters]
    values = parse_parameters([notebook], given)
    _choose_workers(arguments)
    folder = OutputFolder(
        arguments.out or Path("results") / f"cohort-{Path(arguments.mutations).absolute().name}"
    )
    # Everything is fetched up front, so that no request depends on what is in the user's file.
    fetch_all(notebook.needs)
    folder.clear([notebook.number], _input_paths([notebook], values))
    (outcome,) = (_store(outcome, folder) for outcome in execute_all([(notebook, values[notebook.number])]))
    if outcome.input_error:
        raise InputError(outcome.input_error)
    index = folder.add("index.html", report.cohort_page(outcome, {"seed": 0, **dict(given)}))
    if outcome.failure:
        _tell(outcome.failure, error=True)
    _tell(f"Report: {index}")
    return 1 if outcome.failure else 0


def fetch(arguments: Namespace) -> int:
    names = _needs(select(arguments.notebooks)) if arguments.notebooks else names_matching("*")
    fetch_all(names, arguments.mirror)
    if arguments.mirror:
        _tell(f"{len(names)} files checked. To use them, set DRIVERLAB_MIRROR={arguments.mirror.absolute()}")
    else:
        _tell(f"{len(names)} files checked, in {cache_folder()}")
    return 0


def _store(outcome: Outcome, folder: OutputFolder) -> Outcome:
    name = outcome.notebook.name
    for path in outcome.files:
        folder.add(f"{path.parent.name}/{path.name}", path)
    folder.add(f"notebooks/{name}.ipynb", nbformat.writes(outcome.executed))
    _tell(f"{name} {'FAILED after' if outcome.failure else 'done in'} {outcome.seconds:.0f} s")
    return outcome


def _share_cores(notebooks: list[Notebook], arguments: Namespace) -> int:
    """How many notebooks to run at once. Two, with half the cores each, overlap their serial steps.

    That pays only among several: alone, or in a full run, notebook 01 would wait on its half.
    """
    cores = local_workers()
    if cores < 2 or len(notebooks) < 4 or arguments.profile == "full":
        return 1
    os.environ["DRIVERLAB_JOBS"] = str(cores // 2)
    return 2


def _needs(notebooks: list[Notebook]) -> list[str]:
    return sorted({name for notebook in notebooks for name in notebook.needs})


def _input_paths(notebooks: list[Notebook], values: dict[str, dict[str, Value]]) -> list[Path]:
    return [
        Path(str(value))
        for notebook in notebooks
        for name, value in values[notebook.number].items()
        if value and notebook.parameters[name].is_path
    ]


def _check_committed_options(arguments: Namespace) -> None:
    is_default_run = arguments.profile == "default" and arguments.data != "simulated"
    if (arguments.check or arguments.publish) and not is_default_run:
        raise InputError(
            "--check and --publish need the default profile on real data, as the committed run has."
        )
    if arguments.publish and (arguments.parameters or not IN_CHECKOUT):
        raise InputError("--publish works only in a checkout of the repository, and with no -p.")


def _choose_workers(arguments: Namespace) -> None:
    """Pass `--jobs` or `--scheduler` on to the kernels, where `run_pieces` reads them."""
    if arguments.jobs is not None:
        if arguments.jobs < 1:
            raise InputError(f"--jobs must be 1 or more, not {arguments.jobs}.")
        os.environ["DRIVERLAB_JOBS"] = str(arguments.jobs)
    if arguments.scheduler:
        if not find_spec("distributed"):
            raise InputError('--scheduler needs Dask. In the checkout: pip install ".[cluster]"')
        from distributed import Client

        try:
            Client(arguments.scheduler, timeout=10, set_as_default=False).close()
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {arguments.scheduler}: {error}") from error
        os.environ["DRIVERLAB_SCHEDULER"] = arguments.scheduler


def _tell(message: str, error: bool = False) -> None:
    tqdm.write(message, sys.stderr if error else sys.stdout)  # keeps clear of the progress bars
    sys.stdout.flush()
