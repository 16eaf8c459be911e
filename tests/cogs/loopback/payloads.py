"""The JSON that Discord sends, with as few fields as discord.py accepts."""

import itertools
import time
from datetime import UTC, datetime

EPOCH_MS = 1_420_070_400_000
BOT_ID = APPLICATION_ID = 900_000_000_000_000_001
AVRAE_ID = 261302296103747584
TOKEN = "loopback.token-that-must-stay-out-of-logs"
INVITE_PERMISSIONS = 274878024704
MANAGE_SERVER = 1 << 5
MESSAGE_CONTENT = 1 << 15
EPHEMERAL = 1 << 6
_sequence = itertools.count()


def generate_snowflake():
    return (int(time.time() * 1000) - EPOCH_MS) << 22 | next(_sequence) % 2**22


def make_server_id(index):
    """Return the ID of server `index`, on shard `index % shard_count`.

    Its channel has that ID + 1, and its manager role that ID + 2.
    """
    return (1_000_000 * 60 + index) << 22


def get_timestamp():
    return datetime.now(UTC).isoformat()


def build_user(user_id):
    return {"id": str(user_id), "username": "someone", "discriminator": "0", "avatar": None} | (
        {"bot": True, "username": "Oddsmith"} if user_id == BOT_ID else {}
    )


def build_member(server, manager):
    return {
        "roles": [str(server + 2)] if manager else [],
        "joined_at": get_timestamp(),
        "deaf": False,
        "mute": False,
        "flags": 0,
    }


def build_application(user_install):
    return {
        "id": str(APPLICATION_ID),
        "name": "Oddsmith",
        "description": "",
        "icon": None,
        "bot_public": True,
        "bot_require_code_grant": False,
        "verify_key": "0",
        "owner": build_user(1),
        "integration_types_config": {"0": {}} | ({"1": {}} if user_install else {}),
    }


def build_channel(server):
    return {"id": str(server + 1), "type": 0, "name": "table", "position": 0, "permission_overwrites": []}


def build_guild(server, permissions, other_bot=None):
    def build_role(role_id, allowed):
        return {"id": str(role_id), "name": "role", "permissions": str(allowed), "position": 0}

    roles = [build_role(server, permissions), build_role(server + 2, MANAGE_SERVER)]
    if other_bot:
        roles.append(build_role(server + 4, 0) | {"managed": True, "tags": {"bot_id": str(other_bot)}})
    return {
        "id": str(server),
        "name": "A table",
        "owner_id": "1",
        "member_count": 5,
        "roles": roles,
        "channels": [build_channel(server)],
        "members": [build_member(server, False) | {"user": build_user(BOT_ID)}],
    }


def build_message(server, author, content, **fields):
    return {
        "id": str(generate_snowflake()),
        "channel_id": str(server + 1),
        "guild_id": str(server),
        "author": build_user(author),
        "content": content,
        "timestamp": get_timestamp(),
        "edited_timestamp": None,
        "type": 0,
        "flags": 0,
        **dict.fromkeys(("tts", "mention_everyone", "pinned"), False),
        **{name: [] for name in ("mentions", "mention_roles", "attachments", "embeds", "components")},
        **fields,
    }


def build_interaction(kind, server, author, manager, data, **fields):
    interaction_id = generate_snowflake()
    permissions = str(INVITE_PERMISSIONS | MANAGE_SERVER if manager else INVITE_PERMISSIONS)
    return {
        "id": str(interaction_id),
        "application_id": str(APPLICATION_ID),
        "type": kind,
        "token": f"interaction-token-{interaction_id}",
        "version": 1,
        "guild_id": str(server),
        "channel": build_channel(server),
        "member": build_member(server, manager) | {"user": build_user(author), "permissions": permissions},
        "app_permissions": str(INVITE_PERMISSIONS),
        "attachment_size_limit": 10 * 2**20,
        "data": data,
        **fields,
    }
