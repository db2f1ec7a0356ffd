"""Starts llama.cpp's server, and asks it what comes after some tokens.

The server holds one text at a time, and reads only what a request changes in it.
"""

import asyncio
import json
import os
import secrets
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from adapters.models.local.checks import check_ending, check_whole
from core.errors import BadReplyError, InputError, ProviderError

CONTEXT_TOKENS = 6144
_STOPPED = "The embedded model stopped. Check that memory is free."
_CANDIDATES = 40
# Added to a token's logit, this leaves the others no chance.
_DECISIVE = 100.0


@dataclass(frozen=True)
class Candidate:
    token: int
    # Empty for a control token, such as the one that ends a turn.
    piece: bytes
    log_likelihood: float


class Engine:
    def __init__(self, process: asyncio.subprocess.Process, address: str, key: str) -> None:
        # It is slow to import, and most commands never start the engine.
        import aiohttp

        self._process = process
        self._session = aiohttp.ClientSession(
            address,
            headers={"Authorization": f"Bearer {key}"},
            timeout=aiohttp.ClientTimeout(total=None),
            # The server drops idle connections, and a new one on loopback costs nothing.
            connector=aiohttp.TCPConnector(force_close=True),
        )
        self.tokens_read = 0
        self.chat_template = self.end_marker = self.build = ""
        # The tokens that this model expects before any text.
        self.opening: list[int] = []
        self._plain_token = 0

    @classmethod
    async def start(cls, file: Path, threads: int, states: Path | None) -> "Engine":
        """`states` is the folder for `save` and `restore`."""
        # -P: a folder called `core` or `adapters` in the working directory must not be imported.
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "adapters.models.local.server"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            # Its log can quote a request.
            stderr=asyncio.subprocess.DEVNULL,
            # Threads that spin while they wait are ten times slower on a busy machine.
            env={"GOMP_SPINCOUNT": "3000", **os.environ},
        )
        assert process.stdin and process.stdout
        key, engine = secrets.token_urlsafe(), None
        options = {
            "file": str(file),
            "key": key,
            "threads": threads,
            "context_tokens": CONTEXT_TOKENS,
            "states": f"{states}{os.sep}" if states else "",
        }
        try:
            process.stdin.write(f"{json.dumps(options)}\n".encode())
            address = (await process.stdout.readline()).decode().strip()
            if not address:
                check_ending(await process.wait())
                await asyncio.to_thread(check_whole, file)
            if not address.startswith("http"):
                unfit = f"{file} is not a GGUF model that llama.cpp can load, or memory is short."
                raise InputError(address or unfit)
            engine = cls(process, address, key)
            await engine._learn_about_model()
        except BaseException:
            await (engine.close() if engine else _end(process))
            raise
        return engine

    @property
    def is_running(self) -> bool:
        return self._process.returncode is None

    async def close(self) -> None:
        await _end(self._process)
        await self._session.close()

    async def tokenize(self, text: str, *, ours: bool = False) -> list[int]:
        """Only `ours` text, which opens a prompt or frames a turn, may hold control tokens."""
        content = text.encode(errors="replace").decode()
        return list((await self._ask("/tokenize", content=content, parse_special=ours))["tokens"])

    async def read(self, tokens: Sequence[int]) -> None:
        await self._step(tokens)

    async def candidates(self, tokens: Sequence[int]) -> list[Candidate]:
        """The likeliest next tokens, best first."""
        # The server reports nothing if its own pick is half a character, so that pick is fixed.
        step = await self._step(
            tokens, n_probs=_CANDIDATES, logit_bias=[[self._plain_token, _DECISIVE]]
        )
        return [
            Candidate(each["id"], bytes(each["bytes"]), each["logprob"])
            for each in step["completion_probabilities"][0]["top_logprobs"]
        ]

    async def likelihoods(self, tokens: Sequence[int], options: Sequence[str]) -> dict[str, float]:
        """How likely each option is to come next, given that one of them does."""
        openers = [(await self.tokenize(option))[0] for option in options]
        if len(set(openers)) < len(openers):
            raise ValueError(f"The options {options} must each start with a different token.")
        step = await self._step(
            tokens,
            logit_bias=[[opener, _DECISIVE] for opener in openers],
            top_k=len(openers),
            n_probs=len(openers),
            post_sampling_probs=True,
        )
        found = {
            each["id"]: each["prob"] for each in step["completion_probabilities"][0]["top_probs"]
        }
        return {option: found.get(n, 0.0) for option, n in zip(options, openers, strict=True)}

    async def save(self, name: str) -> None:
        await self._ask("/slots/0?action=save", filename=name)

    async def restore(self, name: str) -> None:
        await self._ask("/slots/0?action=restore", filename=name)

    async def _learn_about_model(self) -> None:
        model = await self._ask("/props")
        self.chat_template, self.end_marker = model["chat_template"], model["eos_token"]
        self.build = model["build_info"]
        self.opening = (await self._ask("/tokenize", content="", add_special=True))["tokens"]
        self._plain_token = (await self.tokenize("a"))[-1]

    async def _step(self, tokens: Sequence[int], **options: object) -> Any:
        if len(tokens) >= CONTEXT_TOKENS - 1:
            raise BadReplyError("The text is too long for the embedded model.")
        step = await self._ask(
            "/completion",
            prompt=tokens,
            n_predict=1,
            id_slot=0,
            samplers=["top_k"],
            response_fields=["completion_probabilities", "timings"],
            **options,
        )
        self.tokens_read += step["timings"]["prompt_n"]
        return step

    async def _ask(self, path: str, **body: object) -> Any:
        import aiohttp

        if not self.is_running:
            raise ProviderError(_STOPPED)
        method = "POST" if body else "GET"
        try:
            async with self._session.request(method, path, json=body or None) as response:
                if not response.ok:
                    raise ProviderError(f"The embedded model failed (HTTP {response.status}).")
                return await response.json()
        except aiohttp.ClientError:
            await _end(self._process)
            raise ProviderError(_STOPPED) from None


async def _end(process: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    await process.wait()
