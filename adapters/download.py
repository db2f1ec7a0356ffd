"""Downloads a member's file from a platform's own host, and from nowhere else."""

from collections.abc import Collection, Mapping
from http import HTTPStatus

import aiohttp
from yarl import URL

from adapters.proxy import proxy_for
from core.errors import PlatformError, RefusedError

_TIMEOUT = aiohttp.ClientTimeout(total=60)
_MOST_REQUESTS = 3
_CHUNK_BYTES = 2**16


async def download(
    url: str,
    *,
    origins: Collection[str],
    limit: int,
    headers: Mapping[str, str] | None = None,
) -> bytes:
    """`origins` are URLs whose scheme, host and port are trusted, for redirects too."""
    try:
        async with aiohttp.ClientSession(headers=headers, timeout=_TIMEOUT) as session:
            place = URL(url)
            for _ in range(_MOST_REQUESTS):
                if not _is_trusted(place, origins):
                    break
                asking = session.get(place, allow_redirects=False, proxy=proxy_for(str(place)))
                async with asking as response:
                    if response.status // 100 != 3:
                        return await _content(response, limit)
                    place = place.join(URL(response.headers.get("Location", "")))
    except ValueError:
        pass
    except (aiohttp.ClientError, OSError) as error:
        # The cause is dropped because it quotes the URL, which may be signed.
        raise PlatformError(f"Its host could not be reached ({type(error).__name__}).") from None
    raise RefusedError("It is not served from the platform's own file host.")


def _is_trusted(place: URL, origins: Collection[str]) -> bool:
    trusted = {(each.scheme, each.host, each.port) for each in map(URL, origins)}
    return place.user is None and (place.scheme, place.host, place.port) in trusted


async def _content(response: aiohttp.ClientResponse, limit: int) -> bytes:
    if response.status != HTTPStatus.OK:
        raise RefusedError(f"Its host answered HTTP {response.status}.")
    content = bytearray()
    async for chunk in response.content.iter_chunked(_CHUNK_BYTES):
        content += chunk
        if len(content) > limit:
            raise RefusedError(f"It is over {limit:,} bytes.")
    return bytes(content)
