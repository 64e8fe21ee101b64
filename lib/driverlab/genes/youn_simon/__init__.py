"""Youn and Simon's (2011) test, and its baseline from Ding et al. (2008)."""
