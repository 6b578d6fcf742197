"""LaTeX to MathML that browsers set well and that holds nothing but mathematics."""

import html
import math
import re
from collections.abc import Iterator
from copy import copy
from functools import lru_cache
from itertools import accumulate, pairwise
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

_TAGS = {
    *("mrow", "mi", "mn", "mo", "mtext", "mspace", "msub", "msup", "msubsup", "mfrac", "msqrt"),
    *("mroot", "mover", "munder", "munderover", "mtable", "mtr", "mtd", "mstyle", "mpadded"),
    "mphantom",
}
_ATTRIBUTES = {
    *("stretchy", "form", "mathvariant", "width", "minsize", "maxsize", "linethickness", "accent"),
    *("displaystyle", "scriptlevel", "columnalign", "movablelimits", "lspace", "rspace"),
}
SCRIPTED = ("msub", "msup", "msubsup", "munder", "mover", "munderover")
_ACCENTS = {"^": "ˆ", "~": "˜", "¯": "¯"}
_UNDER = {"msub": "munder", "msubsup": "munderover"}
_LIMITS = re.compile(r"[∑∏⋃⋂]|(arg\s?)?(min|max)|(lim\s?)?(sup|inf)|lim")
RELATIONS = set("=<>≤≥≠≪≫≍≈∼≲≳⩽⩾→⇒⟹⇔⟺↦≔≡⪰⪯≻≺⟂")
_OPENING, _CLOSING = set("([{⟨⌊⌈"), set(")]}⟩⌋⌉")
_FENCES = _OPENING | _CLOSING | set("|‖")
_BINARY = RELATIONS | set("+−·⋅")
_LINE = 26  # characters of mathematics that fit on a phone
# What latex2mathml lacks or sets badly, in terms that it knows.
_REWRITES = (
    (r"\\(begin|end)\{(?:aligned|align\*?|split)\}", r"\\\1{split}"),
    (r"\\(begin|end)\{gather(?:ed|\*)?\}", r"\\\1{matrix}"),
    (r"\\arg\s*\\(min|max)(?![a-zA-Z])", r"\\arg\1"),
    (r"\\arg(?![a-zA-Z])", r"\\operatorname{arg}"),
    (r"\\log\\Gamma", r"\\log \\Gamma"),
    (r"\\sim(?![a-zA-Z])", "∼"),
    (r"\\setminus", r"\\,∖\\,"),
    (r":=|\\coloneqq", "≔"),
    (r"(?<=[0-9])\{,\}(?=[0-9])", r"\\text{,}"),
)


@lru_cache(maxsize=4096)
def tree_of(latex: str) -> Element | None:
    """None if the LaTeX is malformed, or has a macro that is unknown or is not mathematics."""
    if re.search(r"\\(def|newcommand|renewcommand|newenvironment|DeclareMathOperator)\b", latex):
        return None  # a macro that calls itself would never end
    depths = [0, *accumulate({"{": 1, "}": -1}.get(sign, 0) for sign in re.sub(r"\\.", "", latex))]
    if min(depths) < 0 or depths[-1]:
        return None
    for pattern, replacement in _REWRITES:
        latex = re.sub(pattern, replacement, latex)
    try:
        row = convert_to_element(latex)[0]
    except Exception:  # the converter's errors share no base class
        return None
    for element in row.iter():
        element.text = html.unescape(element.text or "")
        stray = element.tag == "mi" and element.text == "&"
        if element.tag not in _TAGS or re.search(r"\\.", element.text) or stray:
            return None
    _mend(row)
    if row.tag != "mrow":  # it was one upright word
        word, row = row, Element("mrow")
        row.append(word)
    return row


def _base(element: Element) -> Element:
    """What an element is under its scripts."""
    if len(element) == 2 and element[0].tag == "mn" and not element[0].text:
        return element[1]
    return _base(element[0]) if element.tag in SCRIPTED and len(element) else element


def _is_function(element: Element) -> bool:
    text = _base(element).text or ""
    return _base(element).tag in ("mi", "mo") and len(text) > 1 and text[0].isalpha()


def _opens(element: Element) -> bool:
    first = _base(element)
    first = first[0] if first.tag == "mrow" and len(first) else first
    return first.text in _OPENING


def _mend_scripts(element: Element) -> None:
    base = element[0]
    inner = base[0] if base.tag == "mrow" and len(base) == 1 else base
    if element.tag == "msup" and inner.tag == "msub":  # {w_j}^p: the power goes over the index
        element.tag, element[:] = "msubsup", [*inner, *element[1:]]
        return
    for script in element[1:]:
        for sign in script.iter("mo"):
            sign.attrib.update(lspace="0", rspace="0")
    if _LIMITS.fullmatch(base.text or "") and element.tag in _UNDER:
        element.tag, base.tag = _UNDER[element.tag], "mo"
        base.set("movablelimits", "true")
    if element.tag == "msup" and element[-1].text in ("′", "″", "‴"):  # raised already
        element.tag = "mrow"
    if element.tag == "mover" and element[-1].text in _ACCENTS:
        element.set("accent", "true")
        element[-1].text = _ACCENTS[element[-1].text]
    if "minsize" in base.attrib:  # a bracket grows only among the members of a row
        element[0] = Element("mrow")
        element[0].extend([Element("mn"), base])


def _mend(element: Element) -> None:
    """Gives operators the spaces and limits, and brackets the heights, that TeX gives them."""
    for child in element:
        _mend(child)
    if element.tag in SCRIPTED and len(element):
        _mend_scripts(element)
    text, children = element.text or "", list(element)
    if element.tag == "mi" and (text in RELATIONS or text in _FENCES or text in tuple(":±")):
        element.tag = "mo"
    if element.tag == "mo" and text in tuple("∞⊤∂∇∅"):
        element.tag = "mi"
        element.attrib = {"mathvariant": "normal"}
    if element.tag == "mi" and len(text) == 1 and "Α" <= text <= "Ω":
        element.set("mathvariant", "normal")
    if element.tag == "mo" and _is_function(element):
        element.attrib.update(lspace="0", rspace="0")
    elif element.tag == "mo" and (text in _FENCES or text in ("/", ".", "!", "…", "⋯")):
        element.attrib.update(lspace="0", rspace="0")
        element.attrib.setdefault("stretchy", "true" if "minsize" in element.attrib else "false")
    if element.tag != "mrow" or not children:
        return
    if all(child.get("mathvariant") == "normal" and child.tag == "mi" for child in children):
        element[:] = []
        element.tag, element.text = "mtext", "".join(child.text or "" for child in children)
        return
    if not any(e.tag in ("mfrac", "mtable") or e.text in ("∑", "∏", "∫") for e in element.iter()):
        for end in (children[0], children[-1]):
            if end.text in _FENCES and "minsize" not in end.attrib:
                end.set("stretchy", "false")
    element[:] = children[:1]
    for before, after in pairwise(children):
        left, right = _base(before), _base(after)
        if after.tag == "mo" and after.text in ("+", "−", "±"):  # a sign, or an operation
            unary = before.tag == "mo" and before.text in {*_OPENING, *_BINARY, ","}
            after.set("form", "prefix" if unary else "infix")
        operand = left.tag not in ("mo", "mspace") or left.text in _CLOSING
        applied = right.tag not in ("mo", "mspace") or right.text in ("|", "‖", "∑", "∫")
        if (_is_function(after) and operand) or (
            _is_function(before) and (applied or _is_function(after)) and not _opens(after)
        ):
            element.append(Element("mspace", width="0.167em"))
        element.append(after)


def _markup(element: Element) -> str:
    if element.tag == "mrow" and len(element) == 1:
        return _markup(element[0])
    kept = [(key, value) for key, value in element.items() if key in _ATTRIBUTES]
    attributes = "".join(f' {key}="{html.escape(value)}"' for key, value in kept)
    members = [_markup(child) for child in element]
    if element.tag == "msub" and members and element[0].text in set("fgjpqyβγζημξρφϕχψ"):
        members[0] = f'<mpadded depth="0">{members[0]}</mpadded>'  # or the subscript sinks too
    inner = html.escape(element.text or "") + "".join(members)
    return f"<{element.tag}{attributes}>{inner}</{element.tag}>"


def _length(element: Element) -> float:
    """Roughly, in characters."""
    parts = [_length(child) for child in element]
    if element.tag == "mfrac":
        return max(parts, default=0) + 1
    if element.tag in SCRIPTED and parts:
        return parts[0] + 0.7 * max(parts[1:], default=0)
    return sum(parts) + len(element.text or "") + (element.text in _BINARY)


def _opened(row: Element, height: str) -> Iterator[Element]:
    """The members of a row, and those of its long brackets, which then get a fixed height."""
    for child in row:
        group = child.tag == "mrow" and len(child) > 2 and child[0].text in _OPENING
        tall = {e.tag for e in child.iter()} & {"mfrac", "munderover", "mtable"}
        if not group or _length(child) < _LINE or "mtable" in tall:
            yield child
            continue
        size = {"minsize": height, "maxsize": height} if tall else {}
        for member in _opened(child, height):
            if member is child[0] or member is child[-1]:
                member = copy(member)
                member.attrib = {**member.attrib, **size}
            yield member


def _pieces(row: Element, *, large: bool) -> list[list[Element]]:
    """Browsers never break a formula, so it is cut where a line may end, as in TeX."""
    pieces: list[list[Element]] = [[]]
    depth, length, clause = 0, 0.0, 0.0
    for child in _opened(row, "2.3em" if large else "1.2em"):
        sign, last = _base(child).text, pieces[-1][-1] if pieces[-1] else None
        if last is not None:
            operand = last.tag != "mo" or last.text in _FENCES - _OPENING
            infix = operand and child.tag == "mo" and sign in _BINARY
            space = last.get("width") if last.tag == "mspace" else None
            if depth == 0 and (space in ("1em", "2em") or (infix and sign in RELATIONS)):
                enough = 3.0
            elif infix or last.text == ",":
                enough = 12 if depth else 8
            else:  # between the factors of a product, only as a last resort
                enough = _LINE - _length(child) if space and not _opens(child) else math.inf
            words = child.tag == "mtext" and (child.text or "").startswith("\xa0")
            # A short condition, such as the k >= 0 after "with", stays in one piece.
            if (words and length > 3) or (length > max(enough, 3) and not (infix and clause < 4)):
                pieces.append([])
                length = 0
        pieces[-1].append(child)
        length += _length(child)
        starts = sign == "," or (child.tag == "mtext" and (sign or "").endswith("\xa0"))
        clause = 0 if starts else clause + _length(child)
        depth = max(0, depth + (sign in _OPENING) - (sign in _CLOSING))
    return pieces


def is_mathematics(latex: str) -> bool:
    return tree_of(latex) is not None


@lru_cache(maxsize=4096)
def to_mathml(latex: str, *, large: bool = False) -> tuple[str, ...]:
    """<math> elements between which a line may break; none if the LaTeX cannot be read."""
    row = tree_of(latex)
    opening = '<math displaystyle="true">' if large else "<math>"
    pieces = [] if row is None else _pieces(row, large=large)
    return tuple(f"{opening}{''.join(map(_markup, piece))}</math>" for piece in pieces)
