"""The combined test, which is the default."""
