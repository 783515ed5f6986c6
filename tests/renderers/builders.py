"""Short ways to write a conversation and render it."""

from promptglass import renderers
from promptglass.request.decode import decode_request
from promptglass.run import Run


def say(role, content="", images=0, **fields):
    return {"role": role, "content": content, "images": ["AAAA"] * images, **fields}


def call(name="f", id="", **arguments):
    return {"id": id, "function": {"name": name, "arguments": arguments}}


def calling(*calls, content="", **fields):
    return say("assistant", content, tool_calls=list(calls), **fields)


def tool(name="f", **parameters):
    return {"type": "function", "function": {"name": name, "parameters": parameters}}


def taking(**properties):
    return tool(type="object", properties=properties)


def render(name, messages, tools=(), think=None, run=None):
    request = decode_request({"messages": messages, "tools": list(tools), "think": think})
    return renderers.find(name).render(request.messages, request.tools, request.think, run or Run())


USER = say("user", "u")
