"""Seeded redesigns whose truth is known.

    case = redesign(seed)          # or content_change(seed), which leaves the design alone
    case.target                    # a target mapping, with a schema and examples
    case.before, case.after        # each has .html and .records
    case.mutations                 # the names of what was done, in order
    case.repairable                # False if required data is gone; case.after.records is then empty
    redesign(seed, dataset="court", mutations=["to-cards", "frame"])     # a chosen kind of case
    serve(redesign(seed).as_site())                                      # versions "original" and "changed"
    meaning_change(seed)           # a slot means something else: right records or an escalation; case.kind in MEANINGS
    ordinary_change(seed)          # sales, badges and the like, which must be published; case.kind in ORDINARY
    meaning_change(seed, dataset="jobs", kind="other-label")

A page is one string with no scripts that run, and hides things only by inline style, so that it reads the same with
and without a browser. Pages are fair: values that look alike carry labels, and side lists carry headings.
"""

from fixtures_sites.mutator.cases import Case, Page, content_change, meaning_change, ordinary_change, redesign
from fixtures_sites.mutator.datasets import DATASETS
from fixtures_sites.mutator.meanings import MEANINGS
from fixtures_sites.mutator.mutations import MUTATIONS
from fixtures_sites.mutator.ordinary import ORDINARY

__all__ = [
    "DATASETS",
    "MEANINGS",
    "MUTATIONS",
    "ORDINARY",
    "Case",
    "Page",
    "content_change",
    "meaning_change",
    "ordinary_change",
    "redesign",
]
