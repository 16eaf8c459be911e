# Words that describe a character beside its class: `vengeance paladin`, `half-elf bard`. They add no rules.
# They are listed so that they are not taken for part of a name, or for another creature.

species: [aarakocra, aasimar, bugbear, centaur, changeling, dhampir, dragonborn, drow, duergar, dwarf, dwarven,
  hill dwarf, mountain dwarf, eladrin, elf, elven, dark elf, high elf, wood elf, sea elf, half elf, fairy, firbolg,
  genasi, air genasi, earth genasi, fire genasi, water genasi, githyanki, githzerai, gnome, deep gnome, forest gnome,
  rock gnome, goblin, goliath, halfling, lightfoot halfling, stout halfling, harengon, hobgoblin, human, variant human,
  kalashtar, kenku, kobold, leonin, lizardfolk, loxodon, minotaur, orc, half orc, owlin, satyr, shifter, tabaxi,
  tiefling, tortle, triton, warforged, yuan-ti]

# These stand before or after a subclass's name: `oath of the ancients`, `life domain`.
titles: [circle of, college of, oath of, path of, school of, warrior of, way of, the, domain, patron, sorcery, bloodline]

subclasses:
  barbarian: [ancestral guardian, beast, berserker, giant, storm herald, totem, totem warrior, wild heart, wild magic,
    world tree, zealot]
  bard: [creation, dance, eloquence, glamour, lore, spirits, swords, valor, valour, whispers]
  cleric: [arcana, death, forge, grave, knowledge, life, light, nature, order, peace, tempest, trickery, twilight, war]
  druid: [dreams, land, moon, sea, shepherd, spores, stars, wildfire]
  fighter: [arcane archer, battle master, cavalier, champion, echo knight, eldritch knight, psi warrior, rune knight,
    samurai]
  monk: [ascendant dragon, astral self, drunken master, elements, four elements, kensei, long death, mercy, open hand,
    shadow, sun soul]
  paladin: [ancients, conquest, crown, devotion, glory, oathbreaker, redemption, vengeance, watchers]
  ranger: [beast master, drakewarden, fey wanderer, gloom stalker, horizon walker, hunter, monster slayer, swarmkeeper]
  rogue: [arcane trickster, assassin, inquisitive, mastermind, phantom, scout, soulknife, swashbuckler, thief]
  sorcerer: [aberrant, aberrant mind, clockwork, clockwork soul, divine soul, draconic, lunar, shadow, storm, wild magic]
  warlock: [archfey, celestial, fathomless, fiend, genie, great old one, hexblade, undead, undying]
  wizard: [abjuration, abjurer, bladesinger, bladesinging, chronurgy, conjuration, conjurer, divination, diviner,
    enchanter, enchantment, evocation, evoker, illusion, illusionist, necromancer, necromancy, scribes, transmutation,
    transmuter, war magic]
