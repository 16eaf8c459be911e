# The words of the logs that `fair` reads. Case and punctuation make no difference.
# In a heading, % reads as "percent" and # as "number".
log_words:
  # A heading has the role that `is` it, as it stands or without its filler.
  # Failing that, it has the first role that `has` one of its words.
  roles:
    advantage:
      is: [mode, roll mode]
      has: [advantage, disadvantage, adv, dis, disadv, vantage, reroll, rerolled, rerolls]
    modifier:
      is: [plus]
      has: [modifier, modifiers, mod, mods, bonus, bonuses, penalty]
    chance:
      is: [chance, hit chance, shot chance, chance to hit, to hit chance, chance percent, chance pct,
           hit chance percent, chance to hit percent, success chance, chance success]
      has: [chance, chances, prob, probability, percent, percentage, pct, odds, aim, accuracy, shown, risk]
    likely chance:
      is: [p, to hit, p hit, p miss, p fail, p success]
    # Columns that say when, who or what came of it. They are never a die's rolls.
    label:
      is: [number, "no", nr, i, x, shot, attempt, try, obs, roll number, roll no, roll num, shot number, shot no, throw number]
      has: [date, time, timestamp, day, week, month, year, id, index, row, turn, round, session, game, episode, ep, mission,
            trial, level, damage, dmg, kills, hp, ac, dc, target, crit, expected, average, avg, mean, deviation, difference,
            cumulative, chi, unnamed]
    roller:
      is: [player, character, name, who, user, username, roller, sender, soldier, actor, player name, character name]
    natural:
      is: [face, side, die face, die roll, dice roll, die result, dice result, die value, dice value, base roll, pips]
      has: [natural, nat, raw, unmodified]
    roll:
      is: [roll, rolls, rolled, value, values, throw, score, roll result]
    result:
      is: [result, results, outcome, outcomes, shot result, shot outcome, hit or miss, hit miss, pass fail, success fail,
           success failure, success or failure, win loss]
    hits:
      is: [hit, hits, success, successes, succeeded, landed, won, wins, passed, passes, shots hit]
    misses:
      is: [miss, misses, missed, fail, fails, failed, failure, failures, lost, losses, whiffed, whiffs, not hit, no hit,
           shots missed]
    shots:
      is: [shots, attempts, tries, trials, attacks, fired, shots fired, shots taken, out of]
    count:
      is: [n, shot count, times, times rolled, times seen, number of times, number of rolls, total rolls, observed, amount, weight, weights]
      has: [count, counts, frequency, frequencies, freq, tally, occurrences, occurences, quantity, qty, repeats]
    total:
      is: [total value, total roll, roll total, total result]
      has: [total, totals, sum, final, modified, kept, chosen, highest, lowest, best, worst, max, min]
    sides:
      is: [sides, faces, size, die size, dice size, die sides, dice sides]
    dice count:
      is: [number of dice, num dice, numdice, dice count, die count, n dice, number dice]
    die:
      is: [die, dice, die type, dice type, type of die, type of dice, die used, dice used]
      has: [formula, notation, expression]
    set:
      is: [set, dice set, colour, color, brand, die name, dice name, die id, dice id, die number, die colour, die color]
    purpose:
      is: [type, kind, category, action, purpose, reason, type of roll, roll type, check, skill]
    notes:
      has: [note, notes, comment, comments, description]
  filler: [the, of, a, did, was, is, it, number, num, count, total, value, shown, displayed, stated, "y", "n", "yes", "no", "1", "0"]
  # A heading with a word for missing, and none for hitting, is stated the other way round. So is a negated one.
  hitting: [hit, hits, success, successes, pass, win]
  missing: [miss, misses, missed, missing, fail, fails, failed, failing, failure, failures, lose, loss, losses, lost, whiff, whiffed,
            whiffs, dodge, dodged, evade, evaded, evasion, block, blocked, resist, resisted, fumble, fumbled, risk]
  negating: [not, didn, didnt, non]
  # A chance of one of these is the shot's own only if the log has no other.
  side chances: [crit, critical, dodge, graze, evade, evasion, block, resist, fumble, actual, observed, real]
  # In a log of rolls, a heading with one of these holds shares of the rolls, never counts.
  shares: [share, shares, proportion, proportions, fraction, fractions, ratio, rate, relative, rel]
  # Labels that may head a tally's list of faces. Under any other label, 1, 2, 3… numbers the rows.
  face labels: [number, "no", nr, x]

  # Whole cells.
  hit: [hit, h, success, succeeded, crit, critical, graze, kill, win, won, pass, passed]
  miss: [miss, missed, m, fail, failed, failure, loss, lost]
  "yes": ["yes", "y", "1", "true", t, ✓, ✔, ✅]
  "no": ["no", "n", "0", "false", f, ✗, ✘, ❌]
  unknown: [unknown, unk, "?", "??", "???", "-", "--", "---", n/a, na, "#n/a", nan, none, "null", missing, void, cocked, not recorded,
            forgot, skipped, unclear, tbd, "#div/0!", "#value!", "#ref!", "#num!", "#name?"]
  # What an advantage or modifier column holds when the roll was a plain one.
  plain: ["", "0", "+0", "-", "no", "n", "false", f, none, normal, straight, flat, regular, standard, neutral, neither, n/a, na]
  # The first cell of a spreadsheet's own sums.
  summary: [total, totals, grand total, sum, average, avg, mean]
  # Purposes for which a d20 game rolls other dice.
  not a d20: [damage, dmg, healing, heal, percentile, hit dice, hit die, hit points]
