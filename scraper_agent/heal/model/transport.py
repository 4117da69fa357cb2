"""Sending one Chat Completions request through the openai SDK."""

from __future__ import annotations

import asyncio
import json
import os
import ssl
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

import httpx2

from scraper_agent.deliver.stats import ModelUsage
from scraper_agent.fetch.errors import Transient
from scraper_agent.fetch.urls import host_of, is_loopback, origin_of
from scraper_agent.heal.model.completion import Completion
from scraper_agent.heal.model.errors import BadReply, ModelDown
from scraper_agent.heal.model.rejection import Rejection

if TYPE_CHECKING:
    import openai

OPENAI_URL = "https://api.openai.com/v1"


class ChatTransport:
    """The connection to one server. The SDK's own retries are off, so that every request is counted in `usage`."""

    def __init__(self, base_url: str | None, timeout: float, usage: ModelUsage) -> None:
        self._url, self._timeout, self._usage = base_url or OPENAI_URL, timeout, usage
        self.key = os.environ.get("OPENAI_API_KEY", "")
        self.is_openai = host_of(self._url).endswith(".openai.com")
        self._is_azure = host_of(self._url).endswith(".azure.com") or "api-version=" in self._url

    async def send(self, body: dict[str, Any]) -> tuple[Completion, Rejection | None]:
        """The reply, and its error if it has one. Raises Transient, ModelDown or BadReply if there is none to read."""
        import openai

        if self.is_openai and not self.key:
            raise ModelDown("neither OPENAI_API_KEY nor OPENAI_BASE_URL is set")
        certificates = self._certificates()
        self._usage.calls += 1
        try:
            # The SDK's timeout applies to each read, so a server that sends slowly would never trigger it.
            async with asyncio.timeout(self._timeout), self._sdk(certificates) as sdk:
                response = await sdk.chat.completions.with_raw_response.create(**body)
            reply = json.loads(response.content)
        except TimeoutError:
            raise ModelDown(f"it gave no reply in {self._timeout:g} s") from None
        except openai.APIConnectionError as error:
            self._usage.calls -= isinstance(error.__cause__, httpx2.ConnectError | httpx2.UnsupportedProtocol)
            raise Transient("network", "its server cannot be reached") from None
        except openai.APIStatusError as error:
            return Completion(None), Rejection(error.status_code, error.body, error.response.headers)
        except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
            raise BadReply("the server's reply is not JSON") from None
        except (openai.OpenAIError, httpx2.InvalidURL, ValueError) as error:
            self._usage.calls -= 1
            raise ModelDown(f"its address or key is unusable ({type(error).__name__})") from None
        return Completion(reply), Rejection.within(reply, response.headers)

    def _certificates(self) -> ssl.SSLContext:
        try:
            return httpx2.create_ssl_context(trust_env=origin_of(self._url)[0] == "https")
        except OSError as error:
            raise ModelDown(f"the certificates in SSL_CERT_FILE cannot be read ({error.strerror})") from None

    def _sdk(self, certificates: ssl.SSLContext) -> openai.AsyncOpenAI:
        import openai

        # The SDK appends its path to the whole address, so the query goes separately.
        address, _, query = self._url.partition("#")[0].partition("?")
        return openai.AsyncOpenAI(
            api_key=self.key or "none",
            base_url=address,
            default_query=dict(parse_qsl(query, keep_blank_values=True)),
            default_headers={"api-key": self.key} if self.key and self._is_azure else None,
            max_retries=0,
            timeout=None,
            http_client=openai.DefaultAsyncHttpxClient(
                verify=certificates, trust_env=not is_loopback(host_of(address))
            ),
        )
