"""Builds the site into _docs/, remakes README.md from nbs/index.ipynb, and checks the site's internal links.

Needs the dev extra, and Quarto on the PATH. Notebooks are not run: the site shows their stored outputs.
"""

import os
import re
import shutil
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

from nbdev.quarto import nbdev_docs, nbdev_readme

ROOT = Path(__file__).resolve().parents[1]

# Quarto loads jQuery and RequireJS from another site on pages with tables, for widgets that we lack.
WIDGET_SCRIPTS = re.compile(r"""<script (src="https://cdn\.[^>]*>|[^>]*>define\('jquery'.*?)</script>""")
RELATIVE_LINK = re.compile(r"(?<=\]\()(?=[\w/.]+\.(ipynb|qmd))")


def substitute(path, pattern, replacement):
    path.write_text(pattern.sub(replacement, path.read_text(encoding="utf-8")), encoding="utf-8")


class Page(HTMLParser):
    "The links and anchors of an HTML file."

    def __init__(self, path):
        super().__init__()
        self.links, self.anchors = set(), {""}
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        for name, value in attributes:
            if name in ("href", "src") and value:
                self.links.add(value)
            elif name == "id":
                self.anchors.add(value)


def broken_links(site):
    "A line for each link whose file, or anchor in it, is not in the site."
    pages = {path: Page(path) for path in site.rglob("*.html")}
    for path, page in pages.items():
        for link in sorted(page.links):
            parts = urlsplit(link)
            if parts.scheme or parts.netloc:
                continue
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            inside = target.exists() and target.is_relative_to(site)
            if not inside or (target in pages and unquote(parts.fragment) not in pages[target].anchors):
                yield f"{path.relative_to(site)}: {link}"


if __name__ == "__main__":
    if not shutil.which("quarto"):  # nbdev would otherwise try to install it with sudo
        sys.exit("Quarto is not on the PATH. Install it from quarto.org or conda-forge.")
    os.chdir(ROOT)
    shutil.rmtree("_proc", ignore_errors=True)  # nbdev's cache cannot tell when the reference is stale
    nbdev_docs(n_workers=2)
    for page in Path("_docs").rglob("*.html"):
        substitute(page, WIDGET_SCRIPTS, "")
    shutil.rmtree("index_files", ignore_errors=True)
    nbdev_readme()
    substitute(Path("README.md"), RELATIVE_LINK, "nbs/")  # the README is one folder above its source
    substitute(Path("README.md"), re.compile("data-fig-alt="), "alt=")
    if broken := list(broken_links(ROOT / "_docs")):
        sys.exit("Broken links:\n" + "\n".join(broken))
    print("The site is in _docs/. To read it: python -m http.server --bind 127.0.0.1 --directory _docs")
