"""The argument types and canonical lines that `shot`, `rapid` and `scum` share."""

from oddsmith.queries.command import Request
from oddsmith.queries.parsing.argument_types import DiceText, Integer
from oddsmith.queries.parsing.bound_query import BoundQuery
from oddsmith.queries.parsing.options import Arguments
from oddsmith.queries.parsing.probabilities import is_integer_up_to
from oddsmith.queries.parsing.shot_lists import MAX_LIKELY_SHOT_COUNT, ShotList, format_shot_groups
from oddsmith.queries.parsing.tokenizer import Token, TokenKind

MAX_HP = 100_000


class HitDamageText(DiceText):
    """The damage of a hit, as a range or as dice."""

    takes_span = True

    def __init__(self) -> None:
        super().__init__("a range such as 3-5, or dice")


class ShotCount(Integer):
    """A number of shots. A large value requires `name=`, since it is otherwise more likely a percentage."""

    def can_start_with(self, token: Token) -> bool:
        """Return whether `token` is a range or a small integer."""
        return token.kind is TokenKind.RANGE or is_integer_up_to(token.text, MAX_LIKELY_SHOT_COUNT)


def build_operand_query(request: Request, text: str, arguments: Arguments | None = None) -> BoundQuery:
    """Return a query of the operands in `text`, with the options bound in `arguments` and in `request`."""
    options = [*(arguments.bound_options if arguments else ()), *request.bound_options]
    return BoundQuery(request.command_name, tuple(options), request.label).replace_operands(text)


def accept_shot_list(request: Request, shot_list: ShotList, arguments: Arguments | None = None) -> None:
    """Make `shot_list` the operands of `request`, and offer its other interpretations.

    `arguments` holds the options of a command that binds its own.
    """
    request.query_builder = lambda: build_operand_query(
        request, format_shot_groups(shot_list.groups), arguments
    )
    for groups, description in shot_list.alternatives:
        query = build_operand_query(request, format_shot_groups(groups), arguments)
        request.add_alternative(query.to_suggestion(description))
