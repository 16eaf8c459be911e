import pytest

TABLE = """
characters:
  Thorin: {class: fighter, level: 5, ac: 18, hp: 49}
  Pip: {class: rogue, level: 5}
  Lia: {class: cleric, level: 5}
groups:
  party: Thorin, Pip, Lia
  order: Aria=3 Bram=1 Cato=0
  labels: ogre hp=3 ac=1
  scouts: party without Thorin
  horde: 6 goblins, ogre
"""


@pytest.fixture
def table(server):
    """Provide an `ask` for a server with a saved party."""
    return server(TABLE)


@pytest.fixture
def sides(table, monkeypatch):
    """Provide a function that returns the sides in a line's canonical form, simulating few fights."""
    monkeypatch.setattr("oddsmith.engine.simulation.fight._MAX_CELLS", 100)
    return lambda line: table(f"encounter {line}").reading.partition(" · ")[0]
