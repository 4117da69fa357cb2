"""Finding what a third party's page would load from another host."""

from urllib.parse import urlsplit

from scraper_agent.page.markup import parse_html


def outside_resources(html):
    """The scripts, style sheets, images and frames whose addresses name a host other than the loopback."""
    nodes = parse_html(html).select("[src], link[href]")
    addresses = (node.attrs.get("src") or node.attrs.get("href", "") for node in nodes)
    return [address for address in addresses if urlsplit(address).hostname not in (None, "127.0.0.1")]
