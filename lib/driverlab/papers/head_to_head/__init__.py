"""Our methods against their peers, for notebook 05."""
