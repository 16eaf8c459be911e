# Where the transcriptions that scripts/build_monsters.py reads differ from the SRD (Wizards of the Coast LLC, CC-BY-4.0).
#
#   lines     Top lines that replace a block's own.
#   spelling  Words that replace others in its passages.
#   headings  The heading that a passage belongs under, by its title.
#   names     The names that a block is bundled under.

"2024":
  Ancient Red Dragon: {lines: {abilities: Str 30 +10 +10 Dex 10 +0 +7 Con 29 +9 +9 Int 18 +4 +4 Wis 15 +2 +9 Cha 27 +8 +8}}
  Druid: {spelling: {Long-strider: Longstrider}}
  Medusa: {headings: {Petrifying Gaze: bonus actions}}
  Remorhaz: {lines: {abilities: Str 24 +7 +7 Dex 13 +1 +1 Con 21 +5 +5 Int 4 -3 -3 Wis 10 +0 +0 Cha 5 -3 -3}}
  Will-o'-Wisp: {lines: {abilities: Str 1 -5 -5 Dex 28 +9 +9 Con 10 +0 +0 Int 13 +1 +1 Wis 14 +2 +2 Cha 11 +0 +0}}
  Young White Dragon: {lines: {saves: Int -2}}

"2014":
  Deep Gnome (Svirfneblin): {names: [Deep Gnome]}
  Giant Rat (Diseased): {names: [Diseased Giant Rat]}
  Succubus/Incubus: {names: [Succubus, Incubus]}
  # The database has a block for each form. The one that it fights in is kept.
  Vampire, Vampire Form: {names: [Vampire]}
  Werebear, Hybrid Form: {names: [Werebear]}
  Wereboar, Hybrid Form: {names: [Wereboar]}
  Wererat, Hybrid Form: {names: [Wererat]}
  Weretiger, Hybrid Form: {names: [Weretiger]}
  Werewolf, Hybrid Form: {names: [Werewolf], spelling: {"two with its spear (humanoid form) or ": ""}}
