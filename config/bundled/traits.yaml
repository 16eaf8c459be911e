# Traits and weapon masteries of the SRD 5.2.1 (CC-BY-4.0; `about` gives the attribution).
# docs/creatures.md gives the format.
version: 1
traits:
  Evasion: {save: evasion, if: [ability dex, not has incapacitated]}
  Evasion (2014): {save: evasion, if: ability dex}
  # `legendary_resistance` gives a monster this, and its uses.
  Legendary Resistance:
    actions: {Legendary Resistance: {trigger: fails save, uses: $legendary_resistance, negates: yes}}
  Magic Resistance: {save: advantage, if: magical}
  Pack Tactics: {attack: advantage, if: ally near}
  Undead Fortitude: {fortitude: {dc: 5, unless: radiant}}
  War Caster: {save: advantage, if: concentration}
  # Every character's pack holds one. It is lit against a foe that only fire keeps down.
  Torch:
    actions: {Torch: {hit: $(prof+str), damage: 1 fire, tags: str}}

  # Masteries
  Cleave:
    actions:
      Cleave: {trigger: hits, once: turn, target: enemy, reach: 5, if: not target engaged, hit: $hit, damage: 1d$die}
  Graze:
    actions: {Graze: {trigger: misses, damage: $mod}}
  Nick: {about: Write the extra attack into `multiattack`.}
  Push: {about: It changes no roll in a fight with no map.}
  Sap:
    actions: {Sap: {trigger: hits, effect: {attack: disadvantage, until: [attacks, start of source's next turn]}}}
  Slow: {about: It changes no roll in a fight with no map.}
  Topple:
    actions: {Topple: {trigger: hits, if: not target has prone, save: con, dc: $dc, effect: prone}}
  Vex:
    actions:
      Vex:
        trigger: hits
        effect: {attacked: advantage, if: target is source, until: [attacked by source, end of source's next turn]}
