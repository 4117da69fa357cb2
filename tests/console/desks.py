"""A shop whose page a test can change, and targets for it."""

import json

from benchmarks.shops import until
from tests.raw_server import raw_reply

WOODS = ["Oak", "Ash", "Pine", "Elm", "Birch"]
DESKS = [{"name": f"{wood} desk", "price": 210 + 35 * number} for number, wood in enumerate(WOODS)]
DEARER = [one | {"price": one["price"] + 112} for one in DESKS]
STYLE = "body { font: 16px sans-serif; margin: 30px } li, section { margin: 12px 0; padding: 10px; background: #fde }"
SCHEMA = """schema:
  type: array
  items:
    type: object
    required: [name, price]  # both matter
    properties:
      name: {type: string}
      price: {type: number}
"""


def document(body):
    head = f"<head><title>Desks</title><style>{STYLE}</style></head>"
    return raw_reply(f'<!doctype html><html lang="en">{head}<body><h1>Desks</h1>{body}</body></html>')


def first(records=DESKS):
    card = '<li class="card"><a href="/desk/{0}">{name}</a> <span class="price">${price}</span></li>'
    return document(f"<ul>{''.join(card.format(number, **one) for number, one in enumerate(records))}</ul>")


def two_prices(records=DEARER):
    """Nothing tells the price from the other figure, so a person must."""
    card = '<section class="k"><h3>{name}</h3><p class="a">${price}</p><p class="b">${0}</p></section>'
    return document("".join(card.format(one["price"] + 9, **one) for one in records))


def table(records):
    body = "".join("<tr><td>{name}</td><td>${price}</td></tr>".format(**one) for one in records)
    return document(f"<table><tr><th>Name</th><th>Price</th></tr>{body}</table>")


def no_prices():
    return document(f"<ul>{''.join(f'<li class=card><a href=/desk>{wood} desk</a></li>' for wood in WOODS)}</ul>")


def write_target(folder, name, origin, extra=""):
    examples = "".join(f"  - {json.dumps(one)}\n" for one in DESKS[:2])
    text = f"# Desks, for the buyers.\nurl: {origin}/{name}\n{SCHEMA}examples:\n{examples}{extra}"
    (folder / f".{name}").write_text(text)
    return (folder / f".{name}").replace(folder / f"{name}.yaml")


def run(http, name):
    """The summary of a run by a served console's worker."""
    run_id = until(lambda: http.post(f"/api/targets/{name}/run").json().get("run_id"))
    summary = until(lambda: http.get(f"/api/runs/{run_id}").json().get("summary"))
    until(lambda: http.get(f"/api/targets/{name}").json()["target"]["activity"] == "idle")
    return summary


def records(http, name):
    return [one["record"] for one in http.get(f"/api/records/{name}").json()["records"]]
