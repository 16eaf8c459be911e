# Class features and feats of the SRD 5.2.1 (CC-BY-4.0; `about` gives the attribution).
# Each is a trait in which `{LEVEL: VALUE}` may stand for any value. docs/characters.md gives the format.
version: 1
features:
  # Feats
  # The dart is the one ranged weapon that is thrown.
  Archery: {attack: +2, if: [ranged, weapon, not tag thrown or tag dart]}
  Great Weapon Fighting: {low_faces: {at_least: 3, tags: [melee, two-handed]}}
  Great Weapon Fighting (2014): {low_faces: {reroll: 2, tags: [melee, two-handed]}}
  Savage Attacker: {style: savage}
  # The SRD lacks these four. Only the numbers that change an attack are given.
  Great Weapon Master (2014): {attack: -5, damage: +10, if: [melee, tag heavy]}
  Great Weapon Master (2024): {damage: +$prof, if: tag heavy}
  Sharpshooter (2014): {attack: -5, damage: +10, if: [ranged, weapon]}
  Dueling: {damage: +2, if: [melee or tag thrown, weapon, not tag two-handed]}

  # Only the SRD 5.1 has these two.
  Savage Attacks: {edition: 2014, critical_dice: {count: 1, tags: [melee, weapon]}}
  Brutal Critical: {edition: 2014, critical_dice: {count: {1: 1, 13: 2, 17: 3}, tags: [melee, weapon]}}

  # Barbarian
  Rage:
    actions:
      Rage:
        when: bonus
        eager: yes
        uses: {1: 2, 3: 3, 6: 4, 12: 5, 17: 6}
        rest: one
        target: self
        if: not has rage
        effect:
          resist: [bludgeoning, piercing, slashing]
          also:
            - {damage: +$rage_damage, if: [not spell, not tag dex, melee or tag thrown]}
            - {save: advantage, if: ability str}
          until: incapacitated
  Danger Sense: {save: advantage, if: [ability dex, not has incapacitated]}
  Reckless Attack:
    attacked: advantage
    also: {attack: advantage, if: [not spell, not tag dex, melee or tag thrown]}
  Frenzy:
    actions:
      Frenzy:
        trigger: hits
        once: turn
        if: [has rage, own turn, not spell, not tag dex, melee or tag thrown]
        extra: $(rage_damage)d6
  Mindless Rage: {condition_immune: [charmed, frightened], if: has rage}
  Retaliation:
    actions: {Retaliation: {trigger: takes damage, when: reaction, if: melee, weapon: greataxe}}
  # Only its first use, at DC 10.
  Relentless Rage:
    actions:
      Relentless Rage:
        trigger: drops
        uses: 1
        rest: short
        if: has rage
        target: self
        save: con
        dc: 10
        negates: yes
        riders: {trigger: misses, target: self, heal: $(2*level-1)}
  Persistent Rage:
    recovers: {pool: Rage, amount: {1: 5, 17: 6}, after: fight}
  Intimidating Presence:
    actions:
      Intimidating Presence:
        when: bonus
        uses: 1
        save: wis
        dc: $(8+prof+str)
        area: 30 emanation
        effect: {condition: frightened, repeat_save: end of turn, until: 1 minute}

  # Bard
  Bardic Inspiration:
    pools: {inspiration: {uses: $cha, rest: {5: short}}}
    actions:
      Bardic Inspiration:
        when: bonus
        cost: inspiration
        target: ally
        effect:
          until: used
          actions:
            Inspired Attack: {trigger: misses, add: 1d$bardic_die}
            Inspired Save: {trigger: fails save, add: 1d$bardic_die}
  Cutting Words:
    actions: {Cutting Words: {trigger: ally is hit, when: reaction, cost: inspiration, add: 1d$bardic_die}}
  Superior Inspiration:
    recovers: {pool: inspiration, at_least: 2, after: fight}
  Peerless Skill:
    actions: {Peerless Skill: {trigger: misses, cost: inspiration, add: 1d$bardic_die}}

  # Cleric
  Channel Divinity:
    pools: {channel divinity: {uses: {2: 2, 6: 3, 18: 4}, rest: one}}
    actions:
      Divine Spark:
        cost: channel divinity
        heal: {2: 1d8+$wis, 7: 2d8+$wis, 13: 3d8+$wis, 17: $(24+wis), 18: $(32+wis)}
      Searing Spark:
        cost: channel divinity
        save: con
        dc: $dc
        half: yes
        damage: {2: 1d8+$wis radiant, 7: 2d8+$wis radiant, 13: 3d8+$wis radiant, 18: 4d8+$wis radiant}
      Turn Undead:
        cost: channel divinity
        if: target type undead
        save: wis
        dc: $dc
        area: 30 emanation
        damage: {5: $(wis)d8 radiant}
        effect: {condition: [frightened, incapacitated], until: [damaged, source incapacitated, 1 minute]}
  Divine Intervention:
    actions: {Divine Intervention: {spell: flame strike, uses: 1}}

  # Druid
  Land's Aid:
    actions:
      Land's Aid:
        uses: {3: 2, 6: 3, 17: 4}
        rest: one
        save: con
        dc: $dc
        half: yes
        area: 10 sphere
        damage: {3: 2d6 necrotic, 10: 3d6 necrotic, 14: 4d6 necrotic}
  Natural Recovery:
    actions: {Natural Recovery: {spell: fireball, uses: 1}}
    recovers: {pool: slots, amount: $((level+1)/2), highest_slot: 5}
  Nature's Ward: {resist: fire, condition_immune: poisoned}

  # Fighter
  Second Wind:
    actions:
      Second Wind:
        {when: bonus, uses: {1: 2, 4: 3, 10: 4}, rest: one, target: self, if: bloodied, heal: 1d10+$level}
  Action Surge:
    actions: {Action Surge: {when: free, eager: yes, uses: {2: 1, 17: 2}, rest: short, does: action}}
  Improved Critical: {style: {3: crit=19, 15: crit=18}}
  Indomitable:
    actions: {Indomitable: {trigger: fails save, uses: {9: 1, 13: 2, 17: 3}, reroll: yes, add: $level}}
  Heroic Warrior:
    actions: {Heroic Inspiration: {trigger: misses, recharge: 1, reroll: yes}}
  Studied Attacks:
    actions:
      Studied Attacks:
        {trigger: misses, target: self, effect: {attack: advantage, until: [attacks, end of its next turn]}}
  Survivor:
    save: advantage
    if: death save
    actions: {Heroic Rally: {trigger: starts turn, target: self, if: [bloodied, not down], heal: $(5+con)}}

  # Monk
  Martial Arts:
    actions:
      Unarmed Strike:
        when: bonus
        hit: +$(prof+dex+items)
        damage: {1: 1d$martial_die+$(dex+items) bludgeoning, 6: 1d$martial_die+$(dex+items) force}
  Flurry of Blows:
    pools: {focus: {uses: $level, rest: short}}
    actions:
      Flurry of Blows:
        when: bonus
        cost: focus
        times: {2: 2, 10: 3}
        hit: +$(prof+dex+items)
        damage: {1: 1d$martial_die+$(dex+items) bludgeoning, 6: 1d$martial_die+$(dex+items) force}
        # Open Hand Technique
        riders: {3: {if: not target has prone, save: dex, dc: $(8+prof+wis), effect: prone}}
  Uncanny Metabolism:
    recovers: {pool: focus, amount: $level, heal: 1d$martial_die+$level, after: fight}
  Perfect Focus:
    recovers: {pool: focus, at_least: 4, after: fight}
  Deflect Attacks:
    actions:
      Deflect Attacks:
        trigger: is hit
        when: reaction
        if: {3: damage bludgeoning or damage piercing or damage slashing, 13: damage >= 1}
        reduces: 1d10+$(dex+level)
  Stunning Strike:
    actions:
      Stunning Strike:
        trigger: hits
        once: turn
        cost: focus
        if: [not spell, not target has stunned]
        save: con
        dc: $(8+prof+wis)
        effect: {condition: stunned, until: start of source's next turn}
        riders:
          trigger: misses
          effect: {name: Staggered, attacked: advantage, until: [attacked, start of source's next turn]}
  Wholeness of Body:
    actions:
      Wholeness of Body: {when: bonus, uses: $wis, target: self, if: bloodied, heal: 1d$martial_die+$wis}
  Self-Restoration:
    actions:
      Self-Restoration:
        trigger: ends turn
        if: has charmed or has frightened or has poisoned
        target: self
        cures: [charmed, frightened, poisoned]
  Disciplined Survivor:
    actions: {Disciplined Survivor: {trigger: fails save, cost: focus, reroll: yes}}
  # One attack starts the vibrations, and the other is given up to end them.
  Quivering Palm:
    actions:
      Quivering Palm:
        cost: 4 focus
        hit: +$(prof+dex+items)
        damage: 1d$martial_die+$(dex+items) force
        riders: {save: con, dc: $(8+prof+wis), half: yes, damage: 10d12 force}
  Superior Defense:
    actions:
      Superior Defense:
        when: free
        eager: yes
        cost: 3 focus
        target: self
        if: [hurt, not has superior defense]
        effect:
          resist: [acid, bludgeoning, cold, fire, lightning, necrotic, piercing, poison, psychic, radiant, slashing, thunder]
          until: [incapacitated, 1 minute]

  # Paladin
  Lay On Hands:
    pools: {lay on hands: $(5*level)}
    actions: {Lay On Hands: {when: bonus, cost: lay on hands, heal: pool}}
  Paladin's Smite:
    actions: {Paladin's Smite: {spell: divine smite, uses: 1}}
  Sacred Weapon:
    actions:
      Sacred Weapon:
        when: free
        eager: yes
        uses: {3: 2, 11: 3}
        rest: one
        target: self
        if: not has sacred weapon
        effect: {attack: +$cha, if: [melee, weapon]}
  # With Aura of Devotion and Aura of Courage.
  Aura of Protection:
    {aura: allies, save: +$cha, condition_immune: {7: charmed, 10: [charmed, frightened]}}
  Radiant Strikes: {damage: 1d8 radiant, if: [melee, not spell]}
  Holy Nimbus:
    actions:
      Holy Nimbus:
        when: bonus
        uses: 1
        target: self
        effect:
          actions: {Nimbus: {trigger: enemy starts turn, area: 30 emanation, damage: $(cha+prof) radiant}}

  # Ranger
  Colossus Slayer:
    actions: {Colossus Slayer: {trigger: hits, once: turn, if: [not spell, target hurt], extra: 1d8}}
  Multiattack Defense:
    actions: {Multiattack Defense: {trigger: is hit, effect: {attack: disadvantage, until: end of turn}}}
  Relentless Hunter: {save: succeed, if: [concentration, has hunter's mark]}
  Nature's Veil:
    actions:
      Nature's Veil: {when: bonus, uses: $wis, target: self, effect: {condition: invisible, until: end of its next turn}}
  Superior Hunter's Defense:
    actions: {Superior Hunter's Defense: {trigger: is hit, when: reaction, reduces: half}}
  Precise Hunter: {attack: advantage, if: has hunter's mark}

  # Rogue
  Sneak Attack:
    actions:
      Sneak Attack:
        trigger: hits
        once: turn
        if: [not spell, tag finesse or not tag str, not disadvantage, advantage or ally near]
        extra: $(level-level/2)d6
  Steady Aim:
    actions:
      Steady Aim:
        when: bonus
        eager: yes
        if: not charging
        target: self
        effect: {attack: advantage, until: [attacks, end of turn]}
  Uncanny Dodge:
    actions: {Uncanny Dodge: {trigger: is hit, when: reaction, reduces: half}}
  # Its second turn is taken straight after the first.
  Thief's Reflexes:
    actions:
      Thief's Reflexes: {when: free, eager: yes, if: round <= 1, does: action}
      Second Sneak Attack:
        trigger: hits
        once: turn
        if:
          - used thief's reflexes
          - not spell, tag finesse or not tag str, not disadvantage, advantage or ally near
        extra: $(level-level/2)d6
  Elusive: {attacked: no advantage, if: not has incapacitated}
  Stroke of Luck:
    actions: {Stroke of Luck: {trigger: fails save, uses: 1, rest: short, negates: yes}}

  # Sorcerer
  Innate Sorcery:
    actions:
      Innate Sorcery:
        when: bonus
        eager: yes
        uses: 2
        target: self
        if: not has innate sorcery
        effect: {dc: +1, until: 1 minute, also: {attack: advantage, if: spell}}
  # A quickened spell and then a cantrip come to the same as the spell and then a cantrip as a bonus action.
  Quickened Spell:
    pools: {sorcery points: $level}
    actions: {Quickened Fire Bolt: {spell: fire bolt, when: bonus, cost: 2 sorcery points}}
  Sorcerous Restoration:
    recovers: {pool: sorcery points, amount: $(level/2)}
  Elemental Affinity:
    resist: fire
    also: {damage: +$cha, if: [spell, damage fire, not tag volley]}

  # Warlock
  Agonizing Blast: {damage: +$cha, if: [spell, tag cantrip]}
  Eldritch Mind: {save: advantage, if: concentration}
  # Half of the Pact Magic slots, rounded up, times their level. At level 20, Eldritch Master restores all.
  Magical Cunning:
    recovers: {pool: slots, amount: {1: 1, 3: 2, 5: 3, 7: 4, 9: 5, 11: 10, 20: 20}, after: fight}
  Dark One's Blessing:
    actions: {Dark One's Blessing: {trigger: kills, target: self, temp_hp: $(cha+level)}}
  Dark One's Own Luck:
    actions: {Dark One's Own Luck: {trigger: fails save, uses: $cha, add: 1d10}}
  Fiendish Resilience: {resist: fire}
  Hurl Through Hell:
    actions:
      Hurl Through Hell:
        trigger: hits
        uses: 1
        if: not target type fiend
        save: cha
        dc: $dc
        damage: 8d10 psychic
        effect: {condition: incapacitated, state: away, until: end of source's next turn}

  # Wizard
  Empowered Evocation: {damage: +$int, if: [spell, tag evocation, not tag volley]}
  Arcane Recovery:
    recovers: {pool: slots, amount: $((level+1)/2), highest_slot: 5}
  Spell Mastery:
    actions: {Mastered Scorching Ray: {spell: scorching ray, slot: 2}}
  Signature Spells:
    actions: {Signature Fireball: {spell: fireball, uses: 1, rest: short}}

  # The SRD 5.1's form of each class feature that differs. `rules=2014` selects these.
  Rage (2014):
    actions:
      Rage:
        when: bonus
        eager: yes
        uses: {1: 2, 3: 3, 6: 4, 12: 5, 17: 6, 20: 1000}
        target: self
        if: not has rage
        effect:
          resist: [bludgeoning, piercing, slashing]
          also: [{damage: +$rage_damage, if: [melee, not spell, not tag dex]}, {save: advantage, if: ability str}]
          until: [incapacitated, 1 minute]
  Reckless Attack (2014): {attacked: advantage, also: {attack: advantage, if: [melee, not spell, not tag dex]}}
  Danger Sense (2014):
    {save: advantage, if: [ability dex, not has blinded, not has deafened, not has incapacitated]}
  Frenzy (2014):
    actions: {Frenzy: {when: bonus, if: has rage, weapon: greataxe}}
  Relentless Rage (2014):
    actions:
      Relentless Rage: {trigger: drops, uses: 1, rest: short, if: has rage, target: self, save: con, dc: 10, negates: yes}
  Persistent Rage (2014): {about: It restores no uses of Rage.}
  Intimidating Presence (2014):
    actions:
      Intimidating Presence:
        save: wis
        dc: $(8+prof+cha)
        once_per_target: success
        effect: {condition: frightened, until: end of source's next turn}
  Superior Inspiration (2014):
    recovers: {pool: inspiration, at_least: 1, after: fight}
  Peerless Skill (2014): {about: It adds only to ability checks.}
  Channel Divinity (2014):
    pools: {channel divinity: {uses: {2: 1, 6: 2, 18: 3}, rest: short}}
    actions:
      Turn Undead:
        cost: channel divinity
        if: target type undead
        save: wis
        dc: $dc
        area: 30 emanation
        effect: {name: Turned, cannot: [action, react], until: [damaged, 1 minute]}
  Divine Intervention (2014): {about: The GM chooses what it does.}
  Natural Recovery (2014):
    recovers: {pool: slots, amount: $((level+1)/2), highest_slot: 5}
  Nature's Ward (2014): {immune: poison, condition_immune: poisoned}
  Second Wind (2014):
    actions: {Second Wind: {when: bonus, uses: 1, rest: short, target: self, if: bloodied, heal: 1d10+$level}}
  Indomitable (2014):
    actions: {Indomitable: {trigger: fails save, uses: {9: 1, 13: 2, 17: 3}, reroll: yes}}
  Survivor (2014):
    actions: {Heroic Rally: {trigger: starts turn, target: self, if: [bloodied, not down], heal: $(5+con)}}
  # The die is a d4, and one size larger from levels 5, 11 and 17.
  Martial Arts (2014):
    actions:
      Unarmed Strike:
        when: bonus
        hit: +$(prof+dex+items)
        damage: 1d$(4+(level+1)/6*2)+$(dex+items) bludgeoning
        tags: {6: magical}
  Flurry of Blows (2014):
    pools: {focus: {uses: $level, rest: short}}
    actions:
      Flurry of Blows:
        when: bonus
        cost: focus
        times: 2
        hit: +$(prof+dex+items)
        damage: 1d$(4+(level+1)/6*2)+$(dex+items) bludgeoning
        tags: {6: magical}
        riders: {3: {if: not target has prone, save: dex, dc: $(8+prof+wis), effect: prone}}
  Stunning Strike (2014):
    actions:
      Stunning Strike:
        trigger: hits
        cost: focus
        if: [melee, not spell, not target has stunned]
        save: con
        dc: $(8+prof+wis)
        effect: {condition: stunned, until: end of source's next turn}
  Wholeness of Body (2014):
    actions: {Wholeness of Body: {uses: 1, target: self, if: bloodied, heal: $(3*level)}}
  # The hit starts the vibrations, and the next turn's action ends them.
  Quivering Palm (2014):
    actions:
      Vibrations:
        {trigger: hits, cost: 3 focus, if: [melee, not target has my vibrations], effect: {name: Vibrations, limit: 1}}
      Quivering Palm:
        if: target has my vibrations
        save: con
        dc: $(8+prof+wis)
        kills: drops
        cures: vibrations
        riders: {trigger: misses, damage: 10d10 necrotic, cures: vibrations}
  Lay On Hands (2014):
    pools: {lay on hands: $(5*level)}
    actions:
      Lay On Hands: {cost: lay on hands, heal: pool, if: [not target type undead, not target type construct]}
  Sacred Weapon (2014):
    actions:
      Sacred Weapon:
        uses: 1
        rest: short
        target: self
        tags: enchants weapon
        if: not has sacred weapon
        effect: {attack: +$cha, if: not spell, until: 1 minute}
  Holy Nimbus (2014):
    actions:
      Holy Nimbus:
        uses: 1
        target: self
        effect:
          until: 1 minute
          actions: {Nimbus: {trigger: enemy starts turn, area: 30 emanation, damage: 10 radiant}}
  Multiattack Defense (2014):
    actions: {Multiattack Defense: {trigger: is hit, target: self, effect: {ac: +4, until: end of turn}}}
  Stroke of Luck (2014):
    actions: {Stroke of Luck: {trigger: misses, uses: 1, rest: short, negates: yes}}
  Sorcerous Restoration (2014):
    recovers: {20: {pool: sorcery points, amount: 4}}
  Elemental Affinity (2014): {damage: +$cha, if: [spell, damage fire, not tag volley]}
  Agonizing Blast (2014): {damage: +$cha, if: [spell, tag eldritch blast]}
  Dark One's Own Luck (2014):
    actions: {Dark One's Own Luck: {trigger: fails save, uses: 1, rest: short, add: 1d10}}
  Hurl Through Hell (2014):
    actions:
      Hurl Through Hell:
        trigger: hits
        uses: 1
        if: not target type fiend
        damage: 10d10 psychic
        effect: {condition: incapacitated, state: away, until: end of source's next turn}
