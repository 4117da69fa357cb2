"""The certificate authorities in `SSL_CERT_FILE`, which plain HTTP and the browser both trust."""

from __future__ import annotations

import os
import ssl
from pathlib import Path

from scraper_agent.errors import MachineError


def ssl_context() -> ssl.SSLContext:
    """Raises MachineError if the file is missing, or holds no certificate."""
    import httpx2

    try:
        return httpx2.create_ssl_context()
    except OSError as error:
        raise _unreadable(error) from None


def named_certificates() -> bytes | None:
    """The content of `SSL_CERT_FILE`, if that is set. Raises MachineError."""
    try:
        return Path(file).read_bytes() if (file := os.environ.get("SSL_CERT_FILE")) else None
    except OSError as error:
        raise _unreadable(error) from None


def _unreadable(error: OSError) -> MachineError:
    return MachineError(f"The certificates in SSL_CERT_FILE cannot be read ({error.strerror}). Correct or unset it.")
