"""Draw one tree. Graphviz lays it out, from the copy inside the pygraphviz wheel."""

import os
import subprocess
import sys
from collections.abc import Collection, Mapping
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import graphviz
import numpy as np

from ..errors import HandCalcError
from ..libraries import LIBRARIES
from ..libraries.loading import load
from ..model.ensemble import Ensemble
from ..translation.catalogues import say
from .pictures import RED, Picture, colour, described, fonts

MAX_NODES = 255
NOTES = ("rows", "cover", "gain")
_RENDER = """
import sys, pygraphviz
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
sys.stdout.buffer.write(graph.draw(format=sys.argv[1], prog="dot"))
"""


def draw_tree(
    model: Any,
    tree: int = 0,
    *,
    row: Any = None,
    shares: Mapping[int, float] | None = None,
    notes: Collection[str] = NOTES,
    child_numbers: bool = True,
    max_depth: int = 4,
    title: str | None = None,
    alt: str | None = None,
) -> Picture:
    """Draw one tree of a model.

    Parameters
    ----------
    model
        An `Ensemble`, or anything that `load` takes.
    tree
        The tree's number, from 0.
    row
        Data with one row, such as ``X.iloc[[7]]``. Its path is highlighted.
    shares
        For a row that is divided between branches, the part of it that reaches each node number.
    notes
        What to write in each node, among "rows", "cover" and "gain".
    child_numbers
        Whether a LightGBM leaf also shows the negative number by which its dump points to it.
    max_depth
        How far down to draw.
    title
        The finding, written above the picture.
    alt
        What a screen reader says after the title.

    Returns
    -------
    Picture
        It shows itself in a notebook.

    Examples
    --------
    >>> from lightgbm import LGBMRegressor
    >>> from fi_handcalc.teaching import datasets, draw_tree
    >>> X, y = datasets.rents()
    >>> model = LGBMRegressor(n_estimators=10, verbose=-1).fit(X, y)
    >>> draw_tree(model, row=X.iloc[[7]], max_depth=2)
    <Figure: Tree 0 of the model>
    """
    dot = tree_dot(
        load(model),
        tree,
        row=row,
        shares=shares,
        notes=notes,
        child_numbers=child_numbers,
        max_depth=max_depth,
        title=title,
    )
    return Picture(render(dot), described(title, alt) or f"Tree {tree} of the model")


def render(dot: str, kind: str = "png") -> bytes:
    """Render with matplotlib's fonts, since a bare machine has no others.

    It takes a process of its own because the wheel's font library prints warnings on most Linux
    systems, past Python's reach.
    """
    folders = "".join(f"<dir>{escape(os.path.dirname(file))}</dir>" for file in fonts().values())
    cache = '<cachedir prefix="xdg">fontconfig</cachedir>'
    with TemporaryDirectory() as folder:
        config = Path(folder, "fonts.conf")
        config.write_text(f"<fontconfig>{folders}{cache}</fontconfig>", "utf-8")
        done = subprocess.run(
            [sys.executable, "-P", "-c", _RENDER, kind],
            input=dot.encode(),
            env=os.environ | {"FONTCONFIG_FILE": str(config)},
            capture_output=True,
        )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise HandCalcError(f"Graphviz could not draw the tree ({cause}). Reinstall pygraphviz.")
    return done.stdout


def tree_dot(
    model: Ensemble,
    tree: int,
    *,
    row: Any = None,
    shares: Mapping[int, float] | None = None,
    notes: Collection[str] = NOTES,
    child_numbers: bool = True,
    max_depth: int = 4,
    title: str | None = None,
) -> str:
    """The tree in Graphviz's DOT language."""
    if tree not in range(model.n_trees):
        raise HandCalcError(f"There is no tree {tree}. Choose from 0 to {model.n_trees - 1}.")
    nodes = model.nodes
    drawn = np.flatnonzero((nodes.tree == tree) & (nodes.depth >= 0) & (nodes.depth <= max_depth))
    if len(drawn) > MAX_NODES:
        raise HandCalcError(f"{len(drawn)} nodes are too many to read. Lower `max_depth`.")
    path = set() if row is None else _path(model, tree, row)
    share_of = {node: (shares or {}).get(nodes.id[node], 0) for node in drawn.tolist()}
    path |= {node for node, share in share_of.items() if share}
    font = {"fontname": "DejaVu Sans", "fontsize": "14"}
    layout = {"dpi": "170", "ordering": "out", "nodesep": "0.2", "ranksep": "0.35", "pad": "0.1"}
    heading = {"label": f"<<b>{_text(title)}</b>>", "labelloc": "t"} if title else {}
    graph = graphviz.Digraph(
        graph_attr=font | layout | heading | {"fontsize": "16", "size": "24,24"},
        node_attr=font | {"shape": "box", "style": "rounded,filled", "margin": "0.12,0.07"},
        edge_attr=font,
    )
    marked = {"color": RED, "penwidth": "3.5"}
    for node in drawn.tolist():
        fill = "white"
        if nodes.left[node] >= 0:
            fill = colour(model.input_names[nodes.input[node]]) + "40"
        name = LIBRARIES[model.library].node_name(nodes, node, child_numbers)
        lines = [name, *_lines(model, node, notes, nodes.depth[node] == max_depth)]
        if share_of[node]:
            share = say("share {share:.0%}", share=share_of[node])
            lines.append(f'<font color="{RED}"><b>{share}</b></font>')
        label = f"<{'<br/>'.join(lines)}>"
        graph.node(str(node), label, fillcolor=fill, **(marked if node in path else {}))
        for answer, child in (("  yes", nodes.left[node]), ("  no", nodes.right[node])):
            if child >= 0 and nodes.depth[node] < max_depth:
                graph.edge(str(node), str(child), answer, **(marked if child in path else {}))
    return str(graph.source)


def _path(model: Ensemble, tree: int, row: Any) -> set[int]:
    from ..methods.predict import Walker  # numba is needed only for this

    walker = Walker(model, row)
    if len(walker.table) != 1:
        raise HandCalcError("`row` must be one row, such as X.iloc[[7]].")
    path = [int(walker.leaves(walker.table.take(slice(1)))[tree, 0])]
    while model.nodes.parent[path[-1]] >= 0:
        path.append(int(model.nodes.parent[path[-1]]))
    return set(path)


def _lines(model: Ensemble, node: int, notes: Collection[str], cut_off: bool) -> list[str]:
    nodes = model.nodes
    is_split = nodes.left[node] >= 0
    if not is_split:
        headline = "leaf " + ", ".join(f"{value:z.5g}" for value in nodes.value[node])
    elif node in nodes.categories:
        codes = nodes.categories[node].tolist()
        listed = ", ".join(map(str, codes[:6])) + (", …" if len(codes) > 6 else "")
        headline = f"{model.input_names[nodes.input[node]]} has code {listed}"
    elif np.isnan(nodes.threshold[node]):  # a dump's split on a column of booleans
        headline = (
            f"{model.input_names[nodes.input[node]]} (a dump does not say which side is True)"
        )
    else:
        sign = model.comparison.replace("<=", "≤")
        headline = f"{model.input_names[nodes.input[node]]} {sign} {nodes.threshold[node]:z.6g}"
    lines = [f"<b>{_text(headline)}</b>"]
    stored = {"rows": nodes.rows, "cover": nodes.cover, "gain": nodes.gain}
    captions = {"rows": say("rows"), "cover": say("cover"), "gain": say("gain")}
    for name, amounts in stored.items():
        if name in notes and amounts is not None and (is_split or name != "gain"):
            amount = amounts[node]
            text = f"{amount:.2f}".removesuffix(".00") if amount >= 1 else f"{amount:.3g}"
            lines.append(f"{captions[name]} {text}")
    return lines + ([say("(continues)")] if is_split and cut_off else [])


def _text(name: str) -> str:
    """Keep a name from being read as markup, or as one of DOT's backslash codes."""
    printable = "".join(c if c.isprintable() else " " for c in name)
    return escape(printable).replace("\\", "\\\\").replace("]", "&#93;")
