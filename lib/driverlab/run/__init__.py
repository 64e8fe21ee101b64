"""The command line, papermill and the reports."""

import sys

# JupyterLab installs this package, and jsonschema, under nbformat, then imports it for a check that no
# notebook needs. That takes 3 s.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
