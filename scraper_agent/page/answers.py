"""What the buttons of a consent notice or pop-up mean, in the major languages."""

from __future__ import annotations

import re
from typing import Literal, get_args

from scraper_agent.page.node import Node
from scraper_agent.page.wording import control_labels, phrases

OverlayAnswer = Literal["decline", "necessary", "save", "settings", "close", "accept"]
ANSWERS: tuple[OverlayAnswer, ...] = get_args(OverlayAnswer)
"""In order of preference for a consent notice."""

LONGEST_LABEL = 60

COOKIES = phrases(
    r"\w*cookie\w*|consent\w*|consenso|einwilligung|toestemming|ciastecz\w+|kakor|samtycke|cerez\w*|evaste\w*|куки",
    "(value|respect|about) your privacy|privacy (choices|preferences)",
    unspaced="cookie|クッキー|쿠키|ملفات تعريف الارتباط",
)
CONSENT_TOPIC = phrases(
    COOKIES.pattern,
    r"privacy|tracking|personal data|our partners|datenschutz\w*|privatsphare|vie privee|donnees personnelles|traceurs"
    r"|privacidad|privacidade|prywatnos\w+|конфиденциальност\w+",
    unspaced="cookie|クッキー|プライバシー|隐私|隱私|쿠키|개인정보",
)
NOT_AN_ANSWER = phrases(r"policy|policies|statement|imprint|richtlinie|\w*erklarung|politique|politica|learn more")
PAID = phrases(r"subscribe|pay|abo|abonn\w+|suscrib\w+|abbonati|pagar")

# The first that matches decides, so that "accept necessary only" and "continue without accepting" are refusals.
MEANINGS: dict[OverlayAnswer, re.Pattern[str]] = {
    "necessary": phrases(
        r"(?<!non )(?<!not )(necessary|essentials?)|required( cookies)? only|only required",
        r"notwendig\w*|erforderlich\w*|essen[zt]iell\w*",
        r"necessaires?|essentiels?|necesari[ao]s|esenciales|necessari\w*|essenzial\w|essenciais|noodzakelijke?",
        r"niezbedne|nodvandiga|nodvendige|valttamattom\w+|nezbytne|gerekli|необходим\w+",
        unspaced="必要な|必須|仅必要|僅必要|仅接受必要|필수",
    ),
    "decline": phrases(
        r"reject|decline|refuse|deny|disagree|disallow|opt out|(do not|don t) (accept|agree|allow|consent|sell|track)",
        r"without (accepting|agreeing|consent\w*|cookies|tracking)|no,? thanks?|^no$|^nein\b.*|^non( merci)?$",
        r"ablehnen|lehne|verweigern|nicht (zustimmen|akzeptieren|einverstanden)|ohne (einwilligung|zustimmung|zu \w+)",
        r"refuser|rejeter|sans accepter|rechaz\w+|denegar|sin aceptar|no acepto|no gracias|rifiut\w+|senza accettare",
        r"non accetto|rejeitar|recusar|sem aceitar|nao aceito|weiger\w*|afwijzen|niet (akkoord|accepteren)",
        r"odrzuc\w*|nie zgadzam|avvisa|avboj|neka|afvis|avvis|avsla|hylkaa|odmitnout|reddet",
        "отклонить|отказаться|не (согласен|принимаю)|відхилити",
        unspaced="拒否|同意しない|拒绝|拒絕|不同意|거부|동의하지|رفض",
    ),
    "save": phrases(
        r"save|confirm( \w+)? (choices?|selection|preferences|settings)|(allow|accept) (current )?select\w+",
        r"speichern|auswahl \w+|enregistrer|(confirmer|valider) \w+ choix|guardar|salvar?|opslaan|zapisz|сохранить",
        unspaced="保存|저장",
    ),
    "settings": phrases(
        r"settings|preferences|manage|customi[sz]e|options|configure|let me choose|(show|view) purposes",
        r"\w*einstellungen|anpassen|verwalten|optionen|parametr\w+|personnaliser|gerer|configur\w+|preferencias",
        r"personalizar|gestionar|impostazioni|personalizza|gestisci|\w*instellingen|voorkeuren|aanpassen|ustawienia",
        r"wahlen|choisir|elegir|scegli|installningar|indstillinger|ayarlar\w*|настро\w+",
        unspaced="設定|设置|설정|إعدادات",
    ),
    "accept": phrases(
        r"accept|agree|allow|i consent|^consent$|got it|ok(ay)?$|i understand|understood|^continue$|^yes",
        r"akzeptieren|zustimmen|stimme zu|einverstanden|annehmen|erlauben|zulassen|verstanden|accepte[r]?|d accord",
        r"autoriser|acept\w+|permitir|entendido|accett\w+|aceit\w+|concordo|accepteren|accepteer|akkoord|toestaan",
        r"akceptuj\w*|zgadzam|godkann|acceptera|godta|tillad|hyvaksy|prijmout|kabul|принять|принимаю|согласен",
        unspaced="同意|許可|接受|允许|동의|허용|قبول|موافق",
    ),
    "close": phrases(
        r"close|dismiss|not now|(maybe|remind me) later|skip$|^cancel$|continue to (the )?(web)?site|not interested",
        r"schliessen|spater|fermer|plus tard|cerrar$|ahora no|chiudi|fechar|sluiten|zamknij|stang|luk|lukk|kapat",
        "закрыть|^x$",
        unspaced="^[×✕✖✗╳]$|閉じる|关闭|關閉|닫기|إغلاق",
    ),
}
CLOSING_NAME = re.compile(r"(?<![a-z])(close|dismiss)(?![a-z])", re.I)


def answer_of(control: Node) -> OverlayAnswer | None:
    """The answer that this control gives to an overlay, if any. "Reject and subscribe" is a purchase, so gives None."""
    labels = control_labels(control)
    for label in labels:
        if len(label) > LONGEST_LABEL or NOT_AN_ANSWER.search(label):
            return None
        if answer := next((answer for answer, pattern in MEANINGS.items() if pattern.search(label)), None):
            # A heading such as "Strictly necessary cookies" unfolds its description, and answers nothing.
            unfolds = answer == "necessary" and (
                "aria-expanded" in control.attrs or control.tag in ("summary", "label")
            )
            return None if unfolds or (PAID.search(label) and not label.startswith("no ")) else answer
    names = f"{control.attrs.get('class', '')} {control.attrs.get('id', '')}"
    return "close" if not labels and CLOSING_NAME.search(names) else None
