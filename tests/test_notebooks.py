"""Runs every notebook from top to bottom, so that its examples are tests.

Each has a namespace of its own but shares the worker's process, and so its imports and compiled kernels.
"""

import re
import sys
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
import yaml
from execnb.shell import CaptureShell
from fastcore.nbio import read_nb

NBS = Path(__file__).parents[1] / "nbs"
PAGES = sorted(
    path.relative_to(NBS).as_posix().removesuffix(".py")
    for pattern in ("*.ipynb", "*.qmd", "*.qmd.py")
    for path in NBS.rglob(pattern)
    if ".ipynb_checkpoints" not in path.parts
)
NOT_RUN = re.compile(r"^#\s*\|\s*eval:\s*false", re.MULTILINE)
NEEDS_DATA = re.compile(r"MSTR_NB_DATA|load_(volatility|markets|agl|fred)")


@pytest.mark.parametrize("name", [page for page in PAGES if page.endswith(".ipynb")])
def test_notebook(name, request, monkeypatch):
    cells = [cell.source for cell in read_nb(NBS / name).cells if cell.cell_type == "code"]
    cells = [source for source in cells if not NOT_RUN.search(source)]
    if name.startswith("applications/") and NEEDS_DATA.search("\n".join(cells)):
        request.getfixturevalue("data_folder")
    monkeypatch.chdir((NBS / name).parent)
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # the shell replaces it
    request.addfinalizer(lambda: plt.close("all"))
    shell = CaptureShell(mpl_format="png")
    with warnings.catch_warnings(), plt.rc_context():
        for source in cells:
            shell.run(source)
            if shell.exc:
                shell.exc.add_note(f"In this cell of nbs/{name}:\n{source}")
                raise shell.exc


def test_sidebar_lists_every_page_once():
    sidebar = yaml.safe_load((NBS / "_quarto.yml").read_text())["website"]["sidebar"]
    listed = re.findall(r"[\w/]+\.(?:ipynb|qmd)", str(sidebar))
    assert sorted(listed) == sorted(PAGES), "The sidebar in _quarto.yml must list each page in nbs/ once."
