"""Making a first template from the selectors of an existing scraper.

The selectors are kept as written, except where the page shows that they meant something else in the old scraper: it
read the HTML source, which has no implied `tbody`, and its searches included the record's own element.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from scraper_agent.errors import InvalidTarget
from scraper_agent.extract.fields import found_texts, matches
from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.scopes import Scope, record_scopes, whole_page
from scraper_agent.induce.locations import ValueLocation
from scraper_agent.induce.notation import with_notation
from scraper_agent.induce.selectors import boundaries_of
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Cut, FieldRule, RecordRule, Template
from scraper_agent.target.old_scraper import FieldSelector, Selectors, map_key
from scraper_agent.target.selectors import alternatives, split_selector
from scraper_agent.target.shape import Field, Shape
from scraper_agent.target.xpath import as_regex, is_xpath, outline
from scraper_agent.verify.profile.appearance import spread_out

ABSOLUTE_START = re.compile(r"(?:^|(?<=[(,|]))\s*//")
"""A `//` that starts a path, and so searches the whole page."""
STRUCK_TAG = re.compile(r"(?<![\w.#@-])(?:del|s|strike)(?![\w-])")


def template_from(selectors: Selectors, shape: Shape, snapshot: Snapshot) -> Template:
    """Adds what a selector cannot say: the frames around it, what is hidden or struck, and how values are spelled."""
    records = None
    if selectors.record:
        spellings = (selectors.record, _with_tbody(selectors.record))
        selector = next(filter(snapshot.page.select, spellings), selectors.record)
        within, hidden = _whereabouts(snapshot, selector)
        records = RecordRule(selector=selector, within=within, hidden=hidden)
    scopes = spread_out(record_scopes(snapshot, records), 300) if records else [whole_page(snapshot)]
    given = [field for field in shape.fields if field.name in selectors.fields]
    return Template(records=records, fields={f.name: _rule(snapshot, f, selectors.of(f.name), scopes) for f in given})


def _rule(snapshot: Snapshot, field: Field, given: FieldSelector, scopes: list[Scope]) -> FieldRule:
    """A rule for each alternative in the selector, each the fallback of the one before."""
    given = _with_regex_for_functions(snapshot, field, given, scopes)
    cut = Cut(regex=given.regex) if given.regex else None
    rules = [
        rule
        for written in _merged(alternatives(given.select))
        for rule in _by_appearance(snapshot, _reading(snapshot, field, written, scopes), scopes)
    ]
    chain = None
    for rule in reversed(rules):
        rule = _spelled(snapshot, field, rule.model_copy(update={"cut": cut}) if cut else rule, given.map, scopes)
        chain = rule.model_copy(update={"otherwise": chain}) if chain else rule
    assert chain is not None
    return chain


def _with_regex_for_functions(
    snapshot: Snapshot, field: Field, given: FieldSelector, scopes: list[Scope]
) -> FieldSelector:
    """Turns `substring-after(path, ":")` into a path and a regex, which a repair can take to another element."""
    if given.regex or field.many or (parts := as_regex(given.select)) is None:
        return given
    path, regex = parts[0] if is_xpath(parts[0]) else f"./{parts[0]}", parts[1]
    rules = FieldRule(selector=given.select), FieldRule(selector=path, cut=Cut(regex=regex))
    written, turned = ([found_texts(snapshot, rule, scope, False, False) for scope in scopes] for rule in rules)
    return given.model_copy(update={"select": path, "regex": regex}) if any(written) and written == turned else given


def _merged(parts: list[str]) -> list[str]:
    """Joins `h2::text` and `h3::text` into `h2, h3::text`, which finds both in the order of the page."""
    split = [split_selector(part) for part in parts]
    if len({read for _, read in split}) > 1 or any(css[:1] in ">" for css, _ in split):
        return parts
    return [", ".join([*(css for css, _ in split[:-1]), parts[-1]])]


def _reading(snapshot: Snapshot, field: Field, written: str, scopes: list[Scope]) -> FieldRule:
    """Where to look, and what to read there."""
    selector, read = split_selector(written)
    selector = _as_meant(snapshot, field, selector, scopes) if selector and scopes else selector
    whole = bool(scopes) and scopes[0].layout == "page"
    within = _whereabouts(snapshot, selector)[0] if whole and selector else ()
    found = [node for scope in scopes for node in _select(snapshot, selector, scope)]
    if read == "text" and re.search(r"[^\s*]::text$", written) and not is_xpath(written):
        read = "lines" if field.many and any(c.tag == "br" for node in found for c in node.children) else "direct"
    if not read.startswith("@") and (first := min(found, key=lambda node: node.hidden, default=None)):
        implied = {"meta": "@content", "img": "image", "a": "@href" if field.kind == "link" else read}
        timed = "datetime" in first.attrs and field.kind in ("date", "datetime")
        read = "@datetime" if timed else implied.get(first.tag, read)
    return FieldRule(selector=selector, read=read, within=within)


def _by_appearance(snapshot: Snapshot, rule: FieldRule, scopes: list[Scope]) -> Iterator[FieldRule]:
    """The rule for ordinary matches, for struck-through ones, or for both in that order.

    A hidden or struck-through match counts only if some record has no other, as when the selector is `del`.
    """
    unread = scopes
    for struck in (False, True):
        shown = rule.model_copy(update={"struck": struck})
        everything = shown.model_copy(update={"hidden": True})
        if having := [scope for scope in unread if matches(snapshot, everything, scope)]:
            yield shown if all(matches(snapshot, shown, scope) for scope in having) else everything
            unread = [scope for scope in unread if scope not in having]
    if len(unread) == len(scopes):  # no record has the field today, so it may turn out to be either
        order = (True, False) if STRUCK_TAG.search(outline(rule.selector)) else (False, True)
        yield from (rule.model_copy(update={"struck": struck}) for struck in order)


def _as_meant(snapshot: Snapshot, field: Field, selector: str, scopes: list[Scope]) -> str:
    """The spelling of a field's selector that finds on this page what it found in the old scraper."""
    spellings = (selector, _with_tbody(selector))
    found = next((one for one in spellings if any(_select(snapshot, one, scope) for scope in scopes)), None)
    if scopes[0].layout == "page":
        return found or selector
    if is_xpath(selector):
        is_absolute = selector.startswith("/") or ABSOLUTE_START.search(outline(selector))
        return _inside_records(snapshot, field, found or selector, scopes) if is_absolute else found or selector
    is_record = found is None and {scope.nodes[0] for scope in scopes} <= set(snapshot.page.select(selector))
    return "" if is_record else found or selector


def _inside_records(snapshot: Snapshot, field: Field, xpath: str, scopes: list[Scope]) -> str:
    """Makes `//h3` into `.//h3` if it finds the first record's value for every record. Raises InvalidTarget."""
    first = next(iter(_select(snapshot, xpath, scopes[0])), None)
    if first is not None and not any(scope.contains(first) for scope in scopes) and len(scopes) > 1:
        inside = {node for scope in scopes for node in _select(snapshot, _restarted(xpath, ".//"), scope)}
        if not inside:
            return xpath  # a value of the whole page, such as its heading
        raise InvalidTarget(
            f"selectors.fields.{field.name}: `{xpath}` searches the whole page, and matches both inside and outside "
            "the records. Start it with `.//` to search each record, or make it match only the value that they share."
        )
    for relative in (_restarted(xpath, ".//"), _restarted(xpath, "./self::")):
        if relative != xpath and _finds_any(snapshot, relative, scopes):
            return relative
    holders = [scope for scope in scopes[:20] if any(map(scope.contains, _select(snapshot, xpath, scopes[0])))]
    if xpath.startswith("/") and len(holders) > 1:
        raise InvalidTarget(
            f"selectors.fields.{field.name}: `{xpath}` searches the whole page, so every record would get the first "
            "one's value. Write the path from the record, starting with `./` or `.//`."
        )
    return _restarted(xpath, ".//") if first is None else xpath


def _finds_any(snapshot: Snapshot, xpath: str, scopes: list[Scope]) -> bool:
    try:
        return any(_select(snapshot, xpath, scope) for scope in scopes)
    except InvalidTarget:  # `self::` cannot stand before every step
        return False


def _restarted(xpath: str, start: str) -> str:
    for match in reversed(list(ABSOLUTE_START.finditer(outline(xpath)))):
        xpath = xpath[: match.end() - 2] + start + xpath[match.end() :]
    return xpath


def _with_tbody(selector: str) -> str:
    """The selector with the `tbody` that a browser puts between a table and its rows."""
    if is_xpath(selector):
        return re.sub(r"(?<!/)(?<!tbody|thead|tfoot)/tr(?![\w-])", "/tbody/tr", selector)
    return re.sub(r"(?<!tbody|thead|tfoot)(?<!\s)\s*>\s*tr(?![\w-])", " > tbody > tr", selector).strip()


def _select(snapshot: Snapshot, selector: str, scope: Scope) -> list[Node]:
    return snapshot.page.select(selector, scope.nodes[0]) if selector else [scope.nodes[0]]


def _spelled(
    snapshot: Snapshot, field: Field, rule: FieldRule, meanings: dict[str, Any], scopes: list[Scope]
) -> FieldRule:
    """The rule with the site's notation, and with the map's values written in that notation."""
    mapped = set(map(map_key, meanings))
    found = [found_texts(snapshot, rule, scope, field.many, is_numeric(field)) for scope in scopes]
    found = [[(node, text) for node, text in pairs if map_key(text) not in mapped] for pairs in found]
    rule = with_notation(snapshot, field, rule, ValueLocation(rule, found), {})
    if not meanings:
        return rule
    pairs = tuple((text, _as_text(value, rule.notation.decimal or ".")) for text, value in meanings.items())
    return rule.model_copy(update={"cut": (rule.cut or Cut()).model_copy(update={"map": pairs})})


def _as_text(value: Any, decimal: str) -> str:
    if isinstance(value, float):
        whole, _, fraction = f"{Decimal(str(value)):f}".partition(".")
        return f"{whole}{decimal}{fraction.ljust(4, '0') if len(fraction) == 3 else fraction or 0}"  # not thousands
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _whereabouts(snapshot: Snapshot, selector: str) -> tuple[tuple[str, ...], bool]:
    """The frames and shadow hosts around the outermost matches, and whether all of those are hidden."""
    found = snapshot.page.select(selector)
    shown = [node for node in found if not node.hidden] or found
    if not shown:
        return (), False
    least = min(len(node.boundaries()) for node in shown)
    return boundaries_of(snapshot, *(node for node in shown if len(node.boundaries()) == least)), shown[0].hidden
