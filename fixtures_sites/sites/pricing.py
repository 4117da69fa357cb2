"""A software company's pricing page, and everything that can happen to one."""

from dataclasses import replace

from fixtures_sites.obstacles import (
    behind_consent,
    behind_disclosure,
    behind_tab,
    in_frame,
    in_shadow,
    moved,
    rendered_late,
)
from fixtures_sites.pages import Brand, Part, card_styles, challenge, table
from fixtures_sites.site import ESCALATED, HEALED, OK, RESTYLED, UNAVAILABLE, Reply, Version

PATH = "/pricing"
BRAND = Brand(
    "Cloudberry",
    "#4f46e5",
    ("Product", "Pricing", "Docs", "Sign in"),
    "<h1>Simple, honest pricing</h1><p>Monitoring for teams of any size. Try any plan free for 14 days.</p>",
    "Pricing",
)
PERKS = {
    "Starter": ("For side projects", "5 monitors", "Email alerts"),
    "Pro": ("For growing teams", "50 monitors", "On-call schedules"),
    "Business": ("For busy operations", "200 monitors", "Audit log"),
    "Enterprise": ("For large organisations", "Unlimited monitors", "Single sign-on"),
}
OVERVIEW = "Cloudberry watches your services and wakes the right person when one of them stops."


def plans(**prices):
    return [{"plan": name, "price": price} for name, price in prices.items()]


FIRST = plans(Starter=29, Pro=79, Enterprise=199)
LATER = plans(Starter=35, Pro=89, Business=149, Enterprise=249)


def cards(records, names=("plans", "card", "plan-name", "price"), tags=("div", "h3"), price="${price}"):
    grid, card, title, amount = names
    outer, heading = tags
    html = ""
    for record in records:
        blurb, *perks = PERKS[record["plan"]]
        html += (
            f'<{outer} class="{card}"><{heading} class="{title}">{record["plan"]}</{heading}><p>{blurb}</p>'
            f'<p><span class="{amount}">{price.format(**record, former=record["price"] + 20)}</span> per month</p>'
            f"<ul>{''.join(f'<li>{perk}</li>' for perk in perks)}</ul>"
            f'<a href="/signup?plan={record["plan"].lower()}">Start free trial</a></{outer}>'
        )
    return Part(f'<div class="{grid}">{html}</div>', card_styles(f".{grid}", f".{amount}"))


def tiers(records):
    return cards(records, ("tiers", "tier", "tier__title", "tier__amount"), ("article", "h4"))


def wrapped(records):
    html = "".join(
        f'<div class="col"><div class="box"><div class="box-head"><h4><span>{record["plan"]}</span></h4></div>'
        f'<div class="box-body"><p>{PERKS[record["plan"]][0]}</p>'
        f'<div class="cost"><b>${record["price"]}</b> <small>per month</small></div></div></div></div>'
        for record in records
    )
    return Part(f'<section><div class="row">{html}</div></section>', card_styles(".row", ".cost b"))


def compared(records):
    rows = [(record["plan"], *PERKS[record["plan"]][:2], f"${record['price']}") for record in records]
    return table(("Plan", "Best for", "Includes", "Monthly price"), rows, "compare")


def late(records):
    row = '<article class="tier"><h4>${item.name}</h4><p><b class="tier__amount">$${item.monthly}</b> per month</p>'
    items = [{"name": record["plan"], "monthly": record["price"]} for record in records]
    return rendered_late(tiers([]), ".tiers", row + "</article>", items, "/api/plans")


def framed(part, **options):
    return in_frame(part, "/embed/plans", "Plans", **options)


def beside_advert(part):
    offers = table(("Course", "Fee"), [("Intro to alerting", "$15"), ("Incident drills", "$45")], "offers")
    advert = in_frame(offers, "/ads/courses", "Advertisement", cross_site=True, height=160)
    return replace(part, html=f"{part.html}<aside>{advert.html}</aside>", routes=part.routes | advert.routes)


def with_banner(part):
    return replace(part, html='<p class="notice">New: the Business plan. Save 20% with annual billing.</p>' + part.html)


GENERATED = ("css-1x9fk2a", "css-8qz31vd", "css-k20dm4e", "css-p7w5n0c")
NESTED = in_frame(framed(compared(LATER), cross_site=True, height=280), "/embed/billing", "Billing", height=300)
CONTACT_SALES = Part(
    "<section><h2>Pricing that fits you</h2><p>Every team is different, so we now quote individually.</p>"
    '<p><a href="/contact">Talk to sales</a></p></section>'
    "<aside><h2>Trusted at scale</h2><p>Over 4,000 teams in 60 countries rely on Cloudberry.</p></aside>"
)
version = BRAND.version

VERSIONS = {
    "original": version(cards(FIRST), FIRST, OK),
    "new-prices": version(with_banner(cards(LATER)), LATER, OK),
    "sale": version(cards(LATER, price="<s>${former}</s> ${price}"), LATER, RESTYLED),
    "renamed": version(tiers(LATER), LATER, HEALED),
    "generated-classes": version(cards(LATER, GENERATED, ("div", "div")), LATER, HEALED),
    "wrapped": version(wrapped(LATER), LATER, HEALED),
    "table": version(compared(LATER), LATER, HEALED),
    "iframe": version(framed(cards(FIRST)), FIRST, HEALED),
    "iframe-new-prices": version(framed(tiers(LATER)), LATER, HEALED),
    "nested-iframes": version(beside_advert(NESTED), LATER, HEALED),
    "open-shadow": version(in_shadow(cards(LATER), "pricing-table", "open"), LATER, HEALED),
    "closed-shadow": version(in_shadow(tiers(LATER), "pricing-table", "closed"), LATER, HEALED),
    "consent": version(behind_consent(cards(LATER)), LATER, HEALED),
    "tab": version(behind_tab(cards(LATER), "Plans", OVERVIEW), LATER, HEALED),
    "hidden-tab": version(behind_tab(cards(LATER), "Plans", OVERVIEW, fetched=False), LATER, HEALED),
    "disclosure": version(behind_disclosure(cards(LATER), "Show plans and prices"), LATER, HEALED),
    "late": version(late(LATER), LATER, HEALED),
    "redirect": moved(version(tiers(LATER), LATER, HEALED), "/plans"),
    "consent-iframe-table": version(behind_consent(framed(compared(LATER), cross_site=True)), LATER, HEALED),
    "redirect-tab-shadow": moved(
        version(behind_tab(in_shadow(wrapped(LATER), "plan-picker", "closed"), "Plans", OVERVIEW), LATER, HEALED),
        "/product/plans",
    ),
    "challenge": challenge(200),
    "challenge-403": challenge(403),
    "challenge-503": challenge(503),
    "hopeless": version(CONTACT_SALES, [], ESCALATED),
    "prices-removed": version(cards(FIRST, price="Ask us"), [], ESCALATED),
    "outage": Version(Reply("<h1>503 Service Unavailable</h1>", 503), [], UNAVAILABLE),
}
