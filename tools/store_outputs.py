"""Runs the named notebooks and stores their outputs for the site: `python tools/store_outputs.py FILE...`."""

import subprocess
import sys

from fastcore.nbio import read_nb, write_nb


def tidy(path):
    "Drop what differs from run to run: timings, progress bars, and warnings, which name local paths."
    notebook = read_nb(path)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell["outputs"] = [each for each in cell["outputs"] if each.get("name") != "stderr"]
            cell["metadata"].pop("execution", None)
            for each in [cell, *cell["outputs"]]:  # nbdev-clean would also drop the images' sizes
                if "execution_count" in each:
                    each["execution_count"] = None
    write_nb(notebook, path)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        subprocess.run(["nbdev-test", "--save", "--n-workers", "0", "--cell-timeout", "0", name], check=True)
        tidy(name)
