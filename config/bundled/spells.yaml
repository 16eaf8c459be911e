# The spells of the SRD 5.2.1, and the two that only the SRD 5.1 has (CC-BY-4.0; `about` gives the attribution).
#
# A fight has no map. So pushes and lost speed count for nothing, a wall or a cloud catches creatures once,
# when it appears, and a spell that travels with its caster catches them once a round. A wall counts as a line.
# A fight ends after 100 rounds, so only a `duration` under 10 minutes is given.
# The tag `volley` marks a spell that rolls its damage several times.
version: 1
spells:
  # Cantrips
  Acid Splash: {level: 0, save: dex, area: 5 sphere, damage: $(tier)d6 acid, tags: evocation}
  Chill Touch:
    {level: 0, hit: yes, reach: 5, damage: $(tier)d10 necrotic, effect: {cannot: heal, until: end of source's next turn}}
  Eldritch Blast: {level: 0, hit: yes, range: 120, times: $tier, damage: 1d10 force, tags: [evocation, volley]}
  Fire Bolt: {level: 0, hit: yes, range: 120, damage: $(tier)d10 fire, tags: evocation}
  Poison Spray: {level: 0, hit: yes, range: 30, damage: $(tier)d12 poison}
  Produce Flame: {level: 0, hit: yes, range: 60, damage: $(tier)d8 fire}
  Ray of Frost: {level: 0, hit: yes, range: 60, damage: $(tier)d8 cold, tags: evocation}
  Sacred Flame: {level: 0, save: dex, damage: $(tier)d8 radiant, tags: [evocation, ignores cover]}
  Shocking Grasp: {level: 0, hit: yes, reach: 5, damage: $(tier)d8 lightning, tags: evocation}
  Sorcerous Burst: {level: 0, hit: yes, range: 120, damage: $(tier)d8! thunder, tags: evocation}
  Starry Wisp: {level: 0, hit: yes, range: 60, damage: $(tier)d8 radiant, tags: evocation}
  Vicious Mockery:
    level: 0
    save: wis
    damage: $(tier)d6 psychic
    effect: {attack: disadvantage, until: [attacks, end of its next turn]}

  # Level 1
  Animal Friendship: {level: 1, save: wis, targets: $slot, if: target type beast, effect: {condition: charmed, until: damaged}}
  Bane: {level: 1, duration: 1 minute, concentration: yes, save: cha, targets: $(slot+2), effect: {attack: -1d4, save: -1d4}}
  Bless: {level: 1, duration: 1 minute, concentration: yes, target: ally, targets: $(slot+2), effect: {attack: +1d4, save: +1d4}}
  Burning Hands: {level: 1, save: dex, half: yes, area: 15 cone, damage: $(slot+2)d6 fire, tags: evocation}
  # A save with advantage fails when two saves do.
  Charm Person:
    level: 1
    save: wis
    targets: $slot
    if: target type humanoid
    riders: {save: wis, effect: {name: Charm Person, condition: charmed, until: damaged}}
  Chromatic Orb: {level: 1, hit: yes, range: 90, damage: $(slot+2)d8 fire, tags: evocation}
  Color Spray: {level: 1, save: con, area: 15 cone, effect: {condition: blinded, until: end of source's next turn}}
  Command: {level: 1, save: wis, targets: $slot, effect: {cannot: [action, bonus], until: end of its next turn}}
  Cure Wounds: {level: 1, heal: $(2*slot)d8+$mod}
  Dissonant Whispers: {level: 1, save: wis, half: yes, damage: $(slot+2)d6 psychic}
  Divine Favor: {level: 1, duration: 1 minute, when: bonus, target: self, effect: {damage: 1d4 radiant, if: not spell}}
  Divine Smite:
    level: 1
    when: bonus
    trigger: hits
    if: [melee, not spell]
    extra: $(slot+1)d8 radiant
    riders: {if: target type fiend or target type undead, extra: 1d8 radiant}
  Ensnaring Strike:
    level: 1
    duration: 1 minute
    when: bonus
    concentration: yes
    trigger: hits
    if: [not spell, target size <= medium]
    save: str
    effect:
      condition: restrained
      escape: $dc
      actions: {Thorns: {trigger: starts turn, target: self, damage: $(slot)d6 piercing}}
  Entangle: {level: 1, duration: 1 minute, concentration: yes, save: str, area: 20 cube, effect: {name: Entangle, condition: restrained, escape: $dc}}
  Faerie Fire: {level: 1, duration: 1 minute, concentration: yes, save: dex, area: 20 cube, effect: {attacked: advantage}}
  False Life: {level: 1, target: self, temp_hp: 2d4+$(5*slot-1)}
  Grease: {level: 1, save: dex, area: 10 cube, effect: prone}
  Guiding Bolt:
    level: 1
    hit: yes
    range: 120
    damage: $(slot+3)d6 radiant
    effect: {attacked: advantage, until: [attacked, end of source's next turn]}
    tags: evocation
  Healing Word: {level: 1, when: bonus, heal: $(2*slot)d4+$mod}
  Hellish Rebuke:
    {level: 1, when: reaction, trigger: takes damage, save: dex, half: yes, damage: $(slot+1)d10 fire, tags: evocation}
  Heroism:
    level: 1
    duration: 1 minute
    concentration: yes
    target: ally
    targets: $slot
    effect: {condition_immune: frightened, actions: {Heroism: {trigger: starts turn, target: self, temp_hp: $mod}}}
  Hex: {level: 1, when: bonus, concentration: yes, target: self, effect: {damage: 1d6 necrotic}}
  Hideous Laughter:
    level: 1
    duration: 1 minute
    concentration: yes
    save: wis
    targets: $slot
    effect: {condition: [prone, incapacitated], repeat_save: [end of turn, damaged]}
  Hunter's Mark: {level: 1, when: bonus, concentration: yes, target: self, effect: {damage: 1d6 force}}
  Ice Knife:
    level: 1
    hit: yes
    range: 60
    damage: 1d10 piercing
    riders:
      - {save: dex, damage: $(slot+1)d6 cold}
      - {trigger: misses, save: dex, damage: $(slot+1)d6 cold}
  Inflict Wounds: {level: 1, save: con, half: yes, reach: 5, damage: $(slot+1)d10 necrotic}
  Magic Missile: {level: 1, times: $(slot+2), damage: 1d4+1 force, tags: [evocation, volley]}
  Protection from Evil and Good:
    level: 1
    concentration: yes
    target: ally
    effect:
      attacked: disadvantage
      if: >-
        target type aberration or target type celestial or target type elemental or target type fey
        or target type fiend or target type undead
  Ray of Sickness:
    level: 1
    hit: yes
    range: 60
    damage: $(slot+1)d8 poison
    effect: {condition: poisoned, until: end of source's next turn}
  Sanctuary:
    level: 1
    duration: 1 minute
    when: bonus
    target: ally
    effect: {until: attacks, actions: {Sanctuary: {trigger: is hit, save: wis, negates: yes}}}
  Searing Smite:
    level: 1
    duration: 1 minute
    when: bonus
    trigger: hits
    if: [melee, not spell]
    extra: $(slot)d6 fire
    effect:
      repeat_save: end of turn
      repeat: {dc: $dc, ability: con}
      actions: {Flames: {trigger: starts turn, target: self, damage: $(slot)d6 fire}}
  Shield:
    level: 1
    when: reaction
    trigger: is hit
    target: self
    add: 5
    effect: {ac: +5, until: start of its next turn}
  Shield of Faith: {level: 1, when: bonus, concentration: yes, target: ally, effect: {ac: +2}}
  Sleep:
    level: 1
    duration: 1 minute
    concentration: yes
    save: wis
    area: 5 sphere
    if: [not target type undead, not target type construct, not target type elemental, not target type ooze]
    effect:
      name: Sleep
      condition: incapacitated
      until: damaged
      repeat_save: end of turn
      worsens: {name: Deep Sleep, condition: unconscious, until: [damaged, 9 rounds]}
  Thunderwave: {level: 1, save: con, half: yes, area: 15 cube, damage: $(slot+1)d8 thunder, tags: evocation}

  # Level 2
  Acid Arrow:
    level: 2
    hit: yes
    range: 90
    damage: $(slot+2)d4 acid
    effect: {until: used, actions: {Acid: {trigger: ends turn, target: self, damage: $(slot)d4 acid}}}
    riders: {trigger: misses, damage: ($(slot+2)d4/2) acid}
    tags: evocation
  Aid: {level: 2, targets: 3, heal: $(5*slot-5)}
  Blindness/Deafness: {level: 2, duration: 1 minute, save: con, targets: $(slot-1), effect: {condition: blinded, repeat_save: end of turn}}
  Blur: {level: 2, duration: 1 minute, concentration: yes, target: self, effect: {attacked: disadvantage}}
  Branding Smite:
    {level: 2, when: bonus, concentration: yes, trigger: hits, if: not spell, extra: $(slot)d6 radiant}
  Enlarge/Reduce:
    level: 2
    duration: 1 minute
    concentration: yes
    target: ally
    effect: {damage: 1d4, if: not spell, also: {save: advantage, if: ability str}}
  Flame Blade:
    {level: 2, concentration: yes, again: action, hit: yes, reach: 5, damage: $(slot+1)d6+$mod fire, tags: evocation}
  Flaming Sphere: {level: 2, duration: 1 minute, concentration: yes, again: bonus, save: dex, half: yes, damage: $(slot)d6 fire}
  Hold Person:
    level: 2
    duration: 1 minute
    concentration: yes
    save: wis
    targets: $(slot-1)
    if: target type humanoid
    effect: {name: Hold Person, condition: paralyzed, repeat_save: end of turn}
  Invisibility:
    {level: 2, concentration: yes, target: ally, targets: $(slot-1), effect: {condition: invisible, until: attacks}}
  Lesser Restoration: {level: 2, when: bonus, target: ally, cures: [blinded, paralyzed, poisoned]}
  Magic Weapon:
    level: 2
    tags: enchants weapon
    when: bonus
    target: ally
    effect: {attack: +$(slot/3+1-slot/9), damage: +$(slot/3+1-slot/9), if: not spell}
  Mind Spike: {level: 2, concentration: yes, save: wis, half: yes, damage: $(slot+1)d8 psychic}
  # Each chance is that of a 3 or more on one of as many d6 as there are images.
  Mirror Image:
    level: 2
    duration: 1 minute
    target: self
    effect:
      - name: Last Image
        until: used
        actions: {Last Image: {trigger: is hit, if: not has second image, chance: 2/3, negates: yes}}
      - name: Second Image
        until: used
        actions: {Second Image: {trigger: is hit, if: not has first image, chance: 8/9, negates: yes}}
      - name: First Image
        until: used
        actions: {First Image: {trigger: is hit, chance: 26/27, negates: yes}}
  Moonbeam:
    level: 2
    duration: 1 minute
    concentration: yes
    again: action
    save: con
    half: yes
    area: 5 cylinder
    damage: $(slot)d10 radiant
    tags: evocation
  Protection from Poison:
    level: 2
    target: ally
    cures: poisoned
    effect: {resist: poison, also: {save: advantage, if: against poisoned}}
  Ray of Enfeeblement:
    level: 2
    duration: 1 minute
    concentration: yes
    save: con
    effect: {damage: -1d8, also: {attack: disadvantage, if: [melee, not spell]}, repeat_save: end of turn}
    riders: {trigger: misses, effect: {name: Weakened, attack: disadvantage, until: [attacks, start of source's next turn]}}
  Scorching Ray: {level: 2, hit: yes, range: 120, times: $(slot+1), damage: 2d6 fire, tags: [evocation, volley]}
  Shatter: {level: 2, save: con, half: yes, area: 10 sphere, damage: $(slot+1)d8 thunder, tags: evocation}
  Shining Smite:
    level: 2
    duration: 1 minute
    when: bonus
    concentration: yes
    trigger: hits
    if: [melee, not spell]
    extra: $(slot)d6 radiant
    effect: {attacked: advantage}
  Spiritual Weapon:
    level: 2
    duration: 1 minute
    when: bonus
    concentration: yes
    again: bonus
    hit: yes
    reach: 60
    damage: $(slot-1)d8+$mod force
    tags: evocation
  Suggestion: {level: 2, concentration: yes, save: wis, effect: {condition: charmed, cannot: [action, bonus], until: damaged}}
  Web: {level: 2, concentration: yes, save: dex, area: 20 cube, effect: {name: Web, condition: restrained, escape: $dc}}

  # Level 3
  Bestow Curse:
    level: 3
    duration: 1 minute
    concentration: yes
    save: wis
    reach: 5
    effect:
      actions: {Curse: {trigger: starts turn, target: self, save: wis, effect: {name: Dithering, cannot: action, until: end of turn}}}
  Call Lightning:
    {level: 3, concentration: yes, again: action, save: dex, half: yes, area: 5 sphere, damage: $(slot)d10 lightning}
  Conjure Animals:
    level: 3
    concentration: yes
    target: self
    effect:
      actions: {Pack: {trigger: ends turn, target: enemy, save: dex, area: 10 emanation, damage: $(slot)d10 slashing}}
  Counterspell: {level: 3, when: reaction, trigger: enemy casts, if: not tag no components, save: con, negates: yes}
  Dispel Magic:
    level: 3
    target: ally
    cures: [bane, entangle, faerie fire, fear, hideous laughter, hold person, hypnotic pattern, sleep, deep sleep, slow, web]
  # Whoever flees is taken to be out of sight by the end of its turn, and so saves again.
  Fear:
    level: 3
    duration: 1 minute
    concentration: yes
    save: wis
    area: 30 cone
    effect: {condition: frightened, cannot: action, repeat_save: end of turn}
  Fireball: {level: 3, save: dex, half: yes, area: 20 sphere, damage: $(slot+5)d6 fire, tags: evocation}
  Hypnotic Pattern:
    {level: 3, duration: 1 minute, concentration: yes, save: wis, area: 30 cube, effect: {condition: [charmed, incapacitated], until: damaged}}
  Lightning Bolt: {level: 3, save: dex, half: yes, area: 100 line, damage: $(slot+5)d6 lightning, tags: evocation}
  Mass Healing Word: {level: 3, when: bonus, targets: 6, heal: $(slot-1)d4+$mod}
  Sleet Storm: {level: 3, concentration: yes, save: dex, area: 20 cylinder, effect: prone}
  Slow:
    level: 3
    duration: 1 minute
    concentration: yes
    save: wis
    targets: 6
    effect: {ac: -2, cannot: [react, both, multiattack], also: {save: -2, if: ability dex}, repeat_save: end of turn}
  Spirit Guardians:
    level: 3
    concentration: yes
    target: self
    effect:
      actions:
        Spirits: {trigger: ends turn, target: enemy, save: wis, half: yes, area: 15 emanation, damage: $(slot)d8 radiant}
  Stinking Cloud:
    level: 3
    concentration: yes
    save: con
    area: 20 sphere
    effect: {condition: poisoned, cannot: [action, bonus], until: end of its next turn}
  Vampiric Touch:
    {level: 3, duration: 1 minute, concentration: yes, again: action, hit: yes, reach: 5, damage: $(slot)d6 necrotic, leeches: half}
  Wind Wall: {level: 3, concentration: yes, save: str, half: yes, area: 50 line, damage: 4d8 bludgeoning, tags: evocation}

  # Level 4
  Banishment:
    {level: 4, concentration: yes, save: cha, targets: $(slot-3), effect: {condition: incapacitated, state: away, until: 10 rounds}}
  Black Tentacles:
    level: 4
    duration: 1 minute
    concentration: yes
    save: str
    area: 20 cube
    damage: 3d6 bludgeoning
    effect:
      condition: restrained
      escape: $dc
      actions: {Tentacles: {trigger: ends turn, target: self, save: str, damage: 3d6 bludgeoning}}
  Blight: {level: 4, save: con, half: yes, damage: $(slot+4)d8 necrotic}
  Charm Monster:
    level: 4
    save: wis
    targets: $(slot-3)
    riders: {save: wis, effect: {name: Charm Monster, condition: charmed, until: damaged}}
  Compulsion:
    {level: 4, duration: 1 minute, concentration: yes, save: wis, area: 30 emanation, effect: {condition: charmed, repeat_save: end of turn}}
  # On 8 faces of the d10 the turn is not its own.
  Confusion:
    level: 4
    duration: 1 minute
    concentration: yes
    save: wis
    area: $(5*slot-10) sphere
    effect:
      cannot: [bonus, react]
      repeat_save: end of turn
      actions:
        Confused: {trigger: starts turn, target: self, chance: 80%, effect: {cannot: action, until: end of turn}}
  Conjure Minor Elementals: {level: 4, concentration: yes, target: self, effect: {damage: $(slot-2)d8 fire}}
  Conjure Woodland Beings:
    level: 4
    concentration: yes
    target: self
    effect:
      actions:
        Spirits: {trigger: ends turn, target: enemy, save: wis, half: yes, area: 10 emanation, damage: $(slot+1)d8 force}
  Death Ward: {level: 4, target: ally, effect: {until: used, actions: {Death Ward: {trigger: drops, negates: yes}}}}
  Dominate Beast:
    level: 4
    duration: 1 minute
    concentration: yes
    save: wis
    if: target type beast
    riders: {save: wis, effect: {name: Dominated, condition: charmed, state: controlled, repeat_save: damaged}}
  Faithful Hound:
    level: 4
    target: self
    effect: {actions: {Hound: {trigger: starts turn, target: enemy, save: dex, damage: 4d8 force}}}
  Fire Shield:
    level: 4
    target: self
    effect: {resist: cold, actions: {Flames: {trigger: is hit, if: melee, damage: 2d8 fire}}}
  Greater Invisibility: {level: 4, duration: 1 minute, concentration: yes, target: ally, effect: invisible}
  Guardian of Faith: {level: 4, save: dex, half: yes, area: 10 emanation, damage: 20 radiant}
  Ice Storm:
    {level: 4, save: dex, half: yes, area: 20 cylinder, damage: $(slot-2)d10 bludgeoning + 4d6 cold, tags: evocation}
  Phantasmal Killer:
    level: 4
    duration: 1 minute
    concentration: yes
    save: wis
    half: yes
    damage: $(slot)d10 psychic
    effect:
      attack: disadvantage
      repeat_save: end of turn
      actions: {Nightmare: {trigger: fails save, if: [own turn, ability wis], target: self, damage: $(slot)d10 psychic}}
  Resilient Sphere:
    {level: 4, concentration: yes, save: dex, if: target size <= large, effect: {cannot: [action, bonus, react], state: away, until: 10 rounds}}
  Stoneskin: {level: 4, concentration: yes, target: ally, effect: {resist: [bludgeoning, piercing, slashing]}}
  Vitriolic Sphere:
    level: 4
    save: dex
    half: yes
    area: 20 sphere
    damage: $(2*slot+2)d4 acid
    effect: {until: used, actions: {Acid: {trigger: ends turn, target: self, damage: 5d4 acid}}}
    tags: evocation
  Wall of Fire: {level: 4, concentration: yes, save: dex, half: yes, area: 60 line, damage: $(slot+1)d8 fire, tags: evocation}

  # Level 5
  Arcane Hand:
    level: 5
    duration: 1 minute
    concentration: yes
    again: bonus
    hit: yes
    reach: 120
    damage: $(2*slot-5)d8 force
    tags: evocation
  Cloudkill: {level: 5, concentration: yes, save: con, half: yes, area: 20 sphere, damage: $(slot)d8 poison}
  Cone of Cold: {level: 5, save: con, half: yes, area: 60 cone, damage: $(slot+3)d8 cold, tags: evocation}
  Conjure Elemental:
    level: 5
    concentration: yes
    save: dex
    damage: $(slot+3)d8 fire
    effect:
      condition: restrained
      repeat_save: start of turn
      actions: {Spirit: {trigger: fails save, if: [own turn, ability dex], target: self, damage: $(slot-1)d8 fire}}
  Contagion: {level: 5, save: con, reach: 5, damage: 11d8 necrotic, effect: {condition: poisoned, until: 3 rounds}}
  Dominate Person:
    level: 5
    duration: 1 minute
    concentration: yes
    save: wis
    if: target type humanoid
    riders: {save: wis, effect: {name: Dominated, condition: charmed, state: controlled, repeat_save: damaged}}
  Flame Strike:
    {level: 5, save: dex, half: yes, area: 10 cylinder, damage: $(slot)d6 fire + $(slot)d6 radiant, tags: evocation}
  Greater Restoration: {level: 5, target: ally, cures: [charmed, petrified]}
  Hold Monster:
    {level: 5, duration: 1 minute, concentration: yes, save: wis, targets: $(slot-4), effect: {condition: paralyzed, repeat_save: end of turn}}
  Insect Plague: {level: 5, concentration: yes, save: con, half: yes, area: 20 sphere, damage: $(slot-1)d10 piercing}
  Mass Cure Wounds: {level: 5, targets: 6, heal: $(slot)d8+$mod}
  Telekinesis:
    level: 5
    concentration: yes
    again: action
    save: str
    if: target size <= huge
    effect: {condition: restrained, until: end of source's next turn}

  # Level 6
  Blade Barrier: {level: 6, concentration: yes, save: dex, half: yes, area: 100 line, damage: 6d10 force, tags: evocation}
  Chain Lightning: {level: 6, save: dex, half: yes, targets: $(slot-2), damage: 10d8 lightning, tags: evocation}
  Circle of Death: {level: 6, save: con, half: yes, area: 60 sphere, damage: $(2*slot-4)d8 necrotic}
  Conjure Fey:
    level: 6
    concentration: yes
    again: bonus
    hit: yes
    reach: 60
    damage: $(slot-3)d12+$mod psychic
    effect: {condition: frightened, until: start of source's next turn}
  Disintegrate: {level: 6, save: dex, damage: $(3*slot-8)d6+40 force, riders: {if: target down, kills: yes}}
  Eyebite: {level: 6, duration: 1 minute, concentration: yes, again: action, save: wis, once_per_target: success, effect: {condition: unconscious, until: damaged}}
  Freezing Sphere: {level: 6, save: con, half: yes, area: 60 sphere, damage: $(slot+4)d6 cold, tags: evocation}
  Harm: {level: 6, save: con, half: yes, damage: 14d6 necrotic, drains: necrotic}
  Heal: {level: 6, heal: $(10*slot+10), cures: [blinded, poisoned]}
  Irresistible Dance:
    level: 6
    duration: 1 minute
    concentration: yes
    save: wis
    effect: {condition: charmed, attack: disadvantage, attacked: advantage, also: {save: disadvantage, if: ability dex}}
  Mass Suggestion: {level: 6, save: wis, targets: 12, effect: {condition: charmed, cannot: [action, bonus], until: damaged}}
  Sunbeam:
    level: 6
    duration: 1 minute
    concentration: yes
    again: action
    save: con
    half: yes
    area: 60 line
    damage: 6d8 radiant
    effect: {condition: blinded, until: start of source's next turn}
    tags: evocation
  Wall of Ice:
    {level: 6, concentration: yes, save: dex, half: yes, area: 100 line, damage: $(2*slot-2)d6 cold, tags: evocation}
  Wall of Thorns: {level: 6, concentration: yes, save: dex, half: yes, area: 60 line, damage: $(slot+1)d8 piercing}

  # Level 7
  Arcane Sword: {level: 7, duration: 1 minute, concentration: yes, again: bonus, hit: yes, reach: 90, damage: 4d12+$mod force, tags: evocation}
  Conjure Celestial:
    level: 7
    concentration: yes
    target: self
    effect:
      actions:
        Searing Light:
          {trigger: ends turn, target: enemy, save: dex, half: yes, area: 10 cylinder, damage: $(slot-1)d12 radiant}
        Healing Light: {trigger: ends turn, target: ally, heal: $(slot-3)d12+$mod}
  Delayed Blast Fireball:
    {level: 7, concentration: yes, save: dex, half: yes, area: 20 sphere, damage: $(slot+5)d6 fire, tags: evocation}
  Divine Word:
    level: 7
    when: bonus
    save: cha
    area: 30 emanation
    riders:
      - {if: target hp <= 20, kills: yes}
      - {if: target hp <= 30, effect: stunned}
      - {if: target hp <= 40, effect: blinded}
      - if: target type celestial or target type elemental or target type fey or target type fiend
        effect: {name: Banished, state: out}
  Finger of Death: {level: 7, save: con, half: yes, damage: 7d8+30 necrotic}
  # Its ten cubes, in a row.
  Fire Storm: {level: 7, save: dex, half: yes, area: 100 line, damage: 7d10 fire, tags: evocation}

  # Level 8
  Befuddlement: {level: 8, save: int, half: yes, damage: 10d12 psychic, effect: {cannot: cast}}
  Dominate Monster:
    level: 8
    concentration: yes
    save: wis
    riders: {save: wis, effect: {name: Dominated, condition: charmed, state: controlled, repeat_save: damaged}}
  Feeblemind: {level: 8, damage: 4d6 psychic, riders: {save: int, effect: {name: Feeblemind, cannot: cast}}}
  Holy Aura: {level: 8, duration: 1 minute, concentration: yes, target: self, effect: {aura: allies, save: advantage, attacked: disadvantage}}
  Incendiary Cloud: {level: 8, concentration: yes, save: dex, half: yes, area: 20 sphere, damage: 10d8 fire}
  Power Word Stun:
    level: 8
    if: target hp <= 150
    effect: {condition: stunned, repeat_save: end of turn, repeat: {dc: $dc, ability: con}}
  Sunburst:
    level: 8
    save: con
    half: yes
    area: 60 sphere
    damage: 12d6 radiant
    effect: {condition: blinded, repeat_save: end of turn, until: 1 minute}
    tags: evocation

  # Level 9
  # Its 700 hit points, shared among four.
  Mass Heal: {level: 9, targets: 4, heal: 175, cures: [blinded, poisoned]}
  Meteor Swarm: {level: 9, save: dex, half: yes, area: 40 sphere, damage: 20d6 fire + 20d6 bludgeoning, tags: evocation}
  Power Word Heal: {level: 9, heal: 10000, cures: [charmed, frightened, paralyzed, poisoned, stunned]}
  Power Word Kill:
    level: 9
    riders:
      - {if: target hp <= 100, kills: yes}
      - {if: not target hp <= 100, damage: 12d12 psychic}
  Weird:
    level: 9
    duration: 1 minute
    concentration: yes
    save: wis
    half: yes
    area: 30 sphere
    damage: 10d10 psychic
    effect:
      condition: frightened
      repeat_save: end of turn
      actions: {Terror: {trigger: fails save, if: [own turn, ability wis], target: self, damage: 5d10 psychic}}

  # The SRD 5.1's form of each spell that differs in what is modelled. `rules=2014` selects these.
  Acid Splash (2014): {level: 0, save: dex, targets: 2, damage: $(tier)d6 acid}
  Chill Touch (2014):
    level: 0
    hit: yes
    range: 120
    damage: $(tier)d8 necrotic
    effect: {cannot: heal, until: start of source's next turn}
    riders:
      if: target type undead
      effect: {name: Chilled, attack: disadvantage, if: target is source, until: end of source's next turn}
  Poison Spray (2014): {level: 0, save: con, reach: 10, damage: $(tier)d12 poison}
  Produce Flame (2014): {level: 0, hit: yes, range: 30, damage: $(tier)d8 fire}
  Shocking Grasp (2014):
    level: 0
    hit: yes
    reach: 5
    damage: $(tier)d8 lightning
    effect: {cannot: react, until: start of its next turn}
    tags: evocation
  Vicious Mockery (2014):
    level: 0
    save: wis
    damage: $(tier)d4 psychic
    effect: {attack: disadvantage, until: [attacks, end of its next turn]}
  Command (2014):
    level: 1
    save: wis
    targets: $slot
    if: not target type undead
    effect: {cannot: [action, bonus], until: end of its next turn}
  Cure Wounds (2014): {level: 1, heal: $(slot)d8+$mod, if: [not target type undead, not target type construct]}
  Divine Favor (2014):
    {level: 1, duration: 1 minute, when: bonus, concentration: yes, target: self, effect: {damage: 1d4 radiant, if: not spell}}
  # A paladin's feature that spends a slot.
  Divine Smite (2014):
    level: 1
    trigger: hits
    if: [melee, not spell]
    extra: $(min(slot+1, 5))d8 radiant
    riders: {if: target type fiend or target type undead, extra: 1d8 radiant}
    tags: feature
  False Life (2014): {level: 1, target: self, temp_hp: 1d4+$(5*slot-1)}
  Healing Word (2014):
    {level: 1, when: bonus, heal: $(slot)d4+$mod, if: [not target type undead, not target type construct]}
  Hideous Laughter (2014):
    level: 1
    duration: 1 minute
    concentration: yes
    save: wis
    effect: {condition: [prone, incapacitated], repeat_save: [end of turn, damaged]}
  Hunter's Mark (2014): {level: 1, when: bonus, concentration: yes, target: self, effect: {damage: 1d6, if: not spell}}
  Inflict Wounds (2014): {level: 1, hit: yes, reach: 5, damage: $(slot+2)d10 necrotic}
  Flame Blade (2014):
    {level: 2, concentration: yes, again: action, hit: yes, reach: 5, damage: $(slot/2+2)d6 fire, tags: evocation}
  Lesser Restoration (2014): {level: 2, target: ally, cures: [blinded, paralyzed, poisoned]}
  Magic Weapon (2014):
    level: 2
    tags: enchants weapon
    when: bonus
    concentration: yes
    target: ally
    effect:
      attack: +$(min(slot/2, 3))
      damage: +$(min(slot/2, 3))
      if: not spell
  # Each chance is that of the d20 that turns an attack to an image. An attack that misses the caster destroys none.
  Mirror Image (2014):
    level: 2
    duration: 1 minute
    target: self
    effect:
      - name: Last Image
        until: used
        actions: {Last Image: {trigger: is hit, if: not has second image, chance: 10/20, negates: yes}}
      - name: Second Image
        until: used
        actions: {Second Image: {trigger: is hit, if: not has first image, chance: 13/20, negates: yes}}
      - name: First Image
        until: used
        actions: {First Image: {trigger: is hit, chance: 15/20, negates: yes}}
  Spiritual Weapon (2014):
    {level: 2, duration: 1 minute, when: bonus, again: bonus, hit: yes, reach: 60, damage: $(slot/2)d8+$mod force, tags: evocation}
  Counterspell (2014):
    {level: 3, when: reaction, trigger: enemy casts, if: not tag no components, negates: yes, add: $mod}
  Mass Healing Word (2014):
    level: 3
    when: bonus
    targets: 6
    heal: $(slot-2)d4+$mod
    if: [not target type undead, not target type construct]
  Sleet Storm (2014): {level: 3, concentration: yes, save: dex, area: 40 cylinder, effect: prone}
  # `poisoned` stands for the save against poison, which whoever is immune passes.
  Stinking Cloud (2014):
    level: 3
    concentration: yes
    save: con
    area: 20 sphere
    effect: {condition: poisoned, cannot: action, until: end of its next turn}
  Wind Wall (2014):
    {level: 3, concentration: yes, save: str, half: yes, area: 50 line, damage: 3d8 bludgeoning, tags: evocation}
  Black Tentacles (2014):
    level: 4
    duration: 1 minute
    concentration: yes
    save: dex
    area: 20 cube
    damage: 3d6 bludgeoning
    effect:
      condition: restrained
      escape: $dc
      actions: {Tentacles: {trigger: starts turn, target: self, damage: 3d6 bludgeoning}}
  Blight (2014):
    level: 4
    save: con
    half: yes
    if: [not target type undead, not target type construct]
    damage: $(slot+4)d8 necrotic
  Confusion (2014):
    level: 4
    duration: 1 minute
    concentration: yes
    save: wis
    area: $(5*slot-10) sphere
    effect:
      cannot: react
      repeat_save: end of turn
      actions:
        Confused: {trigger: starts turn, target: self, chance: 80%, effect: {cannot: action, until: end of turn}}
  Faithful Hound (2014):
    level: 4
    target: self
    effect: {actions: {Hound: {trigger: starts turn, target: enemy, hit: yes, reach: 30, damage: 4d8 piercing}}}
  Ice Storm (2014):
    {level: 4, save: dex, half: yes, area: 20 cylinder, damage: $(slot-2)d8 bludgeoning + 4d6 cold, tags: evocation}
  Phantasmal Killer (2014):
    level: 4
    duration: 1 minute
    concentration: yes
    save: wis
    effect:
      condition: frightened
      repeat_save: end of turn
      actions: {Nightmare: {trigger: fails save, if: [own turn, ability wis], target: self, damage: $(slot)d10 psychic}}
  Stoneskin (2014):
    {level: 4, concentration: yes, target: ally, effect: {resist: [bludgeoning, piercing, slashing], if: not magical}}
  Arcane Hand (2014):
    {level: 5, duration: 1 minute, concentration: yes, again: bonus, hit: yes, reach: 120, damage: $(2*slot-6)d8 force, tags: evocation}
  Flame Strike (2014):
    {level: 5, save: dex, half: yes, area: 10 cylinder, damage: $(slot-1)d6 fire + 4d6 radiant, tags: evocation}
  Hold Monster (2014):
    level: 5
    duration: 1 minute
    concentration: yes
    save: wis
    targets: $(slot-4)
    if: not target type undead
    effect: {condition: paralyzed, repeat_save: end of turn}
  Mass Cure Wounds (2014):
    {level: 5, targets: 6, heal: $(slot-2)d8+$mod, if: [not target type undead, not target type construct]}
  Blade Barrier (2014):
    {level: 6, concentration: yes, save: dex, half: yes, area: 100 line, damage: 6d10 slashing, tags: evocation}
  Circle of Death (2014): {level: 6, save: con, half: yes, area: 60 sphere, damage: $(2*slot-4)d6 necrotic}
  Heal (2014): {level: 6, heal: $(10*slot+10), cures: blinded, if: [not target type undead, not target type construct]}
  # No save resists it at first, and the dancer spends its action on each later one.
  Irresistible Dance (2014):
    level: 6
    duration: 1 minute
    concentration: yes
    effect:
      condition: charmed
      cannot: action
      attack: disadvantage
      attacked: advantage
      also: {save: disadvantage, if: ability dex}
      repeat_save: end of turn
      repeat: {dc: $dc, ability: wis}
  Arcane Sword (2014): {level: 7, duration: 1 minute, concentration: yes, again: bonus, hit: yes, reach: 60, damage: 3d10 force, tags: evocation}
  Mass Heal (2014):
    {level: 9, targets: 4, heal: 175, cures: blinded, if: [not target type undead, not target type construct]}
  Power Word Kill (2014): {level: 9, riders: {if: target hp <= 100, kills: yes}}
  Weird (2014):
    level: 9
    duration: 1 minute
    concentration: yes
    save: wis
    area: 30 sphere
    effect:
      condition: frightened
      repeat_save: end of turn
      actions: {Terror: {trigger: fails save, if: [own turn, ability wis], target: self, damage: 4d10 psychic}}
  Color Spray (2014): {level: 1, unmodelled: yes}
  Conjure Animals (2014): {level: 3, unmodelled: yes}
  Conjure Woodland Beings (2014): {level: 4, unmodelled: yes}
  Contagion (2014): {level: 5, unmodelled: yes}
  Plane Shift (2014): {level: 7, unmodelled: yes, save: cha}
  Ray of Enfeeblement (2014): {level: 2, unmodelled: yes}
  Sleep (2014): {level: 1, unmodelled: yes}
  Telekinesis (2014): {level: 5, unmodelled: yes}
  Conjure Celestial (2014): {level: 7, harmless: yes}
  Conjure Elemental (2014): {level: 5, harmless: yes}
  Conjure Fey (2014): {level: 6, harmless: yes}
  Conjure Minor Elementals (2014): {level: 4, harmless: yes}

  # These can change a fight in ways that the format does not hold. Replies name them.
  Animal Shapes: {level: 8, unmodelled: yes}
  Animate Objects: {level: 5, unmodelled: yes}
  Antilife Shell: {level: 5, unmodelled: yes}
  Antimagic Field: {level: 8, unmodelled: yes}
  Aura of Life: {level: 4, unmodelled: yes}
  Barkskin: {level: 2, unmodelled: yes}
  Beacon of Hope: {level: 3, unmodelled: yes}
  Blink: {level: 3, unmodelled: yes}
  Calm Emotions: {level: 2, unmodelled: yes, save: cha}
  Darkness: {level: 2, unmodelled: yes}
  Dispel Evil and Good: {level: 5, unmodelled: yes}
  Dragon's Breath: {level: 2, unmodelled: yes}
  Earthquake: {level: 8, unmodelled: yes}
  Find Steed: {level: 2, unmodelled: yes}
  Flesh to Stone: {level: 6, unmodelled: yes, save: con}
  Fog Cloud: {level: 1, unmodelled: yes}
  Forcecage: {level: 7, unmodelled: yes, save: cha}
  Foresight: {level: 9, unmodelled: yes}
  Freedom of Movement: {level: 4, unmodelled: yes}
  Gate: {level: 9, unmodelled: yes}
  Giant Insect: {level: 4, unmodelled: yes}
  Globe of Invulnerability: {level: 6, unmodelled: yes}
  Haste: {level: 3, unmodelled: yes}
  Heat Metal: {level: 2, unmodelled: yes, save: con}
  Maze: {level: 8, unmodelled: yes}
  Phantasmal Force: {level: 2, unmodelled: yes, save: int}
  Polymorph: {level: 4, unmodelled: yes, save: wis}
  Prismatic Spray: {level: 7, unmodelled: yes}
  Prismatic Wall: {level: 9, unmodelled: yes}
  Protection from Energy: {level: 3, unmodelled: yes}
  Resistance: {level: 0, unmodelled: yes}
  Reverse Gravity: {level: 7, unmodelled: yes, save: dex}
  Revivify: {level: 3, unmodelled: yes}
  Shillelagh: {level: 0, unmodelled: yes}
  Shapechange: {level: 9, unmodelled: yes}
  Silence: {level: 2, unmodelled: yes}
  Spare the Dying: {level: 0, unmodelled: yes}
  Spike Growth: {level: 2, unmodelled: yes}
  Storm of Vengeance: {level: 9, unmodelled: yes}
  Summon Dragon: {level: 5, unmodelled: yes}
  Time Stop: {level: 9, unmodelled: yes}
  True Polymorph: {level: 9, unmodelled: yes, save: wis}
  True Strike: {level: 0, unmodelled: yes}
  Tsunami: {level: 8, unmodelled: yes}
  Wall of Force: {level: 5, unmodelled: yes}
  Wall of Stone: {level: 5, unmodelled: yes}
  Warding Bond: {level: 2, unmodelled: yes}
  Wish: {level: 9, unmodelled: yes}

  # These change no fight: they take too long to cast, move creatures, serve an escape or are already in an AC.
  Alarm: {level: 1, harmless: yes}
  Alter Self: {level: 2, harmless: yes}
  Animal Messenger: {level: 2, harmless: yes}
  Animate Dead: {level: 3, harmless: yes}
  Antipathy/Sympathy: {level: 8, harmless: yes}
  Arcane Eye: {level: 4, harmless: yes}
  Arcane Lock: {level: 2, harmless: yes}
  Arcanist's Magic Aura: {level: 2, harmless: yes}
  Astral Projection: {level: 9, harmless: yes}
  Augury: {level: 2, harmless: yes}
  Awaken: {level: 5, harmless: yes}
  Clairvoyance: {level: 3, harmless: yes}
  Clone: {level: 8, harmless: yes}
  Commune: {level: 5, harmless: yes}
  Commune with Nature: {level: 5, harmless: yes}
  Comprehend Languages: {level: 1, harmless: yes}
  Contact Other Plane: {level: 5, harmless: yes}
  Contingency: {level: 6, harmless: yes}
  Continual Flame: {level: 2, harmless: yes}
  Control Water: {level: 4, harmless: yes}
  Control Weather: {level: 8, harmless: yes}
  Create Food and Water: {level: 3, harmless: yes}
  Create or Destroy Water: {level: 1, harmless: yes}
  Create Undead: {level: 6, harmless: yes}
  Creation: {level: 5, harmless: yes}
  Dancing Lights: {level: 0, harmless: yes}
  Darkvision: {level: 2, harmless: yes}
  Daylight: {level: 3, harmless: yes}
  Demiplane: {level: 8, harmless: yes}
  Detect Evil and Good: {level: 1, harmless: yes}
  Detect Magic: {level: 1, harmless: yes}
  Detect Poison and Disease: {level: 1, harmless: yes}
  Detect Thoughts: {level: 2, harmless: yes, save: wis}
  Dimension Door: {level: 4, harmless: yes}
  Disguise Self: {level: 1, harmless: yes}
  Divination: {level: 4, harmless: yes}
  Dream: {level: 5, harmless: yes}
  Druidcraft: {level: 0, harmless: yes}
  Elementalism: {level: 0, harmless: yes}
  Enhance Ability: {level: 2, harmless: yes}
  Enthrall: {level: 2, harmless: yes, save: wis}
  Etherealness: {level: 7, harmless: yes}
  Expeditious Retreat: {level: 1, harmless: yes}
  Fabricate: {level: 4, harmless: yes}
  Feather Fall: {level: 1, harmless: yes}
  Find Familiar: {level: 1, harmless: yes}
  Find the Path: {level: 6, harmless: yes}
  Find Traps: {level: 2, harmless: yes}
  Floating Disk: {level: 1, harmless: yes}
  Fly: {level: 3, harmless: yes}
  Forbiddance: {level: 6, harmless: yes}
  Gaseous Form: {level: 3, harmless: yes}
  Geas: {level: 5, harmless: yes, save: wis}
  Gentle Repose: {level: 2, harmless: yes}
  Glibness: {level: 8, harmless: yes}
  Glyph of Warding: {level: 3, harmless: yes}
  Goodberry: {level: 1, harmless: yes}
  Guards and Wards: {level: 6, harmless: yes}
  Guidance: {level: 0, harmless: yes, effect: {check: +1d4}}
  Gust of Wind: {level: 2, harmless: yes, save: str}
  Hallow: {level: 5, harmless: yes}
  Hallucinatory Terrain: {level: 4, harmless: yes}
  Heroes' Feast: {level: 6, harmless: yes}
  Identify: {level: 1, harmless: yes}
  Illusory Script: {level: 1, harmless: yes}
  Imprisonment: {level: 9, harmless: yes, save: wis}
  Instant Summons: {level: 6, harmless: yes}
  Jump: {level: 1, harmless: yes}
  Knock: {level: 2, harmless: yes}
  Legend Lore: {level: 5, harmless: yes}
  Levitate: {level: 2, harmless: yes, save: con}
  Light: {level: 0, harmless: yes}
  Locate Animals or Plants: {level: 2, harmless: yes}
  Locate Creature: {level: 4, harmless: yes}
  Locate Object: {level: 2, harmless: yes}
  Longstrider: {level: 1, harmless: yes}
  Mage Armor: {level: 1, harmless: yes}
  Mage Hand: {level: 0, harmless: yes}
  Magic Circle: {level: 3, harmless: yes}
  Magic Jar: {level: 6, harmless: yes, save: cha}
  Magic Mouth: {level: 2, harmless: yes}
  Magnificent Mansion: {level: 7, harmless: yes}
  Major Image: {level: 3, harmless: yes}
  Meld into Stone: {level: 3, harmless: yes}
  Mending: {level: 0, harmless: yes}
  Message: {level: 0, harmless: yes}
  Mind Blank: {level: 8, harmless: yes}
  Minor Illusion: {level: 0, harmless: yes}
  Mirage Arcane: {level: 7, harmless: yes}
  Mislead: {level: 5, harmless: yes}
  Misty Step: {level: 2, harmless: yes}
  Modify Memory: {level: 5, harmless: yes, save: wis}
  Move Earth: {level: 6, harmless: yes}
  Nondetection: {level: 3, harmless: yes}
  Passwall: {level: 5, harmless: yes}
  Pass without Trace: {level: 2, harmless: yes}
  Phantom Steed: {level: 3, harmless: yes}
  Planar Ally: {level: 6, harmless: yes}
  Planar Binding: {level: 5, harmless: yes, save: cha}
  Plane Shift: {level: 7, harmless: yes}
  Plant Growth: {level: 3, harmless: yes}
  Prayer of Healing: {level: 2, harmless: yes}
  Prestidigitation: {level: 0, harmless: yes}
  Private Sanctum: {level: 4, harmless: yes}
  Programmed Illusion: {level: 6, harmless: yes}
  Project Image: {level: 7, harmless: yes}
  Purify Food and Drink: {level: 1, harmless: yes}
  Raise Dead: {level: 5, harmless: yes}
  Regenerate: {level: 7, harmless: yes}
  Reincarnate: {level: 5, harmless: yes}
  Remove Curse: {level: 3, harmless: yes}
  Resurrection: {level: 7, harmless: yes}
  Rope Trick: {level: 2, harmless: yes}
  Scrying: {level: 5, harmless: yes, save: wis}
  Secret Chest: {level: 4, harmless: yes}
  See Invisibility: {level: 2, harmless: yes}
  Seeming: {level: 5, harmless: yes, save: cha}
  Sending: {level: 3, harmless: yes}
  Sequester: {level: 7, harmless: yes}
  Silent Image: {level: 1, harmless: yes}
  Simulacrum: {level: 7, harmless: yes}
  Speak with Animals: {level: 1, harmless: yes}
  Speak with Dead: {level: 3, harmless: yes}
  Speak with Plants: {level: 3, harmless: yes}
  Spider Climb: {level: 2, harmless: yes}
  Stone Shape: {level: 4, harmless: yes}
  Symbol: {level: 7, harmless: yes}
  Telepathic Bond: {level: 5, harmless: yes}
  Teleport: {level: 7, harmless: yes}
  Teleportation Circle: {level: 5, harmless: yes}
  Thaumaturgy: {level: 0, harmless: yes}
  Tiny Hut: {level: 3, harmless: yes}
  Tongues: {level: 3, harmless: yes}
  Transport via Plants: {level: 6, harmless: yes}
  Tree Stride: {level: 5, harmless: yes}
  True Resurrection: {level: 9, harmless: yes}
  True Seeing: {level: 6, harmless: yes}
  Unseen Servant: {level: 1, harmless: yes}
  Water Breathing: {level: 3, harmless: yes}
  Water Walk: {level: 3, harmless: yes}
  Wind Walk: {level: 6, harmless: yes}
  Word of Recall: {level: 6, harmless: yes}
  Zone of Truth: {level: 2, harmless: yes, save: cha}
