"""The weight of each signal. A score of 0 is a tie with "absent"."""

from __future__ import annotations

from collections.abc import Mapping

Signals = dict[str, float]
"""The strength of each signal that applies."""

# fmt: off
WEIGHTS: dict[str, tuple[float, float]] = {
    # signal:              (one record, list)
    **dict.fromkeys(["x large","x later","x first","x strange name","x far","x twin","x control","x repeated","x other item"], (0.0, 0.0)),
    "base":                (-0.3,  2.2),
    "typed":               (-0.3, -0.7),
    "unprecedented":       ( 0.3, -2.2),
    "typical":             ( 2.0,  1.8),
    "expected":            ( 0.6,  1.2),
    "other length":        (-1.2, -1.0),
    "other marks":         (-1.2, -0.6),
    "other pattern":       (-1.6, -1.5),
    "same pattern":        ( 2.0,  0.5),
    "same wording":        ( 4.2,  2.5),
    "buried":              (-1.5, -3.0),
    "is a date":           ( 0.0,  1.8),
    "long array":          ( 0.6,  0.0),
    "other size":          (-1.0, -1.5),
    "other count":         (-1.2, -0.7),
    "credit left on":      (-2.6, -1.5),
    "still headline":      ( 4.2,  0.0),
    "no longer headline":  (-3.7,  0.0),
    "now headline":        (-3.0,  0.0),
    "still lead":          ( 0.8,  0.0),
    "no longer lead":      (-0.1,  0.0),
    "now lead":            (-0.1,  0.0),
    "still plain lead":    ( 1.8,  0.0),
    "no longer plain lead":(-0.8,  0.0),
    "now plain lead":      (-0.5,  0.0),
    "still standfirst":    ( 3.1,  0.0),
    "no longer standfirst":(-1.3,  0.0),
    "now standfirst":      (-1.9,  0.0),
    "still body":          ( 0.5,  0.0),
    "no longer body":      (-1.8,  0.0),
    "now body":            (-1.8,  0.0),
    "remembered":          ( 3.4,  3.0),
    "remembered number":   ( 1.0,  4.0),
    "holds another field": (-2.0, -2.0),
    "new values":          (-3.0, -4.5),
    "stated twice":        ( 1.0,  0.0),
    "bystander":           (-2.6, -3.0),
    "in use":              ( 2.7,  0.8),
    "drawn and stated":    ( 1.0,  0.0),
    "no longer drawn":     (-2.2,  0.0),
    "abridged":            (-4.0,  0.0),
    "only stated":         (-0.8,  0.0),
    # Where a drawn value stands
    "named":               ( 2.3,  2.0),
    "labelled":            ( 2.1,  3.0),
    "own label":           ( 2.0,  0.5),
    "named nearby":        ( 0.6,  0.8),
    "named section":       ( 0.7,  0.0),
    "same section":        ( 0.7,  0.0),
    "part of a set":       (-3.6,  0.0),
    "mixed items":         (-1.8,  0.0),
    "scattered":           (-1.4,  0.0),
    "misnamed":            (-1.1, -2.0),
    "qualified":           (-5.0, -6.0),
    "same words":          ( 1.0,  1.5),
    "same surroundings":   ( 0.4,  0.7),
    "same tag":            ( 0.3,  0.3),
    "same label":          ( 2.5,  3.0),
    "same text before":    ( 0.6,  2.5),
    "other label":         (-0.8, -0.5),
    "strange label":       (-0.3, -0.7),
    "is a label":          (-3.5, -4.0),
    "unwanted label":      (-6.0, -7.0),
    "unwanted name":       (-1.6, -2.0),
    "one of several":      ( 0.0, -1.5),
    "same unit":           ( 1.6,  1.5),
    "unit lost":           (-1.0, -1.0),
    "other unit":          (-3.0, -3.0),
    "other role":          (-0.8, -0.4),
    "moved":               (-2.0, -0.6),
    "far from headline":   (-0.9,  0.0),
    "aside":               (-3.5,  0.0),
    "teaser":              (-1.8,  0.0),
    "hidden":              (-6.0, -3.0),
    "struck":              (-6.0, -6.0),
    "cut":                 (-2.0, -0.8),
    "attribute":           (-2.0, -1.0),
    "compound":            (-0.9, -1.2),
    # What a meta tag or JSON value is called
    "witness":             ( 0.9,  0.0),
    "dissenter":           (-2.0,  0.0),
    "keyed":               ( 3.1,  3.0),
    "keyed nearby":        ( 1.3,  0.8),
    "miskeyed":            (-3.5, -2.5),
    "ancillary":           (-3.2,  0.0),
    "document title":      (-2.0,  0.0),
    "embedded":            (-3.5,  0.0),
    "stated cut":          (-2.1, -1.0),
    # What a whole column shows
    "gaps":                ( 0.0, -8.0),
    "uneven":              ( 0.0, -2.0),
    "other variety":       ( 0.0, -1.5),
    "constant":            ( 0.0, -2.5),
    "intruder":            ( 0.0, -4.0),
    "mixed labels":        ( 0.0, -3.0),
    "unreadable":          ( 0.0, -5.0),
    "from a heading":      ( 0.0, -0.7),
    "fragile":             ( 0.0, -0.8),
    "wraps its partner":   ( 0.0,  2.0),
    # The list as a whole
    "share of page":       ( 0.0,  3.0),
    "smaller share":       ( 0.0, -0.8),
    "records":             ( 0.0,  0.5),
    "other record size":   ( 0.0, -0.4),
    "list aside":          ( 0.0, -5.0),
    "list in JSON":        ( 0.0, -1.0),
    "same list words":     ( 0.0,  1.0),
    "same list title":     ( 0.0,  1.5),
    "goal":                ( 0.0,  1.0),
    "holds several":       ( 0.0, -5.0),
    "mixed makes":         ( 0.0, -2.0),
    "list in use":         ( 0.0,  0.5),
}

UNAIDED_WEIGHTS: dict[str, float] = {
    # These count only on a page that is one record, for a field of which the schema is all that is known.
    # Any field
    "declared":             4.0,
    "declared twice":       0.6,
    "in another card":     -4.5,
    "label as in schema":   2.0,
    "translated label":     3.0,
    "label left on":       -2.0,
    "the subject's name":   2.0,
    "in the page's title":  0.8,
    "of the kind asked":    3.0,
    "of another kind":     -7.0,
    "a control":           -3.0,
    "half its name":       -1.0,
    "nothing names it":    -1.5,
    # The subject's price
    "an amount":           -0.5,
    "has a currency":       2.0,
    "called a price":       1.6,
    "called current":       0.6,
    "far from subject":    -0.9,
    "outside the box":     -1.0,
    "first price":          0.3,
    "later price":         -0.7,
    "large type":           1.6,
    "bold":                 0.3,
    "lower of two":         0.6,
    "reduced":              1.2,
    "echoed":               0.5,
    "only in an attribute": 1.0,
    "not shown":           -0.6,
    "another is shown":    -1.0,
    "one of a series":     -1.5,
    "among words":         -2.5,
    "former price":        -4.0,
    "other charge":        -4.5,
    "conditional price":   -2.5,
    "before tax":          -1.2,
    "end of a range":      -1.5,
    "per unit":            -1.8,
    "part of a figure":    -5.0,
}
# fmt: on

REVIEW_INCUMBENT_WEIGHT = 2.0
"""A plan that still passes gets this many times its usual benefit of the doubt."""


OVERRULED_BY_EXAMPLES = ("misnamed", "qualified", "struck", "is a label", "other variety", "typical")
"""What does not count against a column that matches the user's examples."""


def worth(signals: Mapping[str, float], in_list: bool) -> dict[str, float]:
    """What each signal adds to a score."""
    return {
        name: (WEIGHTS[name][in_list] if name in WEIGHTS else UNAIDED_WEIGHTS[name]) * strength
        for name, strength in signals.items()
        if strength
    }
