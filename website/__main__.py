"""Build the site: adapt a copy of the sources, run Sphinx on it, and index the result."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from sphinx.cmd.build import build_main

from fi_handcalc.translation.catalogues import LANGUAGES, set_language
from fi_handcalc.workshop.lessons import name_in

from . import lessons, pages, search
from .edition import Edition

ROOT = Path(__file__).parents[1]


def build(source: Path, language: str, site: Path) -> int:
    set_language(language)  # of the hints and solutions
    edition = Edition(language, wheel=build_wheel(site))
    with TemporaryDirectory() as scratch:
        copy = Path(scratch)
        shutil.copytree(source / "docs", copy / "docs")
        (copy / "notebooks").mkdir()
        (site / "notebooks").mkdir()
        for path in sorted(source.glob("notebooks/*.ipynb")):
            nbformat.write(lessons.as_page(path, edition), copy / "notebooks" / path.name)
            download = site / "notebooks" / name_in(edition.language, path)
            nbformat.write(lessons.as_download(path, edition), download)
        pages.add_home(copy, edition)
        pages.add_home_picture(copy)
        pages.add_install_command(copy, edition)
        pages.add_search(copy, edition)
        if language != "en":
            pages.mark_untranslated(copy, edition)
        options = ["--fail-on-warning", "--quiet", "--define", f"language={language}"]
        options += [
            "--define",
            f"html_theme_options.search_bar_text={edition.words['search']['title']}",
        ]
        options += ["--conf-dir", str(ROOT / "docs"), "--doctree-dir", str(copy / ".doctrees")]
        failed = build_main([*options, scratch, str(site)])
    search.write_index(site)
    return failed


def build_wheel(site: Path) -> str:
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", site, ROOT], check=True)
    return next(site.glob("*.whl")).name


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m website", description=__doc__)
    parser.add_argument("site", type=Path, help="a new folder to build it in")
    parser.add_argument("--source", type=Path, default=ROOT, help="holds notebooks/ and docs/")
    parser.add_argument("--language", default="en", choices=LANGUAGES, help="that of the source")
    given = parser.parse_args()
    if given.site.exists():
        parser.error(f"{given.site} is there already. Delete it, or name a new folder.")
    sys.exit(build(given.source, given.language, given.site))
