"""A fix on targets with several addresses, sitemaps, detail pages and steps."""

import json
from types import SimpleNamespace

import pytest

from scraper_agent.fleet.control import Fleet
from scraper_agent.store import Store
from scraper_agent.workbench.fixes import try_fix
from scraper_agent.workbench.picks import PagePicks
from scraper_agent.workbench.records import TargetRecords
from scraper_agent.workbench.target_files import TargetFiles
from tests.console import desks
from tests.console.desks import DEARER, DESKS
from tests.raw_server import raw_reply


@pytest.fixture
def job(raw, warm, tmp_path):
    def write(**keys):
        (tmp_path / "desks.yaml").write_text(json.dumps({"examples": DESKS[:2], "fetch": "http", "heal": "off"} | keys))

    def fix(**example):
        escalated = store.runs.history("desks", 1)[0]
        return try_fix(store, Fleet(store), files, escalated, PagePicks(examples=[example] if example else []))

    with Store(tmp_path / ".scrape") as store:
        files = TargetFiles(store, tmp_path)
        yield SimpleNamespace(
            write=write,
            fix=fix,
            store=store,
            run=lambda: warm(tmp_path / "desks.yaml"),
            save=lambda one: one.save(store, files),
        )


def both_prices(records, badge=""):
    card = '<li class=card><a href="/desk">{name}</a> <span class=price>${price}</span> <b class=now>${0}</b>{1}</li>'
    return desks.document(f"<ul>{''.join(card.format(one['price'] - 20, badge, **one) for one in records)}</ul>")


def test_the_reading_that_a_person_corrected_is_not_used_on_other_pages(job, raw):
    job.write(urls=[f"{raw.origin}/a", f"{raw.origin}/b"], checks={"max_drop": 0.1})
    raw.replies = {"/a": both_prices(DESKS), "/b": both_prices(DESKS)}
    job.run()
    raw.replies["/b"] = both_prices(DESKS[:3], "<i>New</i>")
    assert job.run().failure.kind == "check"
    job.write(urls=[f"{raw.origin}/a", f"{raw.origin}/b"])
    job.save(job.fix(name="Oak desk", price="190"))
    assert [one["price"] for one in job.run().records if one["name"] == "Oak desk"] == [190, 190]


def test_a_page_of_a_sitemap_is_one_of_many(job, raw):
    listed = "".join(f"<url><loc>{raw.origin}/{name}</loc></url>" for name in "ab")
    raw.replies = {
        "/a": desks.first(),
        "/b": desks.first(),
        "/map.xml": raw_reply(f"<urlset>{listed}</urlset>", media="text/xml"),
    }
    examples = [one | {"_url": f"{raw.origin}/a"} for one in DESKS[:2]]
    job.write(sitemap=f"{raw.origin}/map.xml", examples=examples, checks={"min_records": 8})
    job.run()
    raw.replies["/b"] = desks.two_prices()
    job.run()
    job.save(job.fix(price="392"))
    assert job.run().records == DESKS + DEARER


def test_a_detail_page_is_fixed_by_its_own_fields(job, raw):
    def show(markup):
        for number in range(5):
            raw.replies[f"/desk/{number}"] = desks.document(markup.format(f"D-10{number}", f"X-77{number}"))

    raw.replies["/"] = desks.first()
    show("<p>Code: <span class=sku>{}</span></p>")
    examples = [one | {"link": f"/desk/{number}", "sku": f"D-10{number}"} for number, one in enumerate(DESKS[:2])]
    job.write(url=raw.origin, examples=examples, detail={"link": "link", "fields": ["sku"]})
    before = job.run().records
    show("<div class=p>{1}</div><div class=q>{0}</div>")
    job.run()
    fix = job.fix(sku="D-100")
    assert [field.name for field in fix.preview.fields] == ["sku"]
    job.save(fix)
    assert len(before) == 5 and job.run().records == before


def test_a_fix_leaves_out_the_step_that_failed(job, raw):
    cards = "".join("<li><b>{name}</b> <i>${price}</i>".format(**one) for one in DESKS)
    raw.replies["/"] = desks.document(
        f"<button id=tab onclick=\"out.innerHTML='{cards}'\">Show desks</button><ul id=out></ul>"
    )
    job.write(url=raw.origin, fetch="browser")
    assert job.run().records == DESKS and job.store.plans.current("desks").plan.steps
    raw.replies["/"] = desks.two_prices()
    job.run()
    job.save(job.fix(price="392"))
    assert job.run().records == DEARER


def test_a_yes_or_no_and_a_list_are_clicked(job, raw):
    def show(card):
        stock = ["In stock", "Sold out"]
        cards = (card.format(stock[n % 2], f"<u>wood {n}</u> <u>size {n}</u>", **one) for n, one in enumerate(DESKS))
        raw.replies["/"] = desks.document("".join(cards))

    show("<div class=card><b>{name}</b> <i class=stock>{0}</i> <p class=tags>{1}</p></div>")
    job.write(url=raw.origin, examples=[{"name": "Oak desk", "in_stock": True, "tags": ["wood 0", "size 0"]}])
    before = job.run().records
    show("<section><h3>{name}</h3><p>{1}</p><small>{0}</small></section>")
    job.run()
    index = {node.own_text: node.index for node in reversed(job.fix().preview.page.snapshot.page.nodes)}
    fix = job.fix(name=index["Ash desk"], in_stock=index["Sold out"], tags=index["size 1"])
    assert len(before) == 5 and fix.preview.records == before


def test_a_move_that_was_rolled_back_needs_approval(job, raw):
    raw.replies = {"/desks": desks.first(), "/new/desks": desks.first()}
    job.write(url=f"{raw.origin}/desks", heal="auto")
    job.run()
    raw.replies["/desks"] = raw_reply("", "Location: /new/desks", status="301 Moved")
    assert job.run().status == "healed"
    job.store.plans.rollback("desks")
    assert job.run().failure.kind == "approval"


def test_a_quiet_run_hides_no_change(job, raw):
    job.write(url=raw.origin)
    for raw.replies["/"] in (desks.first(), desks.first(DEARER), desks.first(DEARER[::-1])):
        job.run()
    changes = TargetRecords(job.store, Fleet(job.store), "desks").changes("", 0, 10)
    assert (changes.counts, changes.in_last_run) == ({"changed": 5}, False)
