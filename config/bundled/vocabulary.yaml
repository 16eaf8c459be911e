# The words that commands understand, besides their slots' own names. Case makes no difference.
#
# A section is named after its command. `all` serves every command, and `uses` brings in other sections.
#
#   filler    Words that never change an answer. They are dropped once phrases and slots have had theirs.
#   openings  Phrases that are dropped from the start of a line before anything else is read. `closings` are
#             words that are dropped from its end. Both are in `all`.
#   joiners   Filler too, except between two bare numbers: `2 of 3`.
#   reserved  Words that could change an answer but that no slot takes. They are refused, never read as a label.
#   function_words  Words of logic or quantity, and units, in `all`. None is ever corrected to a similar name.
#   labels    Words that may always be a roll's label, however near they are to a known word.
#   numbers   Numbers in words. Tens and units combine.
#   phrases   What people say, and its plain spelling. `a|b` is either word, and `a?` may be left out.
#             {number}, {chance}, {span}, {dice}, {name} and {word} match a token of that kind, with a digit
#             to tell two apart: {number2}. The longest match wins. A phrase holds at least one word.
#             A spelling may hold one sum of whole numbers: {number-1}, {number*number2}.
#             It may also hold a marker, such as <adjacent>: a token for the command that nobody can type.
#   whole_lines  Phrases that count only when, filler apart, they are all that the line says.
#   unsupported  Patterns of questions that the command cannot answer, each with what it cannot work out.
#   offers    Reserved words with a few likely meanings: what to offer in their place, and how each differs.
#   slots     For each slot, words that stand `before` its value or `after` it, or for a yes-or-no slot `alone`.
#             A name that a server has saved wins over all of these, but not over a slot's other `names`.

all:
  filler: [a, an, the, what, whats, "what's", are, is, am, be, will, would, do, does, can, could, it, its, "it's",
    for, with, on, my, i, "i'm", im, we, our, you, chance, chances, odds, probability, likelihood, how, likely, please,
    pls, plz, thanks, that, if, have, has, having, lol, lmao, bruh, wtf]
  openings: ["what|whats|what's are|is? the? odds|chance|chances|probability of|for", please]
  closings: [please, pls, plz, thanks, thx]
  joiners: [of, to]
  function_words: [per, each, every, apiece, all, any, both, either, neither, nor, or, and, but, not, "no", none, never,
    always, only, also, else, other, others, another, same, than, then, if, unless, until, when, while, except, without,
    instead, more, most, less, least, fewer, few, several, some, many, much, half, double, triple, once, extra, again,
    over, under, above, below, about, around, between, before, after,
    feet, foot, ft, yards, meters, metres, squares, round, rounds, turn, turns, minutes, hours]
  numbers: {zero: 0, one: 1, two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10,
    eleven: 11, twelve: 12, thirteen: 13, fourteen: 14, fifteen: 15, sixteen: 16, seventeen: 17, eighteen: 18,
    nineteen: 19, twenty: 20, thirty: 30, forty: 40, fifty: 50, sixty: 60, seventy: 70, eighty: 80, ninety: 90}
  phrases:
    "v|v.|against": vs
    "twice": x2
    "thrice": x3
    "{number} percent|pct": "{number}%"
    "{number} per cent": "{number}%"
  slots:
    chart: {alone: [graph, plot, picture]}

# Words that hint at a command. A line that is refused, or that has no command word, is offered to these.
command_cues:
  init: [initiative, init, goes]
  encounter: [encounter, level, lvl, party, players, pcs, deadly, tpk]
  attack: [attack, attacks, ac, dpr]
  save: [save, saves, death, concentration]
  cr: [cr, hp]
  streak: [streak, row, straight, consecutive]
  drop: [drop, drops, kills, kc, pulls, pity, runs, dry]
  shot: [shot, shots]
  fair: [rigged, cursed, cheating, loaded, biased]
  lucky: [unlucky]

games:
  phrases:
    "game? =? 5e|dnd|dnd5e|d&d": game=5e
    "game? =? dnd|d&d 5e": game=5e
    "game? =? pf2e|pf2|pathfinder|pathfinder2e": game=pf2e
    "game? =? pathfinder|pf 2e": game=pf2e
    "5.5e": rules=2024
    "game = 5e 2014|(2014)": rules=2014
    "game = 5e 2024|(2024)": rules=2024
  slots:
    rules: {names: [edition]}

lineups:
  filler: [and, also]
  phrases:
    "plus {number}": "+{number}"
    "minus|negative {number}": "-{number}"
    "advantage|adv.": adv
    "disadvantage|disadv|disad": dis
    "(adv)|(advantage)": " adv"
    "(dis)|(disadvantage)": " dis"
    "w / adv|advantage": adv
    "a? pair|couple of": "2"
    "a dozen": "12"
    "except|excluding|sans for?": without
    "w / o": without
    "but without|not|no": without
    "minus|- {name}": "without {name}"
    "{number} th|st|nd|rd level|lvl|lv": "level {number}"
    "{number} th-level|st-level|nd-level|rd-level": "level {number}"

initiative:
  uses: [lineups, games]
  filler: [who, goes, go, going, first, wins, win, order, turn, initiative, init, bonus, bonuses, mod, mods,
    modifier, modifiers, dex, each, all, at, between, roll, rolls, rolling, got, gets]
  phrases:
    "or": vs
    # A Dexterity score, where the number is too high to be a likely bonus.
    "dex|dexterity score? 8|9": "-1"
    "dex|dexterity score? 10|11": "+0"
    "dex|dexterity score? 12|13": "+1"
    "dex|dexterity score? 14|15": "+2"
    "dex|dexterity score? 16|17": "+3"
    "dex|dexterity score? 18|19": "+4"
    "dex|dexterity score? 20": "+5"
    "roll|rolls|rolling twice": rolltwice
    # It is no count of creatures, so it is left to be refused.
    "twice": twice
    "first|order|initiative :": ""
    "beats|beat|beating|before": vs
    "ties =? random": ties=coin
    "ties =? coin flip|toss": ties=coin
    "{number} of them": "x{number}"
  unsupported:
    "best out? of {number}": a series of rolls
    "before|beat|beats {number} of {number2}": going before only some of a side
  slots:
    group: {alone: [grouped, together]}

init:
  uses: [initiative]

duel:
  uses: [initiative]
  filler: [worth, much, good]

encounter:
  uses: [lineups, games]
  filler: [players, player, characters, character, chars, pcs, pc, adventurers, heroes, people, levels, at, all,
    each, party, group, difficulty, too, build, make, give, me, us, suggest, generate, create, design, need,
    want, some, random, encounter, encounters, battle, combat, budget, budgets, xp, using, featuring, themed, theme,
    monsters, enemies, this, in, throw, should, use, something, ideas, tonight, tpk]
  phrases:
    "who would|will? win|wins": ""
    "fighting|fight|fights|facing|beat|survive|take": vs
    "take on": vs
    "plus": ","
    "plus {number}": ", {number}"
    "{name} party|group": "4x {name}"
    "{number} {name} party|group": "{number} {name}"
    "{name} party|group of {number}": "{name} x{number}"
    "{name} ,? {number} players|characters|pcs vs": "{name} x{number} vs"
    "{number} players|characters|pcs|people , {name}": "{number} {name}"
    "party|group of {number} , {name}": "{number} {name}"
    "{number} at|@ {number2}": "{number}x{number2}"
    "how many {name}": "many=yes {name}"
    "handle": vs
    "take to kill|tpk|challenge|threaten": vs
    "bunch|pack|lot|lots of": ""
    "random|balanced|fair encounter|fight|battle": medium
    "low budget|xp": low
    "moderate budget|xp": moderate
    "high budget|xp": high
    "easy :": easy
    "medium :": medium
    "hard :": hard
    "deadly :": deadly
    "difficult|difficulty|encounter|budget|budgets :": ""
    "challenging|dangerous|difficult": hard
    "lethal|brutal": deadly
    "very|really hard": deadly
    "normal|average": medium
    "solo|lone|single boss|monster|enemy": boss
    "solo": boss
    "boss fight|battle": boss
    "boss with|and|plus|+ its? minions|adds|mooks": minions
    "horde|mob|band of": band
    "horde|mob": band
    # The danger asked about is no wish for a fight to be built.
    "is|are|would|will a|an? {name} be? too? easy|medium|hard|deadly|much|many for": "{name} vs"
    "is|are|would|will {number} {name} be? too? easy|medium|hard|deadly|much|many for": "{number} {name} vs"
    "followed by": then
    "after that|which": then
    "->|→": then
    "then later|next": then
    "take|takes|after? a? short rest": short-rest
    "take|takes|after? a? long rest": long-rest
    "take|takes|after? a? rest": short-rest
    "short-rest|sr|shortrest": short-rest
    "long-rest|lr|longrest": long-rest
    "get|gets|were|was|being? surprised|ambushed": surprised
    "get|gets|were|was|being? surprised|ambushed by": surprised vs
    "caught off guard": surprised
    "party|players|pcs|we is|are|gets|get? surprised|ambushed": surprised=party
    "party|players|pcs|we is|are|gets|get? surprised|ambushed by": surprised vs
    "monsters|enemies|foes|they are|get? surprised|ambushed": surprised=monsters
    "party|players|pcs|we has|have|gets|get surprise": surprised=monsters
    "surprise|ambush round|attack?": ambushing
    "ambushing|ambushes|ambush of?": ambushing
    "{name} ambush|ambushes|surprise|surprises {number}": "{name} ambushing vs {number}"
    "{name} ambush|ambushes|surprise|surprises the|a|an? {name2}": "{name} ambushing vs {name2}"
    "{number} ambush|ambushes|surprise|surprises {number2}": "{number} ambushing vs {number2}"
    "{number} ambush|ambushes|surprise|surprises the|a|an? {name}": "{number} ambushing vs {name}"
    "hit points|point": hp
    "hitpoints|health|hps": hp
    "hp left|remaining": hp
    "armor|armour class": ac
    "{number} at|@ {number2} hp|health|hit|hitpoints points?": "{number} hp={number2}"
    "down to {number} hp?": "hp={number}"
    "down|lost|missing {number} hp": "hp=-{number}"
    "half hp": hp=50%
    "bloodied": hp=50%
    "is? down|dying|unconscious|downed": hp=0
    "scaled|rescaled|buffed|bumped|nerfed up|down? to cr? {number}": "to={number}"
    "scaled|rescaled|buffed|bumped|nerfed up|down? to cr? {chance}": "to={chance}"
    "at|as|to =? a? cr =? {number}": "to={number}"
    "at|as|to =? a? cr =? {chance}": "to={chance}"
  # Each creature has its own, which the line-up's reader takes.
  slots:
    danger: {before: [difficulty], after: [difficulty]}
    hp: {before: [hp]}
    ac: {before: [ac]}
    to: {before: [to]}
    surprised: {before: [surprised]}

character:
  uses: [monster]

monster:
  uses: [lineups]
  filler: [stats, stat, block, statblock, info, show, me, about, lookup, look, up, hp, ac]
  phrases:
    "under|below": "<"
    "over|above": ">"
    "up to": "<="
    "{name} or|and less|lower|below|under": "<= {name}"
    "{name} or|and more|higher|above|over|up": ">= {name}"

lucky:
  uses: [dice_in_words, extreme_totals]
  filler: [was, lucky, unlucky, only, did, dealt, hit, gave, came, good, bad, rare, this, these, he, she, they]
  phrases:
    "stats|array|scores :|are|were|is? {number}": "4d6kh3, {number}"
    "ability scores": stats
    "crit did|dealt|for": did
    "{dice} stats|array|scores": "{dice}"
  slots:
    total: {before: [rolled, got, result, came to, gave]}

help:
  filler: [me, command, commands, use]

settings:
  filler: [show, list, view, current, set, change]
  slots:
    gm_role: {names: [gm, role]}
    rules: {names: [edition]}

# The words of `odds`, `compare` and `roll`.
#
# Besides the notation, phrases may be spelt with the marker words of queries/commands/shared/dice_sentences/parts.py.
# Filler in a spelling, such as `with`, keeps it from running into whatever was typed beside it.

dice_in_words:
  filler: [roll, rolls, rolling, rolled, get, getting, got, throw, throwing, me, some, total, result, sum, score, up,
    in, at, as, dc, ac, tn, target, number, modifier, mod, bonus, using, when, there, just, can, let's, lets, w, gets,
    his, her, their, must]
  slots:
    dc:
      before: [ac, tn, target, target number, armor|armour class, difficulty class, need, needs, needing, hit, hitting,
        make, making, meet, reach, reaching, pass, passing]
      after: [ac, tn]
  phrases:
    # Comparisons
    "at least": ">="
    "atleast|minimum": ">="
    "at most": "<="
    "no|not more|higher|greater than": "<="
    "no|not less|lower|fewer than": ">="
    "more|greater|higher|bigger|better than|then": ">"
    "over|above|exceed|exceeds|exceeding": ">"
    "less|lower|fewer|smaller than|then": "<"
    "below": "<"
    "more|greater|higher than? or equal to?": ">="
    "less|lower than? or equal to?": "<="
    "equal|at to? or above|over": ">="
    "equal|at to? or below|under": "<="
    "equal to? or more|greater|higher than": ">="
    "equal to? or less|lower than": "<="
    "meet|meets or beat|beats|exceed|exceeds": ">="
    "roll-under": "<="
    "exactly|equals|precisely": "=="
    "equal to?": "=="
    "{number} +? or|and more|higher|better|above|greater|over|up": ">= {number}+ in"
    "{number} or|and less|lower|worse|below|under|fewer": "<= {number}"
    "{number} s or|and more|higher|better|above|up": ">= {number}s"
    "{number} s or|and less|lower|worse|below": "<= {number}s"
    "{number} or more|higher|greater than": "{number} or >"
    "{number} or less|lower than": "{number} or <"
    "{number} but": "{number} and"
    "{number} exactly": "== {number}"
    "between {number} and|to {number2}": ">= {number} and <= {number2}"
    "between {span}": "{span}"
    "{number} to|through|thru {number2}": "{number}-{number2}"
    "beating|beats": beat
    "natural|nat": nat
    "nat20": nat 20
    "nat1|fumble|fumbling": nat 1
    "crit|critical fail|failure|miss": nat 1
    "crit|critical hit|success": crit
    "crits|critical|critting": crit
    "crit range": crit
    "double nat|natural": x2 nat
    "double nat|natural {number} s? on|with|at? adv|advantage|dis|disadv|disadvantage": "2d20cs={number} = 2"
    "flip|flipping|toss|tossing a? coin": d2
    "coin flip|toss": d2
    "need|needs|needing {number} successes|success|hits": "{number} successes"
    "on the|my die|dice": <unmodified>
    "contested|opposed by|with|vs|against": vs
    "{number} contested|opposed {number2}": "{number} vs {number2}"
    "snake eyes": "2d6 = 2"
    "snake eyes on|with 2d6": "2d6 = 2"
    "boxcars": "2d6 = 12"

    # Dice
    "plus|add|adding": "+"
    "minus|subtract": "-"
    "divided by": "/"
    "multiplied by": "*"
    "{dice} times {number}": "({dice})*{number}"
    "halved": "/ 2"
    "d {number}": "d{number}"
    "{number} sided|-sided die?": "d{number}"
    "six-sided die?": d6
    "twenty-sided die?": d20
    "percentile die?": d100
    "fudge dice|die?": dF
    "{number} die": "{number} dice"
    "{number} die =": "{number} die="
    "advantage|adv.|advantaged|vantage": with adv
    "disadvantage|disadv|disad|disadvantaged": with dis
    "(adv)|(advantage)": " with adv"
    "(dis)|(disadvantage)": " with dis"
    "w /": "with "
    "elven accuracy": with ea
    "+|plus|and bless|blessed": with bless
    "+|plus|and guidance": with guidance
    "blessed": bless
    "+|plus a|an {dice}": "+{dice}"
    "+|plus? bardic inspiration? d6|1d6": +d6
    "+|plus? a? d6|1d6|+d6|+1d6 bardic inspiration?": +d6
    "+|plus? bardic inspiration? d8|1d8": +d8
    "+|plus? a? d8|1d8|+d8|+1d8 bardic inspiration?": +d8
    "+|plus? bardic inspiration? d10|1d10": +d10
    "+|plus? a? d10|1d10|+d10|+1d10 bardic inspiration?": +d10
    "+|plus? bardic inspiration? d12|1d12": +d12
    "+|plus? a? d12|1d12|+d12|+1d12 bardic inspiration?": +d12
    "bardic inspiration": bardic
    "heroic inspiration": inspiration
    "inspired|inspo": inspiration
    "halfling|halfling's|halflings luck|lucky": halfling
    "reliable talent": reliable
    "pass without a? trace": with +10
    "pwt": with +10
    "reckless|recklessly": with adv
    "with|have|get|getting help": with adv
    "war caster": with adv
    "warcaster": with adv
    "baned": bane
    "drop|dropping|discard|remove|minus the? lowest|low|worst": with dl1
    "drop|dropping|discard|remove the? highest|high|best": with dh1
    "drop|dropping|discard|remove the? lowest|low|worst {number}": "with dl{number}"
    "drop|dropping|discard|remove the? highest|high|best {number}": "with dh{number}"
    "drop|dropping|discard|remove the? {number} lowest|worst?": "with dl{number}"
    "drop|dropping|discard|remove the? {number} highest|best": "with dh{number}"
    "drop|dropping the? lowest {number} times|x": "with dl1 x{number}"
    "drop|dropping the? lowest {number} or": "with dl1 {number} or"
    "keep|keeping|take|taking? the? highest|best {number} or": "with kh1 {number} or"
    "keep|keeping|take|taking? the? lowest|worst {number} or": "with kl1 {number} or"
    "keep|keeping|take|taking? the? highest|higher|best|top": with kh1
    "keep|keeping|take|taking? the? lowest|lower|worst": with kl1
    "keep|keeping|take|taking the? high": with kh1
    "keep|keeping|take|taking the? low": with kl1
    "keep|keeping|take|taking the? middle": with km1
    "keep|keeping|take|taking? the? highest|best|top {number}": "with kh{number}"
    "keep|keeping|take|taking? the? lowest|worst|bottom {number}": "with kl{number}"
    "keep|keeping|take|taking the? {number} highest|best?": "with kh{number}"
    "keep|keeping|take|taking the? {number} lowest|worst": "with kl{number}"
    "exploding|explode|explodes|explosive|acing": with !
    "+|plus an? exploding {dice}": "+ {dice}!"
    "exploding|explode|explodes on {number} s?": "with !{number}"
    "exploding|explode|explodes {number} s": "with !{number}"
    "exploding|explode|explodes on {number} +": "with !>={number}"
    "exploding|explode|explodes on {number} or more|higher": "with !>={number}"
    "{number} s explode": "with !{number}"
    "{number} again|-again": "with !>={number}"
    "reroll|rerolling|re-roll|re-rolling {number} s? once?": "with ro{number}"
    "reroll|rerolling|re-roll|re-rolling {number} s? and|or|,|& {number2} s? once?": "with ro{number}ro{number2}"
    "wild die|dice": <reserved>
    "no|without|not with? adv|advantage|dis|disadvantage": ""
    "twice ,|and? take|keep|taking|keeping the? highest|higher|best|better": with adv
    "twice ,|and? take|keep|taking|keeping the? lowest|lower|worst|worse": with dis
    "gwf": with ro<=2
    "great weapon fighting": with ro<=2

    # Counting dice, and rolling again.
    "ones": 1s
    "twos": 2s
    "threes": 3s
    "fours": 4s
    "fives": 5s
    "sixes": 6s
    "sevens": 7s
    "eights": 8s
    "nines": 9s
    "tens": 10s
    "twenties": 20s
    "{number} ' s": "{number}s"
    "no {number} s": "== 0 {number}s"
    "no nat {number} s?": "== 0 nat {number}"
    "any {number} s": ">= 1 {number}s"
    "all {number} s": "every {number}s"
    "both": every
    "how many": <counting>
    "number of": <counting>
    "count {number}": "<counting> {number}"
    "hit|hits|hitting|wounding|succeed|succeeding|success|successes on": <counting> <meeting>
    "{dice} difficulty|diff": "{dice} <counting> <meeting>"
    "hits": successes
    "{number} success|hit": "{number} successes"
    "showing|show|shows": <counting>
    "{number} times": "x{number}"
    "in|over|across {number} rolls|tries|attempts|attacks|throws": "in {number} tries"
    "out of {number} rolls|tries|attempts|attacks|throws": "in {number} tries"
    "{number} rolls|attempts|attacks|throws": "{number} tries"
    # With no number before it, `tries` asks how many it takes, and is refused.
    "how many rolls|tries|attempts|throws|turns|rounds": tries
    "number of rolls|tries|attempts|throws|turns|rounds": tries
    "average|avg|mean|expected rolls|throws": tries
    "rolls|throws to reach|get|total|see|roll|make": tries
    "rolls|throws of|on|with|for? a? {dice} to|until|till|needed|required": "tries {dice}"
    "how many {dice} to|for|do|until|till|needed|required": "tries {dice}"
    "{dice} total|totals|summed|sum over|across|in {number} rolls|rounds|turns": "{number}d{{dice}}"
    "total|sum of|over|across {number} rolls|rounds|turns of {dice}": "{number}d{{dice}}"
    "second chance": <reserved>
    "hero point|points": <reserved>
    "in a row": <running>
    "once": x1
    "- rr {number}": "x{number}"

    # Hands.
    "doubles|pair": with 2 alike
    "a double": with 2 alike
    "triples|triplet|triplets|trips": with 3 alike
    "a triple": with 3 alike
    "quads|quadruples": with 4 alike
    "of a kind": with alike
    "of the same number|face?": with alike
    "{number} matching dice|numbers?": "{number} alike"
    "{number} -of-a-kind|oak": "{number} alike"
    "{number} - of-a-kind": "{number} alike"
    "three-of-a-kind": 3 alike
    "four-of-a-kind": 4 alike
    "{number} with? alike or better|more": ">= {number} alike"
    "{number} pair": "{number} pairs"
    "no doubles|pair|pairs|duplicates|repeats": with <all-different>
    "no triples": not 3 alike
    "pair of dice": 2 dice
    "pair of {number} s": "2 {number}s"
    "double {number} s": "2 {number}s"
    "triple {number} s": "3 {number}s"
    "all dice? different|distinct": with <all-different>
    "all dice? the? same number|face?": with <all-alike>
    "all dice? matching|alike": with <all-alike>
    "{number} different|distinct numbers|faces|values": "{number} different"
    "full house": with <full-house>
    "a straight": with <whole-straight>
    "straight on|with": with <whole-straight>
    "small|short straight": ">= 4 consecutive"
    "large|long straight": ">= 5 consecutive"
    "a? straight|sequence of {number}": "with {number} consecutive"
    "consecutive numbers|faces": consecutive
    "the? highest|high minus|less|- the? lowest|low": with <high-low>
    "highest-lowest": with <high-low>
    "difference between|of the? highest and the? lowest": with <high-low>
    "stat|stats|ability array": 6x 4d6kh3
    "ability score array": 6x 4d6kh3
    "stat|stats|ability array of|with|using {dice}": "6x {dice}"
    "{dice} stat|stats|ability array": "6x {dice}"
    "{number} x {dice} stat|stats|ability array": "{number}x {dice}"

    # Cards. The first phrases make the steps of the last ones.
    "draw|drawing? {number} cards? from a? {number2}": "drawing {number} among {number2}"
    "draw|drawing {number} cards? out? of {number2}": "drawing {number} among {number2}"
    "{number} card|-card hand from a? {number2}": "drawing {number} among {number2}"
    "among {number} cards|card|-card? deck? with|containing": "among {number} holding"
    "drawing {number} among {number2} holding {number3}": >-
      ({number} from {{number3} copies, ({number2}-{number3}) other}: copies)
    "drawing {number} among {number2} holding {number3} {word}": >-
      ({number} from {{number3} {word}, ({number2}-{number3}) other}: {word})
    "{number4} {word} in|when? a? drawing {number} among {number2} holding {number3}": >-
      {number4} in ({number} from {{number3} {word}, ({number2}-{number3}) other}: {word})
    "{number4} {word2} in|when? a? drawing {number} among {number2} holding {number3} {word}": >-
      {number4} in ({number} from {{number3} {word}, ({number2}-{number3}) other}: {word2})

  whole_lines:
    "stats|statline|array": 6x 4d6kh3
    "ability scores": 6x 4d6kh3
    "character|char stats": 6x 4d6kh3
  offers:
    bardic|bardic-inspiration: {"+d6": With a d6, "+d8": With a d8, "+d10": With a d10}
    prone|poisoned|frightened|restrained|blinded: {dis: As disadvantage}
    flanking|flanked|invisible|helped|lucky: {adv: As advantage}
    half: {halved: Halved and rounded down}

  # Words that could change a roll, and so are never its label. Nor is any other word of this section.
  reserved: [adv, dis, ea, bless, bane, guidance, nat, crit, not, "no", never, except, without, but, unless, only, all, any, both, either,
    neither, each, every, per, double, doubles, doubled, triple, triples, tripled, half, halve, pair, pairs, same,
    different, matching, kind, straight, yahtzee, house, even, odd, max, maximum, maximized, maximised, min, lucky,
    halfling, reliable, inspiration, bardic, proficient, expertise, resistance, resistant, resisted, vulnerable,
    vulnerability, empowered, savage, wild-die, raise, raises, glitch, botch, penetrating, compounding, rerolls, rerolled,
    cover, penalty, edge, boon, again, until, consecutive, fail, failing, miss, missing, if, then, else, given, match,
    sets, run, unique, count, cancel, beats, from, poker, rounded, round, crossed, squared, reversed,
    gwm, sharpshooter, exhaustion, exhausted, portent, prof, proficiency, normal,
    benny, bennies, push, pushed, fortune, misfortune, second-chance, hero-point]
  # Words that are always a label, however near they are to one of those.
  labels: [attack, atk, hit, damage, dmg, heal, heals, healing, save, saving, check, skill, test, initiative, init, death,
    concentration, stats, stat, spell, sneak, smite, str, dex, con, int, wis, cha, strength, dexterity, constitution,
    intelligence, wisdom, charisma, acrobatics, animal, handling, arcana, athletics, deception, history, insight,
    intimidation, investigation, medicine, nature, perception, performance, persuasion, religion, sleight, hand, stealth,
    survival, acid, bludgeoning, cold, fire, force, lightning, necrotic, piercing, poison, psychic, radiant, slashing,
    thunder, fireball, sword, longsword, shortsword, greatsword, axe, greataxe, dagger, rapier, bow, longbow, hp,
    weapon, great, fighting, snake, eyes, elven, armor, armour, class, wild, luck, range, rage, passive, grapple,
    shove, charge, morale, sleep, magic, surge, contest, contested, opposed, checks, potion, melee, ranged]

extreme_totals:
  phrases:
    "max|maximum|maxing damage|dmg|roll? on|with|from a? {dice}": "<maximum> on {dice}"
    "max|maximum damage|dmg|roll {dice}": "<maximum> on {dice}"
    "{dice} for|rolls|rolling|does|deals? max|maximum damage|dmg": "<maximum> on {dice}"
    "{dice} max|maxed": "<maximum> on {dice}"
    "{dice} max {number}": "{dice} max {number}"
    "min|minimum damage|dmg|roll? on|with|from a? {dice}": "<minimum> on {dice}"
    "min|minimum damage|dmg|roll {dice}": "<minimum> on {dice}"
    "{dice} for|rolls|rolling|does|deals? min|minimum damage|dmg": "<minimum> on {dice}"

dice_questions:
  uses: [dice_in_words, extreme_totals]
  filler: [hit, hitting, make, making, need, needs, needing, meet, reach, pass, passing, succeed, succeeding, success,
    land, landing, average, avg, mean, expected, value, distribution, often, percent, percentage, about, much, come, comes]
  reserved: [first, third, last, before, after, group, party, everyone, anyone, nobody, several, tie, ties,
    rage, luck, wild, great, elven, surge]
  unsupported:
    "with|plus|+ divine? smite": a smite without its dice
  phrases:
    "fail|fails|failing|miss|missing": not
    "fail|fails|failing|miss|missing {number}": "not <meeting> {number}"
    "fail|fails|failing|miss|missing on": <reserved>
    "kill|kills|killing|deal|deals|dealing": <meeting>
    "don't|doesn't|dont|won't": not
    "roll under": "<="
    "with and|or|vs|/ without": <with-and-without>
    "adv|advantage vs|or normal|straight|flat roll?": <with-and-without> adv
    "dis|disadvantage vs|or normal|straight|flat roll?": <with-and-without> dis
    # An amount or a distance is one to reach.
    "for|do|does|get|gets|heal|heals {number} damage|dmg|hp": "<meeting> {number}"
    "{number} damage|dmg|hp on|with|from a? {dice}": "<meeting> {number} on {dice}"
    "{number} inch|inches|-inch": "<meeting> {number}"
    "with a|1 reroll|re-roll": in 2 tries
    "rerollable": in 2 tries
    "with? a? reroll|re-roll|rerolling on|after a? fail|failure|miss": in 2 tries
    "with? a? reroll|re-roll|rerolling if i|it|we? fail|fails|failed|miss|misses|missed": in 2 tries
    "with reroll|re-roll": in 2 tries
    "with reroll|re-roll {number}": "rerolling {number}"
    "in|within|over {number} rounds|turns": "in {number} tries"
    "within {number} rolls|tries|attempts": "in {number} tries"
    "no {number} in": "== 0 {number}s in"
    "all {number} of? us|them|players|pcs": "x{number} <running>"
    "all {number} pass|succeed|save": "x{number} <running>"
    "both of? us|them? pass|succeed|save": x2 <running>
    "{number} out? of {number2} of? us|them|players|pcs? pass|succeed|save": "{number} successes in {number2} tries"
    "recharge|recharges|recharging on? {span}": "{span} on d6"
    "recharge|recharges|recharging on? {number}": "d6 >= {number}"
    "flat check": ""
    "in|on any of? {number} tries": "in {number} tries"
    "{dice} x {number} in? total|totals|totalling|totaling|combined": "{number}d{{dice}}"
    "rolling stats": on 4d6kh3 in 6 tries

odds:
  uses: [dice_questions]
  whole_lines:
    "yahtzee one|1|single|first?": 5d6 all the same
  slots:
    rolled: {before: [got, came to]}

compare:
  uses: [dice_questions]
  filler: [which, better, best, than, between, should, use]
  unsupported:
    "best out? of {number}": a series of rolls
  phrases:
    "better|worse than": vs
    "is? better|best|higher ,|:": ""
    "better|best": ""
    "compared to|with": vs
    "against {number}": "dc {number}"
    "normal|flat|straight d20|roll?": d20
    "a normal|flat|straight d20|roll": d20

roll:
  uses: [dice_in_words]
  whole_lines:
    "death save|saving throw?": "d20 >= 10 # death save"
    "coin flip|toss?": "d2 # 1 is heads"

# Words for every check. Each game's own are in checks.yaml.
# The words that ask `check` for an opposed roll, and the `comparatives` that ask for the better of two rolls.
opposed_rolls:
  reserved: [contest, contests, contested, contesting, oppose, opposes, opposed, opposing, resisted]
  comparatives: [which, better, best]

check:
  uses: [opposed_rolls]
  filler: [and, at, in, check, checks, test, roll, rolls, rolling, succeed, succeeding, pass, passing, make, making,
    get, getting, got, me, using, skill, which, better, best, often, as, w, needed, required]
  phrases:
    "plus {number}": "+{number}"
    "plus {dice}": "+{dice}"
    "minus {number}": "-{number}"
    "minus {dice}": "-{dice}"
    "or|compared": vs <alternative>
    against: vs <against>
    "or more|higher|better|above": ""
    # A word and not a marker, since the `phrases` of a stored check may match it.
    "or less|lower|under|below": or-less
    "w /": with
    "from? {number} to {number2}": "{number}..{number2}"
    "failing|fails|failed": fail
    "- dc": dc
    "no|without adv|advantage": adv=no
    "no|without dis|disadvantage": dis=no
  # These serve any check that has a parameter of that name. `target` is its number to reach.
  slots:
    target:
      before: [dc, difficulty, diff, tn, target, target number, threshold, need, needs, needing, beat, meet, hit, reach,
        at least, need at least, needing at least]
      after: [dc, difficulty, diff, tn, target, threshold]
    bonus:
      before: [mod, modifier, stat]
      after: [mod, modifier, stat, to hit]
    dice:
      before: [pool, dice pool]
      after: [d, die, pool, dice pool]
    adv: {alone: [advantage]}
    dis: {alone: [disadvantage, disadv, disad]}
  reserved: [dice, die, not, "no", non, never, without, except, unless, but, only, instead, twice, double, doubled, half, halved,
    times, again, each, every, all, both, any, row, group, over, under, above, below, more, less, than, least, most,
    exactly, higher, lower, highest, lowest, plus, minus, add, bonus, penalty, advantage, disadvantage, disadv, disad,
    reroll, rerolls, rerolling, rerolled, explode, exploding, keep, drop, nat, natural, min, max, minimum, maximum,
    help, helped, assist, assisted, assistance, aid, pushed, pushing, bargain, inspiration,
    inspired, bardic, guidance, bless, bane, expertise, proficiency, proficient, prof, reliable, lucky, luck, halfling,
    elven, portent, exhaustion, exhausted, poisoned, frightened, death, hero, benny, bennies, wound, wounds, wounded,
    unskilled, untrained, edge, willpower, surge, momentum, invoke, aspect, experience, specialty, stress, resist,
    resistance, progress, upgrade, upgraded, assurance, map, agile, keen, crit, critical, damage, extended,
    mediocre, average, fair, good, great, superb, or-less,
    second, third, before, after, until, per, either, neither, everyone, anyone, nobody, tie, ties]

# The words of `attack`, `save`, `cr` and `dmg`, and of a saved creature's `attacks`.

combat_numbers:
  filler: [damage, dmg, deals, deal, dealing, does, doing, average, avg, expected, at, as, "and", about, gets, get, got,
    me, he, she, they, his, her, their, them, there, when, using, use, need, needs, in]
  phrases:
    "plus": "+"
    "plus {number}": "+{number}"
    "minus {number}": "-{number}"
    "w /": with
    "@": at
    "per|a|each|every|/ round|turn|rd": ""
    "in 1 round|turn": ""
  slots:
    ac: {before: ["armor|armour class?", a.c.], after: ["armor|armour class?"]}
    hp:
      before: [health, hitpoints, "hit points", life]
      after: [health, hitpoints, "hit points", hps, life, "hp|health left|remaining"]
    dmg: {names: [damage], before: [dam]}
    resist: {names: [resistant, resistance], alone: [resists, resisted, resistances, res]}
    vulnerable: {names: [vulnerability], alone: [vuln]}
    attacks: {after: [attack, swings, shots, beams, rays, strikes, times, atks]}

d20_options:
  phrases:
    "no|without adv|advantage": adv=no
    "(adv)|(advantage)": " adv"
    "(dis)|(disadvantage)": " dis"
  slots:
    adv: {names: [advantage], alone: [advantaged]}
    dis: {names: [disadvantage], alone: [disadv, disad, dadv, disadvantaged]}

attack_rounds:
  uses: [combat_numbers, d20_options]
  filler: [hit, hits, hitting, attack, attacks, attacking, atk, bonus, mod, modifier, each, roll, rolls, rolling]
  phrases:
    ",? and|then": ","
    "and then": ","
    "+? {dice} once per|a turn|round": " once={dice}"
    "improved critical|crit": crit=19
    "superior critical|crit": crit=18
    "crit|crits|critting on a? {number} or|and 20": "crit={number}"
    "crit|crits|critting on a? {number} or higher|more|better": "crit={number}"
    "extra attack": x2
    "reckless attack?": adv
  slots:
    hit:
      names: [tohit, bonus]
      before: ["to hit", "attack|atk|hit bonus|mod|modifier"]
      after: ["to hit|attack"]
    elven: {alone: ["elven accuracy", "triple adv|advantage", ea]}
    lucky: {alone: ["halfling luck|lucky?"]}
    savage: {alone: ["savage attacker"]}
    magical: {alone: [magic, enchanted]}
    spellattack: {alone: ["spell attack|atk"]}
    sword: {alone: [swords, axe, axes]}
    bow: {alone: [bows, crossbow, arrow, arrows]}
    crit: {before: ["crit|critical range", crits, critting, critical], after: ["crit|critical range", crits]}
    graze: {after: ["damage|dmg? on a? miss"]}

# A saved creature's `attacks`.
routines:
  uses: [attack_rounds]
  phrases:
    "+? {dice} sneak attack? damage|dmg?": " once={dice}"
    "{dice} +|,? sneak attack? =|:|of|for? {dice2}": "{dice} once={dice2}"
    "+? sneak attack? =|:|of|for? {dice}": " once={dice}"

attack:
  uses: [attack_rounds, games]
  unsupported:
    "in|for|over|after|within {number} rounds|turns": the total of a number of rounds
    "{number} {number2} rounds|turns": the total of a number of rounds
    "precision attack": Precision Attack
    "lucky feat": the Lucky feat
    "in a row": a run of hits or misses here
  filler: [swing, target, enemy, monster, creature, foe, someone, something, guy, boss, kill, kills, killing, drop, down, dpr,
    much, many, long, often, rounds, turns, until, take, takes, land, miss, better, best, which, compare, weapon,
    spell, who, feat, style, fighting, cast, casting, up, active, worth, should, strike, cantrip, also,
    finesse, behind, precision, electricity, sonic, spirit, vitality, void, mental]
  phrases:
    "or": vs
    "normal|straight": adv=no
    "with and|or|vs without adv|advantage": adv vs adv=no
    "- ac": ac
    "{number} ac {number2} to hit": "ac={number} hit={number2}"
    "ac =? {number} to {number2}": "ac={number}..{number2}"
    "crit chance|odds|rate": ""
    "chance|odds to|of a? crit|critting": ""
    "sneak attack|atk": sneak
    "divine smite": smite
    "smiting|smites": smite
    "{dice} +|,? sneak attack|atk? =|:|of|for? {dice2}": "{dice} sneak={dice2}"
    "{dice} +|,? divine? smite =|:|of|for? {dice2}": "{dice} smite={dice2}"
    "+|, {dice} sneak attack|atk? damage|dmg?": " sneak={dice}"
    "+|, {dice} divine? smite damage|dmg?": " smite={dice}"
    "+ sneak attack|atk?": " sneak"
    "+ divine? smite": " smite"
    "+? {dice} extra? damage|dmg? on a? crit|crits|critical": " oncrit={dice}"
    "{dice} +|,? divine? smite =? {dice2} only? on a? crit|crits|critical": "{dice} critsmite={dice2}"
    "{dice} +|,? divine? smite =? {dice2} on? each|every hit|attack": "{dice} + {dice2} radiant"
    # Refused, since `smite` is for a turn's first hit.
    "smite =? {dice}? on? each hit|attack": <smite-on-each-hit>
    "improved critical|crit": weaponcrit=19
    "superior critical|crit": weaponcrit=18
    "{dice} damage|dmg? with|,? reroll|rerolling|re-roll {number} s? once?": "{dice} ro{number}"
    "{dice} damage|dmg? with|,? reroll|rerolling|re-roll {number} s and|or|,|& {number2} s once?": "{dice} ro{number}ro{number2}"
    "{dice} damage|dmg? with|,? reroll|rerolling|re-roll {number} and|or|& {number2} s? once?": "{dice} ro{number}ro{number2}"
    "with and|or|vs without {name}": "{name} vs adv=no"
    "divine? smite =? {dice} only? on a? crit|crits|critical": critsmite={dice}
    "blessed": bless
    "baned": bane
    "hexed": hex
    "raging": rage
    "magic weapon": magic-weapon
    "savage attacks": savage-attacks
    "brutal crit|critical": brutal-critical
    "reckless attack?": reckless-attack
    "vs a|an|the? reckless": " adv vs"
    "duelling": dueling
    "paralysed": paralyzed
    "hm": hunters-mark
    "two|2 handed|hands": versatile
    "3/4 cover": three-quarters-cover
    "fortune": adv
    "misfortune": dis
    "eb": eldritch-blast
    "agonizing|agonising blast?": agonizing-blast
    "with and|or|vs without gwm": gwm
    "with and|or|vs without sharpshooter": sharpshooter
    "great weapon master": gwm
    "gwm 2024|(2024)": gwm rules=2024
    "gwm 2014|(2014)": gwm rules=2014
    "2024 gwm": gwm rules=2024
    "2014 gwm": gwm rules=2014
    "great weapon fighting|fighter": gwf
    "gwf 2024|(2024)": gwf rules=2024
    "gwf 2014|(2014)": gwf rules=2014
    "2024 gwf": gwf rules=2024
    "2014 gwf": gwf rules=2014
    "{number} th|st|nd|rd level|lvl": "level {number}"
    "{number} th-level|st-level|nd-level|rd-level": "level {number}"
    "level = {number} spell? slot": "slot={number}"
    "upcast to|at? level? {number}": "slot={number}"
    "con|constitution save": save
    "no|without map": map=no
    "multiple attack penalty": map
    "+? {dice} persistent bleed?": " persistent={dice}"
    "+? {dice} bleed": " persistent={dice}"
    "+|,|plus|and {number} acid|cold|electricity|fire|poison|sonic? splash damage|dmg?": " splash={number}"
    "{dice} {number} acid|cold|electricity|fire|poison|sonic? splash damage|dmg?": "{dice} splash={number}"
    "+|,|plus|and {dice} splash damage|dmg?": " splash={dice}"
    "+|, {number} persistent bleed?": " persistent={number}"
    "persistent {dice} bleed": "persistent={dice}"
    "persistent bleed": persistent
    "{dice} persistent|bleed bleed? {dice2}": "{dice} persistent={dice2}"
    "{dice} persistent fire|acid|cold|poison {dice2}": "{dice} persistent={dice2}"
    "{dice} persistent {number} fire|acid|cold|poison|bleed": "{dice} persistent={number}"
    "{dice} on a? crit|crits|critical {dice2}": "{dice} oncrit={dice2}"
    "+ {number} graze": "+{number} graze"
    "+|plus|and? offhand|off-hand {dice}": " 1x {dice}"
    "+|plus|and? off hand {dice}": " 1x {dice}"
    "+|plus|and {dice} offhand|off-hand": " 1x {dice}"
    "+|plus|and? bonus action attack? {dice}": " 1x {dice}"
    "bonus action": ""
    "1 shot|-shot {name}": "target={name}"
    "1 shot|-shot a|an|the {name}": "target={name}"
    "one-shot|oneshot|kill a|an|the? {name}": "target={name}"
    "one-shot|oneshot": ""
    # Avrae's arguments.
    "- b {number}": "hit={number}"
    "- d {dice}": "dmg={dice}"
    "- rr {number}": "x{number}"
  slots:
    level: {names: [lvl]}
    sharpshooter: {alone: [ss, "sharp shooter"]}
    mastery: {alone: [masteries]}
    versatile: {alone: [two-handed, twohanded]}
    nick: {alone: [offhand, off-hand, "off hand", "dual wield|wielding"]}
    flanking: {alone: [flank, flanked]}
    offguard: {alone: [off-guard, "off guard", flat-footed, flatfooted, "flat footed"]}
    oncrit: {before: ["on a? crit|critical"]}

save:
  uses: [combat_numbers, d20_options, games]
  unsupported:
    "in|for|over|after|within {number} rounds|turns": a given number of turns
    "{number} {number2} rounds|turns": a given number of turns
    "with a|1? reroll": a rerolled save
    "lucky feat": the Lucky feat
    "in a row": a run of saves here
  filler: [save, saves, saving, throw, throws, roll, rolls, rolling, make, makes, making, pass, passing, succeed, fail,
    fails, failing, beat, each, many, much, die, dies, kill, kills, survive, target, take, takes, all, so, far, cast,
    casts, casting, lose, loses, lost, last, lasts, long, stick, sticks, land, lands, keep, maintain, check, checks, after,
    taking, took, from, being, under, while, until, often, turns, rounds, hit, hits, drop, drops, down, burn, through,
    left, feat, work, works, total, breath, stabilise, stabilize, recover,
    # Pathfinder's types of damage, which change nothing where no creature is named.
    electricity, void, vitality, mental, sonic, spirit, negative, positive]
  phrases:
    "fort|fortitude": con
    "ref|reflex": dex
    "spell save? dc": magical dc
    "{number} th|st|nd|rd level|lvl|rank|slot? slot?": "level={number}"
    "{number} th-level|st-level|nd-level|rd-level slot?": "level={number}"
    "upcast|upcasted to|at? level|lvl? =? {number}": "level={number}"
    "upcast|upcasted to|at? {number} th|st|nd|rd level|lvl?": "level={number}"
    "upcast|upcasted": ""
    "level =? {number} slot|caster": "level={number}"
    "vs {number} x {number2}": "vs {number} level {number2}"
    "vs my|our|the {name}": "vs {name}"
    "or be|become|get|fall {name}": "or {name}"
    "vs a|an? {name} target|enemy|creature": "vs {name}"
    "vs being {name}": "vs {name}"
    "vs poison": vs poisoned
    "vs a? dc =? {number} ,? with|under|while": "dc={number} with"
    "blessed": bless
    "baned": with bane
    "at|on 0 hp": death
    "exhausted": exhaustion
    "{number} level|levels of {name}": "{name} {number}"
    "3/4 cover": three-quarters cover
    "bardic inspiration? {dice}": "+{dice}"
    "{dice} bardic inspiration?": "+{dice}"
    "tasha's|tashas|evard's|evards|otiluke's|otilukes|otto's|ottos": ""
    "legendary|leg res|resist|resists|resistance|resistances|save|saves": legendary
    "lr|lrs": legendary
    "no|without legendary": legendary=0
    "no|without legendary|leg res|resist|resists|resistance|resistances|save|saves": legendary=0
    "save|saves ends": repeat
    "repeat|repeats|repeated|repeating|save|saves each|every turn|round": repeat
    "{number} hits|checks|times of|for|at?": "{number}x"
    "concentration|concentrating on {name}": concentration
    "dying {number} success|successes|pass|passes|passed|succeeded|s": "death successes={number}"
    "dying {number} fail|fails|failed|failure|failures|f": "death failures={number}"
    # Pathfinder's reply shows all four degrees.
    "game = pf2e crit|critical fail|fails|failure|success": game=pf2e
    "breath weapon": breath
    "dragon|dragon's|dragons breath": breath
    # A breath deals half on a success.
    "breath {dice}": "half {dice}"
    "{dice} breath weapon?": "{dice} half"
    "{dice} {word} breath weapon?": "{dice} {word} half"
    "hold|holding concentration": concentration
    "bleed|bleeding": persistent
    "persistent acid|bleed|cold|electricity|fire|force|mental|poison|sonic|spirit|vitality|void? damage|dmg?": persistent
    "acid|bleed|cold|electricity|fire|force|mental|poison|sonic|spirit|vitality|void persistent": persistent
    "+ {dice} persistent": " persistent={dice}"
    "+ {number} persistent": " persistent={number}"
    "frightened|sickened {number}": "status={number}"
    "assisted recovery?": flat=10
    "dc =? {number} flat check?": "flat={number}"
    "flat check? dc": flat
    "resist|resists|resistance = {number}": "reduction={number}"
    "resist|resistance = 0": resist=no
    "resist|resistance = 1": resist=yes
    "save =|: {number}": "bonus={number}"
    "strength": str
    "dexterity": dex
    "constitution": con
    "intelligence": int
    "wisdom": wis
    "charisma": cha
    "str =|: {number}": "str {number}"
    "dex =|: {number}": "dex {number}"
    "con =|: {number}": "con {number}"
    "int =|: {number}": "int {number}"
    "wis =|: {number}": "wis {number}"
    "cha =|: {number}": "cha {number}"
    "half|1/2 damage|dmg? on|if a? success|save|saved|pass|successful": half
    "no|zero|0 damage|dmg on|if a? success|save|saved|pass|successful": half=no
    "none|nothing on|if a? success|save|saved|pass|successful": half=no
    "save? negates": half=no
    "save or nothing": half=no
    "no|not half": half=no
    "dc =? {number} to {number2}": "dc={number}..{number2}"
    "{number} save|saves ,|and? {number2} fail|fails|failure|failures": "successes={number} failures={number2}"
    "half damage|dmg? on a? fail|failure|failed": halfonfail
    "full damage|dmg? on a? fail|failure|failed": ""
    "on a? fail|failure|failed": ""
    "no successes|success|saves|passes": successes=0
    "no failures|failure|fails": failures=0
    "magic resistance|resistant": adv
  slots:
    dc: {before: [difficulty]}
    bonus: {names: [mod, modifier]}
    half: {alone: [halved, halves]}
    death: {alone: [dying, deathsave, deathsaves]}
    level: {names: [slot, lvl]}
    concentration: {alone: [conc, concentrating, concentrate]}
    repeat: {alone: [repeats, repeated, repeating]}
    magical: {alone: [spell, spells, magic]}
    halfling: {alone: ["halfling luck|lucky"]}
    inspiration: {alone: ["heroic inspiration"]}
    incapacitation: {alone: [incap]}
    weakness: {before: ["weak to?"]}
    successes: {names: [success], after: [pass, passes, passed, succeeded, s]}
    failures: {names: [failure, fails], after: [fail, failed, f]}
    targets: {after: [enemies, creatures, foes, monsters, mobs, people, players, pcs, guys, of them]}

cr:
  uses: [combat_numbers]
  filler: [monster, creature, homebrew, rate, rating, challenge, calculate, this, scale, rescale, scaled, make, up, down,
    stats, bonus, total, attack, each, multiattack, be, should, like, look, guy, boss, npc, enemy,
    weaker, stronger, tougher, buffed, nerf, buff, bump]
  whole_lines: {eighth: 1/8, quarter: 1/4, half: 1/2}
  phrases:
    "{number} damage|dmg each|apiece": "dmg=({number})"
    "{number} damage|dmg per attack|hit": "dmg=({number})"
    # The number is not one of Legendary Resistances.
    "{number}? legendary action|actions": <legendary-actions>
    "what|whats|which is? the? cr": ""
  slots:
    dmg: {names: [dpr], before: [doing, does, deals, dealing]}
    to: {before: [at, as]}
    hit:
      names: [tohit, atk]
      before: ["to hit", "attack|atk|hit bonus|mod|modifier", attack, ab]
      after: ["to hit|attack", "attack|atk|hit bonus|mod|modifier"]
    dc: {before: ["spell? save dc", save], after: ["spell? save dc"]}
    immune: {alone: [immunity, immunities]}
    legendary: {before: ["legendary resistance|resistances"], after: ["legendary resistance|resistances"]}
    fortitude: {names: [relentless], alone: ["undead fortitude"]}
    flies: {alone: [fly, flying, flight]}
    frightful: {alone: ["frightful presence"]}
    regeneration: {names: [regen], before: [regenerates]}
    magic_resistance: {alone: ["magic resistance|resistant"]}
    pack_tactics: {alone: ["pack tactics"]}

dmg:
  uses: [combat_numbers]
  filler: [dice, die, around, roughly, approx, approximately, averages, averaging, mean, want, give, gives, which, roll,
    only, just, total, dpr, over, across, split, into, between, monster, attack, formula, find, should, target, points,
    make, equals, near, close, breath, weapon, spell, trap]
  phrases:
    "{number} ish|-ish": "{number}"
    "approx . {number}": "{number}"
    "no|without a|any? flat? modifier|modifiers|mod|bonus": mod=0
    "{dice} or|and {dice2}": "{dice},{dice2}"
    "between|from? {number} to {number2}": "min={number} max={number2}"
    "between {number} and {number2}": "min={number} max={number2}"
    "{number} attacks of|at|for {number2}": "attacks={number} target={number2} each"
    "{number} attacks {number2} damage|dmg? each": "attacks={number} target={number2} each"
    "{number} sided": "d{number}"
    "challenge rating": cr
    "steady|steadiest|consistent|reliable": spread=low
    "swingy|swingiest": spread=high
    "low variance": spread=low
    "high variance": spread=high
  slots:
    target: {names: [avg, average, mean, damage, dpr]}
    mod: {names: [modifier, bonus], before: [flat], after: [flat]}
    each: {alone: ["per hit|attack", apiece]}
    min: {names: [minimum], before: ["at least"]}
    max: {names: [maximum], before: ["at most", "no more than", "up to"]}
    mixed: {alone: [mix]}

# The words of `shot`, `rapid`, `scum`, `drop`, `streak` and `fair`.

chances:
  filler: [and, then, me, there, just, about, around, only, so, far, now, when, by, from, is, was, were, been, "i've",
    ive, rate, rates, percentage, total, next, this, these, those, them, they, each, per, get, gets, getting, should,
    often]
  reserved: [not, never, "no", except, excluding, without, unless, exactly, fewer, less, under, than, most, double, half]
  phrases:
    "1 in {number}": "1/{number}"
    "1 in a|1? thousand": "1/1000"
    "1 in a|1? million": "1/1000000"
    "a hundred": "100"
    "a thousand": "1000"
    "a million": "1000000"
    "{number} hundred": "{number}00"
    "{number} thousand": "{number}k"
    "{number} million|mil": "{number}000k"

# A chance that is stated for a miss, in `shot`, `rapid`, `scum` and `fair`.
miss_chances:
  phrases:
    "{chance} miss|fail|failure|whiff|loss chance|rate|probability": "{chance} <miss-probability>"
    "{number} miss|fail|failure|whiff|loss chance|rate|probability": "{number} <miss-probability>"
    "miss|fail|failure|whiff|loss chance|rate|probability of|is|:? {chance}": "{chance} <miss-probability>"
    "{chance} chance? to|of miss|missing|fail|failing|failure": "{chance} <miss-probability>"

# The lists of chances in `shot`, `rapid` and `scum`.
shot_lists:
  uses: [chances, miss_chances]
  filler: [shot, aim, accuracy, acc, soldiers, guys, squad, sniper, snipers, heavy, assault, support, ranger,
    grenadier, specialist, sharpshooter, rookie, rookies, target, enemy, alien, overwatch, must, soldier, sectoid, muton,
    trooper, take, taking, fire, firing, shoot, shooting, left, got, xcom, s, flanking, flanked, flank]
  phrases:
    "attacks|attempts|tries|rolls|swings|shoots": shots
    "times": x
    "{number} {chance} shots|s": "{number}x{chance}"
    "{number} {number2} s": "{number}x{number2}%"
    "{number} shots at|@|with {number2}": "{number} shots {number2}%"
    "{number} shots at|@|with {number2} percent|pct": "{number} shots {number2}%"
    "{number} at|@ {chance}": "{number} shots {chance}"
    "{number} at|@ {number2}": "{number}x{number2}%"
    "at|@ {chance}": " {chance}"
    "at|@ a? {number}": " {number}"
    "at|@ a": ""

shot_damage:
  phrases:
    "vs|v|against|on a|an? {number} hp|health": "hp={number}"
    "{number} to {number2} dmg|damage": "dmg={number}-{number2}"
    "dmg|damage {number} to {number2}": "dmg={number}-{number2}"
  slots:
    dmg: {names: [damage, dam], before: [deals|dealing|doing]}
    hp: {names: [health, life], after: [hit points, hitpoints]}

shot:
  uses: [shot_lists, shot_damage]
  filler: [hit, hits, counted, kill, killing, dies, die, dead, best, order, which, many, expected, average]
  phrases:
    "hitting|land|lands|landing|connect|connects|succeed|succeeds": hit
    "successes": hits
    "miss|fail|whiff": missing hit
    "fails|whiffs": misses
    "not|don't|dont hit|hitting": missing hit
    "{chance} chance? to hit": "{chance}"
    # `miss` is already `missing hit` where an earlier phrase, such as `3 shots at 30%`, held the chance.
    "{chance} missing hit chance|rate|probability": "{chance} <miss-probability>"
    "{chance} chance? to|of miss|missing|fail|failing hit? and|each?": "{chance} <miss-probability>"
    "{chance} chance? to|of miss|missing|fail|failing hit? need": "{chance} <miss-probability> need"
    "{chance} chance? to|of miss|missing|fail|failing hit? x": "{chance} <miss-probability> <miss-count> x"
    "{chance} chance? to|of miss|missing|fail|failing hit? {word}": "{chance} <miss-probability> <miss-count> hit {word}"
    "{chance} chance? to|of miss|missing|fail|failing hit? {number}": "{chance} <miss-probability> <miss-count> hit {number}"
    "= {number} in {number2} shots": "={number} {number2} shots"
    "1 shot": 1 shots
    "need|needs|needing|want {number}": "need={number}"
    "at least|atleast {number}": "need={number}"
    "atleast {number}": "need={number}"
    "need at least {number}": "need={number}"
    "at least once|a": need=1
    "any|either": need=1
    "more than once": need=2
    "more than {number}": "need={number+1}"
    "over {number} hits": "need={number+1}"
    "less|fewer than {number}": "at_most={number-1}"
    "under|below {number}": "at_most={number-1}"
    "no|not more than {number}": "at_most={number}"
    "no|not less|fewer than {number}": "need={number}"
    "{number} +|or more? hits": "need={number}"
    "{number} or more": "need={number}"
    "{number} hits": "need={number}"
    "{chance} ,? {number} misses": "{chance} need={number} missing"
    "x {number} {number2} misses": "x{number} need={number2} missing"
    "{number} misses": "{number} counted missing"
    "x {number} misses": "x{number} missing"
    "x {number} hits|shots": "x{number}"
    "1 hit": need=1
    "only {number} hit|hits": "exactly={number}"
    "1 miss": need=1 missing
    "exactly {number}": "exactly={number}"
    "exactly once": exactly=1
    "none|neither": exactly=0
    "no|0 hits": exactly=0
    "no|0 misses": exactly=0 missing
    "at most {number}": "at_most={number}"
    "{number} or less|fewer": "at_most={number}"
    "= {number} hits|hit": "={number}"
    "= {number} misses|miss": "={number} missing"
    "{number} out? of {number2}": "need={number} {number2} shots"
    "= {number} out? of {number2}": "={number} {number2} shots"
    "{number} out? of {number2} x": "need={number} {number2}x"
    "= {number} out? of {number2} x": "={number} {number2}x"
    "= {number} of {number2} and|or": "={number} {number2} and"
    "= {number} of {number2} , {number3}": "={number} {number2}, {number3}"
    "{number} of {number2} and|or": "need={number} {number2} and"
    "{number} out? of {number2} ,? {number3}": "need={number} {number2} <ambiguous-count> {number3}"
    "= {number} out? of {number2} {number3}": "={number} {number2} <ambiguous-count> {number3}"
    "out of {number}": "{number} shots"
    "less|fewer than 1": exactly=0
    "need? both": need=2
    "kill|killing both|all|everything": all=yes
    "hp|health =? {number} and {number2}": "hp={number},{number2}"
    "{number} and {number2} hp|health": "hp={number},{number2}"
    "goal all": goal=all
    "all {number} {chance}": "all=yes {number}x{chance}"
    "all {number}": "need={number}"
    "all|hit {number} x": "all=yes {number}x"
    "{number} x {number2} in a row": "{number}x{number2} all=yes"
    "in a row": all=yes
    "{number} in a row": "{number} shots all=yes"
    "x {number} in a row": "x{number} all=yes"
    "missed {number} x": "missing {number}x"
    "missed {number} {chance}": "missing {number}x{chance}"
    "missed {number} shots? at|in": "missing {number} shots at"
    "missed {number} shots? in a row": "missing {number} shots"
    "first {number} shots? missed": "missed={number}"
    "missed the? first {number}": "missed={number}"
    "first shot? missed": missed=1
    "missed the? first shot?": missed=1
    "crit|critical dmg|damage": critdmg
    "crit|critical chance|rate": crit
    "xcom 2": xcom2
    "wotc": xcom2
    "ew|xcom1": eu
    "enemy unknown|within": eu
    "game = xcom": game=eu
    "justice =? {number} at {number2}": "justice={number} at={number2}"
    "justice =? {number} at {chance}": "justice={number} at={chance}"
    "justice =? {chance} at {number}": "justice={chance} at={number}"
    "justice =? {chance} at {chance2}": "justice={chance} at={chance2}"
  slots:
    need: {before: [hit], after: [counted]}
    all: {alone: [every]}
    misses: {alone: [missing, missed]}
    crit: {names: [critical, crits]}

rapid:
  uses: [shot_lists, shot_damage]
  filler: [rapid, rapidfire, or, use, worth, better, single, normal, regular, standard, hit, kill, which, base, than]
  phrases:
    "1 shot": ""
    "chain shot": ""
    "double tap": ""
    "minus {number}": "-{number}"
    "minus {chance}": "-{chance}"
    "aim penalty": penalty
    "or|vs {number} at|@ {number2}": "vs {number}x{number2}%"
  slots:
    penalty: {names: [malus]}

shot_results:
  phrases:
    "hits|hitting|landed|lands|success|successes|succeeded|won|wins|win|made": hit
    "misses|missed|missing|fail|fails|failed|failures|lost|losses|whiffed": miss
    "{chance} chance? to hit": "{chance}"
    "{chance} hit|win|success chance|rate": "{chance}"
    "{chance} winrate": "{chance}"

scum:
  uses: [shot_lists, shot_results]
  filler: [but, save, scum, scumming, savescum, savescumming, after, hidden, roll, seed, always, up]
  phrases:
    "reloading|reloaded": reload
    "reload|reloads|reloading|reloaded x {number}": "reloads={number}"
    "reload|reloads|reloading|reloaded {number} times|x": "reloads={number}"
    "reload|reloading|reloaded once": reloads=1
    "{chance} ,? with? {number} reload|reloads|retries": "{chance} reloads={number}"
    "reload|reloads {number}": "reloads={number}"
    "spare shot|shots": spares
    "in|over? {number} tries|attempts|loads|goes": "loads={number}"
    "x {number} reloads": " reloads={number}"
    "how many reloads": reloads=0..10
    "reload|reloading until|till i|it? hit|hits": reloads=0..10
    "to hit": ""
  slots:
    reloads: {names: [reload, retries]}
    spares: {names: [spare]}
    hit: {names: [hits]}
    miss: {names: [misses]}

# What people call one try of `drop` or `streak`.
tries:
  uses: [chances]
  filler: [tries, at, over, within, during, across, take, takes, long, many, until, till, before, see, seeing, expect,
    expected, average, avg, happen, happens, happening, got, more, another]
  phrases:
    "try|attempt|attempts|roll|rolls|trial|trials|game|games|match|matches|round|rounds|spin|spins|shot|shots": tries
    "attack|attacks|fight|fights|battle|battles|hand|hands|bet|bets|trade|trades|turn|turns": tries
    "kill|kills|kc|killcount|runs|pull|pulls|wish|wishes|summon|summons|warp|warps|draw|draws|clear|clears": tries
    "chest|chests|box|boxes|crate|crates|case|cases|pack|packs|lootbox|lootboxes|egg|eggs|reset|resets": tries
    "encounter|encounters|raid|raids|boss|bosses|mobs|opens|openings|clues|caskets|tickets|cast|casts": tries
    "kill count": tries
    "loot box|boxes": tries
    "times": x
    "@": ""
    "1 out? of {number}": "1/{number}"

drop:
  uses: [tries]
  filler: [item, drop, drops, dropping, need, needed, want, base, like, last, up, done, did, left, saved, go, going, went,
    still, already, currently, unlucky, lucky, bad, luck, rng, killed, opened, pulled, banner, gacha, farm, farming, grind, mean, median]
  reserved: [max, doubled, triple, boost, boosted,
    bonus, plus, minus, extra, both, all, set, different, unique, specific, row, first, people, players,
    minute, minutes, hour, hours, day, days, daily, week, weeks, weekly, month, months, gems, primos, primogems, multis,
    second, third, twice, half, least, either, neither, highest, lowest, duplicate, duplicates, same, every, dice, reroll,
    duo, trio, team, split, shared, coins, heads, tails]
  unsupported:
    "each of {number} items|pieces|uniques|drops": collecting a set of different items
    "{number} items|pieces|uniques each": collecting a set of different items
    "magic find": the effect of magic find
    "magicfind|mf": the effect of magic find
  phrases:
    "only|just got|had|gotten? {number} drop|drops|copy|copies": "need={number+1} dry=yes"
    "only got|had|gotten {number}": "need={number+1} dry=yes"
    "at most {number} drop|drops|copy|copies?": "need={number+1} dry=yes"
    "rolls =": rolls=
    "{number} tries per|a|each|every tries": "rolls={number}"
    "rolls = {number} per|a|each|every tries": "rolls={number}"
    "{number} rolls ,|and|for|over|x? {number2} kills|kc|runs|raids|chests|clears": "rolls={number} tries={number2}"
    "{number} rolls of|at? {chance} ,|in|for|over? {number2} kills|kc|runs": "{chance} rolls={number} tries={number2}"
    "{number} kills|kc|runs|raids|chests|clears ,|with|at|and|x? {number2} rolls": "tries={number} rolls={number2}"
    "run": tries
    "per|each|a|every tries": ""
    "drop rate|chance": ""
    "droprate": ""
    "1 : {number}": "1/{number}"
    "need|want|get =? 1 in {number}": "need=1 within {number}"
    "at least|atleast {number}": "need {number}"
    "atleast {number}": "need {number}"
    "at least once": need=1
    "{number} or more": "need {number}"
    "{number} + drops|copies": "need {number}"
    "more than {number} drop|drops|copies?": "need={number+1}"
    "over {number} drop|drops|copies": "need={number+1}"
    "{number} x in": "{number} drops in"
    "x {number} in": " {number} drops in"
    "{number} - star|stars": ""
    "4|5|6 star|stars": ""
    "no|0 drop|drops|luck": dry
    "not getting|get|seeing|see|dropping it|1|anything|any?": dry
    "haven't|havent|didn't|didnt|don't|dont|won't|wont got|gotten|get|seen|see it|1|anything|any?": dry
    "without getting|seeing? a|the? drop|it|1|any": dry
    "nothing|fail|fails|failing|miss|missing": dry
    "dry {number} x|tries? in a row": "dry within {number}"
    "in a row": consecutive
    "back to back": consecutive
    "back-to-back|b2b": consecutive
    "on? the|my? first tries": within 1
    "{number} ten pull|pulls": "{number*10} tries"
    "{number} ten-pull|ten-pulls|10-pull|10-pulls": "{number*10} tries"
    "x? {number} tries|x? a|per|each|every day for|over|in {number2} days": " {number*number2} tries"
    "once|daily a|per? day? for {number} days": "{number} tries"
    "x? {number} tries|x? a|per|each|every week for|over|in {number2} weeks": " {number*number2} tries"
    "once|weekly a|per? week? for {number} weeks": "{number} tries"
    "in total": ""
    "spark": pity
    "50-50": 50/50
    "i'm|im|am {number} tries in": "since={number}"
    "{chance} ,? {number} in {number2}": "{chance} need={number} within {number2}"
    "dry streak|spell": dry
    "hard pity": pity
    "soft pity": soft
    "soft pity starts|starting? at|from|after": soft
    "pity timer|counter": pity
    "guaranteed|guarantee|certain at|after|by|on|every {number}": "pity={number}"
    "pity at|after|of {number}": "pity={number}"
    "pity at {number} pity": "pity since={number}"
    "at|on {number} pity": "since={number}"
    "current pity": since
    "already did|done|made|opened|pulled|killed|hatched|ran {number}": "since={number}"
    "so far did|done|made|opened|pulled|killed|hatched|ran {number}": "since={number}"
    "already made|opened|pulled|hatched {number} in|drop|drops|copy|copies": "{number} drops"
    "tries got {number}": "tries, {number}"
    "since = {number} tries": "since={number}"
    "{number} more|additional tries": "tries={number}"
    "{number} tries ,|and|then? {number2} more|additional tries": "{number} tries already, tries={number2}"
    "{number} tries ,? next|another {number2} tries": "{number} tries already, tries={number2}"
    "{number} tries? into pity": "since={number}"
    "{number} tries? since the|my? last drop|1?": "since={number}"
    "between {number} and|to {number2}": "between={number}-{number2}"
    "lost the|my? last? 50/50": guaranteed 50/50
    "won|win|winning the|my? last? 50/50": 50/50
    "not guaranteed": 50/50
    "no guarantee": 50/50
    "rate up|-up": featured
    "rate-up": featured
  slots:
    need: {before: [want, get, getting, collect, needs], after: [drop|drops|copy|copies|items|pieces|dupes|needed, of them]}
    tries: {before: [within, in =]}
    since: {before: [dry, dry for], after: [dry, tries dry, tries deep, tries already, tries so far]}
    dry: {alone: [dry]}
    sure: {names: [confidence], after: [certain|certainty|confident]}
    step: {names: [ramp, increase]}
    guaranteed: {alone: [guarantee]}

streak:
  uses: [tries]
  filler: [streak, streaks, longest, worst, drop, biggest, somewhere, row, go, going, play, playing, played, rolling, out,
    flipping, red, black, roulette, fair, die, dice, consecutive, drops]
  unsupported:
    "heads|tails|wins|losses|hits|misses|row before {number}": which of two runs comes first
  phrases:
    "flip|flips|toss|tosses": tries
    "loss|losses|lose|loses|losing|lost|miss|missed|missing|fail|fails|failing|failed|failure|failures|defeats": misses
    "win|wins|winning|won|hit|hitting|success|successes|succeed|crit|crits|victories": hits
    "hits": misses=no
    "hits|win|hit|success|crit rate|chance|%": ""
    "winrate|wr": ""
    "{chance} chance? to hit|win|succeed|crit": "{chance}"
    "miss|loss|lose|fail|failure rate": miss_rate
    "{chance} miss|loss|fail|failure chance": "miss_rate={chance}"
    "miss|loss|fail|failure chance of|is|:? {chance}": "miss_rate={chance}"
    "{chance} to lose|miss|fail": "miss_rate={chance}"
    "{chance} chance to miss|fail": "miss_rate={chance}"
    "coin|coins|coinflip|coinflips|heads|tails": 50%
    "{chance} heads|tails": "{chance}"
    "d20|nat20|nat20s|nat1|nat1s|twenties": 1/20
    "nat|natural 1|20 s|'s?": 1/20
    "20 s|'s": 1/20
    "{chance} s|'s": "{chance}"
    "d6|sixes": 1/6
    "6 s|'s": 1/6
    "in a row": consecutive
    "tries =": in=
    "back to back": consecutive <adjacent>
    "back-to-back|b2b": consecutive <adjacent>
    "{number} ones|reds|blacks|red|black|drops": "{number}"
    "straight": consecutive
    "x {number} consecutive": " run={number}"
    "{number} x|tries consecutive": "{number} consecutive"
    "{number} misses consecutive": "{number} consecutive misses"
    "{number} misses = no consecutive": "{number} consecutive misses=no"
    "{number} {chance} tries? consecutive": "{number} consecutive {chance}"
    "{number} -? tries streak": "run={number}"
    "{number} -? tries misses streak": "run={number} misses"
    "{number} -? tries misses = no streak": "run={number} misses=no"
    "at least {number}": "{number}"
    "{number} or more": "{number}"
    "out of {number}": "in {number}"
    "max streak": streak
    "max {number} consecutive": "cap={number}"
    "no more than {number} consecutive?": "cap={number}"
  slots:
    run: {names: [length], after: [consecutive]}
    in: {before: [over, within, across, during], after: [tries]}
    cap: {before: [capped, capped at]}

fair:
  uses: [chances, miss_chances, shot_results]
  filler: [at, but, shot, rolled, roll, rolling, got, game, xcom, dice, die, fair, rigged, loaded, cursed, biased,
    cheating, cheat, cheats, lying, weighted, bugged,
    broken, normal, unlucky, lucky, luck, bad, really, tonight, today, session, last, result, results, showed, shown,
    says, said, supposed, listed, advertised, stated, expected, aim, accuracy, flipped, came, up, times]
  phrases:
    "hits|successes|wins|drops|crits|procs": hits
    "misses|fails|failures|losses": misses
    "drop|dropped|crit|proc": hit
    "{chance} drop|crit|proc chance|rate": "{chance}"
    "{chance} drop|proc|crit": "{chance}"
    "tries|attempts|games|matches|attacks|kills|runs|pulls|flips|tosses|trials|chests|kc": shots
    "times of": of
    "{number} {number2} times": "{number}={number2}"
    "{number} {number2} times of": "{number}={number2} of"
    "@": " "
    "none": "0"
    "no hits|drops|wins|crits": 0 hits
    "no misses": 0 misses
    "no nat|natural": 0 nat
    "no {number} s": "{number}=0"
    "out of {number}": "of {number}"
    "in|over|from|across|after {number}": "of {number}"
    "1 in {number} shots|rolls|tries|attempts|games|kills": "1 of {number}"
    "rolls": shots
    "rolls =": rolls=
    "rolls :": ""
    "{dice} rolls": "{dice}"
    "my rolls": ""
    "hits of|for {number}": "hits {number} shots"
    "misses of|for {number}": "misses {number} shots"
    "{number} for {number2}": "{number} of {number2}"
    "miss {number} shots|times? in a row": "miss {number} of {number}"
    "hit {number} shots|times? in a row": "hit {number} of {number}"
    "{number} misses in a row": "miss {number} of {number}"
    "{number} hits in a row": "hit {number} of {number}"
    "miss {number} {chance} shots|s? in a row": "{chance} miss {number} of {number}"
    "miss a? {chance} shots|shot? x {number} in a row": "{chance} miss {number} of {number}"
    "miss a? {chance} shots|shot? {number} times? in a row": "{chance} miss {number} of {number}"
    "heads": coin hits
    "tails": coin misses
    "coins|coinflip|coinflips": coin
    "natural": nat
    "nat1|nat1s": nat 1s
    "nat20|nat20s": nat 20s
    "ones": 1s
    "twos": 2s
    "threes": 3s
    "fours": 4s
    "fives": 5s
    "sixes": 6s
    "tens": 10s
    "twenties": 20s
    "{number} {number2} s|'s": "{number2}={number}"
    "{number} nat {number2} s|'s": "nat {number2}={number}"
    "{number} nat {number2} of": "nat {number2}={number} of"
    "= {number} in a row": "={number} of {number}"
