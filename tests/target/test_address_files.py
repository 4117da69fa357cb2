"""Targets that take their addresses from a file, or from `for_each`."""

import pytest

from scraper_agent.errors import InvalidTarget
from scraper_agent.target.load import load_target

A, B = "https://shop.example/p/1", "https://shop.example/p/2?size=1,5"
EXAMPLE = "examples: {name: Oak desk, price: 240}\n"


@pytest.fixture
def load(tmp_path):
    def load(keys, name="list.csv", content="", encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode(encoding))
        (tmp_path / "t.yaml").write_text(keys + "\n" + EXAMPLE * ("examples" not in keys))
        return load_target(tmp_path / "t.yaml")

    return load


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("list.txt", f"# mine, all of them\n{A}\n\n  {B}  \n{A}", "utf-8"),
        ("list.csv", f"URL\r\n{A}\r\n{B}\r\n", "utf-8-sig"),
        ("list.csv", f'{A}\n"{B}"\n', "utf-8"),
        ("list.csv", f'sku,link\n1,{A}\n,\n3,\n2,"{B}"\nsku,link\n1,{A}\n', "utf-8"),
        ("list.csv", f"Möbel, März\n\nName;Seite;Preis\nTisch;{A};1,50\n;;\nStuhl;{B}\n", "cp1252"),
        ("list.csv", f"sep=;\nimage;Product URL\n{A}.png;{A}\n{A}.jpg;{B}\n", "utf-8"),
        ("list.txt", f"name\turl\r\nDesk, oak\t{A}\r\nChair\t{B}\r\n", "utf-16"),
        ("list.csv", f'Desk,{A}\n"Chair\nwith arms","{B}"\n', "utf-8"),
        ("list.csv", f"url;;\n{A};;\n{B};;\n", "utf-8"),
    ],
)
def test_addresses_are_read_as_people_save_them(load, name, content, encoding):
    assert load(f"urls: {name}", name, content, encoding).urls == (A, B)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("sku,name\n1,Desk\n", r"list.csv:1: has no column of addresses"),
        ("", r"list.csv: has no column of addresses"),
        (f"www.shop.example/p/0\n{A}\n", r"list.csv:1: .* Did you mean 'https://www.shop.example/p/0'"),
        (f"sku,url\n1,{A}\n\n2,ask Bob\n", r"list.csv:4: 'ask Bob' is not an address"),
        (f"sku,url\n1,{A}\n2,{B}\n", r"list.csv:3: has more cells than the header"),
        (f"ours,theirs\n{A},{A}\n", r"list.csv:1: columns 1 and 2 hold addresses"),
        (f"url\n{A} {A}\n", r"list.csv:2: holds several addresses"),
        (f"{A}\n{A},Desk\n", r"list.csv:2: may hold one cell or several"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(load, content, message):
    with pytest.raises(InvalidTarget, match=message):
        load("urls: list.csv", content=content)


def test_each_combination_of_values_is_an_address(load):
    target = load('url: "https://shop.example/{zip}?q={term}"\nfor_each: {term: [oak & ash, 1.10], zip: 01234}')

    assert target.variables == {
        "https://shop.example/01234?q=oak%20%26%20ash": {"term": "oak & ash", "zip": "01234"},
        "https://shop.example/01234?q=1.10": {"term": "1.10", "zip": "01234"},
    }
    assert target.urls == tuple(target.variables)


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("Searches\n\nTerm\noak, white\n\nash\nash\n", [{"term": "oak, white"}, {"term": "ash"}]),
        ("Searches;\nStore name;term\nKöln;oak, white\n;\n", [{"store_name": "Köln", "term": "oak, white"}]),
    ],
)
def test_values_come_from_a_table(load, content, values):
    target = load("url: https://shop.example/?q={term}\nfor_each: list.csv", content=content)

    assert list(target.variables.values()) == values


SEARCH = "url: https://shop.example/?q={term}\n"


@pytest.mark.parametrize(
    ("keys", "content", "message"),
    [
        (SEARCH + "for_each: {terms: [a]}", "", r"t.yaml:1: url: `for_each` does not fill \{term\}. Did you mean"),
        (SEARCH + "for_each: {term: a, zip: 1}", "", r"t.yaml:2: for_each.zip: is not used"),
        (SEARCH + "for_each: {term: []}", "", r"t.yaml:2: for_each: 'term' must be a list of values"),
        (SEARCH + "for_each: {term: a}\nsteps:\n- click: '{go}'", "", r"t.yaml:4: steps\[0\]: .* does not fill \{go\}"),
        (SEARCH + "for_each: list.csv", "word\noak\n", r"list.csv:1: no header names `term`"),
        (SEARCH + "for_each: list.csv", "term,note\noak,\n,later\n", r"list.csv:3: has no value for 'term'"),
        (SEARCH + "for_each: {term: a}\nexamples: {_term: b, name: x}", "", r"t.yaml:3: .* has no reading with"),
        ("urls: lsit.csv", "", r"t.yaml:1: urls: cannot read .* Did you mean 'list.csv'"),
        ("urls: list.xlsx", "", r"t.yaml:1: urls\[0\]: names a workbook"),
        (f"url: {A}\nsitemap: {A}", "", r"t.yaml:1: url: cannot stand beside `sitemap`"),
        (f"sitemap: {{url: '{A}', match: '('}}", "", r"t.yaml:1: sitemap.match: .* not a valid regular expression"),
        ("urls: list.csv\nexamples: {_url: /p/1, name: x}", f'{A}\n"{B}"', r"t.yaml:2: examples\[0\]._url: must be"),
    ],
)
def test_a_mistake_names_its_file_and_line(load, keys, content, message):
    with pytest.raises(InvalidTarget, match=message):
        load(keys, content=content)


def test_braces_without_for_each_are_sent_as_they_are_with_a_warning(load):
    target = load(SEARCH)

    assert target.urls == ("https://shop.example/?q={term}",)
    assert "t.yaml:1: url: nothing fills {term}" in target.warnings[0]


def test_a_password_in_a_listed_address_is_a_secret(load):
    assert "hunter22" in load("urls: list.csv", content="https://ada:hunter22@shop.example/p/1").secrets
