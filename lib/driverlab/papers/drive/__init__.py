"""Akbar et al., for notebook 02."""
