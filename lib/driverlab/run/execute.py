"""Running notebooks through papermill."""

import json
import logging
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from multiprocessing.pool import ThreadPool
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbformat import NotebookNode
from tqdm import tqdm

from driverlab.run.notebooks import Notebook, Value

logging.getLogger("papermill").setLevel(logging.ERROR)
# Cores go to `run_pieces`. Threaded sums would make the last digits depend on their number.
_SETTINGS = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_SETTINGS["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"


class _OwnKernel(AsyncKernelManager):
    """Starts this very Python, whatever kernels the user has registered, and tells it where to write."""

    def __init__(self, **options: Any) -> None:
        # cache_ports keeps two kernels that start at once from choosing the same port.
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), cache_ports=True, **options)

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        options["extra_arguments"] = [*options.get("extra_arguments", []), "--IPKernelApp.log_level=CRITICAL"]
        await super().start_kernel(**options, env=os.environ | _SETTINGS | {"DRIVERLAB_OUT": options["cwd"]})


@dataclass
class Outcome:
    """What one notebook gave. A failed notebook has no files, claims or findings."""

    notebook: Notebook
    executed: NotebookNode
    seconds: float
    failure: str = ""
    input_error: str = ""
    files: list[Path] = field(default_factory=list)
    claims: list[dict[str, Any]] = field(default_factory=list)
    conclusions: list[dict[str, Any]] = field(default_factory=list)
    findings: dict[str, str] = field(default_factory=dict)


def execute_all(jobs: list[tuple[Notebook, dict[str, Value]]], at_once: int = 1) -> Iterator[Outcome]:
    """Run notebooks with their parameters, and yield each as it ends. Its files last until the last one."""
    with TemporaryDirectory() as scratch, ThreadPool(at_once) as pool:
        yield from pool.imap_unordered(lambda job: _execute(*job, Path(scratch) / job[0].name), jobs)


def _execute(notebook: Notebook, values: dict[str, Value], scratch: Path) -> Outcome:
    """Run a notebook in an empty folder, so that nothing of an earlier run can pass for its result."""
    tqdm.write(f"{notebook.name} ...")
    scratch.mkdir()
    changed = {name: value for name, value in values.items() if value != notebook.parameters[name].default}
    started, target, failure, input_error = time.perf_counter(), scratch / "executed.ipynb", "", ""
    nbformat.write(_without_outputs(notebook.node), target)
    try:
        papermill.execute_notebook(
            target,
            target,
            changed,
            kernel_name="python3",
            kernel_manager_class=_OwnKernel,
            resources={"metadata": {"path": str(scratch)}},
            request_save_on_cell_execute=False,
            progress_bar={"desc": notebook.name, "leave": False, "disable": None},
        )
    except papermill.PapermillExecutionError as error:
        cell = f"cell [{error.exec_count}] `{error.source.splitlines()[0]}`"
        failure = f"{notebook.name} failed in {cell}: {error.ename}: {error.evalue}"
        input_error = error.evalue if error.ename == "InputError" else ""
    except RuntimeError as error:  # the kernel died, or never started
        failure = f"{notebook.name} lost its kernel, perhaps for lack of memory: {error}"
    outcome = Outcome(notebook, nbformat.read(target, 4), time.perf_counter() - started, failure, input_error)
    if not failure:
        outcome.files = [*sorted(scratch.glob("figures/*")), *sorted(scratch.glob("tables/*"))]
        for record in scratch.glob("claims/*.json"):
            outcome.claims += json.loads(record.read_text())
        for record in scratch.glob("conclusions/*.json"):
            outcome.conclusions += json.loads(record.read_text())
        for record in scratch.glob("findings/*.json"):
            outcome.findings |= json.loads(record.read_text())
    return outcome


def _without_outputs(node: NotebookNode) -> NotebookNode:
    cells = [
        cell | {"outputs": [], "execution_count": None} if "outputs" in cell else cell for cell in node.cells
    ]
    return nbformat.from_dict(node | {"cells": cells})
