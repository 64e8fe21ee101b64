"""Imports flow one way, and the docs' links lead somewhere."""

import re

import pytest

from driverlab.paths import LIBRARY, PROJECT

LAYERS = [
    "errors paths genetic_code parallel",
    "datasets",
    "cohort",
    "features",
    "models genes",
    "evaluation survival enrichment",
    "claims plots",
    "page sections somatic_svm",
    "run",
]
RANK = {name: rank for rank, layer in enumerate(LAYERS) for name in layer.split()}


@pytest.mark.parametrize("part", RANK)
def test_a_part_imports_nothing_from_a_later_layer(part):
    files = [*LIBRARY.glob(f"{part}.py"), *LIBRARY.glob(f"{part}/**/*.py")]
    source = "".join(path.read_text(encoding="utf-8") for path in files)
    imported = re.findall(r"from driverlab(?:\.| import )(\w+)", source)
    assert files and [name for name in imported if RANK[name] > RANK[part]] == []


def test_every_part_has_a_layer():
    assert {path.stem for path in LIBRARY.glob("[a-z]*") if path.name != "py.typed"} == set(RANK)


def test_links_between_files_of_the_repository_hold():
    pages = [
        path for pattern in ("*.md", "d*/**/*.md", "notebooks/*.ipynb") for path in PROJECT.glob(pattern)
    ]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8"))
    ]
    assert links and [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
