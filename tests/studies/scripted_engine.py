"""A scripted server with the routes of vLLM, of SGLang or of a hosted API, and no model.

Words are its tokens, and it has a prefix cache of its own. Run as a program, it takes `vllm`'s arguments.
"""

import json
import os
import re
import socketserver
import subprocess
import sys
import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from pathlib import Path

BLOCK, BLOCKS = 16, 4096


class Script:
    def __init__(self, kind="vllm", key=None, blocks=BLOCKS):
        self._blocks, self._hits = blocks, 0
        self.kind, self.key, self.asked, self.resets, self.refusals = kind, key, [], 0, 0
        self._lock, self._cache, self._words, self._prompt, self._last = (
            threading.Lock(),
            {},
            {},
            0,
            0,
        )

    def ids(self, body):
        text = body.get("prompt") or " ".join(
            f"<{m['role']}> {m['content']} {m.get('tool_calls', '')}" for m in body["messages"]
        )
        words = {zlib.crc32(word.encode()) % 2**20: word for word in text.split()}
        self._words |= words
        return [zlib.crc32(word.encode()) % 2**20 for word in text.split()]

    def answer(self, path, body):
        with self._lock:
            if path == "/v1/models":
                owner = "someone" if self.kind == "api" else self.kind
                return {"data": [{"id": "scripted", "owned_by": owner, "max_model_len": 32768}]}
            if path == "/v1/chat/completions":
                return self._chat(body)
            match self.kind, path:
                case ("vllm", "/version") | ("sglang", "/server_info"):
                    return {"version": "0.scripted", "api_key": "its-secret"}
                case ("vllm", "/reset_prefix_cache") | ("sglang", "/flush_cache"):
                    self._cache, self.resets = {}, self.resets + 1
                    return ""
                case "vllm" | "sglang", "/tokenize":
                    return {"tokens": self.ids(body)}
                case "vllm" | "sglang", "/metrics":
                    return self._metrics()

    def _chat(self, body):
        self.asked.append(body)
        ids = self.ids(body)
        blocks = [(body.get("cache_salt"), *ids[:end]) for end in range(BLOCK, len(ids) + 1, BLOCK)]
        cached = BLOCK * sum(block in self._cache for block in blocks[: (len(ids) - 1) // BLOCK])
        self._hits += cached
        # The least recently used go first, and of one prompt's blocks the last.
        for block in reversed(blocks):
            self._cache[block] = self._cache.pop(block, None)
        self._cache = dict.fromkeys(list(self._cache)[-self._blocks :])
        self._prompt, self._last = self._prompt + len(ids), len(ids)
        usage = {"prompt_tokens": len(ids), "completion_tokens": body.get("max_tokens", 1)}
        usage["prompt_tokens_details"] = {"cached_tokens": cached} if cached else None
        if not body.get("stream"):
            return {"choices": [{"message": {"content": self._say(body)}}], "usage": usage}
        events = [{"choices": [{"delta": {"content": text}}]} for text in ("", "~", "~")]
        events.append({"choices": [], "usage": usage})
        return "".join(f"data: {json.dumps(event)}\n\n" for event in events) + "data: [DONE]\n\n"

    def _say(self, body):
        """The option or the tag that was seen last. Asked about an archived file, it looks that up."""
        text = "\n".join(message["content"] for message in body["messages"])
        if 100 in body.get("logit_bias", {}).values():
            return " " + max((self._words[int(n)] for n in body["logit_bias"]), key=text.rfind)
        if not re.search(r"# tag:", text):
            return read_literally(body)
        stub = re.search(r"ARCHIVED.*deployed\.py.* (\w{12})\]", text)
        if stub and body["messages"][-1]["content"].startswith("In deployed.py"):
            return stub[1]
        return " ".join(re.findall(r"# tag: \w+", text)[-1:])

    def _metrics(self):
        share = self._last / (BLOCK * self._blocks)
        if self.kind == "vllm":
            return (
                f'vllm:cache_config_info{{block_size="{BLOCK}",num_gpu_blocks="{self._blocks + 1}"}} 1.0\n'
                f'vllm:kv_cache_usage_perc{{engine="0"}} {share}\n'
                f'vllm:prompt_tokens_total{{engine="0"}} {self._prompt}\n'
                f'vllm:prefix_cache_hits_total{{engine="0"}} {self._hits}\n'
            )
        gauges = {
            "page_size": BLOCK,
            "max_total_num_tokens": BLOCK * self._blocks,
            "full_token_usage": share,
        }
        lines = [
            f'sglang:{k}{{tp_rank="{rank}"}} {v}' for k, v in gauges.items() for rank in (0, 1)
        ]
        return "\n".join([*lines, f'sglang:prompt_tokens_total{{a="b"}} {self._prompt}', ""])


def read_literally(body):
    """A reader of the short quiz that sees only the last file, and cannot count lines."""
    *_, read = ["", *(m["content"] for m in body["messages"] if m["role"] == "tool")]
    *_, question = (m["content"] for m in body["messages"] if m["role"] == "user")
    begun = body.get("continue_final_message")
    line = re.escape(question.partition("\n")[2].partition("\n")[0])
    if question.startswith("What is the number"):
        return " " + "".join(re.findall(rf"(\d+)\t *{line}\n", read))
    if asked := re.match(r"What is on line (\d+)", question):
        return "".join(re.findall(rf" {asked[1]}\t(.*)", read))
    if begun:
        line = re.escape(body["messages"][-1]["content"].split("\n")[-1])
    if not (found := re.search(rf"({line})\n(?: *\d+\t)?(.*)", read)):
        return "I cannot see it."
    return f"\n{found[2]}\n``" if begun else f"Here:\n```python\n{found[1]}\n{found[2]}\n```"


def handler(script):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
            if script.key and self.headers.get("authorization") != f"Bearer {script.key}":
                status, reply = 401, f"Wrong key: {self.headers.get('authorization')}"
            elif script.refusals and "chat" in self.path:
                script.refusals, status, reply = script.refusals - 1, 429, "Slow down."
            else:
                reply = script.answer(self.path, body)
                status = 404 if reply is None else 200
            self.send_response(status)
            self.end_headers()
            self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    return Handler


class Server(socketserver.ThreadingTCPServer):
    request_queue_size = 128


@contextmanager
def serving(script):
    with Server(("127.0.0.1", 0), handler(script)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


if __name__ == "__main__":
    if "--no-memory" in sys.argv:
        sys.exit("ValueError: No memory for the cache.\nRuntimeError: See the root cause above.")
    worker = subprocess.Popen(["sleep", "600"])
    Path(sys.argv[2], "pids").write_text(f"{os.getpid()} {worker.pid}")
    path = sys.argv[sys.argv.index("--uds") + 1]
    socketserver.ThreadingUnixStreamServer(path, handler(Script())).serve_forever()
