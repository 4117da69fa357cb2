"""The weights that find a page's price when only the schema is known.

They are set by hand, because most of these signals occur on too few labelled pages to be fitted.
"""

PRICE_WEIGHTS = {
    "declared": 4.0,
    "declared twice": 0.6,
    "drawn and stated": 1.0,
    "in another card": -4.5,
    "aside": -3.5,
    "struck": -6.0,
    "an amount": -0.5,
    "has a currency": 2.0,
    "called a price": 1.6,
    "called current": 0.6,
    "far from subject": -0.9,
    "outside the box": -1.0,
    "first price": 0.3,
    "later price": -0.7,
    "large type": 1.6,
    "bold": 0.3,
    "lower of two": 0.6,
    "reduced": 1.2,
    "echoed": 0.5,
    "only in an attribute": 1.0,
    "not shown": -0.6,
    "another is shown": -1.0,
    "one of a series": -1.5,
    "among words": -2.5,
    "former price": -4.0,
    "other charge": -4.5,
    "labelled as something else": -2.0,
    "conditional price": -2.5,
    "before tax": -1.2,
    "end of a range": -1.5,
    "per unit": -1.8,
    "part of a figure": -5.0,
}
