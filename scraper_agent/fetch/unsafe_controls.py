"""Telling a control that changes something from one that only shows something."""

from __future__ import annotations

import re

from scraper_agent.page.node import Node
from scraper_agent.page.wording import control_labels, is_control, phrases

CHANGES = phrases(
    "delete|remove|erase|destroy|deactivate|buy|purchase|"
    "pay(?! monthly| yearly| annually| as you)|checkout|check out$|"
    "order now|(place|cancel|confirm|complete) "
    r"(\w+ )?(order|booking|payment|subscription|plan)|(close|cancel|create) (\w+ )?account|add to \w+( \w+)?|book now"
    "|donate|bid now|place bid|send|publish|post (a )?(comment|reply|review)|(un)?subscribe|"
    r"sign (me )?(up|out|off)|log ?(out|off)"
    "|signout|^register|upgrade|transfer (money|funds)|start (\\w+ ){0,2}trial",
    "loschen|entfernen|kaufen|bestellen|bezahlen|zur kasse|in den warenkorb|(ab)?senden|abschicken|abonnieren"
    "|abbestellen|abmelden|ausloggen|kundigen|registrieren|spenden",
    "supprimer|effacer|acheter|commander|payer|ajouter au panier|envoyer|(des)?abonner|abonnez|abonne|inscrire"
    "|deconnexion|deconnecter|resilier",
    "eliminar|borrar|comprar|pagar|anadir a(l| la) \\w+|enviar|suscrib\\w+|cerrar sesion|darse de baja|registrarse",
    "elimina|cancella|rimuovi|acquista|compra|paga|aggiungi al carrello|invia|iscriviti|abbonati|esci|disconnetti",
    "excluir|apagar|remover|adicionar ao carrinho|assinar|assine|subscrever|sair|terminar sessao",
    "verwijder(en)?|kopen|koop|betalen|afrekenen|verzenden|versturen|abonneren|abonneer|uitloggen|afmelden",
    "usun|kup|zamow|zaplac|wyslij|subskrybuj|wyloguj|radera|ta bort|kop|skicka|prenumerera|logga ut|log ud|logg ut",
    "sil|satin al|gonder|abone ol|cikis yap",
    "удалить|купить|оплатить|заказать|в корзину|отправить|подписаться|отписаться|выити|выход",
    unspaced="削除|購入|注文する|カートに|送信|購読|ログアウト|删除|刪除|购买|購買|支付|加入购物车|发送|订阅|訂閱|退出|注销|登出"
    "|삭제|구매|결제|보내기|구독|로그아웃|حذف|شراء|إرسال|تسجيل الخروج",
)
CHANGING_ADDRESS = re.compile(
    r"[/=](delete|remove|destroy|log[-_]?(out|off)|sign[-_]?out|(un)?subscribe|checkout|add[-_]?to[-_]?cart)(?![\w-])",
    re.I,
)


def unsafe_label(node: Node) -> str | None:
    """The label or address which shows that a click would delete, buy, send, subscribe or sign out.

    None if none does.
    """
    for control in (node, *(ancestor for ancestor in node.ancestors() if _takes_the_click(ancestor))):
        for label in control_labels(control):
            if CHANGES.search(label) and not _is_disclosure_question(control):
                return label[:80]
        address = control.attrs.get("href") or control.attrs.get("formaction") or ""
        if CHANGING_ADDRESS.search(address):
            return address[:80]
    return None


def _takes_the_click(node: Node) -> bool:
    # A listener on a wrapper of the whole page does not make the page's text a label.
    return is_control(node) and (node.tag in ("a", "button") or node.end - node.index < 10)


def _is_disclosure_question(control: Node) -> bool:
    """Whether the control is a question that unfolds its answer, such as "How do I delete my account?" in an FAQ."""
    unfolds = control.closest("summary") or any("aria-expanded" in n.attrs for n in (control, control.parent) if n)
    return bool(unfolds) and control.text.endswith(("?", "？"))
