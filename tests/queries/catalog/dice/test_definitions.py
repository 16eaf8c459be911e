import pytest

from oddsmith.config.settings import Settings
from oddsmith.queries import ask
from oddsmith.queries.catalog.context import Context, Requester
from oddsmith.queries.responses.answer import File


@pytest.mark.parametrize(
    ("weights", "mean"),
    [
        ("{1-10: 50%, 11: 50%}", 8.25),
        ("{1-2: 33.3%, 3-6: 33.3%, 9: 33.3%}", 5),
        ("{1-4: 25%, 5: 0, 6: 75%}", 5.125),
        # These add to 100 face by face.
        ("{1-10: 5%, 11: 50%}", 8.25),
        ("{1-2: 0.5%, 3: 99%}", 2.985),
        # Plain weights are each face's, whatever they add to.
        ("{1-10: 50, 11: 50}", 6),
    ],
)
def test_percentages_that_add_to_100_are_shares(tmp_path, weights, mean):
    context = Context(Requester(server=1, user=2, manager=True), Settings(tmp_path, tmp_path))
    file = File("a.yaml", f"dice:\n  odd:\n    weights: {weights}".encode())
    ask("dice import", context._replace(attachment=file))
    assert ask("odds odd", context).values["mean"] == pytest.approx(mean)


def test_a_bundled_die_that_one_server_hides_stays_as_it_is_for_another(tmp_path):
    ours, theirs = (
        Context(Requester(server=server_id, user=2, manager=True), Settings(tmp_path, tmp_path))
        for server_id in (1, 7)
    )
    assert ask("odds cheat", ours).values["min"] == 2
    ask("dice add cheat d4+10", ours)
    assert [ask("odds cheat", server_id).values["min"] for server_id in (ours, theirs, ours)] == [11, 2, 11]
