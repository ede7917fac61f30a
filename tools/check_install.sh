#!/usr/bin/env bash
# Installs the committed package from a wheel and from a git URL, and runs the demonstration outside the checkout.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH
cd "$scratch"

git clone --quiet "$checkout" source
python3 -m venv env
env/bin/pip install --quiet build
env/bin/python -m build --outdir dist source >build.log  # the wheel is built from the sdist, which tests both

for package in dist/*.whl "git+file://$checkout"; do
    env/bin/pip install --quiet "$package"
    env/bin/python -m mstr_nb
    test -s regimes.png
    rm regimes.png
    env/bin/pip uninstall --quiet --yes mstr_nb
done
