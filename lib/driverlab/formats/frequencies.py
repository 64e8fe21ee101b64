"""Which headings hold an allele's frequency in the population, as annotators spell them."""

import re

_OVERALL = "(af|all|freq)"  # and not that of one ancestry or sex
# As `plain_name` gives them, the largest surveys first. A row takes the first that it has a value in.
_SURVEYS = [
    rf"gnomad[v\d]*(noncancer)?(e|exomes?|joint)?{_OVERALL}",
    rf"gnomad[v\d]*(g|genomes?|wgs){_OVERALL}",
    r"annovaraf|afgnomad.*",
    rf"exac(nontcga)?{_OVERALL}(adj)?|afexac",
    rf"(1000g[a-z]*|1kg|kg)(\d+[a-z]*)?{_OVERALL}|gmaf|csqaf",
    r"maxaf|(gnomad.*)?af(popmax|grpmax)|gnomad.*(max|popmax)af(adj)?",
]
_PATTERNS = [re.compile(f"(i|vep)?({survey})") for survey in _SURVEYS]  # Oncotator adds `i_` to a heading
# A bare AF is mostly the share of the tumour's reads. VEP's and ANNOVAR's stands before one of these.
_AFTER_BARE_AF = ["afraf", "afpopmax", "afraw"]
FREQUENCY_HEADING = "|".join([*(pattern.pattern for pattern in _PATTERNS), "af", *_AFTER_BARE_AF])


def frequency_places(headings: list[str]) -> list[int]:
    """Among plain headings, the places of population frequencies, the most trusted first."""
    names = list(headings)
    for place, (name, following) in enumerate(zip(headings, headings[1:], strict=False)):
        if name == "af" and following in _AFTER_BARE_AF:
            names[place] = "csqaf" if following == "afraf" else "annovaraf"
    return [place for pattern in _PATTERNS for place, name in enumerate(names) if pattern.fullmatch(name)]
