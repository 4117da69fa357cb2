"""A small site whose prices rise on demand, so that an old output can be told from a new one."""

import json

from fixtures_sites import Reply, Site, Version

PLANS = ("Starter", "Pro", "Business", "Enterprise")
TARGET = """\
url: http://127.0.0.1:8000/plans
schema:
  type: array
  items: {type: object, required: [plan, price], properties: {plan: {type: string}, price: {type: number}}}
selectors: {record: .card, fields: {plan: h3, price: .price}}
output: [out/plans.jsonl, out/plans.csv]
"""
CARD = '<div class="card"><h3>{plan}</h3><p class="price">${price}</p></div>'
TIER = '<article class="tier"><h2 class="plan">{plan}</h2><span class="tier-price">${price}</span></article>'
OFFER = '<figure class="offer"><h4 class="plan-name">{plan}</h4><b class="offer-price">${price}</b></figure>'


def edition(rise=0, *, scripted=False, beside="", card=CARD):
    """A scripted edition is drawn by script, so that every run of it needs the browser."""
    records = [{"plan": plan, "price": 29 + 50 * place + rise} for place, plan in enumerate(PLANS)]
    cards = "".join(card.format(**record) for record in records)
    script = f"<script>document.querySelector('section').innerHTML = {json.dumps(cards)}</script>"
    body = f"<section></section>{script}" if scripted else f"<section>{cards}</section>"
    page = f'<!doctype html><html lang="en"><title>Plans</title><main><h1>Plans</h1>{body}</main>{beside}'
    return Version(Reply(page), records, ())


SHOP = Site("plans", "/plans", TARGET, {"original": edition()})
