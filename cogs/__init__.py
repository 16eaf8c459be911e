"""The Discord layer. `await bot.load_extension("oddsmith.cogs")` adds Oddsmith to any bot."""

# Worker processes import this package and must not load discord.py.
lazy from discord.ext import commands

lazy from oddsmith.cogs.bot_settings import load_bot_settings
lazy from oddsmith.cogs.cog import Oddsmith
lazy from oddsmith.config.settings import load_settings


async def setup(bot: commands.Bot) -> None:
    """Add the Oddsmith cog to `bot` as a plugin."""
    await bot.add_cog(Oddsmith(bot, load_settings(), load_bot_settings(), is_plugin=True))
