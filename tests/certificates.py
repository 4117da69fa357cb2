"""TLS for loopback servers, with a certificate authority that the test makes."""

import os
import shutil
import ssl
import subprocess
import sys

import pytest


def server_tls(tmp_path):
    """A context for 127.0.0.1. Its authority is in ca.pem, and another in other.pem."""
    if not shutil.which("openssl") or sys.platform != "linux":
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("it needs Linux, and the openssl program")

    def issue(name, *options):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
        command = ["openssl", "req", "-x509", *key, "-days", "2", "-subj", f"/CN={name}", "-out", f"{name}.pem"]
        subprocess.run([*command, *options], cwd=tmp_path, check=True, capture_output=True)

    for name in ("ca", "other"):
        issue(name, "-addext", "keyUsage=keyCertSign")
    leaf = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    issue("site", "-CA", "ca.pem", "-CAkey", "ca.key", *leaf)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "site.pem", tmp_path / "site.key")
    return tls
