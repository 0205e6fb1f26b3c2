"""The site in one language."""

from pathlib import Path
from typing import Any

import jinja2

from fi_handcalc.translation.edition import translator
from fi_handcalc.translation.prose import anchor

from . import words

HERE = Path(__file__).parent
# A build cannot know where it will be served. page.js puts the real address in place of this.
ADDRESS = "ADDRESS-OF-THE-SITE/"


class Edition:
    """A language's words, and the templates that use them."""

    def __init__(self, language: str, wheel: str) -> None:
        self.language = language
        self.translate = translator(words.CATALOGUE, language)
        self.words = words.labels(self.translate)
        # From a lesson, the link to the section on installing from this site.
        self.route = f"../docs/install.md#{anchor(self.words['page']['route'])}"
        texts = jinja2.DictLoader(words.texts(self.translate))
        self._templates = jinja2.Environment(
            loader=jinja2.ChoiceLoader([texts, jinja2.FileSystemLoader(HERE / "templates")]),
            autoescape=jinja2.select_autoescape(["html"]),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.globals |= {
            "words": self.words,
            "route": self.route,
            "wheel": wheel,
            "command": f'pip install "fi-handcalc[workshop] @ {ADDRESS}{wheel}"',
            "lab_options": "" if language == "en" else f" --lang {language}",
        }

    def render(self, template: str, /, **values: Any) -> str:
        return self._templates.get_template(template).render(values)


def below_title(text: str, line: str) -> str:
    title, rest = text.split("\n", 1)
    return f"{title}\n\n{line}\n{rest}"


def raw(html: str) -> str:
    """Markdown that puts `html` on the page as it is."""
    return f"```{{raw}} html\n{html}\n```"
