"""What a link's label or a heading says about a list, compared with what the target and the last good page call it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.wording import normalise_words, phrases
from scraper_agent.verify.checks.tabs import PERIODS, contradicts, terms
from scraper_agent.verify.task import PageTask

NEUTRAL_WORDS = frozenset(
    normalise_words(
        """see view show browse explore discover open go continue find click visit more our your the to of and with its
        for all every each list listing overview full complete whole entire compare here now current shop store range
        catalog catalogue selection collection assortment products items page moved has have
        alle allen alles unser unsere die der das den zum zur zu und mit mehr hier jetzt anzeigen ansehen zeigen
        entdecken durchsuchen weiter liste übersicht gesamte gesamten ganze komplette aktuelle sortiment katalog
        produkte tous toutes tout toute nos notre le la les des du de et avec voir afficher découvrir parcourir
        consulter ici complet complète gamme boutique produits
        todo toda todos todas nuestro nuestra nuestros nuestras el los las con ver mostrar explorar aquí lista completo
        completa catálogo tienda productos nossos nossas os as com veja loja produtos
        tutto tutti tutte nostri nostre il gli vedi mostra scopri sfoglia guarda elenco negozio prodotti
        onze het met bekijk bekijken toon ontdek overzicht volledige assortiment aanbod producten
        alla våra vores våre och og se visa vis hela hele produkter kaikki katso näytä selaa tuotteet
        wszystkie wszystko nasze zobacz pokaż przeglądaj pełna oferta produkty všechny vše zobrazit
        tüm tümü tümünü bütün gör göster ürünler összes toate vezi semua lihat xem tất cả όλα όλες δείτε
        все вся всю всех весь всі наши наш смотреть посмотреть показать перейти дивитися каталог список товары
        عرض كل جميع الكل 전체 모든 모두 보기 전체보기 목록"""
    ).split()
)
"""Words that do not say which list is meant. An unknown word only makes the proof stricter."""
NEUTRAL_UNSPACED = re.compile(
    normalise_words("すべて 全て 一覧 見る 表示 こちら 查看 浏览 瀏覽 全部 所有 列表 の を は 的").replace(" ", "|")
)
UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")
OTHER_LIST = phrases(
    r"outlet|clearance|sales?|seconds|damaged|used|refurbished|pre ?owned|second ?hand|ex display|deals?|discounted"
    r"|wholesale|trade|rentals?|archiv\w*|archiw\w*|arkiv\w*|archief|arquivo|past|previous|old|legacy|expired"
    r"|discontinued|last (year|season|month|week)|sold|best ?sellers?|featured|in stock|(19|20)\d\d",
    r"b ware|gebraucht\w*|restposten|reduziert\w*|ausverkauf|vorjahr\w*|occasions?|soldes|destockage|reconditionnes?"
    r"|rebajas|liquidacion|segunda mano|usad[oa]s|usat[oi]|saldi|tweedehands|uitverkoop|wyprzedaz|uzywane|begagna\w+",
    r"архив|уценка|уцененн\w+|распродажа",
    unspaced=normalise_words("中古 アウトレット 訳あり 過去 二手 清仓 归档 중고 아울렛").replace(" ", "|"),
)
"""Words that name another list. They only add doubt: an unknown word is unexplained anyway."""
EXCLUSION = re.compile(
    r"\b(?:not|no|never|except|excluding|without|ohne|nicht|keine?|sauf|sans|sin|excepto)\b[^.;]*", re.I
)
LONGEST_ENDING = 3


@dataclass(frozen=True)
class ListNames:
    """The words by which the target and the last good page know the wanted list."""

    task: PageTask
    headings: tuple[str, ...]
    """The last good page's headline, and the heading above its list."""
    own: frozenset[str]
    """The words of those headings and of the page's address."""
    asked: frozenset[str]
    """The words of the goal, without what it excludes."""
    fields: frozenset[str]

    @classmethod
    def of(cls, task: PageTask, last_good: Snapshot | None, synonyms: frozenset[str]) -> ListNames:
        headline = regions_of(last_good).headline if last_good else None
        listing = task.profile.listing if task.profile else None
        headings = tuple(filter(None, [headline.text if headline else "", listing.title if listing else ""]))
        own = " ".join([*headings, *task.hints.labels, path_words(task.url)])
        asked = EXCLUSION.sub("", f"{task.target.goal}. {task.target.shape.description}")
        fields = " ".join([*(field.name for field in task.target.shape.fields), *synonyms])
        return cls(task, headings, frozenset(normalise_words(own).split()), telling_words(asked), telling_words(fields))

    def names_list(self, text: str) -> bool:
        """Whether the text has a word for the wanted records or one of their fields."""
        return any(_shares(word, self._known) for word in telling_words(text, keep=self.asked))

    def unexplained(self, text: str) -> list[str]:
        """The words of the text that neither the target nor the last good page accounts for."""
        return sorted(word for word in telling_words(text) if not _is_covered(word, self._known))

    def lost(self, text: str) -> list[str]:
        """The words that both the goal and the old headings have, and the text lacks: "oak" for "All furniture"."""
        old = telling_words(" ".join(self.headings))
        shared = (word for word in old if _shares(word, self.asked) and not _shares(word, self.fields))
        return sorted(word for word in shared if not _shares(word, telling_words(text)))

    def other_list(self, text: str) -> str | None:
        """The words which say that the text is about another list, such as an archive."""
        found = (match[0] for match in OTHER_LIST.finditer(normalise_words(text)))
        new = next((said for said in found if not all(_shares(word, self.own) for word in said.split())), None)
        periods = " ".join(terms(text) & PERIODS)
        return new or (periods if contradicts(periods, self.task.hints) else None)

    def is_old_heading(self, text: str) -> bool:
        return bool(said := telling_words(text)) and said in map(telling_words, self.headings)

    @property
    def _known(self) -> frozenset[str]:
        return telling_words(" ".join(self.own)) | self.asked | self.fields


def telling_words(text: str, keep: frozenset[str] = frozenset()) -> frozenset[str]:
    """The words that may say which list is meant. Neutral words that are forms of those in `keep` stay."""
    found = NEUTRAL_UNSPACED.sub(" ", normalise_words(text)).split()
    said = (word for word in found if (len(word) > 1 or UNSPACED.match(word)) and not word.isdigit())
    return frozenset(word for word in said if word not in NEUTRAL_WORDS or _shares(word, keep))


def path_words(url: str) -> str:
    """The words of an address's path, without a file's extension."""
    return normalise_words(re.sub(r"\.\w{2,5}$", "", unquote(urlsplit(url).path)))


def _shares(word: str, known: frozenset[str]) -> bool:
    if UNSPACED.search(word):
        return any(other in word or word in other for other in known if UNSPACED.search(other))
    return any(_is_form_of(word, other) for other in known)


def _is_covered(word: str, known: frozenset[str]) -> bool:
    """In a script without spaces a word is a whole phrase, and every part of it must be known."""
    if not UNSPACED.search(word):
        return _shares(word, known)
    rest = word
    for other in sorted(known, key=len, reverse=True):
        rest = rest.replace(other, "")
    return not rest or any(word in other for other in known)


def _is_form_of(one: str, other: str) -> bool:
    """Whether two words differ only in a short ending, as "price" and "pricing" do."""
    short, long = sorted((one, other), key=len)
    stem = next((at for at, letter in enumerate(short) if letter != long[at]), len(short))
    return long in (short, f"{short}s") or (stem >= max(4, len(short) - 1) and len(long) - stem <= LONGEST_ENDING)
