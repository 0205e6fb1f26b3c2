"""The `fi-handcalc` command."""

import argparse
import os
import sys
from pathlib import Path

from .translation.catalogues import LANGUAGES
from .workshop.doctor import doctor
from .workshop.lessons import copy_course, lessons, name_in


def main() -> int:
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    options = _parser().parse_args(words[:end])
    if options.command == "doctor":
        return 0 if doctor() else 1

    folder = Path(os.path.expanduser(options.folder)).absolute()  # '~lessons' is only a name
    try:
        added = copy_course(folder, options.lang)
    except OSError as error:
        sys.exit(f"Cannot copy the lessons to {folder}: {error}. Name a folder you can write to.")
    new = sum(path.suffix == ".ipynb" for path in added)
    print(f"Lessons in {folder}: {new} copied, {len(lessons()) - new} already there and kept.")
    if not options.copy_only:
        _open_lab(folder, name_in(options.lang, lessons()[0]), words[end + 1 :])
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="fi-handcalc", description="A course on feature importance, worked out by hand."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    lab = commands.add_parser(
        "lab",
        help="copy the lessons to a folder and open the first in JupyterLab",
        description="Copy the lessons and open the first. Files already there are never changed.",
        epilog="Anything after -- goes to JupyterLab: fi-handcalc lab -- --no-browser --port=8890",
    )
    lab.add_argument(
        "folder",
        metavar="FOLDER",
        nargs="?",
        type=Path,
        default="my-lessons",
        help="where your copy lives (default: %(default)s)",
    )
    lab.add_argument("--lang", choices=LANGUAGES, default="en", help="en, or ja for Japanese")
    lab.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")
    commands.add_parser("doctor", help="check that this computer can run the lessons")
    return parser


def _open_lab(folder: Path, first: str, jupyter_options: list[str]) -> None:
    from jupyterlab.labapp import LabApp

    first_lesson = f"--LabApp.default_url=/lab/tree/{first}"
    LabApp.launch_instance([f"--ServerApp.root_dir={folder}", first_lesson, *jupyter_options])
