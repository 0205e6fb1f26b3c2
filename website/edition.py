"""All that the site itself says is in one folder for each language, such as `en/`."""

import tomllib
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

HERE = Path(__file__).parent
# A build cannot know where it will be served. page.js puts the real address in place of this.
ADDRESS = "ADDRESS-OF-THE-SITE/"


class Edition:
    """A language's words, and the templates that use them."""

    def __init__(self, language: str, wheel: str) -> None:
        self.words = tomllib.loads((HERE / language / "words.toml").read_text("utf-8"))
        self._templates = Environment(
            loader=FileSystemLoader([HERE / language, HERE / "templates"]),
            autoescape=select_autoescape(["html"]),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.globals |= {"words": self.words, "address": ADDRESS, "wheel": wheel}
        self._templates.globals["command"] = (
            f'pip install "fi-handcalc[workshop] @ {ADDRESS}{wheel}"'
        )

    def render(self, template: str, /, **values: Any) -> str:
        return self._templates.get_template(template).render(values)


def raw(html: str) -> str:
    """Markdown that puts `html` on the page as it is."""
    return f"```{{raw}} html\n{html}\n```"
