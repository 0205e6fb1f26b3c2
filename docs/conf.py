"""The site: README.md, notebooks/ and docs/ as they stand, so their relative links keep working."""

import shutil
from pathlib import Path

import nbformat
from docutils import nodes
from sphinx.application import Sphinx

NAVIGATION = """
```{toctree}
:caption: Lessons
:hidden:
:glob:
notebooks/*
```

```{toctree}
:caption: Reference
:hidden:
docs/cheat-sheet
docs/glossary
docs/articles
```

```{toctree}
:caption: Your own models
:hidden:
docs/sources
docs/methods
docs/audit
docs/speed
docs/api
```

```{toctree}
:caption: Running the course
:hidden:
docs/install
docs/instructors
docs/contributing
```
"""

project = html_title = "fi-handcalc"
root_doc = "README"
include_patterns = ["README.md", "notebooks/*.ipynb", "docs/*.md"]
exclude_patterns = [".*", "build", "my-lessons"]
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.mathjax",
    "sphinx.ext.napoleon",
    "sphinx-mathjax-offline",
]

nb_execution_mode = "off"
myst_enable_extensions = ["dollarmath", "html_image"]
myst_dmath_double_inline = True
myst_heading_anchors = 4
add_module_names = add_function_parentheses = False
default_role = "code"
autodoc_typehints = "none"

html_theme = "sphinx_book_theme"
html_theme_options = {
    "use_fullscreen_button": False,
    "navbar_persistent": [],  # a second search box
    "footer_content_items": [],
}
html_static_path = ["_static"]
html_css_files = ["course.css"]


def add_navigation(app: Sphinx, page: str, source: list[str]) -> None:
    if page == root_doc:
        source[0] += NAVIGATION


def follow_notebook_metadata(app: Sphinx, doctree: nodes.document) -> None:
    """Fold the cells that JupyterLab folds, and give each figure the alt text of its output."""
    path = Path(app.env.doc2path(app.env.docname))
    if path.suffix != ".ipynb":
        return
    cells = nbformat.read(path, as_version=4).cells
    for box in doctree.findall(nodes.container):
        if box.get("nb_element") != "cell_code":
            continue
        cell = cells[box["cell_index"]]
        if cell.metadata.get("jupyter", {}).get("source_hidden"):
            tags = [tag for tag in cell.metadata.get("tags", []) if tag in ("solution", "checks")]
            what = f"the {tags[0] if tags else 'code'}"
            box["hide_mode"] = "input"
            box["prompt_show"], box["prompt_hide"] = f"Show {what}", f"Hide {what}"
        figures = [output for output in cell.outputs if "image/png" in output.get("data", {})]
        for image, figure in zip(box.findall(nodes.image), figures, strict=True):
            image["alt"] = figure.metadata.get("image/png", {}).get("alt", "")


def add_index_page(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        shutil.copy(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_navigation)
    app.connect("doctree-read", follow_notebook_metadata)
    app.connect("build-finished", add_index_page)
