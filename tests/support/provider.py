"""An OpenAI-compatible provider on 127.0.0.1, served from its own thread. It speaks Ollama too.

    with Provider() as provider:
        provider.scores["traitors"] = (9, 4)         # by marker word; the first match wins
        provider.scores["vermin"] = (6, 8, True)     # abusive
        provider.rewrite = "I disagree with this."   # or a function of the Request
        provider.choice = "no"                       # likewise; default: the first option
        provider.explaining["checker"] = "fact"      # likewise, and "validator"
        provider.faults.append(http_error(429))      # each spoils one request, in order
        provider.fault = lambda request: REFUSAL if "poison" in request.text else None
        provider.latency_seconds = 0.1
        provider.thinking = "mandatory"              # or "never"
        model = HostedModel(provider.model, api_base=provider.url)
        subprocess.run(["polquad", ...], env=os.environ | provider.env)

A post with no marker scores `default_score`. `requests` lists all that arrived, and `peak` is the
most that were in progress at once. The faults are `http_error(...)`, `reply(...)`, REFUSAL,
CUT_OFF, BROKEN_JSON, HANG and DISCONNECT. HostedModel does not back off after an error that has
`retry_after=0`, which keeps a test fast.
"""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from core.explaining import prompts

_EXPLAINING = {"checker": "opinion", "validator": "biased"}


@dataclass(frozen=True)
class Request:
    body: dict
    headers: dict
    path: str

    @property
    def is_for_ollama(self):
        return self.path.startswith("/api/")

    @property
    def fields(self):
        if self.is_for_ollama:
            return self.body["format"]["properties"]
        return self.body["response_format"]["json_schema"]["schema"]["properties"]

    @property
    def kind(self):
        """One of "score", "explain", "write" and "choose"."""
        if self.agent:
            return "explain"
        return "score" if "x" in self.fields else "write" if "text" in self.fields else "choose"

    @property
    def agent(self):
        """Which of the agents that explain a post is asked, if any."""
        asked = (
            name for name in _EXPLAINING if prompts.template(name).instructions in self.instructions
        )
        return next(asked, None)

    @property
    def instructions(self):
        return self.body["messages"][0]["content"]

    @property
    def text(self):
        """The last message, which holds the members' text."""
        return self.body["messages"][-1]["content"]

    @property
    def post(self):
        """The post to score, without the one that it answers."""
        return json.loads(self.text.rpartition("\n")[2].partition(": ")[2] or '""')

    @property
    def options(self):
        return self.fields["answer"]["enum"]


@dataclass(frozen=True)
class Response:
    status: int
    body: dict
    headers: dict = field(default_factory=dict)


def reply(content, finish_reason="stop"):
    message = {"role": "assistant", "content": content}
    return Response(
        200,
        {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 0,
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
        },
    )


def http_error(status, message="Something went wrong", *, code=None, retry_after=None):
    error = {"message": message, "type": "invalid_request_error" if status < 429 else "error"}
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return Response(status, {"error": error | {"code": code}}, headers)


REFUSAL = reply(None)
CUT_OFF = reply('{"text": "It was going to', "length")
BROKEN_JSON = reply("Sure! Here you go: {")
HANG = "hang"
DISCONNECT = "disconnect"


class Provider:
    model = "openai/loopback"

    def __init__(self):
        self.scores = {}
        self.default_score = (0, 0)
        self.rewrite = "I see this differently."
        self.choice = lambda request: request.options[0]
        self.explaining = dict(_EXPLAINING)
        self.faults = deque()
        self.fault = None
        self.latency_seconds = 0
        self.thinking = None
        self.requests = []
        self.peak = 0
        self._in_progress = 0
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.env = {
            "POLQUAD_MODEL": self.model,
            "POLQUAD_API_BASE": self.url,
            # Otherwise the encoder would give the scores, and not the script.
            "POLQUAD_CALCULATOR": "model",
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def respond(self, request):
        with self._lock:
            self.requests.append(request)
            self._in_progress += 1
            self.peak = max(self.peak, self._in_progress)
            fault = self.faults.popleft() if self.faults else _resolve(self.fault, request)
        self._stopping.wait(None if fault == HANG else self.latency_seconds)
        with self._lock:
            self._in_progress -= 1
        response = self._refusal(request) or fault or reply(json.dumps(self._answer(request)))
        return _as_ollama(response) if request.is_for_ollama else response

    def _refusal(self, request):
        """Of what OpenAI, OpenRouter and Ollama do not accept, in their words."""
        body, think = request.body, request.body.get("think")
        if not request.path.endswith(("/chat/completions", "/api/chat")):
            return http_error(404, "Not found")
        if isinstance(think, str) and think not in ("low", "medium", "high"):
            return http_error(400, f'invalid think value: "{think}"')
        if think and self.thinking == "never":
            return http_error(400, f'"{body["model"]}" does not support thinking')
        if body.get("reasoning_effort") == "none" and self.thinking == "mandatory":
            return http_error(
                400, "Reasoning is mandatory for this endpoint and cannot be disabled."
            )
        form = body.get("response_format", {})
        if form.get("type") == "json_object" and "json" not in str(body["messages"]).lower():
            return http_error(400, "'messages' must contain the word 'json' in some form")
        if form.get("json_schema", {}).get("strict"):
            schema = form["json_schema"]["schema"]
            is_closed = schema.get("additionalProperties") is False
            if not (is_closed and set(schema["required"]) == set(schema["properties"])):
                return http_error(400, "Invalid schema: every property must be required")
        return None

    def _answer(self, request):
        if request.agent:
            return dict.fromkeys(request.fields, _resolve(self.explaining[request.agent], request))
        if request.kind == "write":
            return {"text": _resolve(self.rewrite, request)}
        if request.kind == "choose":
            return {"answer": _resolve(self.choice, request)}
        post = request.post.lower()
        matches = (score for marker, score in self.scores.items() if marker.lower() in post)
        x, y, *abusive = next(matches, self.default_score)
        return {"x": x, "y": y, "abusive": any(abusive)}


def _as_ollama(response):
    if response.status != 200:
        return Response(response.status, {"error": response.body["error"]["message"]})
    [choice] = response.body["choices"]
    counts = {"prompt_eval_count": 100, "eval_count": 10}
    ending = {"done": True, "done_reason": choice["finish_reason"]}
    return Response(200, {"message": choice["message"]} | ending | counts)


def _resolve(script, request):
    return script(request) if callable(script) else script


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # Clients time out, cancel and get killed.
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.provider.respond(Request(body, headers, self.path))
        if response in (HANG, DISCONNECT):
            self.close_connection = True
            return
        payload = json.dumps({"model": body.get("model")} | response.body).encode()
        self.send_response(response.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass
