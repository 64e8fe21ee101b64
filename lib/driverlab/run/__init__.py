"""The command line, papermill and the HTML report. Nothing else in the library imports this."""
