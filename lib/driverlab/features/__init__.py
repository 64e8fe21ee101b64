"""Features of sequence context, proteins, codons and genes."""
