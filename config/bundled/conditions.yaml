# The conditions of the SRD 5.2.1 (CC-BY-4.0; `about` gives the attribution), as they bear on a fight with
# no map. docs/creatures.md gives the format.
version: 1
conditions:
  Blinded: {attack: disadvantage, attacked: advantage}
  Charmed: {cannot: harm source}
  Deafened: {about: It changes no roll in a fight.}
  Exhaustion: {stacks: 1, fatal: 6, attack: -2, save: -2}
  # Its source is taken to be in sight for as long as that stands.
  Frightened: {attack: disadvantage, until: source drops}
  Grappled:
    cannot: move
    also: {attack: disadvantage, if: not target is source}
    until: source incapacitated
  Incapacitated: {cannot: act}
  Invisible: {attack: advantage, attacked: disadvantage}
  Paralyzed:
    condition: incapacitated
    cannot: move
    attacked: advantage
    also: [{attacked: critical, if: melee}, {save: fail, if: ability str or ability dex}]
  Petrified:
    condition: incapacitated
    state: out
    attacked: advantage
    resist: all
    also: {save: fail, if: ability str or ability dex}
  Poisoned: {attack: disadvantage}
  Prone:
    attack: disadvantage
    also: [{attacked: advantage, if: melee}, {attacked: disadvantage, if: ranged}]
    until: stands
  Restrained:
    cannot: move
    attack: disadvantage
    attacked: advantage
    also: {save: disadvantage, if: ability dex}
  Stunned:
    condition: incapacitated
    attacked: advantage
    also: {save: fail, if: ability str or ability dex}
  # It is prone too, so a ranged attack's advantage is cancelled.
  Unconscious:
    condition: incapacitated
    cannot: move
    attacked: advantage
    also:
      - {attacked: critical, if: melee}
      - {attacked: disadvantage, if: ranged}
      - {save: fail, if: ability str or ability dex}

  # The SRD 5.1's form of each condition that differs. `rules=2014` selects these.
  Exhaustion (2014): {stacks: 1, per: 3, fatal: 6, attack: disadvantage, save: disadvantage}
  Grappled (2014): {cannot: move, until: source incapacitated}
  Stunned (2014):
    condition: incapacitated
    cannot: move
    attacked: advantage
    also: {save: fail, if: ability str or ability dex}

  # Cover, which a line can name.
  Half Cover:
    ac: +2
    if: not ranged or not target has sharpshooter
    also: {save: +2, if: [ability dex, not tag ignores cover]}
  Three-Quarters Cover:
    ac: +5
    if: not ranged or not target has sharpshooter
    also: {save: +5, if: [ability dex, not tag ignores cover]}

  # A hazard of the SRD, and what its swallowing monsters have in common.
  Burning:
    escape: 0
    actions: {Burning: {trigger: starts turn, target: self, damage: 1d4 fire}}
  Swallowed:
    state: inside
    cannot: move
    attack: disadvantage
    attacked: advantage
    until: source drops
    # It cannot stand while it is inside, so it comes out prone.
    actions: {Swallowed: {trigger: source ends turn, target: self, if: not has prone, effect: prone}}
