"""The weights in the package are the ones that the documented command fits."""

from benchmarks.ranker import fit
from scraper_agent.induce.features import FEATURES
from scraper_agent.induce.fitted_weights import FITTED


def test_the_weights_are_fitted_from_the_table():
    refitted = dict(zip(FEATURES, fit.fit(fit.load()), strict=True))
    # Another machine's floating point may round a weight the other way.
    assert {name: weight for name, weight in refitted.items() if abs(weight - FITTED[name]) > 0.15} == {}
