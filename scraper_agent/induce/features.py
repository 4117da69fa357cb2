"""The features that the ranker weighs. Each is the sum of a few signals that measure one thing in different ways.

The same features score records, columns and lists. `benchmarks.ranker.fit` fits their weights from zero. A score is the
log of the odds against "absent".
"""

from __future__ import annotations

from collections.abc import Mapping

from scraper_agent.induce.fitted_weights import FITTED

Signals = dict[str, float]
"""The strength of each signal that applies."""

BASES = {
    "one record": ("one record",),
    "a column": ("a column",),
    "a list": ("a list",),
    "a figure": ("a figure",),
    "no profile": ("unprecedented",),
    "no profile, in a list": ("unprecedented list",),
}
"""These say what kind of choice it is, and may have either sign."""
FOR = {
    "looks as named": ("expected", "in the page's title"),
    "a date": ("is a date",),
    "same wording": ("same wording",),
    "remembered": ("remembered", "remembered at length"),
    "remembered number": ("remembered number",),
    "same role": ("same role", "still first"),
    "in use": ("in use",),
    "agreement": ("drawn and stated", "stated twice", "drawn twice"),
    "named": ("named",),
    "keyed": ("keyed",),
    "labelled": ("labelled", "own label"),
    "as the schema says": ("label as in schema", "translated label", "of the kind asked", "the subject's name"),
    "named nearby": ("named nearby", "named section", "keyed nearby"),
    "same label": ("same label", "same text before"),
    "same range": ("same range",),
    "same shape": ("same shape",),
    "same markup": ("same words", "same tag", "witness", "same section", "same surroundings"),
    "same unit": ("same unit",),
    "large type": ("large type",),
    "wraps its partner": ("wraps its partner",),
    "list size": ("share of page", "records"),
    "same list": ("same list words", "same list title", "goal", "list in use"),
}
AGAINST = {
    "other length": ("other length", "buried", "other count"),
    "other characters": ("other marks", "other pattern"),
    "unit lost": ("unit lost",),
    "other unit": ("other unit",),
    "new words": ("new words",),
    "other size": ("other size",),
    "other role": ("lost role", "new role", "now later", "other element"),
    "moved": ("moved",),
    "moved on the page": ("moved on the page",),
    "far from headline": ("far from headline",),
    "was something else": ("bystander", "dissenter", "new values", "unwanted label", "the site's name"),
    "misnamed": ("misnamed", "strange label", "half its name", "nothing names it"),
    "strange name": ("strange name",),
    "qualified": ("qualified", "miskeyed", "of another kind"),
    "is a label": ("is a label", "credit left on", "label left on", "holds a label", "a control"),
    "not drawn": ("no longer drawn", "document title"),
    "not for readers": ("attribute", "embedded"),
    "aside": ("aside", "ancillary", "teaser", "in another card", "list in JSON"),
    "list aside": ("list aside",),
    "hidden": ("hidden", "struck"),
    "cut": ("cut", "compound", "from a heading", "other trimming"),
    "ambiguous piece": (
        "stated cut",
        "one of two pieces",
        "two figures as one",
        "part of a figure",
        "holds another field",
    ),
    "fragile": ("fragile",),
    "gaps": ("gaps", "missing field"),
    "incomplete": ("part of a set", "abridged", "holds several"),
    "uneven": ("uneven", "mixed items", "scattered", "intruder", "mixed labels", "unreadable", "mixed makes"),
    "constant": ("constant",),
    "other variety": ("other variety",),
    "other list size": ("smaller share", "other record size"),
}
FEATURES = BASES | FOR | AGAINST
WEIGHTS = {signal: FITTED[feature] for feature, signals in FEATURES.items() for signal in signals}

REVIEW_INCUMBENT_WEIGHT = 2.0
"""A plan that still passes gets this many times its usual benefit of the doubt."""
OVERRULED_BY_EXAMPLES = ("misnamed", "strange name", "qualified", "struck", "is a label", "other variety", "expected")
"""What does not count against a column that matches the user's examples."""


def worth(signals: Mapping[str, float], weights: Mapping[str, float] = WEIGHTS) -> dict[str, float]:
    """What each signal adds to a score."""
    return {name: weights[name] * strength for name, strength in signals.items() if strength}
