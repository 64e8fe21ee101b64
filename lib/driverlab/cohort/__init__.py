"""From a plain table of calls to a checked Cohort."""
