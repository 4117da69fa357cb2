"""Short phrases in twelve languages, translated by a model. The English phrase is the key."""

from __future__ import annotations

from random import Random

_TABLE = {
    "en": """per kg|per day|per month|per year|per hour|per user|excl. tax|thousand|Members only|Monthly instalment
        Deposit|Shipping|Signing bonus|Reply deadline|Start date|Photographer|Defence lawyer|Yearly low|views|projects
        Total|Subtotal|No results|Suggestions from other sites|New|Popular|Sold out|Save {}%|Get our newsletter""",
    "de": """pro kg|pro Tag|pro Monat|pro Jahr|pro Stunde|pro Nutzer|zzgl. MwSt.|Tsd.|Nur für Mitglieder|Monatsrate
        Anzahlung|Versand|Antrittsprämie|Antwortfrist|Arbeitsbeginn|Fotograf|Verteidiger|Jahrestief|Aufrufe|Projekte
        Summe|Zwischensumme|Keine Treffer|Vorschläge von anderen Websites|Neu|Beliebt|Ausverkauft|{} % sparen
        Newsletter abonnieren""",
    "fr": """le kg|par jour|par mois|par an|de l’heure|par utilisateur|hors taxes|mille|Réservé aux membres|Mensualité
        Acompte|Livraison|Prime d’embauche|Date limite de réponse|Date de début|Photographe|Avocat de la défense
        Plus bas annuel|vues|projets|Total|Sous-total|Aucun résultat|Suggestions d’autres sites|Nouveau|Populaire
        Épuisé|Économisez {} %|Recevez notre newsletter""",
    "es": """por kg|al día|al mes|al año|por hora|por usuario|sin IVA|mil|Solo socios|Cuota mensual|Fianza|Envío
        Prima de contratación|Plazo de respuesta|Fecha de inicio|Fotógrafo|Abogado defensor|Mínimo anual|visitas
        proyectos|Total|Subtotal|Sin resultados|Sugerencias de otros sitios|Nuevo|Popular|Agotado|Ahorra un {} %
        Recibe nuestro boletín""",
    "it": """al kg|al giorno|al mese|all’anno|all’ora|per utente|IVA esclusa|mila|Solo per i soci|Rata mensile|Caparra
        Spedizione|Bonus di assunzione|Termine per la risposta|Data di inizio|Fotografo|Avvocato difensore
        Minimo annuale|visualizzazioni|progetti|Totale|Subtotale|Nessun risultato|Suggerimenti da altri siti|Novità
        Popolare|Esaurito|Risparmia il {}%|Iscriviti alla newsletter""",
    "pl": """za kg|za dzień|miesięcznie|rocznie|za godzinę|za użytkownika|bez VAT|tys.|Tylko dla członków
        Rata miesięczna|Kaucja|Dostawa|Premia powitalna|Termin odpowiedzi|Data rozpoczęcia|Fotograf|Obrońca
        Minimum roczne|wyświetlenia|projekty|Razem|Suma częściowa|Brak wyników|Propozycje z innych stron|Nowość
        Popularne|Wyprzedane|Oszczędź {}%|Zapisz się do newslettera""",
    "tr": """kg başına|günlük|aylık|yıllık|saatlik|kullanıcı başına|KDV hariç|bin|Üyelere özel|Aylık taksit|Depozito
        Kargo|İmza primi|Son yanıt tarihi|Başlangıç tarihi|Fotoğrafçı|Savunma avukatı|Yıllık en düşük|görüntülenme
        proje|Toplam|Ara toplam|Sonuç bulunamadı|Diğer sitelerden öneriler|Yeni|Popüler|Tükendi|%{} indirim
        Bültenimize abone olun""",
    "ru": """за кг|в день|в месяц|в год|в час|за пользователя|без НДС|тыс.|Только для членов клуба|Ежемесячный платёж
        Залог|Доставка|Бонус при найме|Срок ответа|Дата начала|Фотограф|Адвокат|Минимум за год|просмотры|проекты|Итого
        Промежуточный итог|Ничего не найдено|Предложения с других сайтов|Новинка|Хит|Распродано|Скидка {}%
        Подпишитесь на рассылку""",
    "ar": """للكيلوغرام|في اليوم|في الشهر|في السنة|في الساعة|لكل مستخدم|غير شامل الضريبة|ألف|للأعضاء فقط|القسط الشهري
        العربون|الشحن|مكافأة التوقيع|آخر موعد للرد|تاريخ البدء|المصور|محامي الدفاع|أدنى سعر سنوي|مشاهدات|مشاريع
        الإجمالي|المجموع الفرعي|لا توجد نتائج|اقتراحات من مواقع أخرى|جديد|رائج|نفدت الكمية|وفر {}%|اشترك في نشرتنا""",
    "hi": """प्रति किलो|प्रति दिन|प्रति माह|प्रति वर्ष|प्रति घंटा|प्रति उपयोगकर्ता|कर रहित|हज़ार|केवल सदस्यों के लिए
        मासिक किस्त|जमा राशि|डिलीवरी शुल्क|जॉइनिंग बोनस|जवाब की अंतिम तिथि|आरंभ तिथि|फ़ोटोग्राफ़र|बचाव पक्ष के वकील
        वार्षिक न्यूनतम|बार देखा गया|परियोजनाएँ|कुल|उप-योग|कोई परिणाम नहीं|अन्य साइटों के सुझाव|नया|लोकप्रिय|बिक गया
        {}% की छूट|हमारा न्यूज़लेटर पाएँ""",
    "ja": """1kgあたり|1日あたり|月額|年額|1時間あたり|1ユーザーあたり|税抜|千|会員限定|分割払いの月額|保証金|送料
        入社祝い金|回答期限|開始日|撮影者|弁護人|年間安値|閲覧数|プロジェクト|合計|小計|該当する結果はありません
        他のサイトからのおすすめ|新着|人気|売り切れ|{}%オフ|メールマガジンに登録""",
    "zh": """每公斤|每天|每月|每年|每小时|每位用户|不含税|千|会员专享|分期月供|押金|运费|签约奖金|答复截止日期|开始日期
        摄影师|辩护律师|年度最低|浏览量|项目|合计|小计|没有找到结果|来自其他网站的推荐|新品|热门|已售罄|立省{}%
        订阅我们的电子报""",
}
_ROWS = {language: [cell.strip() for cell in row.replace("\n", "|").split("|")] for language, row in _TABLE.items()}
PHRASES = {language: dict(zip(_ROWS["en"], row, strict=True)) for language, row in _ROWS.items()}


def phrases_for(language: str, rng: Random, *, foreign: bool = False) -> dict[str, str]:
    """The phrases of a page's own language about a quarter of the time, or never if `foreign`."""
    own = language[:2]
    if not foreign and rng.random() < 0.25:
        return PHRASES[own]
    return PHRASES[rng.choice([other for other in PHRASES if other != own])]
