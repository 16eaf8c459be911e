# The classes of the SRD 5.2.1 with its subclasses (CC-BY-4.0; `about` gives the attribution).
# docs/characters.md gives the format. Bare levels are dealt out in the order of this file.
#
# Scores are the SRD's standard array for the class, with a background's +2 and +1. Gear is the starting
# equipment, and from levels 5 and 11 what the SRD's starting money at those levels buys.
version: 1
classes:
  Fighter:
    subclass: Champion
    hit_die: 10
    abilities: {str: 17, dex: 14, con: 14, int: 8, wis: 10, cha: 12}
    increases: [str, con, wis]
    increases_at: [4, 6, 8, 12, 14, 16, 19]
    saves: [str, con]
    armor: {1: 17, 5: 18, 11: 19}  # chain mail, splint and plate, with the Defense style
    line: front
    actions:
      Greatsword: {weapon: greatsword, mastery: yes}
      Javelin: {weapon: javelin, ability: str}
    multiattack: {5: [2 Greatsword, 2 Javelin], 11: [3 Greatsword, 3 Javelin], 20: [4 Greatsword, 4 Javelin]}
    initiative_die: {3: adv}
    features:
      1: Second Wind
      2: Action Surge
      3: Improved Critical
      7: Great Weapon Fighting
      9: Indomitable
      10: Heroic Warrior
      13: Studied Attacks
      18: Survivor
    unmodelled: {9: Tactical Master}

  Cleric:
    subclass: Life Domain
    hit_die: 8
    abilities: {str: 14, dex: 8, con: 14, int: 10, wis: 17, cha: 12}
    increases: [wis, con, str]
    saves: [wis, cha]
    armor: {1: 18, 5: 19, 11: 20}  # a Protector's chain mail, splint and plate, with a shield
    line: front
    actions: {Mace: {weapon: mace}}
    casts_with: wis
    slots: wizard
    spells:
      1: [sacred flame, guiding bolt, bless, healing word, cure wounds]
      3:
        spiritual weapon: slots
        hold person: slots
        # Disciple of Life, and from level 17 Supreme Healing.
        healing word: {heal: {3: $(2*slot)d4+$(mod+2+slot), 17: $(9*slot+mod+2)}}
        cure wounds: {heal: {3: $(2*slot)d8+$(mod+2+slot), 17: $(17*slot+mod+2)}}
        healing word (2014): {heal: {3: $(slot)d4+$(mod+2+slot), 17: $(5*slot+mod+2)}}
        cure wounds (2014): {heal: {3: $(slot)d8+$(mod+2+slot), 17: $(9*slot+mod+2)}}
      5:
        spirit guardians: slots
        mass healing word: {heal: {5: $(slot-1)d4+$(mod+2+slot), 17: $(5*slot+mod-2)}}
        mass healing word (2014): {heal: {5: $(slot-2)d4+$(mod+2+slot), 17: $(5*slot+mod-6)}}
      7: {sacred flame: {damage: $(tier)d8+$mod radiant}}  # Potent Spellcasting
      9:
        flame strike: slots
        mass cure wounds: {heal: {9: $(slot)d8+$(mod+2+slot), 17: $(9*slot+mod+2)}}
        mass cure wounds (2014): {heal: {9: $(slot-2)d8+$(mod+2+slot), 17: $(9*slot+mod-14)}}
      11: [harm, heal]
      13: fire storm
      17: mass heal
    features:
      2: Channel Divinity
      10: Divine Intervention
    unmodelled: {3: Preserve Life, 6: Blessed Healer, 14: Improved Blessed Strikes, 20: Greater Divine Intervention}

  Rogue:
    subclass: Thief
    hit_die: 8
    abilities: {str: 12, dex: 17, con: 14, int: 14, wis: 10, cha: 8}
    increases: [dex, con, wis]
    increases_at: [4, 8, 10, 12, 16, 19]
    saves: {1: [dex, int], 15: [wis, cha]}
    armor: {1: 11 + dex, 5: 12 + dex}  # leather, studded leather
    line: front
    actions:
      Shortsword: {weapon: shortsword, mastery: yes}
      Offhand: {weapon: {1: dagger, 5: scimitar}, offhand: yes, when: multiattack}  # the Nick mastery
      Shortbow: {weapon: shortbow}
    multiattack: Shortsword, Offhand
    once: Sneak Attack
    features:
      1: Sneak Attack
      3: Steady Aim
      5: Uncanny Dodge
      7: Evasion
      17: Thief's Reflexes
      18: Elusive
      20: Stroke of Luck
    unmodelled: {5: Cunning Strike}

  Wizard:
    subclass: Evoker
    hit_die: 6
    abilities: {str: 8, dex: 12, con: 14, int: 17, wis: 14, cha: 10}
    increases: [int, con, dex]
    saves: [int, wis]
    armor: 13 + dex  # Mage Armor
    slots_spent: 1
    line: back
    casts_with: int
    slots:
      1: [2]
      2: [3]
      3: [4, 2]
      4: [4, 3]
      5: [4, 3, 2]
      6: [4, 3, 3]
      7: [4, 3, 3, 1]
      8: [4, 3, 3, 2]
      9: [4, 3, 3, 3, 1]
      10: [4, 3, 3, 3, 2]
      11: [4, 3, 3, 3, 2, 1]
      13: [4, 3, 3, 3, 2, 1, 1]
      15: [4, 3, 3, 3, 2, 1, 1, 1]
      17: [4, 3, 3, 3, 2, 1, 1, 1, 1]
      18: [4, 3, 3, 3, 3, 1, 1, 1, 1]
      19: [4, 3, 3, 3, 3, 2, 1, 1, 1]
      20: [4, 3, 3, 3, 3, 2, 2, 1, 1]
    spells:
      1: [fire bolt, magic missile, burning hands, sleep, shield]
      3:
        scorching ray: slots
        web: slots
        fire bolt: {riders: {trigger: misses, damage: ($(tier)d10/2) fire}}  # Potent Cantrip
      5: [fireball, slow, counterspell]
      9: [cone of cold, hold monster]
      11: [disintegrate, chain lightning]
      13: finger of death
      17: meteor swarm
    features:
      1: Arcane Recovery
      10: Empowered Evocation
      18: Spell Mastery
      20: Signature Spells
    unmodelled: {14: Overchannel}

  Barbarian:
    subclass: Path of the Berserker
    hit_die: 12
    abilities: {str: 17, dex: 14, con: 14, int: 10, wis: 12, cha: 8}
    increases: [str, con, dex]
    ability_bonuses: {20: {str: 4, con: 4}}
    saves: [str, con]
    armor: {1: 10 + dex + con, 5: 16, 11: 17, 20: 10 + dex + con}  # none, scale mail, half plate, none
    line: front
    numbers: {rage_damage: {1: 2, 9: 3, 16: 4}}
    actions:
      Greataxe: {weapon: greataxe, mastery: yes}
      Handaxe: {weapon: handaxe}
    multiattack: {5: [2 Greataxe, 2 Handaxe]}
    initiative_die: {7: adv}
    once: Frenzy
    features:
      1: Rage
      2: [Danger Sense, Reckless Attack]
      3: Frenzy
      6: Mindless Rage
      10: Retaliation
      11: Relentless Rage
      14: Intimidating Presence
      15: Persistent Rage
    unmodelled: {9: Brutal Strike, 18: Indomitable Might}

  Bard:
    subclass: College of Lore
    hit_die: 8
    abilities: {str: 8, dex: 14, con: 13, int: 13, wis: 10, cha: 17}
    increases: [cha, con, dex]
    saves: [dex, cha]
    armor: {1: 11 + dex, 5: 12 + dex}  # leather, studded leather
    line: back
    numbers: {bardic_die: {1: 6, 5: 8, 10: 10, 15: 12}}
    casts_with: cha
    slots: wizard
    spells:
      1: [vicious mockery, starry wisp, dissonant whispers, faerie fire, healing word]
      3: [shatter, hold person]
      5: slow
      6: [fireball, counterspell]  # Magical Discoveries
      9: [hold monster, mass cure wounds]
      10: cone of cold  # Magical Secrets, from here on
      11: disintegrate
      13: finger of death
      17: power word kill
    features:
      1: Bardic Inspiration
      3: Cutting Words
      14: Peerless Skill
      18: Superior Inspiration
    unmodelled: {7: Countercharm, 20: Words of Creation}

  Druid:
    subclass: Circle of the Land
    hit_die: 8
    abilities: {str: 8, dex: 12, con: 15, int: 13, wis: 17, cha: 10}
    increases: [wis, con, dex]
    saves: [int, wis]
    armor: {1: 13 + dex, 5: 17, 11: 18}  # a Warden's leather, scale mail and half plate, with a shield
    line: back
    casts_with: wis
    slots: wizard
    spells:
      1: [produce flame, ice knife, entangle, healing word, cure wounds]
      3: [fire bolt, moonbeam]  # The land is arid.
      5: [fireball, conjure animals]
      7: {blight: slots, fire bolt: {damage: $(tier)d10+$mod fire}}  # Potent Spellcasting
      9: [cone of cold, mass cure wounds]
      11: [sunbeam, heal]
      13: fire storm
      15: sunburst
    features:
      3: Land's Aid
      6: Natural Recovery
      10: Nature's Ward
    unmodelled: {2: Wild Shape, 14: Nature's Sanctuary}

  Monk:
    subclass: Warrior of the Open Hand
    hit_die: 8
    abilities: {str: 12, dex: 17, con: 14, int: 10, wis: 14, cha: 8}
    increases: [dex, con, wis]
    ability_bonuses: {20: {dex: 4, wis: 4}}
    saves: {1: [str, dex], 14: [con, int, wis, cha]}
    armor: 10 + dex + wis
    line: front
    numbers: {martial_die: {1: 6, 5: 8, 11: 10, 17: 12}}
    actions:
      Spear: {weapon: spear, ability: dex, dice: {1: 1d8, 11: 1d$martial_die}}  # in two hands
      Empowered Strike: {6: {hit: +$(prof+dex+items), damage: 1d$martial_die+$(dex+items) force, tags: magical}}
    multiattack: {5: 2 Spear, 6: [2 Empowered Strike, 2 Spear]}
    features:
      1: Martial Arts
      2: [Flurry of Blows, Uncanny Metabolism]
      3: Deflect Attacks
      5: Stunning Strike
      6: Wholeness of Body
      7: Evasion
      10: Self-Restoration
      14: Disciplined Survivor
      15: Perfect Focus
      17: Quivering Palm
      18: Superior Defense

  Paladin:
    subclass: Oath of Devotion
    hit_die: 10
    abilities: {str: 17, dex: 10, con: 14, int: 8, wis: 12, cha: 14}
    increases: [str, con, cha]
    saves: [wis, cha]
    armor: {1: 18, 2: 19, 5: 20, 11: 21}  # chain mail, splint and plate, with a shield and the Defense style
    line: front
    actions:
      Longsword: {weapon: longsword, mastery: yes}
      Javelin: {weapon: javelin, ability: str}
    multiattack: {5: [2 Longsword, 2 Javelin]}
    casts_with: cha
    slots:
      1: [2]
      3: [3]
      5: [4, 2]
      7: [4, 3]
      9: [4, 3, 2]
      11: [4, 3, 3]
      13: [4, 3, 3, 1]
      15: [4, 3, 3, 2]
      17: [4, 3, 3, 3, 1]
      19: [4, 3, 3, 3, 2]
    spells:
      1: [divine smite, bless]
      17: flame strike
    features:
      1: Lay On Hands
      2: Paladin's Smite
      3: Sacred Weapon
      6: Aura of Protection
      11: Radiant Strikes
      20: Holy Nimbus
    unmodelled: {5: Faithful Steed, 9: Abjure Foes, 14: Restoring Touch, 15: Smite of Protection}

  Ranger:
    subclass: Hunter
    hit_die: 10
    abilities: {str: 12, dex: 17, con: 14, int: 8, wis: 14, cha: 10}
    increases: [dex, con, wis]
    saves: [str, dex]
    armor: 12 + dex  # studded leather
    line: back
    actions: {Longbow: {weapon: longbow}}
    multiattack: {5: 2 Longbow}
    casts_with: wis
    slots: paladin
    spells:
      1:
        cure wounds: slots
        hunter's mark: {uses: {1: 2, 5: 3, 9: 4, 13: 5, 17: 6}}  # Favored Enemy
        hunter's mark (2014): slots
      9: conjure animals
      20: {hunter's mark: {effect: {damage: 1d10 force}}}  # Foe Slayer
    once: Colossus Slayer
    features:
      2: Archery
      3: Colossus Slayer
      7: Multiattack Defense
      13: Relentless Hunter
      14: Nature's Veil
      15: Superior Hunter's Defense
      17: Precise Hunter
    unmodelled: {10: Tireless, 11: Superior Hunter's Prey}

  Sorcerer:
    subclass: Draconic Sorcery
    hit_die: 6
    hp_per_level: {3: 1}  # Draconic Resilience
    abilities: {str: 10, dex: 14, con: 14, int: 8, wis: 12, cha: 17}
    increases: [cha, con, dex]
    saves: [con, cha]
    armor: {1: 13 + dex, 3: 10 + dex + cha}  # Mage Armor, then scales
    slots_spent: {1: 1, 3: 0}
    line: back
    casts_with: cha
    slots: wizard
    spells:
      1: [fire bolt, sorcerous burst, chromatic orb, shield]
      2: burning hands
      3: [scorching ray, hold person]
      5: [fireball, slow, counterspell]
      9: [cone of cold, hold monster]
      11: [disintegrate, chain lightning]
      13: finger of death
      17: meteor swarm
    features:
      1: Innate Sorcery
      2: Quickened Spell
      5: Sorcerous Restoration
      6: Elemental Affinity
    unmodelled: {2: [Font of Magic, other Metamagic], 14: Dragon Wings, 18: Dragon Companion, 20: Arcane Apotheosis}

  Warlock:
    subclass: Fiend Patron
    hit_die: 8
    abilities: {str: 8, dex: 14, con: 14, int: 12, wis: 10, cha: 17}
    increases: [cha, con, dex]
    saves: [wis, cha]
    armor: {1: 11 + dex, 2: 13 + dex}  # leather, then Armor of Shadows
    line: back
    casts_with: cha
    slots:
      1: [1]
      2: [2]
      3: [0, 2]
      5: [0, 0, 2]
      7: [0, 0, 0, 2]
      9: [0, 0, 0, 0, 2]
      11: [0, 0, 0, 0, 3]
      17: [0, 0, 0, 0, 4]
    spellcasting: {rest: short}
    spells:
      1: [eldritch blast, hex, hellish rebuke]
      2: {eldritch blast: {damage: 1d10+$mod force}}  # Agonizing Blast
      3: [scorching ray, hold person]
      5: [fireball, counterspell]
      9: hold monster
      11: {circle of death: {uses: 1}}  # Mystic Arcanum, from here on
      13: {finger of death: {uses: 1}}
      15: {befuddlement: {uses: 1}}
      17: {power word kill: {uses: 1}}
    features:
      1: Eldritch Mind
      2: Magical Cunning
      3: Dark One's Blessing
      6: Dark One's Own Luck
      10: Fiendish Resilience
      14: Hurl Through Hell
