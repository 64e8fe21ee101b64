"""Youn and Simon (2011), for notebook 04."""
