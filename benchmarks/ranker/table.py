import pickle
from typing import NamedTuple

WRONG, ROUGH, RIGHT = 0, 1, 2


class TableOption(NamedTuple):
    features: dict
    verdict: int


class TableChoice(NamedTuple):
    site: str
    source: str
    kind: str
    is_figure: bool
    is_there: bool
    options: list
    name: str
    texts: list


def write_table(t):
    pickle.dump(t, open("/tmp/raw.pkl", "wb"))
