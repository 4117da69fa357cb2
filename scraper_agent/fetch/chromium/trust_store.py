"""Giving Chromium on Linux the authorities in `SSL_CERT_FILE`. It reads them only from an NSS database in its home."""

from __future__ import annotations

import hashlib
import os
import re
import ssl
import sys
import threading
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from loguru import logger

from scraper_agent.fetch.certificates import named_certificates
from scraper_agent.store.location import cache_folder

_CERTIFICATE = re.compile("-----BEGIN CERTIFICATE-----.+?-----END CERTIFICATE-----", re.S)
TRUSTED_FOR_TLS = 1 << 3 | 1 << 4
"""NSS's CERTDB_VALID_CA and CERTDB_TRUSTED_CA."""
_NSS_IN_USE = threading.Lock()


def browser_environment() -> dict[str, str] | None:
    """The environment to launch Chromium in, or None for our own. Raises MachineError."""
    if sys.platform != "linux" or (certificates := named_certificates()) is None:
        return None
    home = cache_folder() / f"browser-home-{hashlib.sha256(certificates).hexdigest()[:16]}"
    try:
        with _NSS_IN_USE:
            if not home.is_dir():
                _create_home(home, _CERTIFICATE.findall(certificates.decode("latin-1")))
    except (OSError, ValueError) as error:
        logger.warning("The browser cannot be given the certificates in SSL_CERT_FILE: {}", error)
        return None
    screen_key = {"XAUTHORITY": os.path.expanduser("~/.Xauthority")}  # noqa: PTH111 - a window needs the real one
    return {**screen_key, **os.environ, "HOME": str(home)}


def _create_home(home: Path, certificates: list[str]) -> None:
    home.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=home.parent) as scratch:
        database = Path(scratch, "home", ".pki", "nssdb")
        database.mkdir(parents=True)
        _write_database(database, [ssl.PEM_cert_to_DER_cert(one) for one in certificates])
        with suppress(OSError):  # another run was quicker
            Path(scratch, "home").rename(home)


def _write_database(folder: Path, certificates: list[bytes]) -> None:
    """Calls NSS, which Chromium itself needs, since its `certutil` program is seldom installed."""
    from ctypes import CDLL, c_uint, c_ulong, c_void_p

    nss, smime = CDLL("libnss3.so"), CDLL("libsmime3.so")
    nss.PK11_GetInternalKeySlot.restype = smime.CERT_DecodeCertFromPackage.restype = c_void_p
    if nss.NSS_InitReadWrite(b"sql:" + bytes(folder)):
        raise OSError("NSS cannot create a database")
    slot = c_void_p(nss.PK11_GetInternalKeySlot())
    try:
        nss.PK11_InitPin(slot, None, b"")
        for number, encoded in enumerate(certificates):
            if certificate := c_void_p(smime.CERT_DecodeCertFromPackage(encoded, len(encoded))):
                nss.PK11_ImportCert(slot, certificate, c_ulong(0), b"%d" % number, 0)
                nss.CERT_ChangeCertTrust(None, certificate, (c_uint * 3)(TRUSTED_FOR_TLS, 0, 0))
                nss.CERT_DestroyCertificate(certificate)
    finally:
        nss.PK11_FreeSlot(slot)
        nss.NSS_Shutdown()
