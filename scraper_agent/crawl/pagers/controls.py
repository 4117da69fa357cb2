"""Next links, arrows and load-more buttons."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from scraper_agent.crawl.pagers.addresses import follows, same_list
from scraper_agent.crawl.pagers.elements import address_of, destination_of, is_control, is_disabled, is_pressable
from scraper_agent.crawl.pagers.info import NextPage, PagerInfo
from scraper_agent.crawl.pagers.surroundings import Surroundings
from scraper_agent.crawl.pagers.wordless import forward_arrows
from scraper_agent.page.node import Node, squeeze
from scraper_agent.page.routes import unfolded
from scraper_agent.page.words import node_words
from scraper_agent.plan import Paging

NEXT = re.compile(
    r"(?:(?:go to|show|view|load) )?(?:the )?next(?: (?:page|results?|items|records|entries|rows|posts|products))?"
    r"|older(?: \w+)?|forward|(?:navigate|chevron|keyboard arrow) (?:next|right)"
    r"|weiter|vor|(?:zur )?nächsten?(?: seite)?|(?:page )?suivante?s?|(?:página )?(?:siguiente|seguinte)"
    r"|(?:pagina )?successiv[ao]|avanti|próxim[ao](?: página)?|volgende(?: pagina)?|następna(?: strona)?|dalej"
    r"|nästa(?: sida)?|næste|neste|seuraava|další|sonraki|далее|впер[её]д|следующая(?: страница)?"
    r"|次へ|次のページへ?|次の ?件|下一[页頁]|다음(?: 페이지)?|التالي"
)
MORE = re.compile(
    r"(?:load|show|view|see|get|fetch|display) (?:more|older|next|additional|further)(?: \w+){0,3}|more(?: \w+)?"
    r"|(?:load|show|view|see|display) all(?: \w+){0,2}"
    r"|(?:mehr|weitere)(?: \w+)? (?:laden|anzeigen)|(?:voir|charger|afficher) plus(?: \w+){0,2}|plus de résultats"
    r"|(?:ver|cargar|mostrar|carregar) (?:más|mais)(?: \w+)?|(?:carica|mostra) (?:altr\w|di più)|meer (?:laden|tonen)"
    r"|(?:toon|laad) meer|(?:pokaż|załaduj) więcej|visa fler|(?:показать|загрузить) ещ[её]"
    r"|もっと見る|さらに表示|加载更多|查看更多|더 ?보기"
)
NOT_ROWS = re.compile(r"\b(?:filters?|options?|info\w*|details?|about|actions?|categories|brands|languages|tags)\b")
BACK_WORDS = frozenset({"prev", "previous", "last", "first"})
RANKS = ("selector", "rel", "label", "address", "number", "class")


def next_pages_by(around: Surroundings, node: Node, rule: Paging, *, sure: bool) -> Iterator[NextPage]:
    """The next pages that a control offers: opening its address if it has one, and clicking it."""
    if address := address_of(around, node):
        yield NextPage(rule.model_copy(update={"kind": "link"}), address, node, sure)
    if node.tag != "link":
        yield NextPage(rule, None, node, sure)


def next_controls(around: Surroundings) -> PagerInfo:
    """The next pages that the controls offer, nearest first, and what they say about the end of the list."""
    head = [node for node in around.snapshot.page.nodes[:500] if node.tag == "link" and _is_rel_next(node)]
    controls = sorted((node for node in around.nodes if is_pressable(around, node)), key=around.distance)
    rules = {node: _rule_for(around, node) for node in (*controls, *head)}
    arrows, jumps = forward_arrows(around, [node for node in controls if _is_unexplained(node, rules[node])])
    has_words = any(rule and rule.kind == "click" for rule in rules.values())
    has_single = has_words or any(not arrow.is_double and (arrow.is_sure or arrow.node.text) for arrow in arrows)
    kept = [arrow for arrow in arrows if not (arrow.is_double and has_single)]  # that one leads to the last page
    rules = {
        node: rule or _by_route(around, node)
        for node, rule in rules.items()
        if rule or node not in (a.node for a in kept)
    }
    for arrow in kept:
        rules.setdefault(arrow.node, Paging(kind="click", by="label", name=arrow.name))
    found = [(node, rule) for node, rule in rules.items() if rule]
    sure = {arrow.node for arrow in arrows if arrow.is_sure}
    live = [(node, rule) for node, rule in found if not is_disabled(node) and not _submits_a_form(around, node)]
    next_pages = [
        next_page
        for node, rule in live
        for next_page in next_pages_by(around, node, rule, sure=node in sure or _is_sure(around, node, rule))
    ]
    return PagerInfo(next_pages=next_pages, last=any(is_disabled(node) for node, _ in found), ahead=int(jumps))


def _is_unexplained(node: Node, rule: Paging | None) -> bool:
    """Whether only its look can say what a control does. One that is labelled Last or Previous is no way on."""
    named = {word for label in _labels(node) for word in label.split()} | set(node.attrs.get("rel", "").split())
    return (rule is None or rule.kind == "click") and not named & BACK_WORDS


def _by_route(around: Surroundings, node: Node) -> Paging | None:
    """The rule for a link, in any words, to the hash route of the next page."""
    route = destination_of(around, node)
    leads_on = route is not None and follows(unfolded(around.snapshot.url), route, around.count)
    return Paging(kind="click", by="address") if leads_on and not node.text.isdecimal() else None


def _rule_for(around: Surroundings, node: Node) -> Paging | None:
    if _is_rel_next(node):
        return Paging(kind="click", by="rel")
    labels, address = _labels(node), address_of(around, node)
    leads_to_next = address is not None and follows(around.snapshot.url, address, around.count)
    for label in labels:
        if NEXT.fullmatch(label):
            return Paging(kind="click", by="label", name=label)
        if MORE.fullmatch(label) and not NOT_ROWS.search(label) and _adds_rows(around, node, address):
            return Paging(kind="more", by="label", name=label)
    if leads_to_next and not node.text.isdecimal():
        return Paging(kind="click", by="address")
    wrapper = [node.parent] if node.parent is not None and len(node.parent.children) == 1 else []
    names = frozenset().union(*map(node_words, (node, *wrapper, *node.children[:2])))
    if "next" in names and not names & BACK_WORDS:
        return Paging(kind="click", by="class")
    loads = "loadmore" in names or {"load", "more"} <= names
    return Paging(kind="more", by="class") if loads else None


def _labels(node: Node) -> list[str]:
    """The node's labels in lower case, without digits, arrows or text in parentheses."""
    given = [node.text, *(node.attrs.get(name, "") for name in ("aria-label", "title", "value", "alt"))]
    given += [part.attrs.get("alt") or part.own_text for part in islice(node.walk(), 1, 6)]
    return [squeeze(re.sub(r"\(.*\)|[\W\d_]", " ", label.casefold())) for label in given if 0 < len(label) < 60]


def _is_rel_next(node: Node) -> bool:
    return "next" in node.attrs.get("rel", "").lower().split()


def _adds_rows(around: Surroundings, node: Node, address: str | None) -> bool:
    """Whether a "More" control loads rows, rather than opening a menu or another section."""
    if node.attrs.get("aria-haspopup", "false") != "false" or (around.rows and node.index < around.rows[0].index):
        return False
    return address is None or same_list(around.snapshot.url, address)


def _is_sure(around: Surroundings, node: Node, rule: Paging) -> bool:
    says_next = rule.by in ("rel", "address") or (rule.kind == "click" and bool(NEXT.fullmatch(rule.name)))
    return says_next or rule.name.startswith("load") or around.in_pager(node)


def _submits_a_form(around: Surroundings, node: Node) -> bool:
    """Whether the control belongs to a form, such as the Next button of a sign-up or a survey."""
    form = node.closest("form")
    if form is None or node.tag == "a" or around.holds_rows(form) or around.in_pager(node):
        return False
    return any(part.tag in ("input", "textarea") and not part.hidden and not is_control(part) for part in form.walk())
