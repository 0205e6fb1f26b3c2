"""Write the page of solutions, in each language, from the lessons' questions and exercises."""

import re
from itertools import pairwise
from pathlib import Path

from fi_handcalc.teaching import exercise
from fi_handcalc.translation.catalogues import LANGUAGES, file_of, say, set_language
from fi_handcalc.translation.edition import lesson_in

ROOT = Path(__file__).parents[1]


def section(path: Path, language: str) -> list[str]:
    english, cells = lesson_in("en", path).cells, lesson_in(language, path).cells
    title = cells[0].source.splitlines()[0].removeprefix("# ")
    parts = [f"## [{title}](../notebooks/{path.name})"]
    for (above, cell), (translated, _) in zip(pairwise(english), pairwise(cells), strict=True):
        for name in re.findall(r'exercise\("(.+?)"\)', cell.source):
            lines = above.source[above.source.rindex("**Exercise") :].count("\n") + 1
            parts.append("\n".join(translated.source.splitlines()[-lines:]))
            parts.append("<details><summary>" + say("Solution") + "</summary>")
            parts += [exercise(name).solution(), "</details>"]
    return parts


def page(language: str) -> str:
    set_language(language)
    parts = [
        "# " + say("Solutions"),
        say(
            "Each is folded under its question. In a notebook, `show_solution=True` shows the same."
        ),
    ]
    for path in sorted(ROOT.glob("notebooks/*.ipynb")):
        parts += section(path, language)
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    for language in LANGUAGES:
        translated = file_of("solutions", language).with_suffix(".md")
        target = ROOT / "docs" / "solutions.md" if language == "en" else translated
        target.write_text(page(language), "utf-8")
