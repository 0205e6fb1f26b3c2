"""Sphinx's settings. `python -m website` runs it, on an adapted copy of notebooks/ and docs/."""

from pathlib import Path

import nbformat
from docutils import nodes
from sphinx.application import Sphinx

project = html_title = "fi-handcalc"
include_patterns = ["*.md", "notebooks/*.ipynb", "docs/*.md"]
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.mathjax",
    "sphinx.ext.napoleon",
    "sphinx-mathjax-offline",
    "sphinx_copybutton",
]

nb_execution_mode = "off"
myst_enable_extensions = ["attrs_block", "dollarmath", "html_image"]
myst_dmath_double_inline = True
myst_heading_anchors = 4
add_module_names = add_function_parentheses = False
default_role = "code"
autodoc_typehints = "none"
napoleon_use_ivar = True
copybutton_selector = "div.highlight pre:not(.cell_output pre)"
copybutton_exclude = ".gp, .go"  # an example's prompts and results

html_theme = "sphinx_book_theme"
html_theme_options = {
    "disable_search": True,
    "use_download_button": False,
    "use_fullscreen_button": False,
    "article_header_end": ["language.html", "article-header-buttons.html"],
    "navbar_persistent": [],  # a second search box
    "footer_content_items": [],
}
html_sidebars = {"**": ["navbar-logo.html", "search-field.html", "sbt-sidebar-nav.html"]}
html_copy_source = html_use_index = html_domain_indices = False
templates_path = ["../website/templates"]
html_static_path = ["_static"]
html_css_files = ["course.css", "responsive.css"]
html_js_files = [
    (f"{name}.js", {"type": "module"}) for name in ("page", "exercises", "figures", "search")
]


def add_alt_texts(app: Sphinx, doctree: nodes.document) -> None:
    """Give each figure the alt text of its output."""
    path = Path(app.env.doc2path(app.env.docname))
    if path.suffix != ".ipynb":
        return
    cells = nbformat.read(path, as_version=4).cells
    for box in doctree.findall(nodes.container):
        if box.get("nb_element") != "cell_code":
            continue
        outputs = cells[box["cell_index"]].outputs
        figures = [output for output in outputs if "image/png" in output.get("data", {})]
        for image, figure in zip(box.findall(nodes.image), figures, strict=True):
            image["alt"] = figure.metadata.get("image/png", {}).get("alt", "")


def add_japanese_anchors(app: Sphinx, doctree: nodes.document) -> None:
    """Sphinx's own ids drop Japanese letters, but a downloaded notebook links by the heading."""
    for section in doctree.findall(nodes.section):
        if not section.get("slug", "").isascii():
            section["ids"].append(section["slug"])


def drop_own_search(app: Sphinx) -> None:
    app.builder.search = False


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", drop_own_search)
    app.connect("doctree-read", add_alt_texts)
    app.connect("doctree-read", add_japanese_anchors)
