version: 1
checks:
  5e:
    title: D&D ability check
    edition: Fifth edition, 2014 and 2024; a natural 1 or 20 is nothing special
    example: +5 dc=15 adv
    opposed_rolls: yes
    aliases: [dnd, d&d, dnd5e, dnd 5e, d&d5e, d&d 5e, 5.5e, 5th edition, dungeons and dragons, dungeons & dragons]
    labels: [strength dexterity constitution intelligence wisdom charisma, str dex con int wis cha, ability saving throw save,
      acrobatics animal handling arcana athletics deception history insight, intimidation investigation medicine nature,
      perception performance persuasion, religion sleight hand stealth survival, "thieves thieves' tools concentration passive",
      climb jump swim sneak hide pick lock lockpick lockpicking grapple shove, persuade lie search spot track counterspell]
    d20_modifiers: yes
    phrases:
      "d20|1d20": ""
      "2d20kh1|2d20kh": adv
      "2d20kl1|2d20kl": dis
      "+|plus guidance": guidance
      "+|plus? bless|blessed": bless
      "-|minus? bane|baned": bane
      elven accuracy: ea
      "bardic inspiration? {dice}": "+{dice}"
      "{dice} bardic inspiration?": "+{dice}"
      poisoned|frightened: dis
      very easy: dc=5
      easy: dc=10
      medium|moderate: dc=15
      hard: dc=20
      very hard: dc=25
      nearly impossible: dc=30
    parameters:
      bonus: {default: 0, range: -100..100, adds: yes}
      dc: {default: 15, range: 0..100, shared: yes}
      adv: no
      dis: no
      inspiration: {default: no, alone: [heroic inspiration]}
      halfling: {default: no, alone: [halfling luck|lucky]}
      reliable: {default: no, alone: [reliable talent]}
    refuse:
      inspiration and (adv or dis): Beside advantage or disadvantage, inspiration differs between the 2014 and 2024 rules.
      halfling and (adv or dis or inspiration): A halfling rerolls only one of two d20s. `save` works that out.
    rolls:
      die:
        (adv or inspiration) and not dis: 2d20kh1
        dis and not adv: 2d20kl1
        otherwise: d20
      total: die + bonus
    outcomes:
      success: total >= dc
      failure: otherwise
    success: [success]

  pf2e:
    title: Pathfinder
    edition: Second edition
    example: +10 dc=20
    opposed_rolls: yes
    aliases: [pf2, pf, pf 2e, pathfinder, pathfinder2e, pathfinder 2, pathfinder 2e]
    labels: [acrobatics arcana athletics crafting deception diplomacy intimidation lore, medicine nature occultism,
      perception performance religion society stealth survival thievery, fortitude fort reflex will save saving throw,
      attack strike hit demoralize trip grapple recall knowledge treat wounds, climb swim balance hide sneak seek shove disarm feint]
    phrases:
      "d20|1d20": ""
      "will i|we|you|it|my|our|a|the": ""
      "map -4|4": "-4"
      "map -5|5": "-5"
      "map -8|8": "-8"
      "map -10|10": "-10"
      # After an Armor Class the condition may be the target's, so it is not read there.
      "dc {number} frightened|sickened {number2}": "dc {number} -{number2}"
      "frightened|sickened {number} dc": "-{number} dc"
    parameters:
      bonus: {default: 0, range: -100..100, adds: yes}
      dc: {default: 15, range: 0..100, shared: yes, before: [ac], after: [ac]}
      fortune: {default: no, alone: [adv, advantage]}
      misfortune: {default: no, alone: [dis, disadvantage]}
    rolls:
      die:
        fortune and not misfortune: 2d20kh1
        misfortune and not fortune: 2d20kl1
        otherwise: d20
      total: die + bonus
      degree: (total > dc - 10) + (total >= dc) + (total >= dc + 10) + (die = 20) - (die = 1)
    outcomes:
      critical success: degree >= 3
      success: degree = 2
      failure: degree = 1
      critical failure: otherwise
    success: [critical success, success]

  blades:
    title: Blades in the Dark
    edition: 2017 action roll
    example: "4"
    aliases: [bitd, fitd, blades in the dark, forged in the dark, scum and villainy, scum & villainy]
    labels: [controlled risky desperate position, limited standard great effect, action fortune full,
      attune command consort finesse hunt prowl, skirmish study survey sway tinker wreck]
    phrases:
      "+1d|+1d6": "+1"
      "+2d|+2d6": "+2"
      "-1d|-1d6": "-1"
      "{number} d6|d6s": "{number}"
      no dice: "0"
      "push|pushed|pushing myself|yourself?": "+1"
      "assist|assisted|assistance": "+1"
      "devil's|devils? bargain": "+1"
    parameters:
      dice: {range: 0..100, adds: yes, counts: d6, after: [dots, dot]}
    rolls:
      pool:
        dice = 0: 2d6kl1
        otherwise: (dice)d6
    outcomes:
      critical: pool cs=6 >= 2
      success: pool kh1 = 6
      partial: pool kh1 >= 4
      failure: otherwise
    success: [critical, success, partial]

  pbta:
    title: Powered by the Apocalypse
    edition: Apocalypse World, second edition; advantage is the best two of three dice
    example: "+1"
    aliases: [powered by the apocalypse, apocalypse world, aw, dungeon world, dw, masks, monster of the week, motw,
      monsterhearts, urban shadows, avatar legends]
    labels: [cool hard hot sharp weird charm tough, danger freak savior superior mundane, str dex con int wis cha,
      move forward ongoing partial mixed full]
    phrases:
      2d6: ""
      3d6kh2: adv
      3d6kl2: dis
      "10+": strong hit
      "7-9": weak hit
      "7+": ""
    parameters:
      bonus: {default: 0, range: -20..20, adds: yes}
      adv: no
      dis: no
    rolls:
      dice:
        adv and not dis: 3d6kh2
        dis and not adv: 3d6kl2
        otherwise: 2d6
      total: dice + bonus
    outcomes:
      strong hit: total >= 10
      weak hit: total >= 7
      miss: otherwise
    success: [strong hit, weak hit]

  ironsworn:
    title: Ironsworn
    edition: 2018 action roll, without momentum
    example: "+1"
    aliases: [starforged, iron sworn, ironsworn starforged]
    labels: [edge heart iron shadow wits, action move]
    phrases:
      "add|adds {number}": "+{number}"
    parameters:
      bonus: {default: 0, range: -20..20, adds: yes}
    rolls:
      action: min(d6 + bonus, 10)
      challenge: 2d10
    outcomes:
      strong hit: action > challenge kh1
      weak hit: action > challenge kl1
      miss: otherwise
    success: [strong hit, weak hit]
    flags:
      match: challenge kh1 = challenge kl1

  fate:
    title: Fate
    edition: Fate Core; a tie is not counted as a success
    example: +2 dc=3
    opposed_rolls: yes
    aliases: [fate core, fate accelerated, fate condensed, fae, fudge]
    labels: [overcome attack defend create]
    phrases:
      4df: ""
    parameters:
      bonus: {default: 0, range: -20..20, adds: yes}
      dc: {default: 0, range: -20..20, shared: yes, before: [opposition], after: [opposition]}
    rolls:
      total: 4dF + bonus
    outcomes:
      success with style: total >= dc + 3
      success: total > dc
      tie: total = dc
      failure: otherwise
    success: [success with style, success]

  daggerheart:
    title: Daggerheart
    edition: 2025 core rules
    example: +2 dc=15
    opposed_rolls: yes
    aliases: [dh, dagger heart]
    labels: [agility strength finesse instinct presence knowledge, duality action attack spellcast]
    phrases:
      2d12: ""
    parameters:
      bonus: {default: 0, range: -100..100, adds: yes}
      dc: {default: 15, range: 0..100, shared: yes}
      adv: no
      dis: no
    rolls:
      hope: d12
      fear: d12
      edge:
        adv and not dis: d6
        dis and not adv: -d6
        otherwise: 0
      total: hope + fear + edge + bonus
    outcomes:
      critical: hope = fear
      success with hope: total >= dc and hope > fear
      success with fear: total >= dc
      failure with hope: hope > fear
      failure with fear: otherwise
    success: [critical, success with hope, success with fear]

  savage:
    title: Savage Worlds
    edition: Adventure Edition
    example: d4 tn=6
    opposed_rolls: yes
    aliases: [swade, savage worlds, savageworlds, sw, deadlands]
    labels: [agility smarts spirit strength vigor, athletics fighting notice persuasion shooting stealth,
      driving piloting riding healing intimidation taunt repair research survival, thievery occult spellcasting faith]
    phrases:
      wild card|cards: ""
      wildcard: ""
      with a? wild die: ""
      "with a? wild die {dice}": "wild={dice}"
      # A lone die is the trait's, even before `wild die`.
      "{dice} and|plus|+? wild die?": "{dice}"
      "{dice} and|plus|+? wild die? {dice2}": "{dice} wild={dice2}"
      "{dice} and|with|,? a? {dice2} wild die?": "{dice} wild={dice2}"
      "{dice} trait|skill {dice2} wild die?": "{dice} wild={dice2}"
      "with a? {dice} wild die?": "wild={dice}"
      "{dice} wild =": "{dice} wild="
      "{dice} wild card": "{dice}"
    parameters:
      trait: {default: d6, before: [skill, trait die], after: [skill, trait die]}
      bonus: {default: 0, range: -20..20, adds: yes}
      tn: {default: 4, range: 1..100, shared: yes, before: [parry], after: [parry]}
      wild: {default: d6, before: [wild die], after: [wild die]}
      extra: {default: no, about: "Not a Wild Card, so no wild die", alone: [extras, "no|without wild die?"]}
    rolls:
      trait_die: d(trait)!!
      wild_die:
        extra: 0
        otherwise: d(wild)!!
      # An Extra who rolls 1 fails critically on a further 1.
      fumble_die:
        extra: d6
        otherwise: 0
      total: max(trait_die, wild_die) + bonus
    outcomes:
      critical failure: trait_die = 1 and (wild_die = 1 or fumble_die = 1)
      two or more raises: total >= tn + 8
      raise: total >= tn + 4
      success: total >= tn
      failure: otherwise
    success: [two or more raises, raise, success]
    ranking: [two or more raises, raise, success, failure, critical failure]

  cofd:
    title: Chronicles of Darkness
    edition: Second edition; no dice means a chance die
    example: "5"
    opposed_rolls: yes
    aliases: [chronicles, chronicles of darkness, nwod, requiem, vampire the requiem, vtr]
    phrases:
      "{number} - again": "again={number}"
      no 10 -? again: again=11
      chance die: "0"
      rote quality|action: rote
      "{number} d10|d10s": "{number}"
    parameters:
      dice: {range: 0..100, adds: yes, counts: d10}
      again: {default: 10, range: 8..11, about: "The lowest face that adds a die; 11 for none"}
      rote: {default: no, about: Reroll each of the first dice that fails}
    rolls:
      first:
        # A rote chance die that fails is rerolled, unless it shows 1.
        dice = 0 and rote: d10ro2ro3ro4ro5ro6ro7ro8ro9
        dice = 0: d10
        otherwise: (dice)d10
      more:
        dice = 0: 0
        rote: (first cs>=again + first cs<8)d10!>=again cs>=8
        otherwise: (first cs>=again)d10!>=again cs>=8
      hits:
        dice = 0: first cs=10
        otherwise: first cs>=8 + more
    outcomes:
      exceptional success: hits >= 5
      success: hits >= 1
      dramatic failure: dice = 0 and first cs=1 = 1
      failure: otherwise
    success: [exceptional success, success]
    ranking: [exceptional success, success, failure, dramatic failure]

  v5:
    title: "Vampire: The Masquerade"
    edition: Fifth edition
    example: 5 hunger=2 dc=1
    opposed_rolls: yes
    aliases: [vtm, vtm5, vtm 5e, vtm5e, vampire, vampire 5e, vampire the masquerade, "vampire: the masquerade"]
    phrases:
      no hunger: hunger=0
      "{number} d10|d10s": "{number}"
    parameters:
      dice: {range: 1..100, adds: yes, counts: d10, about: "The whole pool, hunger dice included"}
      hunger: {default: 0, range: 0..5, shared: yes, before: [h], after: [hunger dice|die]}
      dc: {default: 1, range: 1..50, target: yes, after: [successes]}
    rolls:
      plain: (max(dice - hunger, 0))d10
      blood: (min(dice, hunger))d10
      tens: plain cs=10 + blood cs=10
      hits: plain cs>=6 + blood cs>=6 + tens / 2 * 2
    outcomes:
      messy critical: hits >= dc and tens >= 2 and blood cs=10 >= 1
      critical: hits >= dc and tens >= 2
      success: hits >= dc
      bestial failure: blood cs=1 >= 1
      total failure: hits = 0
      failure: otherwise
    success: [messy critical, critical, success]
    ranking: [critical, messy critical, success, failure, total failure, bestial failure]

  sr5:
    title: Shadowrun
    edition: Fifth edition
    example: 4 threshold=2
    opposed_rolls: yes
    aliases: [sr, sr5e, shadowrun, shadowrun5, shadowrun 5e]
    phrases:
      "{number} d6|d6s": "{number}"
    parameters:
      dice: {range: 1..100, adds: yes, counts: d6}
      threshold: {default: 1, range: 1..50, shared: yes, after: [hit, hits, successes]}
      limit: {default: 100, range: 1..100, in_brackets: yes, before: [accuracy], about: The most hits that count}
    rolls:
      pool: (dice)d6
      hits: pool cs>=5
    outcomes:
      success: hits >= threshold and limit >= threshold
      failure: otherwise
    success: [success]
    flags:
      glitch: pool cs=1 > dice / 2
      critical glitch: pool cs=1 > dice / 2 and hits = 0

  coc7:
    title: Call of Cthulhu
    edition: Seventh edition, at regular difficulty unless hard or extreme
    example: 60 penalty=1
    opposed_rolls: yes
    aliases: [coc, coc7e, coc 7e, cthulhu, call of cthulhu, call of cthulhu 7e]
    labels: [spot hidden listen library use dodge sanity san luck, psychology persuade charm intimidate fast talk stealth,
      occult history medicine locksmith navigate track climb jump swim throw drive, brawl fighting firearms handgun rifle]
    phrases:
      "d100|1d100|under": ""
      "1? bonus die|dice": bonus=1
      "2 bonus die|dice": bonus=2
      "1? penalty die|dice": penalty=1
      "2 penalty die|dice": penalty=2
      "a bonus die?": bonus=1
      "a bonus of? {number}": "bonus={number}"
      "a penalty die?": penalty=1
      "a penalty of? {number}": "penalty={number}"
    parameters:
      skill: {range: 1..200}
      bonus: {default: 0, range: 0..5}
      penalty: {default: 0, range: 0..5}
      hard: {default: no, alone: [hard difficulty]}
      extreme: {default: no, alone: [extreme difficulty]}
    rolls:
      needed:
        extreme: skill / 5
        hard: skill / 2
        otherwise: skill
      units: d{0..9}
      zero: units = 0
      # One result for each tens die. With a units digit of 0 they run from 10 to 100, since 00 and 0 make 100.
      result:
        bonus >= penalty: (1 + bonus - penalty)d{10 * (d{0..9} + zero) + units}kl1
        otherwise: (1 + penalty - bonus)d{10 * (d{0..9} + zero) + units}kh1
    outcomes:
      critical: result = 1
      fumble: result = 100 or (needed < 50 and result >= 96)
      extreme success: result <= skill / 5
      hard success: result <= skill / 2 and result <= needed
      regular success: result <= needed
      failure: otherwise
    success: [critical, extreme success, hard success, regular success]
    ranking: [critical, extreme success, hard success, regular success, failure, fumble]

  genesys:
    title: Genesys
    edition: 2017 core rules
    example: ability=3 difficulty=2
    opposed_rolls: yes
    aliases: [ffg, swrpg, star wars, star wars ffg, ffg star wars, edge of the empire, eote]
    phrases:
      easy difficulty?: difficulty=1
      average difficulty?: difficulty=2
      hard difficulty?: difficulty=3
      daunting difficulty?: difficulty=4
      formidable difficulty?: difficulty=5
    parameters:
      ability: {default: 0, range: 0..30, before: [green], after: ["green|greens|g dice?"]}
      proficiency: {default: 0, range: 0..30, before: [yellow], after: ["yellow|yellows|y|prof dice?"]}
      boost: {default: 0, range: 0..30, before: [blue], after: ["blue|blues|b|boosts dice?"]}
      difficulty: {default: 0, range: 0..30, shared: yes, before: [purple], after: ["purple|purples|p|diff dice?"]}
      challenge: {default: 0, range: 0..30, shared: yes, before: [red], after: ["red|reds|r dice?"]}
      setback: {default: 0, range: 0..30, shared: yes, before: [black], after: ["black|blacks|k|setbacks dice?"]}
    rolls:
      pool: >-
        (ability) ability + (proficiency) proficiency + (boost) boost
        + (difficulty) difficulty + (challenge) challenge + (setback) setback
    outcomes:
      success: success >= 1
      failure: otherwise
    success: [success]
    flags:
      advantage: advantage >= 1
      threat: threat >= 1
      triumph: triumph >= 1
      despair: despair >= 1

  yze:
    title: Year Zero
    edition: "Mutant: Year Zero; a push follows a failure, and rerolls all but 6s and base or gear 1s"
    example: 7 push
    opposed_rolls: yes
    aliases: [year zero, year zero engine, myz, mutant, mutant year zero, "mutant: year zero"]
    phrases:
      "{number} gear dice?": "+{number}"
      "{number} d6|d6s": "{number}"
    parameters:
      dice: {range: 0..100, adds: yes, counts: d6, before: [base], after: ["base dice?"], about: Base and gear dice}
      skill: {default: 0, range: 0..100, after: [skill dice], about: "Skill dice, whose 1s are harmless and are rerolled"}
      need: {default: 1, range: 1..20, shared: yes, after: [successes|sixes]}
      push: {default: no, alone: [pushed, pushing]}
    rolls:
      base: (dice)d6
      trained: (skill)d6
      sixes: base cs=6 + trained cs=6
      pushed: push and sixes < need
      base_again: (pushed * base cs=2cs=3cs=4cs=5)d6
      skill_again: (pushed * trained cs<6)d6
    outcomes:
      success: sixes >= need
      pushed success: sixes + base_again cs=6 + skill_again cs=6 >= need
      failure: otherwise
    success: [success, pushed success]
    flags:
      bane: pushed and base cs=1 + base_again cs=1 >= 1

  gurps:
    title: GURPS
    edition: Fourth edition; below a skill of 3, only an active defense may be rolled
    example: "12"
    opposed_rolls: yes
    aliases: [gurps4, gurps4e, gurps 4e, dfrpg]
    labels: [st dx iq ht will per perception, dodge parry block attack defense]
    reserved: [quick retreat retreating aim aimed default defaulting easy]
    phrases:
      "3d6|under|or-less": ""
      "3 d": ""
    parameters:
      skill: {range: 1..100, adds: yes, before: ["effective skill", level], about: With all its modifiers}
    rolls:
      total: 3d6
    outcomes:
      critical success: total <= 4 or (total <= 6 and total <= skill - 10)
      critical failure: total = 18 or (total = 17 and skill <= 15) or total >= skill + 10
      success: total <= min(skill, 16)
      failure: otherwise
    success: [critical success, success]
    ranking: [critical success, success, failure, critical failure]
    figures:
      margin: skill - total

  traveller:
    title: Traveller
    edition: Mongoose second edition
    example: +1 dc=8 boon
    opposed_rolls: yes
    aliases: [traveler, mgt2, mgt2e, mongoose traveller, traveller 2e]
    labels: [str dex end int edu soc, task pilot gun combat melee engineer medic recon stealth persuade]
    phrases:
      2d6: ""
      "2 d": ""
      unskilled|untrained: "-3"
      simple difficulty?: dc=2
      easy difficulty?: dc=4
      routine difficulty?: dc=6
      average difficulty?: dc=8
      difficult: dc=10
      very difficult: dc=12
      formidable difficulty?: dc=14
      impossible difficulty?: dc=16
    parameters:
      bonus: {default: 0, range: -30..30, adds: yes, before: [dm], after: [dm]}
      dc: {default: 8, range: 2..30, shared: yes}
      boon: {default: no, alone: [adv, advantage]}
      bane: {default: no, alone: [dis, disadvantage]}
    rolls:
      dice:
        boon and not bane: 3d6kh2
        bane and not boon: 3d6kl2
        otherwise: 2d6
      effect: dice + bonus - dc
    outcomes:
      exceptional success: effect >= 6
      average success: effect >= 1
      marginal success: effect = 0
      marginal failure: effect = -1
      average failure: effect >= -5
      exceptional failure: otherwise
    success: [exceptional success, average success, marginal success]
    figures:
      effect: effect

  sr4:
    title: Shadowrun 4
    edition: Fourth edition
    example: 8 threshold=2
    opposed_rolls: yes
    aliases: [sr4e, sr4a, shadowrun4, shadowrun 4e, shadowrun 4th, shadowrun 4th edition]
    phrases:
      "{number} d6|d6s": "{number}"
    parameters:
      dice: {range: 1..100, adds: yes, counts: d6}
      threshold: {default: 1, range: 1..50, shared: yes, after: [hit, hits, successes]}
      explode: {default: no, alone: [exploding, rule of 6], about: "The Rule of Six. Count Edge's dice in the pool"}
    rolls:
      pool: (dice)d6
      more:
        explode: (pool cs=6)d6! cs>=5
        otherwise: 0
      hits: pool cs>=5 + more
    outcomes:
      success: hits >= threshold
      failure: otherwise
    success: [success]
    flags:
      glitch: 2 * pool cs=1 >= dice
      critical glitch: 2 * pool cs=1 >= dice and hits = 0
    figures:
      hits: hits

  cortex:
    title: Cortex Prime
    edition: The best two dice that are not 1s must beat the difficulty
    example: d8 d8 d6 vs 11
    aliases: [cortex prime, cortex plus, tales of xadia]
    reserved: [effect step stepped plot pp]
    phrases:
      very easy: difficulty=2d4
      easy: difficulty=2d6
      challenging: difficulty=2d8
      hard: difficulty=2d10
      very hard: difficulty=2d12
    parameters:
      dice: {takes: pool}
      difficulty: {takes: pool, default: 2d8, opposes: yes, about: "The total to beat, or the dice that set it"}
      keep: {default: 2, range: 1..5, before: [keeping], about: How many dice make your total}
    by_place: [dice, difficulty]
    rolls:
      pool: dice
      opposition: difficulty
      total: pool kh(keep) - pool kh(keep)cs=1
      margin: total - (opposition kh2 - opposition kh2cs=1)
    outcomes:
      heroic success: margin >= 5
      success: margin >= 1
      botch: total = 0
      failure: otherwise
    success: [heroic success, success]
    ranking: [heroic success, success, failure, botch]
    flags:
      hitch: pool cs=1 >= 1
    figures:
      total: total

  ore:
    title: One-Roll Engine
    edition: Wild Talents and Reign; wiggle dice join the widest set
    example: 6 difficulty=3
    opposed_rolls: yes
    aliases: [one roll engine, one-roll engine, reign, godlike, wild talents]
    reserved: [expert gobble multiple called]
    phrases:
      "{number} d10|d10s": "{number}"
      "+1 hd|ed": hard=1
      "+2 hd": hard=2
      "+3 hd": hard=3
      "+4 hd": hard=4
      "+1 wd|md": wiggle=1
      "+2 wd": wiggle=2
    parameters:
      dice: {range: 0..10, adds: yes, counts: d10}
      difficulty: {default: 1, range: 1..10, target: yes, before: [height], about: The lowest face that a set may show}
      hard: {default: 0, range: 0..10, after: [hd, hard dice|die], alone: [hd, hard die], about: Dice that always show 10}
      wiggle: {default: 0, range: 0..10, after: [wd|md, wiggle dice|die], alone: [wd|md, wiggle|master die],
        about: Dice that are set after the roll}
    refuse:
      dice + hard + wiggle > 10: A pool holds at most ten dice.
    rolls:
      pool: "{(dice)d10, (hard)d{10}}"
      width: pool kh(pool cs>=difficulty) match + wiggle
    outcomes:
      width 5 or more: width >= 5
      width 4: width = 4
      width 3: width = 3
      width 2: width = 2
      no set: otherwise
    success: [width 5 or more, width 4, width 3, width 2]

  l5r:
    title: Legend of the Five Rings
    edition: Fourth edition, with the ten dice rule
    example: 6k3 tn=20
    opposed_rolls: yes
    aliases: [l5r4, l5r4e, l5r 4e, legend of the five rings, roll and keep]
    phrases:
      "{number} d10|d10s": "{number}"
    parameters:
      dice: {range: 1..30, counts: d10, after: [rolled]}
      keep: {range: 1..30, before: [k, keeping], after: [kept]}
      bonus: {default: 0, range: -100..100, adds: yes}
      tn: {default: 15, range: 1..200, shared: yes}
      raises: {default: 0, range: 0..10, after: [raise], alone: [raise], about: Each adds 5 to the TN}
      void: {default: no, alone: [void point], about: Adds 1k1}
      emphasis: {default: no, about: Reroll 1s once}
      unskilled: {default: no, alone: [untrained], about: 10s do not explode}
    by_place: [dice, keep, tn]
    refuse:
      keep > dice and dice < 10: No more dice can be kept than are rolled.
      unskilled and emphasis: An unskilled roll has no emphasis.
    rolls:
      # Past ten, two rolled dice make a kept one. From 10k10 on, each further die is worth 2.
      rolled: min(dice + void, 10)
      spare: dice + void - rolled
      kept: min(keep + void + spare / 2, 10)
      overflow: if kept < 10 then 0 else 2 * (spare + max(keep + void - 10, 0) - 2 * max(10 - keep - void, 0))
      pool:
        unskilled: (rolled)d10kh(kept)
        emphasis: "(rolled)d{first=d10ro1: if first = 10 then 10 + d10!! else first}kh(kept)"
        otherwise: (rolled)d10!!kh(kept)
      total: pool + overflow + bonus
    outcomes:
      success: total >= tn + 5 * raises
      failure: otherwise
    success: [success]
    figures:
      total: total

  2d20:
    title: Modiphius 2d20
    edition: As in Star Trek Adventures, Dune and Fallout
    example: tn=12 dc=2 focus=3
    opposed_rolls: yes
    aliases: [modiphius, modiphius 2d20, sta, star trek, star trek adventures, dune, fallout, achtung cthulhu]
    reserved: [determination fortune attribute discipline department threat]
    phrases:
      "+1d20": dice=3
      "+2d20": dice=4
      "+3d20": dice=5
    parameters:
      tn: {range: 1..20, before: ["target number?", skill, under], after: ["target number?"]}
      dc: {default: 1, range: 0..10, target: yes, after: [successes]}
      focus: {default: 1, range: 1..20, before: [tag, tagged], about: "The highest face that scores two: the discipline or skill"}
      dice: {default: 2, range: 1..7, counts: d20}
      complications: {default: 1, range: 1..10, before: [complication range], about: How many of the top faces bring one}
    by_place: [tn, dc, dice]
    rolls:
      pool: (dice)d20
      successes: pool cs<=tn + pool cs<=(min(focus, tn))
    outcomes:
      success with momentum: successes > dc
      success: successes = dc
      failure: otherwise
    success: [success with momentum, success]
    flags:
      complication: pool cs>(20 - complications) >= 1
    figures:
      successes: successes
      momentum: max(successes - dc, 0)

  conan:
    title: Conan 2d20
    edition: Adventures in an Age Undreamed Of; only Focus scores a second success
    example: tn=12 dc=2 focus=3
    opposed_rolls: yes
    aliases: [conan 2d20, conan2d20, 2d20 conan, modiphius conan]
    reserved: [fortune attribute expertise doom]
    phrases:
      "+1d20": dice=3
      "+2d20": dice=4
      "+3d20": dice=5
    parameters:
      tn: {range: 1..20, before: ["target number?", skill, under], after: ["target number?"]}
      dc: {default: 1, range: 0..10, target: yes, after: [successes]}
      focus: {default: 0, range: 0..20, about: "The highest face that scores two: the skill's Focus"}
      dice: {default: 2, range: 1..7, counts: d20}
      complications: {default: 1, range: 1..10, before: [complication range], about: How many of the top faces bring one}
    by_place: [tn, dc, dice]
    rolls:
      pool: (dice)d20
      successes: pool cs<=tn + pool cs<=(min(focus, tn))
    outcomes:
      success with momentum: successes > dc
      success: successes = dc
      failure: otherwise
    success: [success with momentum, success]
    flags:
      complication: pool cs>(20 - complications) >= 1
    figures:
      successes: successes
      momentum: max(successes - dc, 0)

  lancer:
    title: Lancer
    edition: First edition; a critical is a success that totals 20 or more
    example: +2 dc=10 accuracy=1
    opposed_rolls: yes
    aliases: [lancer rpg]
    labels: [hull agility systems engineering grit trigger, attack tech save]
    reserved: [risky heroic difficult cover prone impaired invisible engaged lock]
    phrases:
      "d20|1d20": ""
    parameters:
      bonus: {default: 0, range: -20..20, adds: yes}
      dc: {default: 10, range: 1..40, shared: yes, before: [evasion, e-defense|edef], after: [evasion, e-defense|edef]}
      accuracy: {default: 0, range: -6..6, before: [acc], after: [acc], alone: [accuracy, acc, accurate]}
      difficulty: {default: 0, range: -6..6, before: [diff], after: [diff], alone: [difficulty, diff, inaccurate]}
    rolls:
      die: d20
      extra:
        accuracy > difficulty: (abs(accuracy - difficulty))d6kh1
        accuracy < difficulty: -(abs(accuracy - difficulty))d6kh1
        otherwise: 0
      total: die + extra + bonus
    outcomes:
      critical: total >= max(dc, 20)
      success: total >= dc
      failure: otherwise
    success: [critical, success]

  drawsteel:
    title: Draw Steel
    edition: 2025 power roll
    example: +2 edge
    aliases: [draw steel, mcdm, power roll]
    labels: [might agility reason intuition presence, power]
    phrases:
      2d10: ""
      "1 edge": edges=1
      "1 bane": banes=1
      double edge|edges: edges=2
      double bane|banes: banes=2
    parameters:
      bonus: {default: 0, range: -20..20, adds: yes}
      edges: {default: 0, range: 0..10, alone: [edge]}
      banes: {default: 0, range: 0..10, alone: [bane]}
    rolls:
      dice: 2d10
      # One edge or bane to spare moves the total by 2, and two move the tier.
      lead: min(edges, 2) - min(banes, 2)
      shift: if abs(lead) = 2 then lead / 2 else 0
      total: dice + bonus + 2 * (lead - 2 * shift)
      tier: if dice >= 19 then 3 else max(1, min(3, 1 + (total >= 12) + (total >= 17) + shift))
    outcomes:
      tier 3: tier = 3
      tier 2: tier = 2
      tier 1: otherwise
    flags:
      critical: dice >= 19

  risk:
    title: Risk
    edition: One throw of the dice; ties go to the defender
    example: 3 vs 2
    aliases: [risiko]
    phrases:
      "{number} on {number2}": "{number} defenders={number2}"
      "{number} dice|die|d6": "{number}"
      "{number} dice|die to {number2}": "{number} defenders={number2}"
    parameters:
      attackers: {range: 1..1000, counts: d6, before: [attack, attacking], after: [attacker, "attack|attacking dice?"],
        about: The attacker's dice}
      defenders: {default: 2, range: 1..1000, counts: d6, opposes: yes, before: [v, defend, defending],
        after: [defender, "defense|defence|defending dice?"], about: "The defender's dice; three only in some editions"}
    refuse:
      max(attackers, defenders) > 3: Give the dice of one throw, 3 at most, and not whole armies.
    rolls:
      attack: (attackers)d6
      defense: (defenders)d6
      won: attack beats defense
      lost: min(attackers, defenders) - won
    outcomes:
      only defender loses: lost = 0
      both lose: won >= 1
      only attacker loses: otherwise
    success: [only defender loses]
    figures:
      defender's losses: won

  40k:
    title: Warhammer 40,000
    edition: Tenth edition; damage past a model's last wound is counted, but slays no other
    example: 20 hit=3+ wound=4+ save=5+
    aliases: [wh40k, w40k, warhammer, warhammer 40k, warhammer 40000, "warhammer 40,000", mathhammer]
    reserved: [cover blast heavy melta rapid fire lance, indirect stealth mortal mortals overwatch oath charge]
    phrases:
      into: ""
      "+ /": "+ ,"
      "on {number} s": "on {number}+"
      "reroll|rerolling hits and|& wounds": reroll_hits reroll_wounds
      "{number} + +": "invuln={number}"
      "{number} + + invuln|invul|save": "invuln={number}"
      "{number} + + + fnp?": "fnp={number}"
      no save|saves|armour|armor: save=7
      "damage|dmg? d1 damage|dmg?": damage=1
      "damage|dmg? d2 damage|dmg?": damage=2
      "{number} -? wound models": "wounds={number}"
    parameters:
      attacks: {takes: dice, range: 0..500, shared: yes, after: [attack, shots, shot, dice]}
      hit: {default: 4, range: 2..6, or_more: yes, shared: yes, before: [bs, ws, "hitting|hits on?", hit on, to hit],
        after: [bs, ws, to hit]}
      wound: {default: 0, range: 0..6, or_more: yes, shared: yes, before: ["wounding on?", wound|wounds on, to wound],
        after: [to wound], about: "Or give strength and toughness"}
      save: {default: 7, range: 2..7, or_more: yes, shared: yes, before: [sv, "saves|saving on?", "armour|armor save?"],
        after: [sv, saves, "armour|armor save?"], about: 7 for none}
      ap: {default: 0, range: -6..6, about: "Worsens the save, with or without its minus"}
      damage: {takes: dice, default: 1, range: 1..100, before: [dmg], after: [dmg], about: Rolled for each unsaved wound}
      wounds: {default: 1, range: 1..100, shared: yes, before: [w], after: [w, wounds each], about: Of each model}
      models: {default: 0, range: 0..100, shared: yes, after: [model], about: "In the unit; 0 for no end of them"}
      strength: {default: 0, range: 0..40, before: [s, str]}
      toughness: {default: 0, range: 0..40, shared: yes, before: [t]}
      invuln: {default: 0, range: 0..6, or_more: yes, shared: yes, before: ["invul|invuln|invulnerable save?"],
        after: ["invul|invuln|invulnerable save?"]}
      fnp: {default: 0, range: 0..6, or_more: yes, shared: yes, before: [feel no pain], after: [feel no pain]}
      hit_bonus: {default: 0, range: -1..1, after: [to hit]}
      wound_bonus: {default: 0, range: -1..1, after: [to wound]}
      crit: {default: 6, range: 2..6, or_more: yes, before: ["crits|critting on?", critical hits on], after: [crits]}
      anti: {default: 6, range: 2..6, or_more: yes, before: [anti-infantry|anti-vehicle|anti-monster|anti-fly],
        about: The least face of a critical wound}
      sustained: {takes: dice, default: 0, range: 0..6, before: [sustained hits], alone: ["sustained hits?"]}
      lethal: {default: no, alone: [lethals, lethal hits]}
      devastating: {default: no, alone: ["dev|devastating wounds?"]}
      torrent: {default: no, alone: [auto hit|hits, auto-hit|autohit]}
      reroll_hits: {default: no, alone: ["reroll|rerolling|re-roll all|failed? hits|misses"]}
      reroll_wounds: {default: no, alone: ["reroll|rerolling|re-roll all|failed? wounds", twin-linked, twin linked]}
      reroll_hit_ones: {default: no, alone: ["reroll|rerolling|re-roll ones|1s to hit", "reroll|rerolling hit ones|1s"]}
      reroll_wound_ones: {default: no, alone: ["reroll|rerolling|re-roll ones|1s to wound", "reroll|rerolling wound ones|1s"]}
    by_place: [attacks, hit, wound, save]
    refuse:
      (strength = 0) != (toughness = 0) or (wound = 0) = (strength = 0): Give either wound=4+, or both strength= and toughness=.
    rolls:
      # A 1 always fails, and a critical always succeeds.
      to_hit: if torrent then 1 else max(2, min(hit - hit_bonus, crit))
      by_strength: >-
        6 - (2 * strength > toughness) - (strength >= toughness) - (strength > toughness) - (strength >= 2 * toughness)
      to_wound: max(2, min((if wound > 0 then wound else by_strength) - wound_bonus, anti))
      to_save: max(2, min(save + abs(ap), if invuln > 0 then invuln else 7))
      hit_rerolls: if reroll_hits then to_hit - 1 else reroll_hit_ones
      wound_rerolls: if reroll_wounds then to_wound - 1 else reroll_wound_ones
      hitting:
        torrent: (attacks)d1
        hit_rerolls > 0: (attacks)d6ro<=(hit_rerolls)
        otherwise: (attacks)d6
      extra_hits: (hitting cs>=crit)d{sustained}
      hits: hitting cs>=to_hit + extra_hits
      wounding:
        wound_rerolls > 0: (hits - lethal * hitting cs>=crit)d6ro<=(wound_rerolls)
        otherwise: (hits - lethal * hitting cs>=crit)d6
      saving: (wounding cs>=to_wound + lethal * hitting cs>=crit - devastating * wounding cs>=anti)d6
      unsaved: saving cs<to_save + devastating * wounding cs>=anti
      dealt:
        fnp > 0: (unsaved)d{(damage)d6cs<fnp}
        otherwise: (unsaved)d{damage}
      slain:
        models > 0: min(dealt slay(wounds), models)
        otherwise: dealt slay(wounds)
    outcomes:
      unit destroyed: models > 0 and slain >= models
      some slain: slain >= 1
      none slain: otherwise
    figures:
      damage: dealt
      models slain: slain
