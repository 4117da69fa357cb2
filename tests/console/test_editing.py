"""The editor of target files, and what it refuses."""

import html
import re

import pytest
from playwright.sync_api import expect

from scraper_agent.target.load import target_in
from scraper_agent.workbench.field_edits import with_fields_changed
from scraper_agent.workbench.masking import masked, unmasked
from scraper_agent.workbench.picks import PagePicks
from tests.console import desks, screens
from tests.console.screens import EACH_SIZE, SIZES, press

SECRETS = """login: {url: "http://127.0.0.1:8000/in", username: ada, password: hunter2-one}  # the shared account
# password: hunter2-two
headers:
  X-Thing: hunter2-three
notify:
- json://127.0.0.1:9/hunter2-four
proxy: http://me:hunter2-five@127.0.0.1:9
"""


def opened(console, name="pricing"):
    page = console.http.get(f"/edit/{name}").text
    text = html.unescape(re.search(r"<textarea[^>]*>\n(.*)</textarea>", page, re.S)[1])
    return {"text": text, "version": re.search(r'name="version" value="(\w+)"', page)[1]}


@EACH_SIZE
def test_a_mistake_is_shown_at_its_line_and_secrets_and_comments_stay(start, page, size):
    console = start(allow_write=True)
    file = console.folder / "pricing.yaml"
    before = (file.read_text() + SECRETS).replace("\n", "\r\n").encode()
    file.write_bytes(before)
    page.set_viewport_size(SIZES[size])
    page.goto(f"{console.url}/targets/pricing")
    press(page, "Edit")
    editor = page.locator("textarea")
    text = editor.input_value()
    editor.fill("shedule: every 1h\n" + text)
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean 'schedule'")
    expect(page.locator(".gutter span").first).to_have_class("mistake")
    assert "hunter2" not in page.content() and file.read_bytes() == before
    screens.audit(page)
    editor.fill("schedule: every 2h\n" + text)
    press(page, "Save")
    expect(page.locator(".hero")).to_contain_text("Every 2 hours")
    assert file.read_bytes() == b"schedule: every 2h\r\n" + before and "hunter2" not in page.content()


def test_a_change_made_elsewhere_is_not_overwritten(start):
    console = start(allow_write=True)
    form, file = opened(console), console.folder / "pricing.yaml"
    file.write_text(theirs := file.read_text() + "# theirs\n")
    for _ in range(2):
        reply = console.http.post("/edit/pricing", data=form | {"text": form["text"] + "# mine\n"})
        assert (reply.status_code, file.read_text()) == (409, theirs)
        assert "changed elsewhere" in reply.text and "# mine" in reply.text and form["version"] in reply.text


@pytest.mark.parametrize(
    "line",
    [
        "output: ../out.csv",
        "output: ~/out.db",
        "output: link/out.csv",
        "extends: ../base.yaml",
        "for_each: ../terms.csv\nsteps: [{click: '{term}'}]",
        "login: {storage_state: ../session.json}",
    ],
)
def test_no_path_leaves_the_folder(start, line):
    console = start(allow_write=True)
    (console.folder / "link").symlink_to(console.folder.parent)
    form = opened(console)
    reply = console.http.post("/edit/pricing", data=form | {"text": f"{form['text']}{line}\n"})
    assert (reply.status_code, "leaves the served folder" in reply.text) == (409, True)


def test_a_path_that_the_file_already_names_may_stay(start):
    console = start(allow_write=True)
    file = console.folder / "pricing.yaml"
    file.write_text(file.read_text() + "output: ../out.csv\n")
    assert console.http.post("/edit/pricing", data=opened(console)).status_code == 303
    file.rename(outside := console.folder.parent / "pricing.yaml")
    file.symlink_to(outside)
    assert "not inside the served folder" in console.http.get("/edit/pricing").text


def test_writing_needs_the_flag(console):
    run = console.store.runs.history("court", 1)[0].run_id
    dropping = f"/fix/{run}?picks={PagePicks(dropped=['filed']).encode()}"
    for method in ("GET", "POST"):
        for path in ("/new", "/edit/pricing", dropping):
            reply = console.http.request(method, path)
            assert (reply.status_code, "--allow-write" in reply.text) == (403, True)


@pytest.mark.parametrize("known", [None, ["hunter2-six"]])
@pytest.mark.parametrize(
    "text",
    [
        SECRETS + "url: [",
        "login:\n  password: |\n    hunter2\n\n    hunter2\n  url: http://visible.test",
        "login:\n  pasword: !hunter2\ngoal: visible",
        "examples:\n  - {name: visible}\n# login:\n#   password: hunter2\n# slack://hunter2/hunter2",
        "notfy: tgram://1:hunter2/42\nsteps:\n  - fill: {PIN: hunter2}\noutput: postgresql://visible/d?password=hunter2",
        '{\n  "url": "http://visible.test/?token=hunter2-seven",\n  "cookies": {\n    "id": "hunter2"\n  }\n}',
        "x-shared: &word hunter2-six\nkey: [visible]\ngoal: <secret-1>",
        "steps:\n  - fill:\n      Password: hunter2\n  - click: visible",
        "# notify:\n#   - slack://hunter2\noutput: postgresql://visible:hunter2@db/shop",
        "notify: ${VISIBLE}\nexamples:\n  - {name: visible}",
    ],
)
def test_secrets_are_masked_even_in_a_broken_file(text, known):
    shown, secrets = masked(text, known)
    assert "hunter2" not in shown and shown.lower().count("visible") == text.lower().count("visible")
    assert (unmasked(shown, secrets), shown.count("\n")) == (text, text.count("\n"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "examples:\n  - name: Oak\n    price: 2\n# Ask Ann\ngoal: +49\n",
            "examples:\n  - name: Oak\n# Ask Ann\ngoal: +49\n",
        ),
        ("examples:\n- price: 2\n  name: 2024-02-30  # odd\n", "examples:\n- name: 2024-02-30  # odd\n"),
        ("examples: [{price: 2, name: TRUE}, {name: Ash, price: 3}]\n", "examples: [{name: TRUE}, {name: Ash}]\n"),
        (desks.SCHEMA, desks.SCHEMA.replace(", price", "").replace("      price: {type: number}\n", "")),
    ],
)
def test_dropping_a_field_changes_nothing_else(tmp_path, before, after):
    text, path = f"url: http://127.0.0.1/\n{before}", tmp_path / "desks.yaml"
    edited = with_fields_changed(text, target_in(text.encode(), path), [], ["price"], is_list=True)
    assert edited.endswith(f"url: http://127.0.0.1/\n{after}")
    assert [field.name for field in target_in(edited.encode(), path).shape.fields] == ["name"]


def test_a_broken_file_that_names_a_path_outside_can_be_mended(start):
    console = start(allow_write=True)
    file = console.folder / "pricing.yaml"
    file.write_text(file.read_text() + "output: ../out.csv\nshedule: every 1h\n")
    form = opened(console)
    assert console.http.post(
        "/edit/pricing", data=form | {"text": form["text"].replace("shedule", "schedule")}
    ).is_redirect
    assert file.read_text().endswith("output: ../out.csv\nschedule: every 1h\n")
