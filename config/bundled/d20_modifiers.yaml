# The named modifiers of a d20 roll, by the keyword that the vocabulary rewrites each to.
#   spell: the spell whose `effect` gives the amount, and the roll types that it applies to
#   rolls: otherwise, the roll types that it applies to
#   notation: the dice modifier that it puts on the d20
#   effect: what it does to a saving throw, as a `RollEffect`; `effect_2014` replaces it in those rules
#   single_use: present if one roll spends it
modifiers:
  bless: {title: Bless, spell: bless}
  bane: {title: Bane, spell: bane}
  guidance: {title: Guidance, spell: guidance}
  ea: {title: Elven Accuracy, rolls: [attack]}
  halfling: {title: Halfling Luck, rolls: [attack, save, check], notation: ro1, effect: lucky}
  reliable: {title: Reliable Talent, rolls: [check], notation: mi10}
  inspiration:
    {title: Heroic Inspiration, rolls: [attack, save, check], effect: reroll, effect_2014: advantage, single_use: yes}

# The words that state a line's roll type, in order of precedence. A skill's name also states `check`.
roll_words:
  save: [save, saves, saving, concentration]
  attack: [attack, attacks, ac]
  check: [check, ability]
