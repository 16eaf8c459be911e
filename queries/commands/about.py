"""The `about` command: version, licence and attribution."""

lazy from importlib.metadata import version

from oddsmith.config.entries import ATTRIBUTION_2014, ATTRIBUTION_2024
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.responses.answer import Answer
from oddsmith.queries.responses.formatting import join_footer
from oddsmith.queries.responses.result import PrecomputedResult


def _parse_query(request: Request) -> PrecomputedResult:
    request.refuse_unbound_tokens()
    release = version("oddsmith")
    answer = Answer(
        headline=f"Oddsmith {release} answers tabletop odds questions.",
        notes=[
            "Chances are worked out, not sampled. Where one has to be sampled, as in a whole fight, "
            "the reply gives its margin.",
            "",
            ATTRIBUTION_2024,
            "",
            ATTRIBUTION_2014,
            "",
            "The monsters are reduced to numbers and names, from the transcriptions dnd-5e-srd-markdown "
            "(downfallx) and 5e-database (5e-bits).",
        ],
        reading=join_footer(
            "free software, under the MIT licence", f"`{request.context.prefix}help` lists the commands"
        ),
        values={"version": release, "attribution": f"{ATTRIBUTION_2024}\n\n{ATTRIBUTION_2014}"},
    )
    return PrecomputedResult(answer)


COMMAND = Command(
    name="about",
    topic=Topic.HOMEBREW,
    aliases=["version"],
    summary="What Oddsmith is, its version and its credits",
    usage="",
    parse=_parse_query,
    examples=[Example("about", "version and credits")],
    needs_text=False,
)
