"""The proxy that the environment names. Neither platform's library reads all of it by itself."""

from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

_LOOPBACK_HOSTS = {"localhost", "127.0.0.1", "::1"}


def proxy_for(url: str) -> str | None:
    """From HTTPS_PROXY or HTTP_PROXY, unless NO_PROXY lists the host."""
    host = urlsplit(url).hostname or ""
    if host in _LOOPBACK_HOSTS or proxy_bypass(host):
        return None
    proxies = getproxies()
    return proxies.get("https") or proxies.get("http")
