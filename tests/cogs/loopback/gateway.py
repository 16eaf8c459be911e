"""Discord's websocket: identifying, resuming with a replay, and events for the right shard."""

import json
from collections import deque
from contextlib import suppress

from aiohttp import WSMsgType, web

from tests.cogs.loopback import payloads

HEARTBEAT, IDENTIFY, RESUME, HELLO, ACKNOWLEDGED = 1, 2, 6, 10, 11


class Session:
    def __init__(self, socket, shard, intents):
        self.socket, self.shard, self.intents = socket, shard, intents
        self.sequence = 0
        self.sent = deque(maxlen=1000)

    def has_server(self, server):
        return (server >> 22) % self.shard[1] == self.shard[0]

    async def send(self, event, data):
        self.sequence += 1
        self.sent.append((self.sequence, json.dumps({"op": 0, "t": event, "s": self.sequence, "d": data})))
        with suppress(ConnectionError):
            await self.socket.send_str(self.sent[-1][1])


class Gateway:
    def __init__(self, servers, allows_message_content):
        # The permissions that the bot has in each server.
        self.servers = servers
        self.allows_message_content = allows_message_content
        self.url = ""
        self.sessions = {}
        self.identified = []
        self.resumes = 0

    def get_session(self, server):
        return next(session for session in self.sessions.values() if session.has_server(server))

    async def send(self, server, event, data):
        await self.get_session(server).send(event, data)

    async def drop_connections(self):
        for session in list(self.sessions.values()):
            await session.socket.close(code=4000)

    async def connect(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": HELLO, "d": {"heartbeat_interval": 41_250}})
        async for frame in socket:
            if frame.type is not WSMsgType.TEXT:
                break
            packet = frame.json()
            if packet["op"] == HEARTBEAT:
                await socket.send_json({"op": ACKNOWLEDGED})
            elif packet["op"] == IDENTIFY:
                await self._identify(socket, packet["d"])
            elif packet["op"] == RESUME:
                await self._resume(socket, packet["d"])
        return socket

    async def _identify(self, socket, data):
        self.identified.append(data["intents"])
        if data["intents"] & payloads.MESSAGE_CONTENT and not self.allows_message_content:
            await socket.close(code=4014)
            return
        session = Session(socket, data.get("shard", [0, 1]), data["intents"])
        self.sessions[str(session.shard[0])] = session
        shard_servers = [server for server in self.servers if session.has_server(server)]
        ready = {
            "user": payloads.build_user(payloads.BOT_ID),
            "guilds": [{"id": str(server), "unavailable": True} for server in shard_servers],
            "session_id": str(session.shard[0]),
            "resume_gateway_url": self.url,
            "shard": session.shard,
            "application": {"id": str(payloads.APPLICATION_ID), "flags": 0},
        }
        await session.send("READY", ready)
        for server in shard_servers:
            guild = payloads.build_guild(server, self.servers[server])
            await session.send("GUILD_CREATE", guild | {"unavailable": False})

    async def _resume(self, socket, data):
        self.resumes += 1
        session = self.sessions[data["session_id"]]
        session.socket = socket
        for text in [text for sequence, text in session.sent if sequence > data["seq"]]:
            await socket.send_str(text)
        await session.send("RESUMED", {})
