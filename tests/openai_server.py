"""An OpenAI-compatible chat-completions server on loopback that answers as the fake model does."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from langchain_core.messages import convert_to_messages

from autograder.model import InvalidHistoryError
from autograder.model.fake import chunks
from autograder.model.refusals import check_request
from autograder.model.scripts import answer
from autograder.model.wire import read_request

KEY = "test-key"
MODEL = "gpt-4.1-mini"


class Server(ThreadingHTTPServer):
    """`requests` holds the body of each chat request, `paths` the path of every request of any kind."""

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = script
        self.requests = []
        self.paths = []
        self.fault = None  # an HTTP status with which to refuse, or "silence"
        self.stopping = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.environment = {
            "COURSE_MODEL": f"openai:{MODEL}",
            "OPENAI_API_KEY": KEY,
            "OPENAI_BASE_URL": self.url,
        }


@contextmanager
def openai_server(script=None):
    """Yields the running server. With its `environment` set, `chat_model()` is a ChatOpenAI that calls it."""
    with Server(script) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True)
        thread.start()
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()
            thread.join()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        self.refuse(404, f"There is nothing at {self.path}.")

    def do_POST(self):
        self.server.paths.append(self.path)
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path != "/v1/chat/completions":
            return self.refuse(404, f"There is nothing at {self.path}.")
        body = json.loads(content)
        self.server.requests.append(body)
        if self.headers.get("Authorization") != f"Bearer {KEY}":
            return self.refuse(401, "Incorrect API key.")
        if body["model"] != MODEL:
            return self.refuse(404, f"The model {body['model']} does not exist.")
        if self.server.fault == "silence":
            return self.server.stopping.wait()
        if self.server.fault:
            return self.refuse(self.server.fault, "Not now.")
        request = read_request(convert_to_messages(body["messages"]), body)
        try:
            check_request(request, body)
        except InvalidHistoryError as error:
            return self.refuse(400, str(error))
        reply = answer(self.server.script, request)
        if not body.get("stream"):
            return self.send(200, "application/json", json.dumps(completion(reply)))
        events = [*map(json.dumps, completion_chunks(reply)), "[DONE]"]
        return self.send(200, "text/event-stream", "".join(f"data: {event}\n\n" for event in events))

    def refuse(self, status, message):
        error = {"message": message, "type": "invalid_request_error", "param": None, "code": None}
        self.send(status, "application/json", json.dumps({"error": error}))

    def send(self, status, content_type, text):
        content = text.encode("utf-8")
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *args):
        pass


def completion(reply):
    message = {"role": "assistant", "content": reply.text or None, **tool_calls(reply)}
    choice = {"message": message, "finish_reason": reply.response_metadata["finish_reason"]}
    return {**envelope(reply, "chat.completion", choice), "usage": usage(reply)}


def completion_chunks(reply):
    def event(delta, finish_reason=None):
        return envelope(reply, "chat.completion.chunk", {"delta": delta, "finish_reason": finish_reason})

    yield event({"role": "assistant", "content": ""})
    yield from (event({"content": chunk.text}) for chunk in chunks(reply) if chunk.text)
    if reply.tool_calls:
        yield event(tool_calls(reply))
    yield event({}, reply.response_metadata["finish_reason"])
    yield {**event({}), "choices": [], "usage": usage(reply)}


def envelope(reply, kind, choice):
    return {"id": reply.id, "object": kind, "created": 0, "model": MODEL, "choices": [{"index": 0, **choice}]}


def tool_calls(reply):
    calls = [
        {
            "index": index,
            "id": call["id"],
            "type": "function",
            "function": {"name": call["name"], "arguments": json.dumps(call["args"])},
        }
        for index, call in enumerate(reply.tool_calls)
    ]
    return {"tool_calls": calls} if calls else {}


def usage(reply):
    counts = reply.usage_metadata
    return {
        "prompt_tokens": counts["input_tokens"],
        "completion_tokens": counts["output_tokens"],
        "total_tokens": counts["total_tokens"],
    }
