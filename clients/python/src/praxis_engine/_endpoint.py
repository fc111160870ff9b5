"""Where a coordinator is, and an HTTP client that may be trusted with its token."""

import ipaddress
import json
import os
import re
import ssl
from pathlib import Path

import httpx
import platformdirs

from ._errors import PraxisError

API_PATH = "/engine/v1"

StrPath = str | os.PathLike[str]


def home_folder(given: StrPath | None) -> Path:
    return Path(given or os.environ.get("PRAXIS_HOME") or platformdirs.user_data_dir("praxis")).absolute()


def open_home(home: Path) -> httpx.Client:
    """Uses the private socket, since anyone can take the port of a coordinator that has ended."""
    try:
        socket = json.loads((home / "coordinator.json").read_bytes())["socket"]
        token = (home / "operator.token").read_text()
    except (OSError, ValueError) as error:
        raise httpx.ConnectError(str(error)) from error
    # No TLS is spoken there, so loading the certificates would only cost time.
    transport = httpx.HTTPTransport(uds=socket, verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    return httpx.Client(base_url=f"http://localhost{API_PATH}", headers=_headers(token), transport=transport)


def open_url(url: str, token: str, ca: StrPath | None) -> httpx.Client:
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL:
        address = httpx.URL()
    local = _is_loopback(address.host)
    is_private = address.scheme == "https" or (address.scheme == "http" and local)
    if not is_private or not address.host or address.userinfo or address.query or address.fragment:
        message = "Give a URL like https://HOST, with no login or query. Plain http is for loopback only."
        raise PraxisError("INVALID_INPUT", message)
    try:
        authorities = ssl.create_default_context(cafile=ca)
    except OSError as error:
        raise PraxisError("INVALID_INPUT", f"Cannot read {ca} ({error}). Give a PEM file as ca.") from error
    return httpx.Client(
        base_url=str(address).rstrip("/") + API_PATH,
        headers=_headers(token),
        verify=authorities,
        trust_env=not local,
    )


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _headers(token: str) -> dict[str, str]:
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise PraxisError("INVALID_INPUT", "The token is empty, or has a character that no token has.")
    return {"authorization": f"Bearer {token.strip()}", "content-type": "application/json"}
