"""Imports flow one way, each paper keeps to its folder, and the docs' links lead somewhere."""

import ast
import re
from collections import Counter

import pytest

from driverlab.claims import PAPERS
from driverlab.paths import LAYERS, LIBRARY, PROJECT

RANK = {name: rank for rank, layer in enumerate(LAYERS) for name in layer}
SOURCES = {
    path.relative_to(LIBRARY).with_suffix("").parts: path.read_text("utf-8") for path in LIBRARY.rglob("*.py")
}


def imports_of(source):
    """Each imported name of the library, as the parts after `driverlab`."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("driverlab"):
            yield from ((*node.module.split(".")[1:], alias.name) for alias in node.names)


IMPORTS = [(module, name) for module, source in SOURCES.items() for name in imports_of(source)]


def test_every_part_has_a_layer():
    assert {module[0] for module in SOURCES} - {"__init__"} == set(RANK)


def test_no_part_imports_from_a_later_layer():
    assert IMPORTS and [(module, name) for module, name in IMPORTS if RANK[name[0]] > RANK[module[0]]] == []


def test_nothing_outside_a_papers_folder_imports_from_it():
    assert {module[1] for module in SOURCES if module[0] == "papers"} == {*PAPERS, "head_to_head", "__init__"}
    assert [
        (module, name) for module, name in IMPORTS if name[0] == "papers" and module[:2] != name[:2]
    ] == []


@pytest.mark.parametrize("path", sorted(PROJECT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_imports_from_one_papers_folder_at_most(path):
    assert len(set(re.findall(r"driverlab\.papers\.(\w+)", path.read_text("utf-8")))) <= 1


def test_shared_code_names_no_paper():
    shared = {
        module: text
        for module, text in SOURCES.items()
        if module[0] in ("evaluation", "survival", "enrichment", "plots")
    }
    names = re.compile(r"NBDriver|nbdriver|\bDRIVE\b|Youn|youn_simon|Feizi|somatic_svm|Banerjee")
    assert shared and [module for module, text in shared.items() if names.search(text)] == []


def test_a_constants_name_means_one_thing():
    shared = [text for module, text in SOURCES.items() if module[0] != "papers"]
    names = Counter(
        name for text in shared for name in re.findall(r"^([A-Z][A-Z0-9_]+)(?::.*)? =", text, re.M)
    )
    assert names and [name for name, count in names.items() if count > 1] == []


def test_the_imports_that_the_first_release_documents_hold():
    from driverlab.cohort.pooled import pooled_tcga
    from driverlab.features.drive import drive_features
    from driverlab.features.hotspots import codon_table
    from driverlab.models.drive import drive_labels

    assert all(map(callable, [pooled_tcga, drive_features, codon_table, drive_labels]))


def test_links_between_files_of_the_repository_hold():
    pages = [
        path for pattern in ("*.md", "d*/**/*.md", "notebooks/*.ipynb") for path in PROJECT.glob(pattern)
    ]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8"))
    ]
    assert links and [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
