"""The program that runs a notebook's cells: IPython's kernel, set up for a run that nobody watches."""

import gc
import sys

if __name__ == "__main__":
    # The kernel does without its debugger if that cannot be imported, and starts in half the time.
    sys.modules["debugpy"] = None  # type: ignore[assignment]
    # Imports and figures make many small objects that live on. By default Python scans them over and over.
    gc.set_threshold(100_000, 5, 5)

    from ipykernel.kernelapp import launch_new_instance

    # With no history on disk, which would keep the names of a user's files.
    launch_new_instance([*sys.argv[1:], "--HistoryManager.hist_file=:memory:"], log_level="CRITICAL")
