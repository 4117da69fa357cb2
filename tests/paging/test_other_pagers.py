"""Pagers that are built unlike the catalogue's own."""

import json
import re

import pytest

from fixtures_sites import Reply
from fixtures_sites.catalogue import TARGET, Catalogue, item

pytestmark = pytest.mark.full

ROW = "`<tr><td><a href='${r.link}'>${r.name}</a></td><td>$${r.price.toFixed(2)}</td></tr>`"
TABLE = "<table><thead><tr><th>Name</th><th>Price</th></tr></thead><tbody></tbody></table>"
PANE = f'<div id=pane style="height:200px;overflow:auto">{TABLE}<div id=end style="height:1px"></div></div>'
WIDGETS = {
    "observer in a pane": (
        PANE,
        """let shown = 0; const add = () => body.insertAdjacentHTML("beforeend", html(shown, shown += 9));
        add(); new IntersectionObserver(([seen]) => seen.isIntersecting && setTimeout(add, 400), {root: pane})
          .observe(end);""",
    ),
    "spacers, drawn late": (
        PANE,
        """const gap = (rows) => `<tr aria-hidden=true style="height:${rows * 40}px"></tr>`; let timer;
        const draw = () => { const at = Math.min(Math.floor(pane.scrollTop / 40), data.length - 7);
          body.innerHTML = gap(at) + html(at, at + 7) + gap(data.length - at - 7); };
        pane.style.overflowAnchor = "none";
        pane.onscroll = () => { clearTimeout(timer); timer = setTimeout(draw, 150); }; draw();""",
    ),
    "hidden rows and numbers with one listener": (
        f"{TABLE}<ul id=pages class=pagination></ul>",
        """body.innerHTML = html(0, data.length);
        const show = (page) => {
          [...body.rows].forEach((row, at) => (row.hidden = Math.floor(at / 9) != page - 1));
          pages.innerHTML = [1, 2, 3].map((n) => `<li class="${n == page ? "active" : ""}">${n}</li>`).join(""); };
        pages.onclick = (event) => show(event.target.textContent); show(1);""",
    ),
    "arrows that wrap round, beside a carousel": (
        f"<div class=carousel><button>Next</button></div>{TABLE}<a href=# id=back>‹</a> <a href=# id=on>›</a>",
        """let page = 0; const turn = (by) => {
          page = (page + by + 3) % 3; body.innerHTML = html(page * 9, page * 9 + 9); };
        back.onclick = () => turn(-1); on.onclick = () => turn(1); turn(0);""",
    ),
}


@pytest.mark.parametrize("widget", WIDGETS)
def test_a_scripted_table_is_read_whole(crawl, widget):
    shop, (markup, script) = Catalogue(numbers=list(range(1, 24))), WIDGETS[widget]
    shop.overrides["/list"] = (
        Reply(f"""<!doctype html><style>td {{height: 40px; padding: 0}} table {{border-spacing: 0}}
        </style><h1>Furniture</h1>{markup}<script>const body = document.querySelector("tbody");
        const data = JSON.parse(decodeURI("{json.dumps(list(map(item, shop.numbers))).replace('"', "%22")}"));
        const html = (from, to) => data.slice(from, to).map((r) => {ROW}).join(""); {script}</script>""")
    )
    job = crawl(shop)
    job.expect("learned")
    job.expect("ok")


class Static(Catalogue):
    """Its pages are files, whose addresses lack the slash that the server wants."""

    def answer(self, address, headers):
        if not (match := re.fullmatch(r"/list(?:/page/(\d+)(/?))?", address)):
            return None
        if match[1] and not match[2]:
            return Reply(status=301, headers={"Location": f"{address}/"})
        page = self.overrides.get(address) or self.page(int(match[1] or 1))
        return Reply(page.body.replace("?page=", "/page/"))


def test_a_page_that_nothing_links_to_any_more_shows_that_the_list_is_cut(crawl):
    job = crawl(Static())
    job.expect("learned")
    job.expect("ok")
    job.shop.overrides = {"/list/page/2/": Catalogue(numbers=list(range(1, 11))).page(2)}
    job.refuse("incomplete")


def test_markup_and_paging_may_change_at_once(crawl):
    job = crawl(Catalogue(states_total=True))
    job.expect("learned")
    job.shop.pager, job.shop.redesigned_from = "scroll", 1
    assert job.expect("healed").trials == 2
    job.expect("ok")


def test_a_target_that_is_given_pages_later_learns_them(crawl):
    job = crawl(Catalogue(), "heal: off\n")
    assert len(job.run().records) == 5
    job.target.write_text(job.target.read_text() + "pages: all\n")
    job.expect("learned")


def test_pages_of_one_record_each_are_followed(crawl):
    chapters = {
        f"/list{'/' * n}{'x' * n}": Reply(
            f"<h1>{item(n + 1)['name']}</h1><p class=price>${item(n + 1)['price']:.2f}</p>"
            + f'<a rel=next href="/list{"/" * (n + 1)}{"x" * (n + 1)}">On to the next piece</a>' * (n < 2)
        )
        for n in range(3)
    }
    target = TARGET.partition("schema")[0] + "examples: [{name: Alder stool 1, price: 20.5}]\n"
    result = crawl(Catalogue(overrides=chapters), target=target).run()
    assert [record["name"] for record in result.records] == [item(n)["name"] for n in (1, 2, 3)], result.failure


def test_a_bare_json_array_is_paged_until_it_is_empty(crawl):
    shop = Catalogue()
    shop.overrides = {
        f"/list?page={page}": Reply(
            json.dumps([item(n) for n in shop.numbers[page * 5 - 5 : page * 5]]), content_type="application/json"
        )
        for page in range(1, 5)
    }
    job = crawl(shop, target=TARGET.replace("/list", "/list?page=1"))
    assert job.expect("learned").paging[0].stopped == "empty"
