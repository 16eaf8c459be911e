# What the clauses of a stat block mean, in the format of docs/creatures.md.
#
# A sentence is read clause by clause, the longest match first, and counts as understood only if nothing is left.
# It is in lower case by then, the monster is `@`, feet are `ft`, and "7 (1d8 + 3) fire damage" is `<1d8+3[fire]>`.
#
#   says      Regular expressions. `~name` stands for one of the `words`.
#   step      A change of place: see ActionDraft.
#   action    Keys for the whole action.      outcome   Keys for the hit, failed save or rider that is being read.
#   effect    Keys for the lasting effect.    trait     Keys for a trait with the passage's name.
#   creature  Keys for the monster.
#
# In those keys `{name}` is what the group of that name matched, and `{title}` is the passage's name.

words:
  n: '[0-9]{1,4}'
  roll: '<[^>]+>'
  damage: '(?P<damage><[^>]+>(?:,? (?:plus|and) <[^>]+>(?! if the attack roll))*)'
  extra: '(?P<extra><[^>]+>)'
  type: '(?:acid|bludgeoning|cold|fire|force|lightning|necrotic|piercing|poison|psychic|radiant|slashing|thunder)'
  types: '(?P<types>~type(?:,? (?:or |and )?~type)*)'
  ability: '(?:strength|dexterity|constitution|intelligence|wisdom|charisma)'
  size: '(?:tiny|small|medium|large|huge|gargantuan)'
  condition: '(?:blinded|charmed|deafened|frightened|incapacitated|paralyzed|petrified|poisoned|restrained|stunned|unconscious)'
  conditions: '(?P<conditions>~condition(?:,? (?:and )?~condition)*)'
  kind: '(?:aberration|beast|celestial|construct|dragon|elemental|fey|fiend|giant|humanoid|monstrosity|ooze|plant|undead)'
  count: '(?:an?|one|two|three|four|five|six|seven|eight|nine|ten|[0-9]+)'
  held: '(?:~condition|grappled|swallowed|cursed|engulfed|wounded)'
  target: '(?:(?:the|an?|that|each|any) (?:~held )?(?:target|creature)|it)'
  its: '(?:its|(?:the|that) (?:target|creature)''s)'
  self: '(?:@|it)'
  save: '(?:saving throw|save)'
  seen: '(?: (?:that )?(?:@|it) can see)?'
  of_self: '(?: of (?:@|it|itself))?'
  ends_itself: '(?:,? ending the (?:effect|\w+ condition)(?: on itself)?(?: early)? (?:on a success|with a successful save))?'
  name: '(?!its )[a-z][a-z''-]*(?: (?!and\b|or\b|attack|on\b|against)[a-z][a-z''-]*){0,3}'
  plain_word: '(?!(?:if|when|while|unless|until|once|twice|only|each|per|at|to|or|two|three)\b)[a-z''-]+'
  speed: '(?:half )?its (?:\w+ )?speed(?: or \w+ speed)?'
  inert: '(?:unless @ (?:has the incapacitated condition|is incapacitated)|(?:while|provided) ~self doesn''t have the incapacitated condition)'

phrases:
  # Attacks.
  - says:
      - '(?P<kind>melee or ranged|melee|ranged)(?: weapon)? attack(?: roll)?: ?(?P<hit>[-+] ?~n)(?: to hit)?'
    action: {hit: '{hit}'}
  - says: ['(?:melee or ranged|melee|ranged) spell attack(?: roll)?: ?(?P<hit>[-+] ?~n)(?: to hit)?']
    action: {hit: '{hit}', tags: magical}
  - says: ['(?:reach:? |(?<=to hit, ))(?P<feet>[1-9][0-9]{0,2}) ?ft']
    action: {reach: '{feet}'}
  - says: ['reach 0 ft']
    action: {reach: '5'}
  - says: ['(?:or |and )?ranged? (?P<feet>~n)(?: ?ft)?(?:/~n)? ?ft']
    action: {range: '{feet}'}
  - says: ['\(with advantage if the target is grappled by @\)', '@ can \w+ only the grappled creature and has advantage on attack rolls to do so']
    action: {tags: '{tag}'}
    trait: {attack: advantage, if: ['tag {tag}', target has my grappled]}
  - says: ['\(with advantage if the target doesn''t have all its hit points\)']
    action: {tags: '{tag}'}
    trait: {attack: advantage, if: ['tag {tag}', target hurt]}
  - says: ['\(with advantage during the first round of each combat\)']
    action: {tags: '{tag}'}
    trait: {attack: advantage, if: ['tag {tag}', round <= 1]}

  # Whom it reaches.
  - says: ['(?:@ targets )?one (?P<size>~size) or smaller (?:creature|target)~seen']
    action: {if: 'target size <= {size}'}
  - says: ['(?:@ targets )?one (?P<condition>prone|frightened|incapacitated) (?:creature|target)~seen']
    action: {if: 'target has {condition}'}
  - says: ['(?:@ targets )?one (?P<kind>~kind)(?: that)?~seen']
    action: {if: 'target type {kind}'}
  - says: ['that has the (?P<condition>prone|~condition) condition']
    action: {if: 'target has {condition}'}
  - says: ['(?P<condition>grappled|charmed) by @', '(?:target|creature) it is grappling']
    action: {if: 'target has my {condition:grappled}'}
  - says: ['each creature grappled by @', '@ slams creatures grappled by it into each other or a solid surface']
    action: {if: target has my grappled, targets: '10'}
  - says: ['not grappled by @']
    action: {if: not target has my grappled}
  - says: ['that is charmed or grappled by @']
    action: {if: target has my charmed or target has my grappled}
  - says:
      - 'that is willing or that has the grappled, incapacitated, or restrained condition'
      - 'one willing creature, or a creature that is grappled by @, incapacitated, or restrained'
    action: {if: target has grappled or target has incapacitated or target has restrained}
  - says: ['that has 0 hit points(?: and is still alive)?']
    action: {if: target down}
  - says: ['within (?P<feet>5|10) ft~of_self~seen']
    action: {reach: '{feet}'}
  - says: ['within (?P<feet>(?!5 |10 )~n) ft~of_self~seen']
    action: {range: '{feet}'}
  - says: ['in @''s space']
    action: {reach: '5'}
  - says:
      - '(?:@ (?:[a-z]+ly )?(?!(?:is|has|takes|spends|expends)\b)[a-z]+s (?:~plain_word,? ){0,8}?)?(?:in )?an? (?:~n-foot-wide,? )?(?P<feet>~n)[- ](?:foot|ft)(?:[- ]long(?:,? ~n-foot[- ]wide)?|-radius(?:, ~n-foot-(?:high|tall))?)?[- ](?P<shape>cone|line|sphere|cylinder|cube|emanation)(?: of [a-z]+(?: (?!and|must|that)[a-z]+)?)?(?: that is ~n ft wide)?'
      - '@ (?:exhales|breathes|spits) (?:[a-z-]+ ){0,3}?(?:in )?a (?P<shape>line)(?: of \w+)? that is (?P<feet>~n) ft long and ~n ft wide'
    action: {area: '{feet} {shape}'}
  - says: ['(?:each|every|any) (?:other |living )?(?:creature|enemy)(?: of @''s choice)?(?: that is)? within (?P<feet>~n) ft(?: of (?:@|it|the space it left))?(?: and aware of it)?', 'each creature of its choice in a (?P<feet>~n)-foot radius']
    action: {area: '{feet} emanation', target: enemy}
  - says: ['@ (?:hurls|spits) [a-z -]+ at a point it can see within ~n ft(?: of it)?']
    action: {target: enemy}
  - says: ['each creature within (?P<feet>~n) ft of (?:that point|the flash)']
    action: {area: '{feet} sphere'}
  - says: ['an? (?P<feet>~n)-foot-radius cloud of [a-z ]+ extends out from @']
    action: {area: '{feet} emanation'}
  - says: ['@ targets one or more creatures it can see within (?P<feet>~n) ft of it']
    action: {area: '{feet} emanation'}
  - says: ['@ magically creates (?P<count>~count) bolts of lightning, each of which can strike a target @ can see within ~n ft of it']
    action: {times: '{count}'}
  - says: ['@ kisses a creature charmed by it or a willing creature']
    action: {if: target has my charmed}
  - says: ['each non-(?P<kind>~kind) creature within (?P<feet>~n) ft~of_self']
    action: {area: '{feet} emanation', if: 'not target type {kind}'}
  - says: ['each humanoid and giant']
    action: {if: target type humanoid or target type giant}
  - says: ['(?:that|and(?: that)?) isn''t an? (?P<kind>~kind)']
    action: {if: 'not target type {kind}'}
  - says: ['each creature in @''s (?:destination )?space', 'each creature whose space @ enters(?: is targeted once by the following effect| for the first time during this move)?']
    action: {area: 'yes', reach: '5'}

  # Saves, and what hangs on them.
  - says:
      - '(?P<ability>~ability) saving throw: dc (?P<dc>~n)'
      - '(?:must (?:then )?|to )?(?:succeed on|make(?: on)?|makes) an? dc (?P<dc>~n) (?P<ability>~ability) ~save(?: against (?:this magic|disease|poison|being (?:magically )?\w+))?(?:,? or(?! half))?'
    step: save
    outcome: {dc: '{dc}', save: '{ability}'}
  - says: ['(?:first )?failure:', 'otherwise, a creature that fails the save']
    step: failure section
  - says: ['on a (?:failed ~save|failure|fail)', 'if the ~save fails,']
    step: failure
  - says:
      - 'failure by (?P<margin>~n) or more:(?: while poisoned,)?'
      - 'if (?:the ~save fails|the target fails the ~save) by (?P<margin>~n) or more'
    step: worse failure
    outcome: {if: 'failed by >= {margin}'}
  - says: ['second failure:']
    step: second failure
  - says:
      - 'success: half damage(?: only)?'
      - '(?:on a failed save,? )?(?:or|and) half(?: as much| that)?(?: damage)? on a (?:successful (?:one|~save)|success)'
      - '(?:on a (?:successful save|success)|if the saving throw is successful), ~target takes (?:only )?half (?:as much |the (?:~type )?)?damage(?:,? (?:and )?(?:isn''t|is not) [a-z ]+)?'
    step: success
    outcome: {half: 'yes'}
  - says:
      - 'success: the target is immune to this [^.]+ for (?:the next )?24 hours'
      - 'if (?:(?:a|the) (?:creature|target)''s saving throw is successful|the saving throw is successful)(?: or (?:if )?the effect ends for it)?, ~target is immune to [^.]+ for (?:the next )?24 hours'
      - '(?:on a success|(?:if|once) a (?:creature|target)(?: (?:makes|succeeds on) (?:its|the) saving throw|''?s saving throw is successful)(?:,? or (?:if )?the (?:condition|effect) ends for it)?),? ~target is immune to [^.]+ for (?:the next )?24 hours'
      - '(?:on a successful (?:saving throw|save), ~target|a (?:target|creature) that succeeds on the saving throw) is immune to [^.]+ for (?:the next )?24 hours'
    step: success
    outcome: {once_per_target: success}
  - says: ['(?:failure or success: )?@ can''t take this action again until the start of its next turn']
    action: {recharge: '1'}
  - says: ['if (?:the )?target is (?:an? )?(?P<size>~size) or smaller(?: creature)?', 'if it is (?:an? )?(?P<size>~size) or smaller(?: creature)?,']
    step: rider
    outcome: {if: 'target size <= {size}'}
  - says: ['if it is an? (?P<size>~size) or smaller creature(?!,)(?: and @ doesn''t have two other creatures grappled)?']
    step: narrow
    outcome: {if: 'target size <= {size}'}
  - says: ['and (?:@|the \w+) moved ~n\+ ft straight toward it immediately before the hit']
    outcome: {if: charging}
  - says: ['if the target is an? (?:non-(?P<kind>~kind) creature|creature (?:other than|that isn''t) an? (?:elf or )?(?P<kind2>~kind)(?: or elf)?)(?=,)']
    step: rider
    outcome: {if: 'not target type {kind}'}
  - says: ['if the target is a creature other than an? (?P<kind>~kind) or an? (?P<other>~kind)']
    step: rider
    outcome: {if: ['not target type {kind}', 'not target type {other}']}
  - says: ['if the target is an? (?P<kind>~kind)(?=,)']
    step: rider
    outcome: {if: 'target type {kind}'}
  - says: ['if the target dies']
    step: failure
  - says: ['if the target is prone']
    step: rider
    outcome: {if: target has prone}
  - says: ['if the (?:target|creature)(?: is a creature that)? has (?P<hp>~n) hit points or fewer']
    step: rider
    outcome: {if: 'target hp <= {hp}'}
  - says: ['(?:it )?otherwise']
    step: otherwise

  # Damage.
  - says: ['(?:takes? |taking )?~damage(?: in melee,? or ~roll at range)?']
    step: damage
    outcome: {damage: '{damage}'}
  - says: ['(?:takes?|plus) an extra ~extra(?: from the attack)?']
    outcome: {extra: '{extra}'}
  - says: ['plus ~damage']
    outcome: {damage: '{damage}'}
  - says: ['plus ~extra if the attack roll had advantage']
    step: rider
    outcome: {if: advantage, extra: '{extra}'}
  - says: ['or (?P<instead>~roll) if @ had advantage on the attack roll']
    step: other damage
    outcome: {if: advantage, damage: '{instead}'}
  - says: ['or (?P<instead>~roll) if @ (?:is bloodied|has half (?:of )?its hit points or fewer)']
    step: other damage
    outcome: {if: bloodied, damage: '{instead}'}
  - says: ['or (?P<instead>~roll) if the target is bloodied']
    step: other damage
    outcome: {if: target bloodied, damage: '{instead}'}
  - says: ['or (?P<instead>~roll) if the target is grappled by @']
    step: other damage
    outcome: {if: target has my grappled, damage: '{instead}'}
  - says: ['or (?P<instead>~roll) if @ moved ~n\+ ft straight toward the target immediately before the hit']
    step: other damage
    outcome: {if: charging, damage: '{instead}'}
  - says:
      - '(?:the target''s|its) hit point maximum (?:decreases|is reduced) by an amount equal to (?:the (?P<type>~type )?damage taken|that damage)'
      - '(?:have )?its hit point maximum reduced by an amount equal to the damage taken'
    outcome: {drains: '{type:all}'}
  - says: ['failure or success: the target''s hit point maximum decreases by an amount equal to the damage taken']
    step: success
    outcome: {drains: all}
  - says: ['@ regains hit points equal to (?:that amount|the damage (?:dealt|the creature takes))']
    step: leech
  - says: ['(?:@ )?regains (?P<dice>~roll) hit points']
    step: aside
    outcome: {target: self, heal: '{dice}'}
  - says: ['^@ regains (?P<hp>~n) hit points$']
    outcome: {target: self, heal: '{hp}'}
  - says: ['@ touches another creature(?: with its \w+)?']
    action: {target: ally}
  - says: ['the target (?:magically )?regains (?P<dice>~roll) hit points']
    outcome: {heal: '{dice}'}
  - says: ['(?:is freed from any curse, disease, poison, blindness, or deafness|the touch removes all diseases and neutralizes all poisons afflicting the target)']
    outcome: {cures: poisoned}
  - says: ['@ targets itself or one creature it can see within ~n ft of itself', '@ or one creature of its choice that can see or hear it']
    action: {target: ally}
  - says: ['gains (?P<dice>~roll) temporary hit points']
    outcome: {temp_hp: '{dice}'}
  - says:
      - 'if (?:(?:this|the ~type) damage reduces the target to 0 hit points|the target is reduced to 0 hit points by this attack), the target (?:becomes|is) stable'
    step: rider
    outcome: {if: target down, stabilises: 'yes'}
  - says: ['dies(?=,|$)', 'die$']
    outcome: {kills: 'yes'}
  - says: ['drops? to 0 hit points']
    outcome: {kills: drops}
  - says:
      - '~target dies(?: and turns to dust)? if (?:it is )?reduced to 0 hit points by this attack'
    step: aside
    outcome: {if: target down, kills: 'yes'}
  - says: ['the target''s strength score (?:decreases|is reduced) by (?P<dice>~nd~n)']
    step: new effect
    effect: {name: strength drain, stacks: '{dice}', per: '2', attack: '-1', damage: '-1', if: tag str}
  - says: ['the target dies if this reduces (?:that score|its strength) to 0']
    effect: {fatal: str}

  # Conditions.
  - says:
      - '(?:has|have) the ~conditions conditions?(?:,? instead of the \w+ condition)?'
      - '(?:is|be|becomes?|falls?|be knocked|is knocked)(?: also)?(?: magically| instantly)? ~conditions(?: (?:by|of) (?:@|webbing))?'
      - '(?:magically )?begins to turn to stone and is (?P<conditions>restrained)'
      - '(?<=\) and )(?P<conditions>restrained)|(?<=stable but )(?P<conditions2>poisoned)'
    effect: {condition: '{conditions}'}
  - says: ['(?:has|have) the prone condition', '(?:(?:is|be) )?(?:knocked|falls?) prone']
    step: new effect
    effect: {condition: prone}
  - says: ['(?:has the grappled condition|(?:is|be|becomes?) grappled(?: by @)?) \(escape dc (?P<dc>~n)\)(?: from (?:one of |all |both of |both )?[\w@'']+(?: (?!and)\w+){0,2})?']
    step: new effect
    effect: {condition: grappled, escape: '{dc}'}
  - says:
      - '(?:until|while) (?:the|this) (?:grapple|poison|curse) (?:ends|lasts)'
      - 'while ~held(?: in this way)?'
      - 'while it has the \w+ condition|for the same duration'
      - '(?:an?|the) (?:swallowed|engulfed|cursed) (?:creature|target)'
    step: while
  - says: ['is engulfed']
    step: new effect
    effect: {name: engulfed}
  - says: ['(?:is|be) (?:magically )?cursed(?: with mummy rot)?']
    step: new effect
    effect: {name: cursed}
  - says: ['if the target is a creature and doesn''t already have an infernal wound|receives an infernal wound(?: if it doesn''t have one)?']
  - says: ['while wounded, the target loses (?P<dice>~roll) hit points at the start of each of its turns', 'lose (?P<dice>~roll) hit points at the start of each of its turns due to an infernal wound']
    step: new effect
    effect: {name: infernal wound, actions: {Infernal Wound: {trigger: starts turn, target: self, damage: '{dice}'}}}
  - says: ['the wound closes after 1 minute, after a spell restores hit points to the target, or after the target or a creature within 5 ft of it takes an action to stanch the wound, doing so by succeeding on a dc (?P<dc>~n) wisdom \(medicine\) check']
    effect: {until: [10 rounds, healed], escape: '{dc}'}
  - says: ['(?:starts burning|ignites|catches fire)']
    step: new effect
    effect: {condition: burning}
  - says: ['creatures and flammable objects in the emanation start burning']
    effect: {condition: burning}
  - says: ['takes ~damage at the (?P<edge>start|end) of each of its turns', 'at the (?P<edge>start) of each of (?:its|the target''s) turns, ~target takes ~damage']
    effect: {actions: {'{title} damage': {trigger: '{edge}s turn', target: self, damage: '{damage}'}}}
  - says: ['takes ~damage at the (?P<edge>start|end) of each of @''s turns']
    effect: {actions: {'{title} damage': {trigger: 'source {edge}s turn', target: self, damage: '{damage}'}}}
  - says: ['@ (?:and its light )?magically (?:turns|becomes?) invisible until it attacks[^.]*']
    action: {target: self, concentration: 'yes'}
    effect: {condition: invisible, until: attacks}
  - says: ['@ and its light have the invisible condition until @''s concentration ends on this effect, which ends early immediately after @ makes an attack roll[^.]*']
    action: {target: self, concentration: 'yes'}
    effect: {condition: invisible, until: attacks}
  - says: ['can''t regain hit points']
    effect: {cannot: heal}
  - says: ['can''t (?:take|use) reactions']
    effect: {cannot: react}
  - says: ['can''t take a bonus action or reaction']
    effect: {cannot: [bonus, react]}
  - says: ['can (?:take|use) either an action or a bonus action on its turn, (?:but )?not both']
    effect: {cannot: both}
  - says: ['can''t make more than one attack on its turn']
    effect: {cannot: multiattack}
  - says: ['can''t cast spells with a verbal component']
    effect: {cannot: cast}
  - says: ['~its speed is (?:reduced to )?0']
    effect: {cannot: move}
  - says: ['(?:has|have) disadvantage on the next attack roll it makes before the end of its next turn']
    step: new effect
    effect: {attack: disadvantage, until: [attacks, end of its next turn]}
  - says: ['(?:has|have) disadvantage on (?:ability checks and )?attack rolls(?: and ability checks)?']
    effect: {attack: disadvantage}
  - says: ['has advantage on attack rolls(?= until)']
    effect: {attack: advantage}
  - says: ['its ac increases by (?P<bonus>~n)']
    effect: {ac: '+{bonus}'}
  - says: ['takes a (?P<penalty>-~n) penalty to ac']
    effect: {ac: '{penalty}'}
  - says: ['has disadvantage on saving throws to maintain concentration']
    effect: {save: disadvantage, if: concentration}
  - says: ['rolls (?P<dice>~nd~n) whenever it makes an ability check or attack roll and subtracts the number rolled from the d20 test']
    effect: {attack: '-{dice}'}
  - says: ['has disadvantage on strength-based d20 tests', 'have disadvantage on strength-based attack rolls, strength checks, and strength saving throws']
    effect: {also: [{attack: disadvantage, if: tag str}, {save: disadvantage, if: ability str}]}
  - says: ['has disadvantage on strength checks and strength saving throws']
    effect: {also: [{save: disadvantage, if: ability str}]}
  - says: ['subtracts (?P<dice>~roll) from its damage rolls']
    effect: {damage: '-{dice}'}
  - says: ['the next attack roll made against the target before the start of @''s next turn has advantage']
    step: new effect
    effect: {attacked: advantage, until: [attacked, start of source's next turn]}
  - says: ['@ has advantage on the next attack roll it makes before the end of this turn']
    step: aside
    outcome: {target: self, effect: {attack: advantage, until: [attacks, end of turn]}}
  - says: ['acts as an ally to @ and is under its control while within ~n ft of it', 'the charmed target is under @''s control']
    step: while
    effect: {state: controlled}
  - says: ['is transported to a harmless demiplane']
    effect: {state: away}
  - says: ['the target gains 1 exhaustion level']
    step: new effect
    effect: {name: exhaustion, stacks: '1', attack: '-2', save: '-2', fatal: '6'}

  # Swallowing.
  - says:
      - '@ swallows the target, which is no longer grappled'
      - '(?:is|be)(?: also)? swallowed(?: by @)?(?:,? and (?:no longer grappled|the grappled condition ends|the grapple ends))?'
    step: new effect
    outcome: {cures: grappled}
    effect: {condition: swallowed}
  - says: ['@ swallows an? (?P<size>~size) or smaller target it is grappling']
    step: new effect
    action: {if: ['target size <= {size}', target has my grappled], reach: '5', cures: grappled}
    effect: {condition: swallowed}
  - says: ['@ makes one (?P<copies>~name) attack against an? (?P<size>~size) or smaller (?:target|creature) it is grappling']
    action: {copies: '{copies}', if: ['target size <= {size}', target has my grappled]}
  - says: ['if the target is an? (?P<size>~size) or smaller creature grappled by @']
    step: rider
    outcome: {if: ['target size <= {size}', target has my grappled]}
  - says: ['\(~self can have (?:only|up to) (?P<count>~count) creatures? swallowed at a time\)', '(?:@|an? \w+) can have only (?P<count>one) (?:target|creature) (?:swallowed|grappled by this action) at a time']
    action: {limit: '{count}'}
  - says: ['if @ takes (?P<amount>~n) damage or more on a single turn from (?:the swallowed creature|a creature inside it), @ must succeed on a dc (?P<dc>~n) constitution saving throw at the end of that turn or regurgitate [^.]+']
    effect: {regurgitate: {damage: '{amount}', dc: '{dc}'}}

  # How an effect ends.
  - says: ['^until the (?P<edge>start|end) of ~its next turn,']
    step: new effect
    effect: {until: '{edge} of its next turn'}
  - says: ['(?:this effect lasts )?until the (?P<edge>start|end) of ~its next turn']
    effect: {until: '{edge} of its next turn'}
  - says: ['until the (?P<edge>start|end) of @''s next turn(?:, at which point (?:@ disappears|it reappears [^.]+))?']
    effect: {until: "{edge} of source's next turn"}
  - says: ['until the end of its turn']
    effect: {until: end of turn}
  - says: ['(?:these effects last |this effect lasts )?for 1 minute', 'after 1 minute, it succeeds automatically']
    effect: {until: 10 rounds}
  - says: ['(?:or )?until @ dies(?: or (?:until it )?is on a different plane of existence from the target)?']
    effect: {until: source drops}
  - says: ['for (?:~n hours?|(?!1 )~n minutes|1 day)', 'until (?:freed by the greater restoration spell or other magic|the disease is cured)']
    effect: {outlasts_fight: 'yes'}
  - says:
      - '(?:until the \w+ is destroyed|the \w+ can also be attacked and destroyed|the \w+ can be damaged, freeing a creature it has grappled when destroyed) \(ac (?P<ac>~n)[;,] hp (?P<hp>~n)[^()]*\)'
    effect: {breaks: {ac: '{ac}', hp: '{hp}'}}
  - says: ['until the song ends']
    effect: {until: source incapacitated}
  - says:
      - '(?:or )?until it takes damage(?:,? or (?:until )?(?:a|another) creature [^.,]*(?:wake it|awake))?'
      - '(?:this effect ends for ~target|which ends early|the target wakes up) if ~target takes (?:any )?damage(?: or [^.,]*(?:wake it|awake))?'
    effect: {until: damaged}
  - says:
      - '(?:can repeat|repeats|must repeat) the ~save at the (?P<edge>start|end) of (?:each of its turns|its next turn(?: if it is still \w+)?)~ends_itself'
      - 'at the (?P<edge>end) of each of its turns, ~target (?:can repeat|repeats) the ~save~ends_itself'
      - 'until the (?P<edge>end) of its next turn, (?:at which point|when) it repeats the save'
    effect: {repeat_save: '{edge} of turn'}
  - says:
      - 'repeats the save whenever it takes damage(?: as well as after every 24 hours [^.,]+)?~ends_itself'
      - 'whenever ~target takes damage, ~target can repeat the saving throw'
    effect: {repeat_save: damaged}
  - says: ['if the target is more than 5 ft from @, the target moves on its turn toward @ by the most direct route[^.]*']
  - says: ['it doesn''t avoid opportunity attacks; however, before moving into damaging terrain \([^()]*\) and whenever it takes damage from a source other than @, the target repeats the save']
    effect: {repeat_save: damaged}
  - says: ['can try to escape by taking an action to make a dc (?P<dc>~n) strength(?: \(athletics\))? check']
    effect: {escape: '{dc}'}
  - says: ['must repeat the saving throw at the end of its next turn, becoming (?P<conditions>~condition) on a failure or ending the effect on a success']
    effect: {repeat_save: end of turn, worsens: {condition: '{conditions}'}}
  - says: ['can repeat the saving throw on each of its turns~ends_itself']
    effect: {repeat_save: end of turn}
  - says: ['as an action, ~target can make a dc (?P<dc>~n) strength check, (?:escaping from|bursting) the webbing on a success']
    effect: {escape: '{dc}'}

  - says: ['@ can grapple one \w+ creature or up to (?P<count>~count) \w+ or smaller creatures at (?:a|one) time(?: with \w+)?']
    action: {limit: '{count}'}

  # Other actions.
  - says: ['on a miss, @ makes one (?P<does>~name) attack against the triggering creature if within range']
    outcome: {does: '{does}'}
  - says:
      - '(?:~self )?(?:can )?makes? (?:an?|one) (?P<does>~name(?:(?: attack)? or ~name)?) attack(?: against it)?'
      - '@ casts a (?P<does>cantrip)|@ makes one (?P<does2>unarmed strike)'
      - '(?:~self |the horse )?(?:can )?makes? (?:an?|one|another) attack with its (?P<does>~name)(?: against it)?'
      - '(?:~self )?uses (?:its )?(?P<does>(?!spellcasting|teleport)~name)(?=$| and regains)'
    outcome: {does: '{does}'}
  - says: ['@ makes one (?:(?P<does>~name) attack|attack with its (?P<does2>~name)) or uses its (?P<other>~name)']
    outcome: {does: '{does} or {other}'}
  - says: ['(?<=.)as a bonus action$']
    outcome: {when: bonus}
  - says: ['^as a bonus action']
    action: {when: bonus}
  - says: ['if @ has at least one creature charmed or grappled']
    action: {if: target has my charmed or target has my grappled}

  # Triggers.
  - says: ['@ explodes when it dies', 'when @ dies, it explodes(?: in an? \w+ of [\w ]+?(?=,|$))?']
    action: {trigger: dies, target: enemy}
  - says: ['^at the (?P<edge>start|end) of each of (?:@''s|its) turns,(?= each| any)']
    action: {trigger: '{edge}s turn', target: enemy}
  - says: ['at the start of each of its turns, @ deals ~damage to any creature (?:it is grappling or any creature )?grappling it']
    action: {trigger: starts turn, target: enemy, if: target has my grappled, damage: '{damage}'}
  - says:
      - '(?:any|each|a) (?:creature|enemy)(?: hostile to @)? that starts its turn (?:within|in an?) (?P<feet>~n)(?: ft of @|-foot emanation)'
      - 'trigger: a creature @ can see starts its turn within (?P<feet>~n) ft of @ and can see @'
      - 'if a creature starts its turn within (?P<feet>~n) ft of @ and the two of them can see each other, @ can force the creature'
    action: {trigger: enemy starts turn, area: '{feet} emanation'}
  - says: ['any (?:beast or )?humanoid that starts its turn within (?P<feet>~n) ft of @ and can see @''s true form']
    action: {trigger: enemy starts turn, area: '{feet} emanation', if: target type beast or target type humanoid}
  - says: ['when a creature that can see @''s eyes starts its turn within (?P<feet>~n) ft of @, @ can force it']
    action: {trigger: enemy starts turn, area: '{feet} emanation'}
  - says: ['any enemy that starts its turn in the aura']
    action: {trigger: enemy starts turn}
  - says: ['a creature that (?:touches @ or )?hits (?:it|@) with a melee attack(?: roll)?(?: while within ~n ft of it)?']
    step: another action
    action: {trigger: is hit, if: melee}
  - says:
      - 'trigger: @ is hit by a melee attack roll(?: while holding a weapon)?'
    action: {trigger: is hit, if: melee}
  - says: ['trigger: (?:@ is hit by an attack roll|an attack roll hits @)']
    action: {trigger: is hit}
  - says: ['trigger: @ is hit by a ranged attack roll and takes bludgeoning, piercing, or slashing damage from it']
    action: {trigger: is hit, if: [ranged, weapon]}
  - says: ['@ adds (?P<bonus>~n) to its ac against th(?:at|e) attack, possibly causing (?:it|the attack) to miss']
    action: {add: '{bonus}'}
  - says: ['@ adds (?P<bonus>~n) to its ac against one melee attack that would hit it']
    action: {trigger: is hit, if: melee, add: '{bonus}'}
  - says: ['@ reduces the damage it takes from the attack by (?P<dice>~roll)']
    step: damage
    action: {reduces: '{dice}'}
  - says: ['each creature of its choice that it can see within (?P<feet>~n) ft of its destination space']
    step: rider
    outcome: {target: enemy, area: '{feet} emanation'}
  - says: ['the first time it enters a creature''s space on a turn']
    action: {when: free, reach: '5'}
  - says: ['trigger: @ or another creature within ~n ft makes an ability check or a saving throw']
    action: {trigger: fails save}
  - says: ['@ adds (?P<bonus>~n) to the roll']
    action: {add: '{bonus}'}
  - says: ['immediately after dealing damage to a creature that (?:is|was) already bloodied']
    action: {trigger: deals damage, if: target bloodied}
  - says: ['when @ reduces a creature to 0 hit points with a melee attack on its turn, @ can take a bonus action to move up to half its speed']
    action: {trigger: kills, when: bonus, target: enemy}
  - says: ['if (?:@|the \w+) moves at least ~n ft straight toward a (?:target|creature) and then hits it with (?:an? (?P<attack>~name) attack|its (?P<attack2>\w+)) on the same turn']
    action: {rides_on: '{attack}', if: charging}
  - says: ['if @ takes (?P<amount>~n) damage or less that would reduce it to 0 hit points, it is reduced to 1 hit point instead']
    action: {trigger: drops, if: 'not damage >= $({amount}+1)', negates: 'yes'}
  - says: ['if @ takes ~types damage, it has disadvantage on attack rolls and ability checks until the end of its next turn']
    action: {trigger: takes damage, if: 'damage {types}', target: self, effect: {attack: disadvantage, until: end of its next turn}}
  - says: ['(?:once per turn, )?@ deals an extra ~extra when it hits a target with a weapon attack and has advantage on the attack roll, or when the target is within 5 ft of an ally of @ that isn''t incapacitated and @ doesn''t have disadvantage on the attack roll']
    action: {trigger: hits, once: turn, if: [advantage or ally near, not disadvantage], extra: '{extra}'}
  - says: ['once per turn, @ can deal an extra ~extra to a creature it hits with a weapon attack if that creature is within 5 ft of an ally of @ that isn''t incapacitated']
    action: {trigger: hits, once: turn, if: ally near, extra: '{extra}'}

  # Traits.
  - says: ['if @ fails a saving throw, it can choose to succeed instead']
    creature: {legendary_resistance: '{uses}'}
  - says: ['legendary action uses: (?P<uses>~n)(?: \(~n in lair\))?', '@ can take (?P<uses>~count) legendary actions?, choosing from the options below']
    creature: {legendary_uses: '{uses}'}
  - says: ['@ has advantage on saving throws against spells and (?:other )?magical effects']
    creature: {traits: magic resistance}
  - says: ['@ has advantage on (?:an attack roll|attack rolls) against a creature if at least one of (?:@''s|its) allies is within 5 ft of the creature and the ally (?:isn''t incapacitated|doesn''t have the incapacitated condition)']
    creature: {traits: pack tactics}
  - says: ['if damage reduces @ to 0 hit points, it (?:makes|must make) a constitution saving throw (?:\(dc 5 plus the damage taken\)|with a dc of 5 ?\+ ?the damage taken,) unless the damage is radiant or from a critical hit']
    creature: {traits: undead fortitude}
  - says: ['@ regains (?P<hp>~n) hit points at the start of (?:its turn|each of its turns)(?: if it has at least 1 hit\.? point(?: and isn''t in sunlight or running water)?)?']
    creature: {regeneration: {hp: '{hp}'}}
  - says: ['if (?:@|it) takes ~types damage(?: or damage from holy water)?, this trait doesn''t function (?:on|at the start of) (?:@''s|its) next turn']
    creature: {regeneration: {stopped_by: '{types}'}}
  - says: ['@ dies only if it starts its turn with 0 hit points and doesn''t regenerate']
    creature: {regeneration: {revives: 'yes'}}
  - says: ['@''s weapon attacks are magical(?: and deal an extra ~roll on a hit \(included in the attacks\))?']
    creature: {magic_weapons: 'yes'}
  - says: ['if @ is subjected to an effect that allows it to make a dexterity saving throw to take only half damage, @ instead takes no damage if it succeeds on the ~save,? and only half damage if it fails']
    trait: {save: evasion, if: ability dex}
  - says: ['it can''t use this trait if it has the incapacitated condition']
    trait: {if: not has incapacitated}
  - says: ['while bloodied, @ has advantage on attack rolls and saving throws']
    trait: {attack: advantage, save: advantage, if: bloodied}
  - says: ['while bloodied, @ has advantage on attack rolls']
    trait: {attack: advantage, if: bloodied}
  - says: ['@ has advantage on melee attack rolls while it is bloodied']
    trait: {attack: advantage, if: [bloodied, melee]}
  - says: ['@ has advantage on (?:melee )?attack rolls against any creature that doesn''t have all its hit points']
    trait: {attack: advantage, if: target hurt}
  - says: ['@ has advantage on attack rolls against any creature grappled by it']
    trait: {attack: advantage, if: target has my grappled}
  - says: ['at the start of its turn, @ can gain advantage on all melee weapon attack rolls(?: it makes)? during that turn, but attack rolls against it have advantage until the start of its next turn']
    trait: {attacked: advantage, also: [{attack: advantage, if: melee}]}
  - says: ['while in a ~n-foot emanation originating from @, @ and its allies have advantage on attack rolls and saving throws']
    trait: {attack: advantage, save: advantage, aura: allies}
  - says: ['attack rolls against @ are made with disadvantage']
    trait: {attacked: disadvantage}
  - says: ['@ (?:has the invisible condition|is invisible)$']
    trait: {attack: advantage, attacked: disadvantage}
  - says: ['whenever @ is subjected to ~types damage, it (?:takes no damage and (?:instead )?)?regains a number of hit points equal to the ~type damage dealt']
    trait: {absorbs: '{types}'}
  - says: ['@ can''t regain hit points or gain temporary hit points']
    trait: {cannot: heal}
  - says: ['@ can take one reaction on every turn (?:of|in) combat']
    trait: {reactions: every turn}
  - says: ['@ automatically succeeds on saving throws against spells and other magical effects, and the attack rolls of spells automatically miss it']
    trait: {save: succeed, if: magical, also: [{attacked: miss, if: spell}]}
  - says: ['@ has advantage on (?:wisdom \(perception\) checks and on )?saving throws against being (?P<against>~condition(?:,? (?:or |and )?(?:knocked )?~condition)*)(?:, and magic can''t put @ to sleep)?']
    trait: {save: advantage, if: '{against}'}
  - says: ['@ has advantage on strength and dexterity saving throws made against effects that would knock it prone']
    trait: {save: advantage, if: against prone}
  - says: ['@ has advantage on intelligence, wisdom, and charisma saving throws against magic']
    trait: {save: advantage, if: [magical, ability int or ability wis or ability cha]}

  # A slowed creature still reaches its foe, since the fight has no map. Any duration that follows is this one's.
  - says: ['~its speed (?:is halved|(?:decreases|is reduced) by ~n ft)(?=$| until)']
    step: new effect

  # The rest of the sentence counts, and the sentence is still named as not understood.
  - says:
      - '\([-+]~n to hit with \w+\)|of the type chosen for the [\w ]+ trait'
      - 'with disadvantage if @ is within line of sight~ends_itself|provided that it has no creature grappled'
      - '@ can automatically hit the target with its \w+|can''t use \w+ while it has a swallowed target'
    step: in part

  # Hiding and striking from out of reach could change a fight, which has no rule for either.
  - says:
      - '(?:on each of its turns, |while in dim light or darkness, |at the end of this movement, )?@ (?:takes|can take|can use a bonus action to take) the (?!dash action)(?:(?:dash|disengage|hide),? (?:or |and )?)+actions?(?: as a bonus action(?: on each of its turns)?)?'
      - '@ doesn''t provoke (?:an )?opportunity attacks? when it \w+ out of an enemy''s reach'
    step: unmodelled

  # Under water the curse does nothing, and out of it there is no mucus.
  - says: ['while underwater, @ is surrounded by (?:transformative )?mucus']
    step: after the fight

  # It is a day before this save is made.
  - says: ['whenever ~target finishes a long rest, it is subjected to the following effect']
    step: after the fight

  # Words that only join clauses, or that repeat what the rules of the fight say anyway.
  - says:
      - '(?:and|also|then|but|in addition|additionally|magically|hit:|response:?|~target|the triggering creature)'
      - 'if (?:the target|it) is a creature(?: or a flammable object(?: that isn''t being worn or carried)?)?(?=,|$)'
      - '(?:is subjected to the following effect|must make the following saving throw)'
      - 'if the attack hits|even after regaining hit points|takes the bite''s damage'
      - '(?:@ (?:can )?targets? |@ fixes its gaze on |@ (?:spits|hurls|throws|shoots) (?:an? )?\w+ at )?one (?:living )?(?:creature|target)(?: of @''s choice)?~seen'
      - '@ (?:can )?targets? a creature~seen'
      - 'each (?:creature|enemy)(?: of @''s choice| and each object that isn''t being worn or carried| that isn''t currently affected by this breath)?(?: in (?:that|the) (?:area|line|cone))?'
      - 'originating from (?:@(?: at its destination space)?|a point~seen within ~n ft)|centered on (?:a point~seen within ~n ft|that point)'
      - 'that can (?:see (?:@|it|the light)|hear [\w ]+?(?= and| must))|if (?:the target|the creature) can see @'
      - '~inert|if @ isn''t incapacitated(?: and can see the creature)?'
      - 'on a success(?:ful save)?, (?:the effect ends(?: on the target)?|@ drops to 1 hit point instead)'
      - 'to do so, @ must see the attacker and be wielding a melee weapon'
      - '(?:isn''t grappled but )?has total cover against attacks and other effects outside @|isn''t grappled but'
      - 'if @ dies, (?:a|any|the) swallowed (?:creature|target) [^.]+'
      - 'the target dies if this (?:effect|attack) reduces its hit point maximum to 0'
      - 'immediately after another creature''s turn, @ can expend a use to take one of the following actions'
      - '@ regains (?:all expended uses|spent legendary actions) at the start of (?:each of its turns|its turn)'
      - 'only one legendary action(?: option)? can be used at a time and only at the end of another creature''s turn'
      - '@ emanates an aura|@ sings a magical melody, which lasts until @''s concentration ends on it|when the song starts'
      - '[^.]* \(included in the attacks?\)'
      - 'as an action, a creature within 5 ft of @ can pull a creature out of it by succeeding on a dc ~n strength \(athletics\) check'
      - '@ uses one of the following [\w ]+:?'
      - 'whenever it \w+, the \w+ has a different effect, as detailed below \(the sequence resets when it takes a long rest\):'

  # What has no bearing on a fight: movement, since there is no map; what happens after it; and the scenery,
  # since it is fought on dry ground and out of the sun.
  - says:
      - '(?:is|be) (?:pushed|pulled|flung) (?:up to |up )?~n ft (?:straight )?(?:away(?: from @)?|toward @)(?: in a random direction)?|is pulled into @''s space'
      - '@ (?:pulls|pushes|moves) (?:the target|each creature grappled by it|one creature within [^.]+? web strand) (?:up to )?~n ft straight (?:toward|away from) it(?:self)?'
      - '(?:while underwater, )?~self (?:then |can (?:then )?)?(?:moves?|fly|flies|swims?) up to ~speed(?: without provoking opportunity attacks| straight toward an enemy it can \w+)?(?: and can move through the spaces of \w+ or smaller creatures)?'
      - '@ (?:can |magically )?teleports?(?: itself or a willing demon within ~n ft of itself|, along with any equipment it is wearing or carrying,)? up to ~n ft to an unoccupied space~seen'
      - '@ spends ~n ft of movement to jump to a space within ~n ft that contains one or more \w+ or smaller creatures|@ jumps up to ~n ft by spending ~n ft of movement'
      - '@ hurls a \w+ at a point it can see within ~n ft|@ beats its wings|@ conjures a fiery chain to bind a creature|success: @ disappears'
      - '(?:on each of its turns, )?@ (?:takes|can take|can use a bonus action to take) the dash action(?: as a bonus action(?: on each of its turns)?)?'
      - 'its speed (?:is halved|decreases by ~n ft)|can move or take one action on its turn, not both|can''t teleport'
      - 'when @ moves, ~target moves with it(?:, costing it no extra movement)?|(?:is|at risk of) suffocating(?: unless it can breathe water)?'
      - 'if @ takes cold damage, (?:it partially freezes; )?its speed (?:decreases|is reduced) by ~n ft until the end of its next turn'
      - '@ makes a wisdom \(perception\) check|@ has advantage on \w+ \(\w+\) checks (?:that rely on|made to hide)[\w ,]+'
      - 'th(?:e|is) (?:reduction|curse|poison)(?: to the target''s hit point maximum)? lasts until (?:(?:the target|the creature|it) finishes a [\w ]*rest|(?:it is )?(?:removed|lifted) by [^.]+|the disease is cured)'
      - 'otherwise, the reduction lasts until the target finishes a short or long rest'
      - '(?:the target''s|its) hit point maximum (?:doesn''t return to normal when finishing a long rest|decreases by ~roll (?:for )?every 24 hours(?: that elapse)?)'
      - 'gains no benefit from finishing (?:a )?(?:short|long|short or long) rests?|repeats the save every 24 hours that elapse~ends_itself'
      - 'subsequent failures: the poisoned target''s hit point maximum decreases by ~roll|every 24 hours that elapse, [^.]+'
      - '(?:if )?a (?:non-evil )?humanoid (?:is slain|slain|dies|reduced to 0)[^.]+ rises [^.]+|@ can have no more than \w+ zombies under its control at (?:a|one) time'
      - 'its body is then absorbed into @, leaving only equipment behind|if the target is killed by this damage, it is absorbed into @'
      - '(?:failure or success: )?(?:if @ dies outside [^.]+ gains a new body [^.]+|@ gains the target''s memories [^.]+)'
      - '(?:failure or success: )?being underwater doesn''t grant resistance (?:to|against) this (?:\w+ )?damage'
      - 'hit or miss: the \w+ magically returns to @''s hand[^.]*'
      - 'if the target is a flammable object that isn''t being worn or carried, it (?:starts burning|also catches fire)'
      - 'flammable objects [^.]+ (?:ignite|are ignited)|the explosion ignites flammable objects [^.]+'
      - 'while in (?:sunlight|bright light), ~self has disadvantage on [^.]+|@ takes ~roll (?:if|when) it (?:starts|ends) its turn in (?:sunlight|running water)'
      - 'it takes ~roll if it ends its turn inside an object|@ takes ~roll for every 5 ft @ moves in water [^.]+|for every 5 ft (?:that )?@ moves in water,? [^.]+'
      - '@ deals double damage to objects and structures|@ can grant resistance to fire damage to [^.]+'
      - '@ (?:and the target can communicate telepathically with each other over any distance|knows the target''s emotions and alignment)'
      - 'if @ sees its reflection in the cone, @ must make this save|emptying a flask of holy water on the target ends the effect early'
      - '\((?:demons succeed automatically|celestials, fiends, and undead automatically fail the save)\)'
      - 'while the target has any exhaustion levels, it appears [^.]+|without @''s permission, no spell can observe @ remotely [^.]+'
      - 'can''t be targeted by @''s tail|@ has \w+ \w+, each of which can grapple (?:only )?one target'
      - '@ can''t (?:\w+|use its \w+ on) another target|if @ isn''t already \w+ing a creature'
      - '(?:or )?~roll if (?:used|wielded) with two hands(?: to make a melee attack)?'
      - 'trigger: [^.]+ while underwater|response: @ releases ink [^.]+|the cube is heavily obscured [^.]+ the ink'
      - 'while on the ethereal plane, @ [^.]+|if the target takes damage from the dream spell, [^.]+'
      - '(?:@ is destroyed )?if a [\w ]*weapon [\w ]+ driven into (?:@''s|its) heart [^.]+'
      - 'or until it ends its turn with @ out of line of sight|ignores the (?:luring )?songs? of other harpies'
      - '@ (?:magically )?(?:emits|utters) (?:an? )?[a-z, ]+ (?:light|energy|screech|word|roar)|the glob explodes in a blinding flash of light on impact'
      - 'any equipment (?:@|it) wears or carries is invisible with it|no more than once every 24 hours, [^.]+'
      - '~target dies if the disease reduces its hit point maximum to 0|the disease is cured on a success|if the curse reduces [^.]+ to 0, the target dies[^.]*'
      - 'a ~n-foot-radius cloud of ink extends all around @ if it is underwater'
      - '@ can''t (?:make \w+ attacks against other targets|use the same \w+ on another target)'
      - 'damaging the \w+ deals no damage to @, and a destroyed \w+ regrows at the start of @''s next turn'
      - 'the target also ages [^.]+ years|the aging effect [^.]+'
      - '@ can move through the spaces of \w+ or smaller creatures if it has room inside itself to contain them[^.]*'
      - 'on a successful check, the target escapes and enters the nearest unoccupied space'
      - 'moves to an unoccupied space within 5 ft of @|if there is no unoccupied space, the target fails the save instead'
      - 'the petrification lasts until the creature is freed by the greater restoration spell or other magic'
      - '@ can occupy another creature''s space and vice versa, and @ can move through any opening large enough for a tiny \w+'
      - '~self can (?:enter an? [\w'' ]+ space and stop there|move through a space as narrow as [^.,]+)'

# Passages of these names have no bearing on a fight. Any sentence in them that speaks of damage, an attack or a
# saving throw must still match a phrase.
harmless:
  - 'amphibious|limited amphibiousness|hold breath|water breathing|amorphous|immutable form|ephemeral|training'
  - '\w+ restoration|(?:hellish )?rejuvenation|spirit jar|elemental demise|troll spawn|soul bag|night hag items|wishes'
  - 'keen [\w ]+|\w+ (?:camouflage|telepathy|sense|sight|scent)|sense magic|echolocation|blind senses|divine awareness'
  - 'devil''s sight|shielded mind|inscrutable|telepathic bond|vampiric connection|mimicry|speak with beasts and plants'
  - 'spider climb|web walker|ice walk|earth glide|tunneler|incorporeal movement|tree stride|abduct|aberrant ground'
  - '(?:standing|running) leap|jumper|beast of burden|aggressive|teleport|pursuit|ethereal (?:jaunt|stride)|etherealness'
  - '(?:\w+ )?illumination|false appearance|transparent|illusory appearance|read thoughts|labyrinthine recall|wakeful'
  - 'shape-shift|shapechanger|(?:suc|in)cubus form|faultless tracker|shriek|destroy metal|tail spike regrowth|coven magic'
  - 'vampire weakness(?:es)?|forbiddance|magic rope|nightmare haunting|ink cloud'

# Traits that `attack`, `save` and `cr` do not count, by the questions whose answer they could change.
other_traits:
  attacking: 'aura of authority|aversion (?:to|of) fire|blood frenzy|bloodied|^invisibility|multiple heads|sensitivity|sunlight|vampire weakness|rampage|riposte|reckless|sneak attack|martial advantage|assassinate|surprise attack'
  attacked: 'absorption|blurred form|corrosive form|deflect missile|greater magic resistance|^invisibility|loathsome limbs|misty escape|multiple heads|parry|protective magic|redirect attack|reflective carapace|reflexive antennae|riposte|split|whirlwind of sand|reckless|relentless|nonmagical|blessed'
  saving: 'absorption|aura of authority|bloodied frenzy|burst of ingenuity|evasion|greater magic resistance|misty escape|multiple heads|protective magic|split|sunlight weakness|magic immunity|gnome cunning'
