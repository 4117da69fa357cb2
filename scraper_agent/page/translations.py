"""What common things are called in other languages. These lists add evidence, and are never the only guard.

A word that ends in `*` is a stem, and one that starts with `*` may end a compound. Words of scripts that are written
without spaces match anywhere.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.words import PIECES

DELIVERY = (
    "shipping ship delivery postage freight versand* liefer* livraison envío envio frete portes spedizione consegna"
    " verzend* bezorg* frakt fragt toimitus dostaw* wysyłk* doprav* szállítás livrare kargo доставк* شحن 运费 運費 送料"
    " 배송 ongkir"
)
THINGS = {
    "title": "title name nom nombre nome naam namn navn nimi nazwa název názov naziv titel titre título titolo tytuł"
    " başlık ürün_adı название наименование назва όνομα τίτλος اسم عنوان שם 名称 名稱 商品名 品名 标题 標題 タイトル"
    " 상품명 제목 ชื่อ tên nama judul",
    "summary": "description beschreibung descripción descrizione descrição beschrijving omschrijving beskriv* opis"
    " popis kuvaus leírás açıklama описание опис περιγραφή وصف 描述 説明 简介 설명 deskripsi mô_tả",
    "author": "author autor* auteur* författare forfatter kirjailija szerző yazar автор* συγγραφέας المؤلف 作者 著者"
    " 저자 penulis tác_giả",
    "date": "date datum fecha dato päivämäärä dátum tarih дата ημερομηνία تاريخ 日期 日付 날짜 tanggal ngày",
    "price": "*price* pricing *preis prix precio* prezz* preço* preco *prijs *pris hinta hind cena ceny cene cijena"
    " kaina ár ára preț pret preu fiyat* цена ціна стоимость вартість τιμή *سعر قیمت מחיר कीमत मूल्य 价 價 価格 値段"
    " 가격 판매가 ราคา harga giá",
    "image": "image bild imagen immagine imagem afbeelding zdjęcie obrázek resim изображение фото 图片 画像 이미지",
    "topic": "category kategori* catégorie categoría categoria categorie категория 分类 分類 カテゴリ 카테고리",
    "rating": "rating bewertung valoración valutazione avaliação beoordeling betyg ocena hodnocení рейтинг оценка"
    " 评分 評価 평점",
    "stock": "availability stock verfügbar* lager* disponib* voorraad beschikbaar* dostępność dostupnos* saatavuus"
    " stok estoque наличи* наявність διαθεσιμότητα التوفر 库存 庫存 在庫 재고",
    "code": "sku article_number item_number product_code"
    " artikelnummer artikelnr art_nr varenummer référence referencia referência código codice kod kód"
    " kods cikkszám артикул код κωδικός 货号 貨號 型番 品番 商品コード 상품코드",
    "place": "location address adres* adresse standort ort lieu ubicación dirección indirizzo endereço osoite адрес"
    " διεύθυνση 地址 住所 所在地 주소 alamat",
    "company": "brand manufacturer marke hersteller marque fabricant* marca merk märke marka producent výrobc*"
    " proizvajalec gyártó бренд производитель виробник 品牌 ブランド メーカー 브랜드 merek",
    "phone": "phone tel telephone telefon* téléphone teléfono telefoon puhelin телефон тел τηλέφωνο هاتف"
    " 电话 電話 전화",
}
PRICE_KINDS = {
    "former": "old* was original* former previous* before rrp msrp srp regular compare* list_price listprice retail"
    " starting normal_price price_normal normalpr* precio_normal standard_price price_standard"
    " strike* crossed through uvp statt vorher alter streich* ancien* avant barré antes anterior"
    " precedente listino adviesprijs ordinarie førpris původní pôvodná běžná bežná stara poprzednia eski старая"
    " стара 原价 原價 定价 定價 市價 市场价 通常価格 参考価格 정가 소비자가",
    "current": "now current* sale* special final actual our new reduced discounted selling jetzt aktuell* ahora"
    " agora oferta 现价 售价 售價 特價 販売価格 판매가",
    "charge": f"{DELIVERY} deposit pfand warranty garantie protection insurance subtotal minicart"
    " save saving* sparen ersparnis économi* ahorr* risparmi* economize bespaar* ušetř* ušetr* oszczędz*"
    " экономия выгода 节省 bonus* бонус* points cashback coupon voucher gutschein"
    " fee fees *gebühr*",
    "condition": "member* club prime loyalty subscri* mitglied* adhérent* socio* soci medlem* klub* клуб* 会员 會員"
    " 会員 회원 bundle* approx* converted estimate* invoice wholesale instal* financ* finanz* mensualité*"
    " cuota* parcela* splát* rata raty taksit рассрочк* кредит* 分期 trade_in",
    "net": "excl* exkl* ex_vat ex_tax exvat notax no_tax without_tax without_vat net netto ht hors_taxe* ohne_mwst"
    " zzgl_mwst sin_iva sem_iva iva_esclusa bez_dph bez_vat bez_pdv brez_ddv без_ндс 税抜 税別 未稅",
    "lowest": "from starting ab dès à_partir desde a_partire vanaf fra från alkaen od от від から 起",
    "sum": "total* subtotal* sum summe *summe gesamt* insgesamt somme suma soma somma totaal subtotaal totalt summa"
    " yhteensä razem łącznie ogółem celkem összesen toplam итого всего разом σύνολο المجموع الإجمالي 合計 小計"
    " 総計 合计 小计 总计 합계 소계 jumlah",
    "remark": "new sale hot popular bestseller best_seller featured recommended sold_out neu beliebt ausverkauft"
    " nouveau nouveauté soldes promo* épuisé nuevo novedad agotado novità nuovo esaurito novo nieuw uitverkocht nyhet"
    " uutuus nowość polecamy hit novinka yeni tükendi новинка хит جديد 新着 新品 人気 人气 热卖"
    " 売り切れ 完売 신상 인기",
    "unit": "per unit unitprice grundpreis baseprice pro_kg le_kg au_kg monthly month mo monat* mois mes mês",
}
"""Words that say which of a thing's prices an amount is, that it is some other sum, or only remark on the thing."""
ENDING = r"(?<=[a-zà-žа-я])[a-zà-žа-я]{1,2}(?!\w)"
"""What an inflection adds to a stem."""
SUFFIX = ENDING.replace("{1,2}", "{1,6}")
"""Most languages make their word for availability from an adjective, as in "Verfügbarkeit" and "disponibilidad"."""
_UNSPACED = lazy_regex("[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]")


def translated(text: str) -> frozenset[str]:
    """The concepts of `THINGS` that a name, a label or a description mentions."""
    return _mentioned(text).intersection(THINGS)


def price_kinds(text: str) -> frozenset[str]:
    """The keys of `PRICE_KINDS` that a text mentions."""
    return _mentioned(text).intersection(PRICE_KINDS)


def is_about_delivery(text: str) -> bool:
    return "delivery" in _mentioned(text)


def without_mentions(text: str, concepts: Iterable[str]) -> str:
    """The text without the words for those concepts. What a compound adds to one of them is left."""
    for concept in sorted(_patterns().keys() & concepts):
        ending = SUFFIX if concept == "stock" else ENDING
        text = re.sub(f"(?:{_patterns()[concept].pattern})(?:{ending})?", " ", text, flags=re.I)
    return text


@lru_cache(maxsize=4096)
def _mentioned(text: str) -> frozenset[str]:
    parts = re.split(r"[\s\d_\-:.,/()+*]+", text)
    spaced = " ".join(piece for part in parts for piece in (PIECES.findall(part) if part.isascii() else [part])).lower()
    # Capitals part the words of a class name, but not those of an abbreviation such as "MwSt".
    both = f"{spaced} | {' '.join(parts).lower()}"
    return frozenset(concept for concept, pattern in _patterns().items() if pattern.search(both))


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    def pattern(word: str) -> str:
        body = word.strip("*").replace("_", " ")
        if _UNSPACED.match(body):
            return body
        return ("" if word[0] == "*" else r"(?<!\w)") + body + ("" if word[-1] == "*" else r"(?!\w)")

    lists = THINGS | PRICE_KINDS | {"delivery": DELIVERY}
    return {name: re.compile("|".join(map(pattern, text.split()))) for name, text in lists.items()}
