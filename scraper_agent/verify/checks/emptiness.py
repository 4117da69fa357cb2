"""Pages that hold no real data: error pages, placeholders, and lists that are empty or only seem to be."""

from __future__ import annotations

import re
from collections.abc import Iterator

from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.result import Extraction
from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.currencies import ALL_SIGNS
from scraper_agent.page.node import Node
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain
from scraper_agent.target.shape import Field, Shape
from scraper_agent.verify.profile.model import Profile, fingerprint
from scraper_agent.verify.profile.skeleton import outline_of
from scraper_agent.verify.verdict import Finding

NOT_FOUND = lazy_regex(
    r"^\W*(?:error\W*)?404\b(?!\s+(?!not|page|error)\w)|^\W*not found\W*$"
    r"|\b(?:page|product|item|article|listing|category)\b.{0,40}\b(?:not (?:be )?found|(?:can.t|couldn.t) be found"
    r"|(?:does not|doesn.t|no longer) exists?|no longer available|has (?:been removed|gone))"
    r"|\b(?:can.?t|cannot|couldn.t|could not) find (?:that|the|this|what)\b|\bsomething went wrong\W*$"
    r"|nicht gefunden\W*$|page (?:introuvable|non trouvée)|página no encontrada|pagina non trovata"
    r"|página não encontrada|pagina niet gevonden|страница не найдена|ページが見つかりません|页面不存在",
    re.I,
)
NO_RESULTS = lazy_regex(
    r"\b(?:no|0|zero) (?:\w+ ){0,2}(?:results?|matches|items?|records?|entries|data|products?)\b"
    r"|\bno (?:\w+ ){1,3}(?:found|available|yet|match\w*|listed|scheduled|today|right now|at th\w+ \w+)\b"
    r"|\bthere are (?:currently )?no\b|\bnothing (?:found|here|to \w+|match\w*)"
    r"|\b(?:did not|didn.t) match\b|\bis empty\b"
    r"|\bkeine (?:\w+ )?(?:ergebnisse|treffer|einträge|\w+ gefunden)|\baucune? (?:résultat|offre|produit)"
    r"|\b(?:sin|no hay) resultados|\bno se (?:han )?encontra|\bnessun risultato|\bgeen resultaten|\bnenhum resultado"
    r"|\b(?:inga|ingen) (?:träffar|treff|resultat\w*|produkter)|\bei (?:haku)?tuloksia|\bbrak (?:wyników|produktów)"
    r"|\bžádné (?:výsledky|produkty)|\bnincs találat|\bniciun rezultat|\bsonuç bulunamadı|\btidak ada hasil"
    r"|ничего не найдено|нічого не знайдено|δεν βρέθηκαν|لا توجد نتائج|לא נמצאו תוצאות|कोई परिणाम नहीं|ไม่พบ(?:ผล|สินค้า)"
    r"|見つかりませんでした|(?:結果|商品)[はが]ありません|没有找到|沒有找到|(?:결과|상품)[가이] 없습니다",
    re.I,
)
EMPTY_MARKUP = lazy_regex(
    r"(?<![a-z])(?:(?:no|zero)[-_]?(?:results?|hits|matches|products)|(?:search|results?)[-_]*empty"
    r"|empty[-_]?(?:search|results?))",
    re.I,
)
"""What markup calls the message of an empty list. Markup is in English on pages in any language."""
NONE = lazy_regex(r"(?:sorry, )?(?:no|0|nothing|none|keine?|aucune?|geen|nessuna?|ning[uú]na?|brak)\b", re.I)
MOST_NEW_TEXTS = 20
WAITING = lazy_regex(
    r"\W*(?:loading|please wait|lorem ipsum.*|undefined|null|NaN|\[object Object\]|\{\{.*\}\})\W*", re.I
)


def check_error_page(snapshot: Snapshot, extraction: Extraction) -> Iterator[Finding]:
    """An error page may come with status 200, and with suggestions that look just like the data."""
    headings = [node for node in snapshot.page.nodes if node.tag in ("h1", "h2") and not node.hidden][:4]
    rows = [node for row in extraction.rows[:4] for node in row.nodes if node.parent]
    texts = [node.text for node in headings if not any(row.contains(node) for row in rows)][:2]
    for text in (*texts, snapshot.title):
        if len(text) < 90 and NOT_FOUND.search(text):
            yield Finding("not_found", f'The page says "{text}"', evidence=(f"title: {snapshot.title}",))
            return


def says_no_results(snapshot: Snapshot, profile: Profile | None = None) -> str | None:
    """The words with which the page says that its list is empty. What it said when full does not count."""
    new = list(_new_content(snapshot, profile))
    for node in new:
        # Among much else that is new, "No bids" or "0" belongs to a record of a new design.
        terse = profile is not None and len(new) <= MOST_NEW_TEXTS and len(node.text) < 60 and NONE.match(node.text)
        if terse or is_empty_message(node):
            return node.text
    return None


def is_empty_message(node: Node) -> bool:
    """Whether its words or its markup say that a list is empty."""
    names = (part.attrs.get(name, "") for part in (node, node.parent or node) for name in ("class", "id"))
    return len(node.text) < 160 and bool(NO_RESULTS.search(node.text) or EMPTY_MARKUP.search(" ".join(names)))


def is_familiar(snapshot: Snapshot, profile: Profile | None) -> bool:
    """Whether the page is built of what verified runs saw, give or take a message."""
    return profile is not None and len(outline_of(snapshot) - set(profile.outline)) <= 1


def is_merely_empty(snapshot: Snapshot, profile: Profile | None) -> bool:
    """Whether the page is as verified runs saw it, less the records: no new markup, and no new words."""
    if profile is None or outline_of(snapshot) - set(profile.outline):
        return False
    return not any(len(plain(node.text)) > 1 for node in _new_content(snapshot, profile))


def _new_content(snapshot: Snapshot, profile: Profile | None) -> Iterator[Node]:
    regions, known = regions_of(snapshot), set(profile.other_texts if profile else ())
    shown = (node for node in snapshot.page.nodes if node.own_text and not node.hidden and node.end - node.index < 8)
    return (node for node in shown if not regions.is_boilerplate(node) and fingerprint(plain(node.text)) not in known)


def check_placeholders(shape: Shape, extraction: Extraction, profile: Profile | None) -> Iterator[Finding]:
    for field in shape.fields:
        values = [value for row in extraction.rows if (value := field.of(row.record)) is not None]
        waiting = [value for value in values if isinstance(value, str) and WAITING.fullmatch(value)]
        if len(waiting) > 0.3 * len(values):
            yield Finding("placeholder", f"{field.name} reads {waiting[0]!r}", field.name)
        elif is_numeric(field) and values and not any(values) and _zero_is_odd(field, shape, extraction, profile):
            yield Finding("placeholder", f"{field.name} is 0 in every record", field.name)


def _is_word_for_zero(node: Node, raw: str) -> bool:
    """Whether a cut's map gave the 0 for a word such as "Free", as the element itself has no such figure."""
    figure = re.compile(rf"(?<![\d.,]){re.escape(raw)}(?!\d)")
    return raw in ("0", "0.0") and not any(map(figure.search, (node.text, *node.attrs.values())))


def _zero_is_odd(field: Field, shape: Shape, extraction: Extraction, profile: Profile | None) -> bool:
    """Stock can run out and a count can be nil. A whole column, or a price, that never was 0 is another matter."""
    found = [pair for row in extraction.rows for pair in row.found.get(field.name, [])]
    if found and all(_is_word_for_zero(node, raw) for node, raw in found):
        return False
    field_profile = profile.fields.get(field.name) if profile else None
    if profile is None or field_profile is None:
        raws = [source.raw for row in extraction.rows for source in row.sources.get(field.name, [])]
        return len(raws) > 2 and all(re.search(f"0[.,]00|[{ALL_SIGNS}]", raw) for raw in raws)
    before = [field.of(record) for record in profile.records]
    money = any(unit.startswith("currency") and "percent" not in unit for unit in field_profile.appearance.units)
    return sum(map(bool, before)) > 0.6 * len(before) and (money or len(extraction.rows) > 2)
