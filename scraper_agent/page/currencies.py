"""The ways in which pages spell currencies. Every pattern for money is built from these."""

from __future__ import annotations

COMMON = {
    "dollar": ("$", "USD", "CAD", "AUD"),
    "euro": ("€", "EUR"),
    "pound": ("£", "GBP"),
    "yen": ("¥", "円", "元", "JPY", "CNY"),
    "franc": ("CHF",),
    "rupee": ("₹", "INR", "Rs"),
    "crown": ("kr", "SEK", "NOK", "DKK", "Kč", "CZK"),
    "zloty": ("zł", "PLN"),
    "won": ("₩",),
    "rouble": ("₽",),
    "lira": ("₺",),
    "shekel": ("₪",),
    "baht": ("฿",),
    "dong": ("₫",),
}
"""Spellings that mean money wherever they stand. Profiles store these names, so a name must not change."""
UNCOMMON = tuple(
    """¢ ₠ ₡ ₢ ₣ ₤ ₥ ₦ ₧ ₨ ₭ ₮ ₯ ₰ ₱ ₲ ₳ ₴ ₵ ₶ ₷ ₸ ₻ ₼ ₾ ₿ Rp RM R Kr SFr Fr Ft
    AED ARS BDT BGN BHD BRL CLP COP EGP HKD HUF IDR ILS ISK JOD KES KRW KWD MAD MXN MYR NGN NZD OMR PEN PHP PKR QAR RMB
    RON RSD RUB SAR SGD THB TRY TWD UAH VND ZAR""".split()  # noqa: SIM905
)
"""More spellings, which are used only when parsing a number, because several are also ordinary words."""

_COMMON = [spelling for spellings in COMMON.values() for spelling in spellings]
_ALL = [*_COMMON, *UNCOMMON]

SIGNS = "".join(spelling for spelling in _COMMON if not spelling.isalpha())
"""The common signs, for use inside a character class."""
WORDS = tuple(spelling for spelling in _COMMON if spelling.isalpha())
"""The common codes and abbreviations."""
ALL_SIGNS = "".join(spelling for spelling in _ALL if len(spelling) == 1 and not spelling.isupper())
ALL_CODES = tuple(spelling for spelling in _ALL if len(spelling) == 3 and spelling.isupper())
ALL_ABBREVIATIONS = tuple(spelling for spelling in _ALL if spelling not in (*ALL_SIGNS, *ALL_CODES))
