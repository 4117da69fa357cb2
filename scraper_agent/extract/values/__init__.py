"""Page text as typed values. What could be read in two ways is refused with a message, never guessed."""

from scraper_agent.extract.values.likeness import same_value
from scraper_agent.extract.values.links import image_address
from scraper_agent.extract.values.notation import learn_notation
from scraper_agent.extract.values.reading import read_value
from scraper_agent.extract.values.text import SUPERSCRIPT_MARK, Unreadable

__all__ = ["SUPERSCRIPT_MARK", "Unreadable", "image_address", "learn_notation", "read_value", "same_value"]
