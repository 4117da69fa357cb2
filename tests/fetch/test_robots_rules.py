import pytest

from scraper_agent.fetch.robots_rules import parse_robots

ALL = "User-agent: *\n"


@pytest.mark.parametrize(
    ("text", "path", "is_allowed"),
    [
        ("User-agent: Scraper\nDisallow: /", "/a", True),
        (f"User-agent: Scraper\nAllow: /\n{ALL}Disallow: /", "/a", False),
        (f"User-agent: scraper-agent-pro\nAllow: /\n{ALL}Disallow: /", "/a", False),
        (f"User-agent: Scraper-Agent/2.0\nDisallow:\n{ALL}Disallow: /", "/a", True),
        ("User-agent: scraper-agent\nNoindex: /x\nUser-agent: other\nDisallow: /", "/a", False),
        (f"{ALL}Crawl-delay: 2\nSitemap: /s.xml\n\nUser-agent: other\nDisallow: /", "/a", False),
        (f"{ALL}Disallow: /b\nUser-agent: other\nDisallow: /", "/a", True),
        ("User-agent: scraper-agent\rDisallow: /b\rUser-agent: scraper-agent\rDisallow: /a # no", "/a", False),
        (f"Disallow: /\n{ALL}", "/a", True),
        (f"{ALL}Disallow: /\nAllow: /index.html", "/", False),
        (f"{ALL}Disallow: /\nAllow: /index.html", "/index.html", True),
        (f"{ALL}Disallow: /", "/robots.txt", True),
        (f"{ALL}Disallow: /a\nAllow: /a", "/a", True),
        (f"{ALL}Allow: /a\nDisallow: /a/b", "/a/bc", False),
        (f"{ALL}Disallow: /A", "/a", True),
        (f"{ALL}Disallow: /*.pdf$", "/a.pdf/b.pdf", False),
        (f"{ALL}Disallow: /*.pdf$", "/a.pdf?page=2", True),
        (f"{ALL}Disallow: /*?", "/a?", False),
        (f"{ALL}Disallow: /ツ", "/%e3%83%84", False),
        (f"{ALL}Disallow: /%62%61%7A", "/baz", False),
        (f"{ALL}Disallow: /a%2Fb", "/a/b", True),
        (f"{ALL}Disallow: /file-%2A", "/file-*", False),
        (f"{ALL}Disallow: /a$b", "/a$b", False),
        ("useragent *\ndissalow /a", "/a", False),
        (f"{ALL}Disallow: {'/*a' * 40}b", "/a" * 2000, True),
    ],
)
def test_rfc_9309(text, path, is_allowed):
    assert parse_robots(text, "scraper-agent").allows(f"https://example.com{path}") == is_allowed


@pytest.mark.parametrize(("value", "seconds"), [("0.5", 0.5), ("soon", 0), ("inf", 0), ("-1", 0)])
def test_the_crawl_delay_is_that_of_our_group(value, seconds):
    text = f"{ALL}Crawl-delay: {value}\nAllow: /\nUser-agent: other\nCrawl-delay: 9"
    assert parse_robots(text, "scraper-agent").crawl_delay == seconds
