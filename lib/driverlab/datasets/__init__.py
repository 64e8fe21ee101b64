"""The data sources: fetched, checked, tidied and cached. `simulated/` holds a stand-in for each."""
