"""The steps of Feizi et al. (2022) that only notebook 03 takes."""
