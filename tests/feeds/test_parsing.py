"""XML as a tree."""

import pytest

from scraper_agent.fetch.errors import Transient
from scraper_agent.fetch.xml_replies import is_xml, read_xml
from scraper_agent.page.archive import dump_snapshot, load_snapshot
from scraper_agent.page.markup import TooLarge
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.xml import BadXml, TruncatedXml, parse_xml
from tests.feeds.documents import NOTICES, atom, rss

ATOM = 'xmlns="http://www.w3.org/2005/Atom"'


@pytest.mark.parametrize(
    ("element", "lines"),
    [
        ("<title>Un <![CDATA[café &]]> deux</title>", ["Un café & deux"]),
        ("<title>L&amp;#8217;été &amp;amp; nous</title>", ["L’été & nous"]),
        ("<title>La balise &lt;b&gt;…&lt;/b&gt;</title>", ["La balise <b>…</b>"]),
        ("<title>R&D&nbsp;d&eacute;j&agrave; &inconnu;\x0b!</title>", ["R&D déjà &inconnu; !"]),
        ("<link>/a?x=1&amp;copy=2&reg=3</link>", ["/a?x=1&copy=2&reg=3"]),
        ("<description>List&lt;String&gt; si a &lt;b</description>", ["List<String> si a <b"]),
        ("<description>&lt;p&gt;Un &amp;lt;i&amp;gt;&lt;/p&gt;a&lt;br&gt;b</description>", ["Un <i>", "a", "b"]),
        ("<description><![CDATA[<del>9 €</del> 7 €<script>x()</script>]]></description>", ["7 €"]),
        (f"<summary {ATOM}>&lt;b&gt;a&lt;/b&gt; &amp;amp;</summary>", ["<b>a</b> &amp;"]),
        (f'<title {ATOM} type="html">&lt;b&gt;a&lt;/b&gt; &amp;amp;</title>', ["a &"]),
        ('<c xmlns:h="http://www.w3.org/1999/xhtml"><h:p>Un<h:b>e</h:b></h:p><h:p>fois</h:p></c>', ["Une", "fois"]),
        ("<texte>H<indice>2</indice>O</texte>", ["H2O"]),
        ("<g:prix>12</g:prix><g:stock>3</g:stock>", ["12", "3"]),
    ],
)  # fmt: skip
def test_text_is_read_as_it_is_meant(element, lines):
    assert parse_xml(f'\n <?xml version="1.0"?><doc>{element}</doc>').root.lines() == lines


def test_links_resolve_against_xml_base_and_not_against_a_base_in_a_description():
    content = '<![CDATA[<base href="/elsewhere/"><a href="b.html">b</a>]]>'
    entry = f'<entry xml:base="2025/"><link href="a.html"/><content type="html">{content}</content></entry>'

    tree = parse_xml(f'<feed {ATOM} xml:base="/blog/">{entry}</feed>', "https://a.example/feed")

    links = [node.attrs["href"] for node in tree.select("[href]")]
    assert links == ["https://a.example/blog/2025/a.html", "https://a.example/blog/2025/b.html"]


def test_no_part_of_a_document_passes_for_the_whole():
    text = rss(NOTICES[:1])
    for length in range(len(text)):
        with pytest.raises(BadXml):
            parse_xml(text[:length])
    with pytest.raises(TruncatedXml):
        parse_xml(text.removesuffix("</rss>"))


def test_tags_that_do_not_match_are_reported_with_their_line():
    with pytest.raises(BadXml, match="not well-formed XML: mismatched tag: line 2"):
        parse_xml("<a>\n<b></a>")


def test_an_entity_of_the_document_is_refused_only_if_it_is_used():
    head = '<!DOCTYPE a [<!ENTITY nbsp "&#160;"><!ENTITY firm "Acme"><!ENTITY copy "Acme">]>'
    assert parse_xml(f"{head}<a>1&nbsp;2</a>").root.text == "1 2"
    for name in ("firm", "copy"):
        with pytest.raises(BadXml, match=f"&{name};, and entities are never expanded"):
            parse_xml(f"{head}<a>&{name};</a>")


@pytest.mark.parametrize(
    "text",
    [
        "<a>" * 60,
        f"<a xml:base='{'x' * 3000}'/>",
        "<a>" + "<b/>" * 200,
        "<a>" + f"<b><![CDATA[{'<p>x</p>' * 60}]]></b>" * 2,
    ],
)
def test_the_limits_on_a_page_apply(text):
    with pytest.raises(TooLarge):
        parse_xml(text, most_nodes=100, most_levels=50)


@pytest.mark.parametrize(
    ("text", "encoding", "declared", "header"),
    [
        ("Привет", "cp1251", "windows-1251", ""),
        ("日本語", "shift_jis", "Shift_JIS", ""),
        ("“été” 5 €", "cp1252", "ISO-8859-1", ""),
        ("Привет", "koi8-r", "", "koi8-r"),
        ("été", "utf-8", "", ""),
        ("été", "utf-8", "UTF-8", "iso-8859-1"),
        ("été", "latin-1", "ISO-8859-1", "utf-8"),
        ("été", "utf-8-sig", "ISO-8859-1", ""),
        ("שלום", "utf-16", "UTF-16", ""),
        ("שלום", "utf-16-be", "UTF-16", ""),
    ],
)
def test_encodings(text, encoding, declared, header):
    declaration = f"<?xml version='1.0' encoding='{declared}'?>" if declared else ""
    body = f"{declaration}<a>{text}</a>".encode(encoding)
    assert read_xml("/feed", f"text/xml; charset={header}", body).root.text == text


def test_bytes_that_fit_no_stated_encoding_are_not_guessed_at():
    with pytest.raises(Transient, match="not valid utf-8"):
        read_xml("/feed", "text/xml", "<a>été</a>".encode("latin-1"))


@pytest.mark.parametrize(
    ("content_type", "body", "expected"),
    [
        ("application/vnd.shop+xml; charset=utf-8", "<stock/>", True),
        ("text/html", "<?xml version='1.0'?><!-- by hand --><rss/>", True),
        ("text/html", "<?xml version='1.0'?><!DOCTYPE html><html><rss/></html>", False),
        ("application/xml", "<!DOCTYPE html [<!-- > -->]><html/>", False),
        ("application/xhtml+xml", "<html/>", False),
        ("text/plain", "<stock/>", False),
    ],
)
def test_what_counts_as_xml(content_type, body, expected):
    assert is_xml(content_type, body.encode()) is expected


def test_a_saved_feed_opens_as_it_was():
    snapshot = Snapshot("https://a.example/", parse_xml(atom()))
    opened = load_snapshot(dump_snapshot(snapshot))
    assert opened.page.root.xml
    assert dump_snapshot(opened) == dump_snapshot(snapshot)
