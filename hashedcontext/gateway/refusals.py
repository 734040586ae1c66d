"""The errors that are ours rather than the upstream's, each in its API's own shape."""

import json

ANTHROPIC_TYPES = {404: "not_found_error", 413: "request_too_large"}


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(status, code, message)
        self.status, self.code, self.message = status, code, f"HashedContext: {message}"

    def body(self, *, anthropic: bool) -> bytes:
        ours = self.status >= 500
        if anthropic:
            kind = ANTHROPIC_TYPES.get(
                self.status, "api_error" if ours else "invalid_request_error"
            )
            return json.dumps(
                {"type": "error", "error": {"type": kind, "message": self.message}}
            ).encode()
        kind = "server_error" if ours else "invalid_request_error"
        return json.dumps(
            {"error": {"message": self.message, "type": kind, "param": None, "code": self.code}}
        ).encode()
