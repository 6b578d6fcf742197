"""Draws a Figure or a Graph. The layout is computed here, so that each format is drawn once."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from theorems.errors import UsageError

from .labels import SIZE, typeset, width
from .scales import LARGEST, Array, Scale, scale
from .summary import Json

WIDTH, PLOT_HEIGHT, LINE = 360.0, 190.0, 1.3 * SIZE  # in points
INK, FAINT = "#22262b", "#7b828a"
# Okabe and Ito's colours, which colour-blind readers can tell apart, and two of Tol's.
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    INK,
    "#882255",
    "#999933",
)
_SHADES = LinearSegmentedColormap.from_list(
    "shades", ["#f4f8fb", "#a9cbe4", "#3d7fb4"]
).with_extremes(bad="#c8c8c8")
_OVER_HEATMAP = (INK, "#d55e00", "#882255", "#e69f00")  # blue would vanish there
MARKERS = "osD^PXv*h<"
DASHES = {
    "dashed": ((5, 2), (7, 1.5, 1.5, 1.5), (2.5, 1.5), (10, 2.5), (5, 1.3, 1, 1.3, 1, 1.3)),
    "dotted": ((0.1, 1.8), (0.1, 2, 1.8, 2), (0.1, 1.6, 0.1, 3.8), (0.1, 3.2), (1.2, 2.6)),
}
_SPACING = 1.2  # of the lines of one label
_HOLLOW: dict[str, Any] = {"ms": 4, "mfc": "white", "mew": 0.8, "ls": "none"}
MAX_SERIES, MAX_VECTOR_POINTS = 40, 1500


@dataclass(frozen=True)
class Curve:
    label: str
    style: str
    group: object
    x: Array
    y: Array
    band: tuple[Array, Array] | None


def curves_of(figure: Json) -> list[Curve]:
    curves = []
    for i, series in enumerate(figure.get("series") or ()):
        ends = [series.get("low"), series.get("high")]
        given = [series["x"], series["y"], *(series["y"] if end is None else end for end in ends)]
        try:
            x, y, low, high = np.broadcast_arrays(*(np.array(v, float, ndmin=1) for v in given))
        except (ValueError, TypeError, OverflowError):
            x = np.empty((0, 0))
        if x.ndim != 1:
            raise UsageError(f"the series {series['label']!r} needs lists of numbers of one length")
        group = f"own {i}" if series.get("group") is None else series["group"]
        band = None if ends == [None, None] else (low, high)
        curves.append(Curve(str(series["label"]), series.get("style", "marked"), group, x, y, band))
    if len(curves) > MAX_SERIES:
        raise UsageError(f"the figure has {len(curves)} series; the limit is {MAX_SERIES}")
    return curves


def grid_of(heatmap: Json) -> tuple[Array, Array, Array]:
    try:
        x, y, values = (np.array(heatmap[key], float) for key in ("x", "y", "values"))
    except (ValueError, TypeError):
        raise UsageError("a heatmap needs lists of numbers, and rows of one length") from None
    if values.shape != (*y.shape, *x.shape) or values.ndim != 2 or not values.size:
        raise UsageError(f"a heatmap on {y.size} by {x.size} points has values {values.shape}")
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        raise UsageError("the coordinates of a heatmap must be finite")
    return x, y, values


def draw(figure: Json, *, mathematics: bool = True) -> Figure:
    if figure.get("kind") == "graph":
        return _graph(figure, mathematics)
    curves, kinds = curves_of(figure), [figure.get("x_scale", "log"), figure.get("y_scale", "log")]
    heatmap = figure.get("heatmap")
    if heatmap:
        *centres, values = grid_of(heatmap)
        kinds = [k if (c > 0).all() else "linear" for k, c in zip(kinds, centres, strict=True)]
        edges = [_edges(c, k) for c, k in zip(centres, kinds, strict=True)]
        across, up = (scale([e], k, pad=0) for e, k in zip(edges, kinds, strict=True))
        shades = scale([values.ravel()], heatmap.get("scale", "linear"), pad=0)
    else:
        across = scale([c.x[~np.isnan(c.y)] for c in curves], kinds[0], pad=0.03)
        seen = [~(c.x <= 0) | (not across.log) for c in curves]  # a NaN x only stretches the axis
        heights = [c.y[keep] for c, keep in zip(curves, seen, strict=True)]
        marked = [
            y for c, y in zip(curves, heights, strict=True) if c.style in ("marked", "points")
        ]
        ends = [_near(c, c.band, kinds[1]) for c in curves if c.band]
        up = scale([*heights, *ends], kinds[1], measured=marked, pad=0.05)

    def name(label: str, axis: Scale, room: float) -> str:
        return "\n".join(typeset(label, room, mathematics=mathematics)) + axis.offset

    def margin(axis: Scale, text: str) -> float:
        return max(map(width, axis.labels), default=0) + 14 + LINE * (text.count("\n") + 1)

    y_name = name(figure["y_label"], up, PLOT_HEIGHT - width(up.offset))
    left, right = margin(up, y_name), 14.0
    if heatmap:
        bar_name = name(heatmap["label"], shades, PLOT_HEIGHT - width(shades.offset))
        right = 18 + margin(shades, bar_name)
    x_name = name(figure["x_label"], across, WIDTH - left - right - width(across.offset))

    canvas = Figure()
    axes = canvas.add_axes((0, 0, 1, 1))
    axes.set(xscale="log" if across.log else "linear", yscale="log" if up.log else "linear")
    axes.set(xlim=(across.low, across.high), ylim=(up.low, up.high))
    entries = _curves(axes, curves, across, up, over_heatmap=bool(heatmap))
    bottom = _legend(canvas, entries, mathematics) + 24 + LINE * (x_name.count("\n") + 1)
    height = bottom + PLOT_HEIGHT + 8
    canvas.set_size_inches(WIDTH / 72, height / 72)

    def box(start: float, breadth: float) -> tuple[float, float, float, float]:
        return start / WIDTH, bottom / height, breadth / WIDTH, PLOT_HEIGHT / height

    axes.set_position(box(left, WIDTH - left - right))
    _axis(axes.xaxis, across, x_name, (0.5, -20 / PLOT_HEIGHT))
    _axis(axes.yaxis, up, y_name, (-(margin(up, "") - LINE - 3) / (WIDTH - left - right), 0.5))
    if heatmap:
        norm = (LogNorm if shades.log else Normalize)(shades.low, shades.high)
        axes.grid(False)
        mesh = axes.pcolormesh(
            *edges, np.ma.masked_invalid(values), norm=norm, cmap=_SHADES, rasterized=True
        )
        bar = canvas.colorbar(mesh, cax=canvas.add_axes(box(WIDTH - right + 9, 9)))
        bar.outline.set_visible(False)
        _axis(bar.ax.yaxis, shades, bar_name, ((margin(shades, "") - LINE + 6) / 9, 0.5))
    return canvas


def _near(curve: Curve, band: tuple[Array, Array], kind: str) -> Array:
    """The ends of a band that the axis should reach: on a log axis, those near their curve."""
    ends, centres = np.concatenate(band), np.tile(curve.y, 2)
    return ends[~((ends < centres / 30) | (ends / 30 > centres))] if kind == "log" else ends


def _edges(centres: Array, kind: str) -> Array:
    at = np.log(centres) if kind == "log" else centres
    at = np.pad(at, 1, "reflect", reflect_type="odd") if len(at) > 1 else at + np.arange(-1, 2)
    middles = (at[1:] + at[:-1]) / 2
    return np.exp(middles) if kind == "log" else middles


def _axis(axis: Axis, chosen: Scale, name: str, place: tuple[float, float]) -> None:
    axis.set_minor_locator(NullLocator())
    axis.set_ticks(chosen.ticks, chosen.labels)
    axis.set_label_text(name, linespacing=_SPACING)
    axis.set_label_coords(*place)  # or matplotlib would lay out every tick a second time


def _look(curve: Curve, rank: int, places: Array) -> dict[str, Any]:
    """`rank` counts earlier curves of this style, from which it must differ in more than colour.

    `places` are its points, as complex numbers in the unit square of the axes.
    """
    marker = {"marker": MARKERS[rank % len(MARKERS)], "markersize": 4, "markeredgewidth": 0}
    if curve.style in DASHES:
        dashes = DASHES[curve.style][rank % len(DASHES[curve.style])]
        cap = "round" if curve.style == "dotted" else "butt"
        return {"linestyle": (0, dashes), "linewidth": 1.4, "dash_capstyle": cap, "zorder": 2.2}
    if curve.style == "points":
        crowd = {"markersize": 2.6, "alpha": 0.4, "zorder": 1.8} if len(places) > 150 else {}
        return marker | {"linestyle": "none", "zorder": 2.5} | crowd
    # One marker to a slot, so that they never run together and hide what is under them.
    drawn = np.flatnonzero(np.isfinite(places))
    travelled = np.cumsum(np.abs(np.diff(places[drawn], prepend=places[drawn[:1]])))
    slots = travelled * 40 if curve.style == "marked" else travelled * 8 + rank / 3
    marker["markevery"] = drawn[np.unique(np.floor(slots), return_index=True)[1]].tolist()
    if curve.style == "marked":
        return marker | {"linewidth": 0.8, "zorder": 2.5}
    hollow = {"markerfacecolor": "white", "markeredgewidth": 0.9, "markersize": 3.6}
    return {"linewidth": 1.7} | (marker | hollow if rank or len(places) == 1 else {})


def _curves(
    axes: Axes, curves: list[Curve], across: Scale, up: Scale, *, over_heatmap: bool
) -> list[tuple[Line2D, str]]:
    groups = list(dict.fromkeys(curve.group for curve in curves))
    ranks, entries, beyond = Counter[str](), [], {}
    for curve in curves:
        family = "marked" if curve.style == "points" else curve.style
        inside = (curve.x >= across.low) & (curve.x <= across.high)
        usable = np.isfinite(curve.x) & ((curve.x > 0) | (not across.log))
        x = np.where(usable, np.clip(curve.x, -LARGEST, LARGEST), np.nan)
        shown = np.isfinite(curve.y) & ((curve.y > 0) | (not up.log))
        y = np.where(shown, np.clip(curve.y, -LARGEST, LARGEST), np.nan)
        look = _look(curve, ranks[family], across.share(x) + 0.65j * up.share(y).clip(0, 1))
        ranks[family] += 1
        colours = _OVER_HEATMAP if over_heatmap else COLOURS
        look["color"] = colours[groups.index(curve.group) % len(colours)]
        if len(x) == 1:
            look.setdefault("marker", "_")
        many = curve.style == "points" and len(x) > MAX_VECTOR_POINTS
        (line,) = axes.plot(x, y, scalex=False, scaley=False, rasterized=many, **look)
        if curve.band:
            low, high = (np.clip(end, up.low, up.high) for end in curve.band)
            if curve.style == "points" or len(x) == 1:
                axes.vlines(x, low, high, color=look["color"], linewidth=0.8, alpha=0.5)
            else:
                axes.fill_between(
                    x,
                    low,
                    high,
                    color=look["color"],
                    linewidth=0,
                    alpha=0.16 if sum(bool(c.band) for c in curves) < 3 else 0.08,
                )
        if curve.label:
            entries.append((line, curve.label))
        sides = [("v", up.low, curve.y < up.low), ("^", up.high, curve.y > up.high)]
        if family != "marked":  # a bound of 0 needs its mark, or its violation would not show
            sides = [("v", up.low, (curve.y <= 0) & up.log & (family == "line"))]
        for marker, edge, off in () if over_heatmap else sides:
            if len(at := np.unique(x[inside & off])):
                at = at[:: 1 + len(at) // 60]
                hollow: dict[str, Any] = {**_HOLLOW, "marker": marker}
                axes.plot(
                    at,
                    np.full(len(at), edge),
                    color=look["color"],
                    clip_on=False,
                    zorder=3,
                    **hollow,
                )
                words = f"{'below' if marker == 'v' else 'above'} the axis"
                beyond[words] = Line2D([], [], color=FAINT, **hollow)
    return entries + [(handle, words) for words, handle in beyond.items()]


def _legend(canvas: Figure, entries: list[tuple[Line2D, str]], mathematics: bool) -> float:
    """Under the plot, where it hides nothing, in as many columns as fit. Returns its height."""
    if not entries:
        return 0.0
    key = 3.9 * SIZE  # a sample of the line, and the gaps on both sides of it
    texts = [typeset(label, WIDTH - key - 10, mathematics=mathematics) for _, label in entries]
    for count in range(min(4, len(texts)), 0, -1):
        columns = [[texts[i] for i in part] for part in np.array_split(range(len(texts)), count)]
        widths = [max(width(line) for text in column for line in text) for column in columns]
        if sum(widths) + key * count <= WIDTH:
            break
    handles, labels = [handle for handle, _ in entries], ["\n".join(text) for text in texts]
    for handle in (
        legend := canvas.legend(handles, labels, loc="lower center", ncols=count)
    ).get_lines():
        handle.set(alpha=1, markevery=[1], markersize=4)
    for entry in legend.get_texts():
        if "\n" in entry.get_text():
            entry.set_linespacing(_SPACING)

    def tall(text: list[str]) -> float:
        """In lines, with the gap under it."""
        extra = sum(0.4 * (r"\sqrt" in line) + 0.25 * ("^" in line or "_" in line) for line in text)
        return 0.3 + extra + (1.05 if len(text) == 1 else 1.3 * len(text))

    return 4 + SIZE * max(sum(map(tall, column)) for column in columns)


def _graph(graph: Json, mathematics: bool) -> Figure:
    nodes = [str(node) for node in graph["nodes"]]
    turns = np.pi / 2 + 2 * np.pi * np.arange(len(nodes)) / max(1, len(nodes))
    places = dict(zip(nodes, np.column_stack([-np.cos(turns), np.sin(turns)]), strict=True))
    canvas = Figure((WIDTH / 72, 240 / 72))
    axes = canvas.add_axes((0, 0, 1, 1), xlim=(-2.1, 2.1), ylim=(-1.4, 1.4))
    axes.set_axis_off()
    doubted = {frozenset(edge) for edge in graph.get("dashed") or ()}
    for edge in dict.fromkeys(map(tuple, [*graph["edges"], *(graph.get("dashed") or ())])):
        if len(edge) != 2 or not places.keys() >= set(map(str, edge)):
            raise UsageError(f"the edge {edge} does not join two of the graph's nodes")
        look = (COLOURS[1], (0, (4, 2.5))) if frozenset(edge) in doubted else (INK, "solid")
        ends = np.array([places[str(node)] for node in edge])
        axes.plot(*ends.T, color=look[0], linestyle=look[1], linewidth=1.2)
    for node, (x, y) in places.items():
        axes.plot(x, y, "o", color=COLOURS[0], markersize=10, markeredgecolor="white", zorder=3)
        side = "center" if abs(x) < 0.2 else "left" if x > 0 else "right"
        text = "\n".join(typeset(node, 80, mathematics=mathematics))
        axes.text(1.12 * x, 1.19 * y, text, ha=side, va="center", linespacing=_SPACING)
    return canvas
