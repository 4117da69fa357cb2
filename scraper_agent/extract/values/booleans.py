"""Yes and no, as pages spell them."""

from __future__ import annotations

from scraper_agent.extract.values.text import SUPERSCRIPT_MARK, Unreadable, fold_case, normalise
from scraper_agent.lazy_regex import lazy_regex

_YES = """true|yes|y|1|on|ja|oui|sí|si|sì|sim|tak|ano|да|так|evet|kyllä|igen|はい|あり|是|有|예
|✓|✔|✅|☑|🗸|√|included|enabled|active|checked|supported
|instock|limitedavailability|onlineonly|instoreonly"""
_NO = """false|no|n|0|off|nein|non|não|nee|nej|nei|nie|ne|нет|ні|hayır|ei|nem|いいえ|なし|否|无|아니요
|✗|✘|✕|✖|❌|×|☐|☒|-|–|—|not included|disabled|inactive|unchecked|unsupported|not supported
|outofstock|soldout|discontinued|preorder|presale|backorder|reserved"""
_WORDS = {word.strip(): truth for words, truth in ((_YES, True), (_NO, False)) for word in words.split("|")}

_SCHEMA_ORG = lazy_regex(r"^(?:https?://(?:www\.)?schema\.org/|schema:)")
_IN_STOCK = lazy_regex(
    r"\b(?:in[ _-]stock|available|low stock|only \d+ left|auf lager|lieferbar|verfügbar|vorrätig|en stock|disponibles?"
    r"|disponibile|disponível|em estoque|op voorraad|leverbaar|[ip]å? lager|dostępny|skladem|в наличии|stokta)\b"
    r"|在庫あり|有货|有貨|现货|재고 ?있음"
)
_OUT_OF_STOCK = lazy_regex(
    r"\b(?:out[ _-]of[ _-]stock|sold[ _-]?out|unavailable|no stock|discontinued|ausverkauft|vergriffen|rupture|épuisée?"
    r"|indisponibles?|agotad[oa]|sin stock|esaurit[oa]|esgotad[oa]|indisponível|uitverkocht|slutsåld|udsolgt|utsolgt"
    r"|niedostępny|vyprodáno|распродано|tükendi)\b|在庫なし|在庫切れ|売り切れ|缺货|缺貨|无货|售罄|품절"
)
_NEGATION = lazy_regex(r"\b(?:not|no|none|0|nicht|pas|plus|non|não|niet|ej|inte|ikke|nie|není|нет|не|yok)\b|n't|没")
_CONDITIONAL = lazy_regex(
    r"\b(?:soon|when|if|from|back|again|almost|nearly|notify|bald|ab|wieder|fast|bientôt|pronto)\b|\?"
)


def read_boolean(raw: str) -> bool:
    truth = find_boolean(raw)
    if truth is None:
        raise Unreadable(raw, "is neither a yes nor a no")
    return truth


def find_boolean(raw: str) -> bool | None:
    """True or False if the text means yes or no, or in stock or out of stock. Otherwise None."""
    if len(raw) > 80:
        return None
    text = _SCHEMA_ORG.sub("", fold_case(normalise(raw.replace(SUPERSCRIPT_MARK, "").replace("\ufe0f", "")))).rstrip(
        ".!"
    )
    word = text.rpartition(": ")[2].lstrip("✓✔✅✗✘❌ ") or text
    if word in _WORDS and (word == text or not word.isdigit()):  # "Servings: 1" is a count
        return _WORDS[word]
    return _availability(text)


def _availability(text: str) -> bool | None:
    in_stock, out_of_stock = _IN_STOCK.search(text), _OUT_OF_STOCK.search(text)
    if bool(in_stock) == bool(out_of_stock) or _CONDITIONAL.search(text):
        return None
    if text.count(" ") > 4 and not (_IN_STOCK.match(text) or _OUT_OF_STOCK.match(text) or "stock" in text):
        return None  # a sentence that merely uses one of the words
    negated = bool(_NEGATION.search(text))
    if out_of_stock:
        return None if negated and out_of_stock[0] != "no stock" else False
    assert in_stock is not None
    if _NEGATION.search(text[: in_stock.start()]) or text.endswith(" yok"):
        return False
    return None if negated else True
