"""Elements as Markdown. A Markdown parser says whether the page's text has stayed text."""

from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from scraper_agent.extract.markdown import markdown_of
from scraper_agent.extract.values.excerpts import has_excerpt
from scraper_agent.page.markup import parse_html

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def body(html):
    return parse_html(f"<!doctype html><body>{html}").select("body")[0]


def converted(html):
    return markdown_of(body(html), "https://blog.example/2025/post")


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<h2>Bees <a href='#bees'>¶</a></h2><p>One\n  two.</p>Three", "## Bees\n\nOne two.\n\nThree"),
        ("<p>A<b> bold </b>and <em>slanted</em> word</p>", "A **bold** and *slanted* word"),
        ("<p><b>Note:</b>touching</p>", "Note:touching"),
        ("See <a href='../a_(b)'>this [one]</a>.", r"See [this \[one\]](https://blog.example/a_%28b%29)."),
        ("Look!<a href=/x>here</a>", r"Look\![here](https://blog.example/x)"),
        ("<a href='javascript:go()'>Go</a> <a href='file:///x'>on</a>", "Go on"),
        ("<img src=hive.jpg alt='A *hive*'>", r"![A \*hive\*](https://blog.example/2025/hive.jpg)"),
        ("<ul><li>a<ul><li>b</li></ul></li><li>c</li></ul>", "- a\n  - b\n- c"),
        ("<ol start=9><li><p>a</p><p>b</p></li><li>c</li></ol>", "9. a\n\n   b\n10. c"),
        ("<blockquote><p>a</p><p>b</p></blockquote>", "> a\n>\n> b"),
        ("<pre><code>if a &lt; b:\n    ```\n</code></pre>", "````\nif a < b:\n    ```\n````"),
        ("Run <code>a*`b`</code>", "Run `` a*`b` ``"),
        ("a<br>- b<br><br>c", "a  \n\\- b\n\nc"),
        ("<table><tr><th>a<th>b<tr><td>1|2<td>3</table>", "| a | b |\n| --- | --- |\n| 1\\|2 | 3 |"),
        ("<table><tr><td><p>a</p><p>b</p></table>", "a\n\nb"),
        ("<p>a<span hidden>b</span><del>c</del><script>d</script></p>", "a"),
        ("<p>1984. snake_case, -5 &amp; 3 &gt; 2</p>", r"1984\. snake_case, -5 & 3 > 2"),
        ("<div>" * 400 + "deep", "deep"),
    ],
    ids=lambda value: value[:24],
)
def test_the_structure_is_kept(html, markdown):
    assert converted(html) == markdown


SIGNS = [*'*_`[]()<>!#-+=|~\\&:." a1', "amp;", "---", "1. ", "<b>", "```", "http://a.example"]
TEXTS = st.lists(st.sampled_from(SIGNS), max_size=5).map("".join).map(escape)
WRAPPERS = ["{}", "{}", "{}<br>", "<b>{}</b>", "<i>{}</i>", "<code>{}</code>", "<a href=/x>{}</a>"]
PIECES = st.lists(st.builds(str.format, st.sampled_from(WRAPPERS), TEXTS), max_size=4).map("".join)
BLOCKS = ["<p>{}</p>", "<h2>{}</h2>", "<ul><li>{}</ul>", "<blockquote>{}</blockquote>"]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.builds(str.format, st.sampled_from(BLOCKS), PIECES))
def test_page_text_stays_text(html):
    assert "".join(body(PARSER.render(converted(html))).text.split()) == "".join(body(html).text.split())


@pytest.mark.parametrize(
    ("example", "is_in"),
    [
        ("They left the old hive", True),
        ("they left … before the rain", True),
        ("before the rain ... They left", False),
        ("They left the [old hive](/hives/3) at **noon**.\n\n1. We shook them", True),
        ("They left the old hive at non. We shook them into a box before the rain, and carried it home", True),
        ("They left the new hive", False),
        ("...", False),
    ],
)
def test_an_excerpt_is_found_as_people_write_it(example, is_in):
    text = "They left the old hive at noon. We shook them into a box before the rain, and carried it home. The end."
    assert has_excerpt(text, example) == is_in
