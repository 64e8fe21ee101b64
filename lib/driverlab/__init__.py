"""Four papers on cancer drivers, reproduced on real data and put to a fair test."""

from importlib import import_module
from typing import Any

# Imported on first use, so that `driverlab --help` does not wait for scikit-learn.
_HOMES = {
    "Cohort": "cohort.model",
    "InputError": "errors",
    "KDEClassifier": "models.kde",
    "best_bandwidth": "models.kde",
    "cohort_survival": "survival.cohorts",
    "find_driver_genes": "genes.find",
    "find_hotspots": "genes.hotspots",
    "read_cohort": "cohort.read",
    "score_variants": "models.score",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'driverlab' has no attribute {name!r}")
    return getattr(import_module(f"driverlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
