"""Scripted models that read a page by looking for given texts in its numbered lines."""

import re


def pointers(call, quotes):
    """Leaves out a field that is not asked for, or whose text is in no line."""
    found = ((field, call.number_of(quote), quote) for field, quote in quotes.items() if field in call.prompt)
    return [{"field": field, "line": line, "quote": quote, "last_line": None} for field, line, quote in found if line]


def reader(*pages, verdict="accept"):
    """Each page is its first record, or its first and last. The first page whose quotes are all shown is read."""

    def script(call):
        if call.name == "review":
            return {"thought": "Those are the fees.", "verdict": verdict}
        if call.name != "read":
            return {"thought": "Nothing helps.", "action": call.number_of("give up"), "text": None}
        shown = (page for page in pages if all(call.number_of(text) for record in page for text in record.values()))
        first, *last = next(shown, [{}])
        return {"thought": "", "first": pointers(call, first), "last": pointers(call, last[0]) if last else []}

    return script


def lines_sent(call):
    return re.findall(r"^\[\d+\] (.*)", call.prompt, re.M)
