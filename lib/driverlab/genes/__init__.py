"""Tests that tell driver genes from passenger genes."""
