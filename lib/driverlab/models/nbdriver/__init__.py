"""The models of Banerjee et al. (2021)."""
