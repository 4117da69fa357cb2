"""How long prompts and replies may be, from `model.context_tokens` and from what the server has shown."""

from __future__ import annotations

PROMPT_TOKENS = 3000
"""With a reply, this fits the 4k context that local servers start with."""
SHORTEST_REPLY = 150
FIRST_REPLY_CAP = 4000
"""Replies are a few sentences, but a reasoning model's thinking counts too."""
LARGEST_REPLY_CAP = 32_000
CAP_GROWTH = 4
UNLIMITED = 10**9


class ContextWindow:
    """Divides a model's context between prompt and reply. Its limits only fall, so adjusting comes to an end."""

    def __init__(self, tokens: int | None) -> None:
        self.tokens = tokens or UNLIMITED
        self._usual_text = 2 * PROMPT_TOKENS if tokens else PROMPT_TOKENS
        self._longest_prompt = self.tokens * 3 // 4
        self._reply_cap, self._longest_reply = FIRST_REPLY_CAP, LARGEST_REPLY_CAP

    def has_room_for_image(self, image: int) -> bool:
        return image <= self._longest_prompt // 2

    def room_for_text(self, image: int) -> int:
        """The most tokens of text in a prompt whose image takes this many."""
        return min(self._usual_text, self._longest_prompt - image)

    def reply_cap(self, prompt: int) -> int:
        return max(SHORTEST_REPLY, min(self._reply_cap, self._longest_reply, self.tokens - prompt))

    def raise_reply_cap(self) -> None:
        self._reply_cap = min(self._reply_cap * CAP_GROWTH, LARGEST_REPLY_CAP)

    def limit_to(self, tokens: int) -> None:
        self.tokens = min(self.tokens, tokens)
        self.limit_prompt(tokens * 3 // 4)

    def limit_prompt(self, tokens: int) -> None:
        self._longest_prompt = min(self._longest_prompt, tokens)

    def limit_reply(self, tokens: int) -> None:
        self._longest_reply = min(self._longest_reply, tokens)
