"""Stand-ins for the loaders: `simulated.X.f` returns the same table as `datasets.X.f`, from one world."""
