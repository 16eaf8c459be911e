"""The bound query of a line with ranges, in which an edit puts any value in place of each range."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from oddsmith.queries.parsing.bound_query import BoundQuery


class RangeLocation(NamedTuple):
    """The characters from `start` up to `end` in the text of the query's item at `item_index`."""

    item_index: int
    start: int
    end: int


class QueryTemplate(NamedTuple):
    """The `query` at the first value of each range, and the `locations` of those values."""

    query: BoundQuery
    locations: Sequence[RangeLocation]

    def substitute(self, texts: Sequence[str]) -> BoundQuery:
        """Return the query with one of `texts` at each of `locations`."""
        query = self.query
        # Later locations are edited first, so that the earlier ones stay valid.
        edits = sorted(zip(self.locations, texts, strict=True), reverse=True)
        for item_index, item_edits in groupby(edits, key=lambda edit: edit[0].item_index):
            item_text = query.items[item_index].text
            for (_, start, end), text in item_edits:
                item_text = item_text[:start] + text + item_text[end:]
            query = query.replace_item_text(item_index, item_text)
        return query


def build_query_template(
    first_texts: tuple[str, ...],
    last_texts: tuple[str, ...],
    bind_point: Callable[[tuple[str, ...]], BoundQuery],
) -> QueryTemplate | None:
    """Return the template of a line whose ranges run from `first_texts` to `last_texts`.

    `bind_point` binds the line with the given texts in place of its ranges. The result is None if a value
    changes more than its own text in the bound query, as the score of `dex 8..20` does.
    """
    query = bind_point(first_texts)
    locations = []
    for index, (first_text, last_text) in enumerate(zip(first_texts, last_texts, strict=True)):
        varied_query = bind_point((*first_texts[:index], last_text, *first_texts[index + 1 :]))
        if (location := _locate_change(query, varied_query, first_text, last_text)) is None:
            return None
        locations.append(location)
    template = QueryTemplate(query, locations)
    return template if template.substitute(last_texts).format() == bind_point(last_texts).format() else None


def _locate_change(
    before: BoundQuery, after: BoundQuery, old_text: str, new_text: str
) -> RangeLocation | None:
    """Return the location at which an item of `before` has `old_text` and that of `after` has `new_text`."""
    for index, (old_item, new_item) in enumerate(zip(before.items, after.items, strict=False)):
        if (text := old_item.text) == new_item.text:
            continue
        for start in range(len(text)):
            end = start + len(old_text)
            if text[start:end] == old_text and text[:start] + new_text + text[end:] == new_item.text:
                return RangeLocation(index, start, end)
    return None
