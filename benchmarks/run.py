"""Run every benchmark, or those named: `python benchmarks/run.py [nuts mcmcpack ...]`.

They need the `peers` extra, R with MCMCpack, and the folder of data sets in MSTR_NB_DATA. Each runs in its
own process.
"""

import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent
NAMES = sorted(path.stem for path in FOLDER.glob("*.py") if path.stem not in ("run", "measure"))

if __name__ == "__main__":
    failed = []
    for name in sys.argv[1:] or NAMES:
        print(f"\n== {name}", flush=True)
        if subprocess.run([sys.executable, FOLDER / f"{name}.py"]).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
