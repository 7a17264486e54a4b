"""Drives glovebox with the official Python SDK: python-client.py BINARY_OR_URL APP. Prints what it got, as JSON."""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


def server(target):
    if not target.startswith("http"):
        return StdioServerParameters(command=target, env=dict(os.environ))
    headers = {"Authorization": f"Bearer {os.environ['GLOVEBOX_TOKEN']}"}
    return streamable_http_client(target, http_client=httpx2.AsyncClient(headers=headers, timeout=60))


async def main(target, command):
    async with Client(server(target), mode="auto") as client:
        app = json.loads((await client.call_tool("launch_app", {"command": command})).content[0].text)
        typed = await client.call_tool("type_text", {"text": "Kovačič\n", "observe": "screenshot"})
        failed = await client.call_tool("click", {"x": "left"})
        screen = await client.read_resource("computer://screen/current.png")
        got = {
            "app": app,
            "revision": client.protocol_version,
            "tools": [tool.name for tool in (await client.list_tools()).tools],
            "content": [item.type for item in typed.content],
            "failed": [failed.is_error, json.loads(failed.content[0].text)["code"]],
            "screen": screen.contents[0].mime_type,
        }
        print(json.dumps(got))


asyncio.run(main(*sys.argv[1:]))
