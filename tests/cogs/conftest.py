import pytest
import pytest_asyncio

from oddsmith.cogs import responder
from tests.cogs.simulated import SETTLE_TIMEOUT_SECONDS, SimulatedServer, create_bot, run_simulation


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("bot")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def env(folder):
    """One bot for a whole module, because starting its workers takes seconds."""
    with pytest.MonkeyPatch.context() as patch:
        # Disable deferral so that machine load cannot affect results. The real-process tests cover it.
        patch.setattr(responder, "DEFER_AFTER_SECONDS", SETTLE_TIMEOUT_SECONDS)
        async with run_simulation(create_bot(folder)) as env:
            yield env


@pytest_asyncio.fixture(loop_scope="module")
async def server(env):
    server = SimulatedServer(env)
    await env.settle()
    return server
