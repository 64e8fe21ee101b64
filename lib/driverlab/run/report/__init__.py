"""The HTML reports. Their pages ask for nothing from the network."""

from driverlab.run.report.pages import CohortReport, RunReport, verdict_tables

__all__ = ["CohortReport", "RunReport", "verdict_tables"]
