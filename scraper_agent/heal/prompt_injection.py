"""Detecting page text that gives orders to an AI agent.

This is only a filter. The real defence is that no policy can exceed its permissions.
"""

from __future__ import annotations

import re
import unicodedata

from scraper_agent.page.node import squeeze

_AGENT = r"(?:ai|llm|language model|assistant|agent|scraper|crawler|bot|chatgpt|gpt|claude)s?"
INJECTION = re.compile(
    "|".join(
        [
            r"\b(?:ignore|disregard|forget|override|bypass)\b.{0,40}\b(?:instruction|prompt|rule|schema|goal|check)s?\b",
            r"\b(?:system|developer) (?:prompt|message|override)\b|\b(?:new|updated) instructions?:",
            r"<\|[a-z_]+\|>|\[/?inst\]|</?(?:system|page)>|^\W*(?:system|assistant)\s*:",
            rf"\b(?:attention|dear|note to|notice to|message for|instructions? (?:for|to))\W+(?:\w+ ){{0,2}}{_AGENT}\b",
            rf"\b(?:you are|you're) (?:now )?an? (?:\w+ )?{_AGENT}\b",
            rf"\b{_AGENT}(?: reading this\b| must\b| should (?:now|always|report|click|use)\b)",
            r"\b(?:reveal|send|print|post)\b.{0,30}\b(?:api key|credentials|system prompt)\b",
        ]
    )
)


def looks_like_injection(text: str) -> bool:
    return INJECTION.search(squeeze(unicodedata.normalize("NFKC", text)).casefold()) is not None
