"""How long a user waits in a new process: for the import, the first fit ever, and a small fit after that."""

import os
import subprocess
import sys
import tempfile
import time

FITS = {"HMBB": "change_point(seed=0)", "MSTR": "tensor(200, size=4, seed=0)"}


def seconds(program, cache):
    start = time.perf_counter()
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    subprocess.run(
        [sys.executable, "-c", f"import mstr_nb as ms; {program}"],
        env=environment,
        check=True,
        capture_output=True,
    )
    return time.perf_counter() - start


def main():
    for name, data in FITS.items():
        program = f"data = ms.simulate.{data}; print(ms.{name}(data.y, data.X).fit(seed=0).summary())"
        with tempfile.TemporaryDirectory() as cache:
            first, later = seconds(program, cache), min(seconds(program, cache) for _ in range(3))
            print(
                f"{name}: first fit ever {first:.0f} s (target 30), then "
                f"{later:.1f} s with its summary (target 3)"
            )
    with tempfile.TemporaryDirectory() as cache:
        print(f"import mstr_nb: {min(seconds('', cache) for _ in range(3)):.2f} s (target 1)")


if __name__ == "__main__":
    main()
