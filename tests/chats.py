"""Chat Completions requests, built from a list of steps."""

import json

SOURCE = "".join(f"value_{i} = compute({i}, scale=2)\n" for i in range(80))


def read(path, text):
    return ("read_file", {"path": path}, text)


def edit(path):
    return ("edit_file", {"path": path, "old": "x", "new": "y"}, "ok")


def request(*steps):
    """Each step is a user's text, or a call as (tool, arguments, result)."""
    messages = [{"role": "system", "content": "Be brief."}]
    for number, step in enumerate(steps):
        if isinstance(step, str):
            messages.append({"role": "user", "content": step})
            continue
        name, arguments, result = step
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"id": f"call_{number}", "type": "function", "function": function}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return {"model": "m", "messages": messages, "temperature": 0}


def results(body):
    return [message["content"] for message in body["messages"] if message["role"] == "tool"]


def version(number):
    return SOURCE.replace("compute(40,", f"compute_{number}(40,")
