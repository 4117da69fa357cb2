from dataclasses import replace

import pytest

from fixtures_sites import Fault, Reply
from fixtures_sites.catalogue import TARGET, Catalogue
from scraper_agent.crawl import checkpoint
from scraper_agent.runner.approval import approve
from scraper_agent.store import Store
from scraper_agent.target.load import load_target

full = pytest.mark.full
KEYED = "pages: all\nkey: link\n"


def upto(count):
    return list(range(1, count + 1))


def test_one_list_heals_into_other_kinds_of_paging(crawl):
    job = crawl(Catalogue())
    learned = job.expect("learned")
    assert (learned.trials, learned.paging[0].pages, learned.paging[0].stopped) == (0, 3, "end")
    assert job.expect("ok").warnings == []
    assert job.asked("/list") == ["/list", "/list?page=2", "/list?page=3"]

    for version, job.shop.pager in enumerate(["scroll", "more"], 2):
        healed = job.expect("healed")
        assert healed.plan_version == version
        assert [(one.correction.kind, one.held) for one in healed.reflections] == [("page", True)]


@full
@pytest.mark.parametrize("pager", ["numbers", "buttons", "more", "scroll"])
def test_each_kind_is_learned_and_replayed(crawl, pager):
    job = crawl(Catalogue(pager, states_total=True))
    job.expect("learned")
    again = job.expect("ok")
    assert (again.trials, again.plan_version, again.paging[0].stated_total, again.warnings) == (0, 1, 12, [])
    job.shop.pager = "numbers" if pager != "numbers" else "buttons"
    job.expect("healed")


@pytest.mark.parametrize("pager", [pytest.param("window", marks=full), "pane"])
def test_fifty_rows_come_in_order_through_ten_recycled_nodes(crawl, pager):
    crawl(Catalogue(pager, upto(50), size=10)).expect("learned")


@pytest.mark.parametrize("pager", ["next", "more", "pane"])
@full
def test_equal_rows_without_a_key_are_all_kept(crawl, pager):
    crawl(Catalogue(pager, [1, 2, 3, 4, 5, 6, 2, 7, 7, 8, 3, 9], size=6)).expect("learned")


def test_a_number_of_pages_stops_there(crawl):
    job = crawl(Catalogue(states_total=True), "pages: 2\nchecks: {min_records: 8}\n")
    result = job.run()
    assert (result.records, result.paging[0].stopped) == (job.shop.records(job.site.origin)[:10], "limit")
    assert "/list?page=3" not in job.asked("/list")


@pytest.mark.parametrize("last_next", [pytest.param("/list?page=3", marks=full), "/list?page=1"])
def test_a_last_next_that_leads_back_ends_the_list(crawl, last_next):
    assert crawl(Catalogue(last_next=last_next)).expect("learned").paging[0].stopped == "loop"


@pytest.mark.parametrize("states_total", [True, pytest.param(False, marks=full)])
def test_a_last_next_that_drops_the_filter_is_not_followed_into_the_wider_list(crawl, states_total):
    shop = Catalogue(numbers=upto(6), size=3, states_total=states_total, last_next="/list?page=3")
    first = shop.page(1)
    shop.overrides = {
        "/list?q=oak": replace(first, body=first.body.replace("page=2", "q=oak&page=2")),
        "/list?page=3": Catalogue(numbers=upto(30), size=3, states_total=states_total).page(3),
    }
    crawl(shop, target=TARGET.replace("/list", "/list?q=oak")).expect("learned")


@full
def test_a_filter_that_lives_in_the_session_reaches_later_pages(crawl):
    class Searched(Catalogue):
        def answer(self, address, headers):
            if "page=" in address and "search=oak" not in headers.get("cookie", ""):
                return Catalogue(numbers=list(range(50, 62))).answer(address, headers)
            reply = super().answer(address, headers)
            return reply and replace(reply, headers={"Set-Cookie": "search=oak"})

    crawl(Searched()).expect("learned")


class Shifting(Catalogue):
    """Changes its rows once, when page 2 is first asked for."""

    later = None

    def answer(self, address, headers):
        if "page=2" in address and self.later:
            self.numbers, self.later = self.later, None
        return super().answer(address, headers)


@pytest.mark.parametrize(
    "later",
    [
        pytest.param([99, *upto(12)], id="added"),
        pytest.param(upto(12)[1:], id="removed"),
        pytest.param([12, *upto(11)], id="bumped", marks=full),
    ],
)
def test_rows_that_shift_while_we_read_are_neither_repeated_nor_lost(crawl, later):
    job = crawl(Shifting(states_total=True), KEYED)
    wanted, job.shop.later = job.shop.records(job.site.origin), later
    job.site.inject(Fault(503), path="/list?page=3")

    result = job.run()

    assert (result.status, result.trials) == ("learned", 0), result.failure
    assert sorted(result.records, key=wanted.index) == wanted


@pytest.mark.parametrize("pager", ["scroll", pytest.param("buttons", marks=full), pytest.param("more", marks=full)])
def test_a_batch_that_fails_once_is_not_lost(crawl, pager):
    job = crawl(Catalogue(pager, upto(18)))
    job.site.inject(Fault(502), path="/batch?page=3")
    assert job.expect("learned").trials == 0


def test_a_page_that_stays_down_publishes_nothing_and_the_next_run_resumes(crawl):
    job = crawl(Catalogue(numbers=upto(18)), "pages: all\nretry: {attempts: 2}\nfetch: browser\n")
    job.site.inject(Fault(503), times=None, path="/list?page=3")
    assert job.refuse("transient").status == "unavailable"
    assert job.asked("/list?") == ["/list?page=2", "/list?page=3", "/list?page=3"]

    job.site.recover()
    job.expect("learned")
    assert job.asked("/list?") == ["/list?page=3", "/list?page=4"]
    job.expect("ok")
    assert len(job.asked("/list")) == 4


@full
@pytest.mark.parametrize("spoiler", ["age", "first page"])
def test_a_stale_checkpoint_is_not_resumed(crawl, monkeypatch, spoiler):
    job = crawl(Catalogue(), "pages: all\nretry: {attempts: 1}\n")
    job.site.inject(Fault(503), path="/list?page=3")
    job.refuse("transient")
    if spoiler == "age":
        monkeypatch.setattr(checkpoint, "MAX_AGE", checkpoint.MAX_AGE * 0)
    job.shop.numbers[7 if spoiler == "age" else 2] = 77
    job.expect("learned")


@pytest.mark.parametrize(
    ("pager", "number"),
    [("next", 3), pytest.param("buttons", 3, marks=full), pytest.param("next", 40, marks=full)],
    ids=str,
)
def test_a_change_on_a_later_page_is_healed_there(crawl, pager, number):
    job = crawl(Catalogue(pager, upto(5 * number + 3)))
    job.expect("learned")
    job.shop.redesigned_from = number

    assert job.expect("healed").trials == 1
    assert job.asked("/list").count("/list?page=2") <= 1


def test_a_list_that_is_cut_short_fails_and_one_that_shrinks_does_not(crawl):
    job = crawl(Catalogue())
    job.expect("learned")

    job.shop.pager = "none"
    assert "last verified run read 12 on 3 pages" in job.refuse("incomplete").failure.message

    job.shop.pager, job.shop.overrides = "next", {"/list?page=3": Reply("Not found", 404)}
    assert job.refuse("incomplete").paging[0].stopped == "gone"

    job.shop.numbers, job.shop.overrides = upto(10), {}
    job.expect("ok")


def test_a_page_that_fails_with_status_200_does_not_end_even_the_first_run(crawl):
    shop = Catalogue()
    last = shop.page(9).body
    shop.overrides = {"/list?page=2": Reply(last.replace("No results found.", "Something went wrong."))}
    job = crawl(shop)
    assert "Something went wrong" in job.refuse("incomplete").failure.message

    shop.overrides = {"/list?page=2": Reply(last)}
    assert "check that the list is whole" in job.run().warnings[0]


def test_fewer_records_than_the_page_states_fail_even_the_first_run(crawl):
    assert '"12 results"' in crawl(Catalogue("none", states_total=True)).refuse("incomplete").failure.message


@full
def test_a_lost_next_link_is_bridged_by_the_page_parameter(crawl):
    job = crawl(Catalogue())
    job.expect("learned")
    job.shop.overrides = {"/list?page=2": Catalogue(numbers=upto(10)).page(2)}
    job.expect("healed")


@full
def test_a_repair_of_the_paging_obeys_heal(crawl):
    job = crawl(Catalogue(), "pages: all\nheal: off\n")
    job.expect("learned")
    job.shop.pager = "more"
    job.refuse("heal_off")

    job.target.write_text(job.target.read_text().replace("heal: off", "heal: approve"))
    job.refuse("approval")
    approve(load_target(job.target))
    job.expect("ok")


@full
def test_a_notice_over_the_pager_is_declined(crawl):
    notice = """<div id="cookies" role="dialog" style="position:fixed;inset:0;background:#fffa">We use cookies.
        <button onclick="fetch('/accepted')">Accept all</button>
        <button onclick="this.parentNode.remove()">Reject all</button></div>"""
    job = crawl(Catalogue("buttons", extra=notice))
    job.expect("learned")
    assert job.asked("/accepted") == []


@full
def test_the_users_steps_are_taken_once_and_paging_goes_on_in_their_tab(crawl):
    job = crawl(Catalogue(extra="<button onclick=\"fetch('/chosen')\">Show prices</button>"))
    job.target.write_text(job.target.read_text() + "steps: [{click: Show prices}]\n")
    job.expect("learned")
    job.expect("ok")
    assert job.asked("/list?") == ["/list?page=2", "/list?page=3"]


@full
@pytest.mark.parametrize("pager", ["more", "scroll"])
def test_batches_that_stop_coming_cut_the_list_short(crawl, pager):
    job = crawl(Catalogue(pager))
    job.expect("learned")
    job.shop.overrides = {f"/batch?page={page}": Reply("Not found", 404) for page in range(3, 20)}
    job.refuse("incomplete")


@full
def test_a_button_that_serves_the_last_batch_for_ever_ends_the_list(crawl):
    shop = Catalogue("more", upto(10))
    last = shop.answer("/batch?page=2", {})
    last = replace(last, body=last.body.replace('"more": false', '"more": true'))
    shop.overrides = {f"/batch?page={page}": last for page in range(2, 20)}
    assert crawl(shop).expect("learned").paging[0].stopped == "loop"


@full
def test_each_of_several_addresses_is_paged(crawl):
    urls = ["http://127.0.0.1:8000/list", "http://127.0.0.1:8000/list?page=2"]
    job = crawl(Catalogue(), KEYED, TARGET.replace(f"url: {urls[0]}", f"urls: {urls}"))
    assert [ending.pages for ending in job.expect("learned").paging] == [3, 2]


@full
def test_no_checkpoint_holds_a_secret(crawl, monkeypatch):
    monkeypatch.setenv("API_KEY", "k3y-of-the-shop")
    target = TARGET.replace("8000/list", "8000/list?key=${API_KEY}")
    job = crawl(Catalogue(), "pages: all\nretry: {attempts: 1}\n", target)
    job.site.inject(Fault(503), path="/list?page=3&key=k3y-of-the-shop")
    job.refuse("transient")

    with Store(job.target.parent / ".scrape") as store:
        assert store.notes.list(checkpoint.KIND) == ()
    assert "k3y" not in job.expect("learned").paging[0].url
