"""From a mutation file, built in or a user's, to a checked Cohort."""
