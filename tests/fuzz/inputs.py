"""Strategies that several parsers are tried on."""

from hypothesis import strategies as st

ODD = [*"\0\t\n\r \xa0\u2063\u202e\ufeff²½٣१９ßİ😀\\\"'%[](){}<>&#?=/:;,.-+*_", "9" * 25, "9" * 5000]


def spliced(*pieces, most=8):
    """Texts made mostly of a grammar's own pieces, which reach further into a parser than random ones do."""
    own = st.sampled_from(pieces)
    return st.lists(st.one_of(own, own, own, st.sampled_from(ODD), st.text(max_size=2)), max_size=most).map("".join)


def json_values(keys, texts):
    leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from([0, 1, 2, 10**400]) | texts
    return st.recursive(
        leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4), max_leaves=10
    )


def paths_in(value, path=()):
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, member in members:
        yield (*path, key)
        yield from paths_in(member, (*path, key))


def altered(document, values):
    """A valid document with one part, at any depth, replaced."""

    def put(part, path, value):
        if not path:
            return value
        copy = part.copy()
        copy[path[0]] = put(part[path[0]], path[1:], value)
        return copy

    return st.builds(put, st.just(document), st.sampled_from(list(paths_in(document))), values)
