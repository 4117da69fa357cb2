"""Small pages and targets, for tests of the pure layers."""

from benchmarks.offline import Job

URL = "http://127.0.0.1/list"
TYPES = {
    "text": {"type": "string"},
    "number": {"type": "number"},
    "integer": {"type": "integer"},
    "boolean": {"type": "boolean"},
    "date": {"type": "string", "format": "date"},
    "link": {"type": "string", "format": "uri"},
    "texts": {"type": "array", "items": {"type": "string"}},
}


def page(main, head="", aside="", title="Harbour Supplies", lang="en"):
    return f"""<!doctype html><html lang="{lang}"><head><title>{title}</title>{head}</head><body>
    <nav><a href="/">Home</a> <a href="/about">About us</a> <a href="/contact">Contact</a></nav>
    <main>{main}</main>{f"<aside>{aside}</aside>" if aside else ""}
    <footer><a href="/terms">Terms of use</a> <a href="/privacy">Privacy</a></footer></body></html>"""


def each(template, rows):
    return "".join(template.format(*row) for row in rows)


def table(headers, rows, attributes=""):
    head = "".join(f"<th>{header}</th>" for header in headers)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table {attributes}><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def schema(many=True, **fields):
    """A field's type may end in `?` to make it optional."""
    record = {
        "type": "object",
        "properties": {name: TYPES[kind.rstrip("?")] for name, kind in fields.items()},
        "required": [name for name, kind in fields.items() if not kind.endswith("?")],
    }
    return {"type": "array", "items": record} if many else record


def learned(html, **target):
    """A job that has had its first run, and that run's records."""
    job = Job({"url": URL, **target})
    outcome = job.run(html)
    assert outcome.status == "learned", outcome.why()
    return job, outcome.records


def records(names, rows):
    return [{name: value for name, value in zip(names.split(), row, strict=False) if value is not None} for row in rows]
