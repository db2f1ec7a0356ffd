"""Reads the health and metrics endpoints as a monitor would."""

from types import SimpleNamespace

import aiohttp
from prometheus_client.parser import text_string_to_metric_families


async def get(port, path):
    async with aiohttp.request("GET", f"http://127.0.0.1:{port}/{path}") as response:
        return SimpleNamespace(status=response.status, text=await response.text())


async def samples(port):
    """Each value, by its name and its labels' values."""
    families = text_string_to_metric_families((await get(port, "metrics")).text)
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
