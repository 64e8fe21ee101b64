"""Feizi et al. (2022), for notebook 03."""
