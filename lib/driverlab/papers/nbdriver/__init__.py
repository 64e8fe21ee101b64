"""Banerjee et al. (2021), for notebook 01."""
