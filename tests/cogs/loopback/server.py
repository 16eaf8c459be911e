"""A fake of Discord's HTTP API, with methods that act as its users."""

import itertools
import json
import time

from aiohttp import web

from tests.cogs.discord_limits import find_limit_violations
from tests.cogs.loopback import payloads
from tests.cogs.loopback.asked import BotMessage, SentQuery
from tests.cogs.loopback.gateway import Gateway

MESSAGE, THINKING, DEFERRED_UPDATE, MODAL = 4, 5, 6, 9
_OPTION_TYPES = {str: 3, int: 4, bool: 5}


def _build_json_response(data, status=200, **headers):
    # discord.py reads the body as JSON only if there is no charset after the type.
    limits = {"X-RateLimit-Limit": "50", "X-RateLimit-Remaining": "49", "X-RateLimit-Reset-After": "1"}
    headers = {"Content-Type": "application/json", "Via": "1.1 loopback"} | limits | headers
    return web.Response(body=json.dumps(data).encode(), status=status, headers=headers)


class Discord:
    def __init__(self, servers=10, *, allows_message_content=True, user_install=False, tls=None):
        self.servers = [payloads.make_server_id(index) for index in range(servers)]
        self.gateway = Gateway(
            dict.fromkeys(self.servers, payloads.INVITE_PERMISSIONS), allows_message_content
        )
        self.user_install = user_install
        self.url, self._tls = "", tls
        # The response body and status for any request whose path ends with the key.
        self.rejections = {}
        # Each list of slash commands that was sent, and each of Discord's limits that a request broke.
        self.syncs, self.violations = [], []
        self._faults = []
        self._disconnects, self._disconnected_paths, self._messages_by_nonce = [], set(), {}
        self._queries, self._latest_queries, self._bot_messages, self._files = {}, {}, {}, {}
        self._deleted = set()
        self._user_ids, self._server_cycle = (
            itertools.count(800_000_000_000_000_000),
            itertools.cycle(self.servers),
        )

    async def __aenter__(self):
        app = web.Application(
            client_max_size=2**25, middlewares=[web.middleware(self._create_fault_middleware())]
        )
        app.add_routes(
            [
                web.get("/gateway", self.gateway.connect),
                web.get("/files/{id}", self._get_file),
                web.get("/api/users/@me", self._get_current_user),
                web.get("/api/oauth2/applications/@me", self._get_application),
                web.get("/api/gateway/bot", self._get_gateway),
                web.put("/api/applications/{application}/commands", self._sync_commands),
                web.post("/api/channels/{channel}/messages", self._create_message),
                web.patch("/api/channels/{channel}/messages/{message}", self._edit_message),
                web.post("/api/interactions/{id}/{token}/callback", self._handle_interaction_callback),
                web.post("/api/webhooks/{application}/{token}", self._create_follow_up),
                web.patch("/api/webhooks/{application}/{token}/messages/{message}", self._edit_message),
            ]
        )
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=self._tls).start()
        scheme = "https" if self._tls else "http"
        self.url = f"{scheme}://127.0.0.1:{self._runner.addresses[0][1]}"
        self.gateway.url = f"{self.url.replace('http', 'ws')}/gateway"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def create_user_id(self):
        return next(self._user_ids)

    async def send_message(self, text, *, server=None, user=None, manager=True, file=None):
        """Send `text` as a user and return the `SentQuery`. `file` is a (name, bytes) pair."""
        server, user = server or next(self._server_cycle), user or self.create_user_id()
        has_content_intent = self.gateway.get_session(server).intents & payloads.MESSAGE_CONTENT
        content = text if has_content_intent or f"<@{payloads.BOT_ID}>" in text else ""
        attachments = [self._store_attachment(*file)] if file else []
        member = payloads.build_member(server, manager)
        payload = payloads.build_message(server, user, content, member=member, attachments=attachments)
        query = self._queries[payload["id"]] = self._latest_queries[server] = SentQuery(
            self, server, user, payload
        )
        await self.gateway.send(server, "MESSAGE_CREATE", payload)
        return query

    async def edit(self, query, text):
        query.payload |= {"content": text, "edited_timestamp": payloads.get_timestamp()}
        await self.gateway.send(query.server, "MESSAGE_UPDATE", query.payload)

    async def send_slash_command(self, name, *, server=None, user=None, manager=True, roles=(), **options):
        option_payloads = [
            {"name": key, "type": _OPTION_TYPES[type(value)], "value": value}
            for key, value in options.items()
        ]
        data = {"id": "1", "name": name, "type": 1, "options": option_payloads}
        return await self._send_interaction(2, server or next(self._server_cycle), user, manager, data, roles)

    async def click_button(self, bot_message, label, *, user=None, manager=True):
        data = {"custom_id": bot_message.buttons[label], "component_type": 2}
        server = int(bot_message.payload["guild_id"])
        return await self._send_interaction(3, server, user, manager, data, message=bot_message.payload)

    async def join(self, permissions=payloads.INVITE_PERMISSIONS, other_bot=None):
        """Add the bot to a new server."""
        server = payloads.make_server_id(len(self.gateway.servers))
        self.gateway.servers[server] = permissions
        await self.gateway.send(server, "GUILD_CREATE", payloads.build_guild(server, permissions, other_bot))
        return server

    def delete(self, payload):
        self._deleted.add(payload["id"])

    def fail(self, server, status, times=1):
        """Answer the next requests about a server's channel with an error."""
        self._faults += [(str(server + 1), status)] * times

    def disconnect_once(self, path_suffix, *, after_handling):
        """Close the connection of the next request to `path_suffix` without a response."""
        self._disconnects.append((path_suffix, after_handling))

    async def _send_interaction(self, kind, server, user, manager, data, roles=(), **fields):
        user = user or self.create_user_id()
        payload = payloads.build_interaction(kind, server, user, manager, data, **fields)
        payload["member"]["roles"] += map(str, roles)
        query = self._queries[payload["token"]] = SentQuery(self, server, user, payload)
        await self.gateway.send(server, "INTERACTION_CREATE", payload)
        return query

    def _create_fault_middleware(self):
        async def inject_faults(request, handler):
            for path_suffix, rejection in self.rejections.items():
                if request.path.endswith(path_suffix):
                    await request.read()
                    return _build_json_response(*rejection)
            if self._disconnects and request.path.endswith(self._disconnects[0][0]):
                _, after_handling = self._disconnects.pop(0)
                await (handler(request) if after_handling else request.read())
                self._disconnected_paths.add(request.path)
                request.transport.close()
                return web.Response()
            fault = next((f for f in self._faults if f[0] == request.match_info.get("channel")), None)
            if fault is None:
                return await handler(request)
            self._faults.remove(fault)
            await request.read()
            return _build_json_response(
                {"message": "A fault", "code": 0, "retry_after": 0.2, "global": False}, fault[1]
            )

        return inject_faults

    async def _get_file(self, request):
        return web.Response(body=self._files[request.match_info["id"]])

    async def _get_current_user(self, request):
        if request.headers["Authorization"] != f"Bot {payloads.TOKEN}":
            return _build_json_response({"message": "401: Unauthorized", "code": 0}, 401)
        return _build_json_response(payloads.build_user(payloads.BOT_ID))

    async def _get_application(self, _):
        return _build_json_response(payloads.build_application(self.user_install))

    async def _get_gateway(self, _):
        return _build_json_response({"url": self.gateway.url, "shards": 1, "session_start_limit": {}})

    async def _sync_commands(self, request):
        self.syncs.append(await request.json())
        return _build_json_response([])

    async def _create_message(self, request):
        body, files = await _read_request(request)
        reference = body.get("message_reference")
        if reference and str(reference["message_id"]) in self._deleted and reference["fail_if_not_exists"]:
            return _build_json_response({"message": "Unknown message", "code": 50035}, 400)
        server = int(request.match_info["channel"]) - 1
        query = self._queries[str(reference["message_id"])] if reference else self._latest_queries[server]
        if body.get("enforce_nonce") and body["nonce"] in self._messages_by_nonce:
            return _build_json_response(self._messages_by_nonce[body["nonce"]].payload)
        bot_message = self._messages_by_nonce[body.get("nonce")] = self._post_message(query, body, files)
        return _build_json_response(bot_message.payload)

    async def _edit_message(self, request):
        body, files = await _read_request(request)
        message_id = request.match_info["message"]
        if message_id == "@original":
            query = self._queries[request.match_info["token"]]
            bot_message = query.original
        else:
            query, bot_message = self._bot_messages[message_id]
        if bot_message.payload["id"] in self._deleted:
            return _build_json_response({"message": "Unknown Message", "code": 10008}, 404)
        self._update_message(bot_message, body, files)
        query.record_reply(bot_message)
        return _build_json_response(bot_message.payload)

    async def _handle_interaction_callback(self, request):
        body, files = await _read_request(request)
        query = self._queries[request.match_info["token"]]
        if query.response_type:
            if request.path not in self._disconnected_paths:
                self.violations.append("An interaction was acknowledged twice")
            return _build_json_response(
                {"message": "Interaction has already been acknowledged.", "code": 40060}, 400
            )
        query.response_type, query.acknowledged_s = body["type"], time.perf_counter() - query.started
        answer = {"interaction": {"id": query.payload["id"], "type": query.payload["type"]}}
        if body["type"] == MESSAGE:
            query.original = self._post_message(query, body["data"], files)
            answer["resource"] = {"type": MESSAGE, "message": query.original.payload}
        elif body["type"] == THINKING:
            query.original = self._post_message(query, body.get("data") or {}, files)
        elif body["type"] == DEFERRED_UPDATE:
            query.original = self._bot_messages[query.payload["message"]["id"]][1]
        elif body["type"] == MODAL:
            query.modal = body["data"]
        return _build_json_response(answer)

    async def _create_follow_up(self, request):
        return _build_json_response(
            self._post_message(
                self._queries[request.match_info["token"]], *await _read_request(request)
            ).payload
        )

    def _post_message(self, query, body, files):
        bot_message = BotMessage(
            payloads.build_message(query.server, payloads.BOT_ID, "", flags=body.get("flags") or 0)
        )
        if "message_reference" in body:
            bot_message.payload["message_reference"] = body["message_reference"]
        self._bot_messages[bot_message.payload["id"]] = query, bot_message
        self._update_message(bot_message, body, files)
        query.record_reply(bot_message)
        return bot_message

    def _update_message(self, bot_message, body, files):
        self.violations += find_limit_violations(body)
        bot_message.payload |= {
            key: body[key] for key in ("content", "components") if body.get(key) is not None
        }
        if "attachments" in body or files:
            kept_ids = {str(entry["id"]) for entry in body.get("attachments", ())}
            kept = [entry for entry in bot_message.payload["attachments"] if entry["id"] in kept_ids]
            attachments = bot_message.payload["attachments"] = kept + [
                self._store_attachment(*file) for file in files
            ]
            bot_message.files = {entry["filename"]: self._files[entry["id"]] for entry in attachments}

    def _store_attachment(self, name, content):
        file_id = str(payloads.generate_snowflake())
        self._files[file_id] = content
        url = f"{self.url}/files/{file_id}"
        return {"id": file_id, "filename": name, "size": len(content), "url": url, "proxy_url": url}


async def _read_request(request):
    """Return the JSON body of `request`, and its files as (name, bytes) pairs."""
    if request.content_type == "application/json":
        return await request.json(), []
    body, files = {}, []
    async for part in await request.multipart():
        if part.name == "payload_json":
            body = json.loads(await part.text())
        else:
            files.append((part.filename, bytes(await part.read())))
    return body, files
