"""The sites, one to a module. Every business, person and case in them is made up."""

from pathlib import Path

from fixtures_sites.site import Site
from fixtures_sites.sites import article, court, pricing, product, rates, recipe, shop

TARGETS = Path(__file__).parent.parent / "targets"


def _site(module) -> Site:
    name = module.__name__.rpartition(".")[2]
    return Site(name, module.PATH, (TARGETS / f"{name}.yaml").read_text(encoding="utf-8"), module.VERSIONS)


SITES = {site.name: site for site in map(_site, (pricing, court, shop, rates, product, article, recipe))}
