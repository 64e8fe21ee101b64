"""What exists only to reproduce one paper: its experiments, figures and ledger."""
