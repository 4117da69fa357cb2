"""One question to a model, as messages of text and perhaps an image."""

from __future__ import annotations

from base64 import b64encode
from dataclasses import dataclass
from typing import Any

from scraper_agent.heal.model.budget import estimate_image_tokens, estimate_tokens

TOKENS_AROUND_MESSAGES = 16


@dataclass(frozen=True)
class ChatQuestion:
    """A system message, a user message and the schema of the answer. `image` is a PNG."""

    name: str
    rules: str
    text: str
    schema: dict[str, Any]
    image: bytes | None = None

    @property
    def tokens(self) -> int:
        """A high estimate of the prompt's size."""
        image = estimate_image_tokens(self.image) if self.image else 0
        return estimate_tokens(self.rules) + estimate_tokens(self.text) + image + TOKENS_AROUND_MESSAGES

    def body(self) -> dict[str, Any]:
        """This question's part of a Chat Completions request."""
        content: str | list[dict[str, Any]] = self.text
        if self.image:
            url = f"data:image/png;base64,{b64encode(self.image).decode()}"
            content = [{"type": "text", "text": self.text}, {"type": "image_url", "image_url": {"url": url}}]
        json_schema = {"name": self.name, "strict": True, "schema": self.schema}
        return {
            "messages": [{"role": "system", "content": self.rules}, {"role": "user", "content": content}],
            "response_format": {"type": "json_schema", "json_schema": json_schema},
        }
