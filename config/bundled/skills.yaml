# The skills, abilities and saving throws of D&D and Pathfinder, each with what it is. A line that names one
# must also give its bonus.
skills:
  Acrobatics: skill
  Animal Handling: skill
  Arcana: skill
  Athletics: skill
  Crafting: skill
  Deception: skill
  Diplomacy: skill
  History: skill
  Insight: skill
  Intimidation: skill
  Investigation: skill
  Lore: skill
  Medicine: skill
  Nature: skill
  Occultism: skill
  Perception: skill
  Performance: skill
  Persuasion: skill
  Religion: skill
  Sleight of Hand: skill
  Society: skill
  Stealth: skill
  Survival: skill
  Thievery: skill
  Thieves' Tools: skill
  Initiative/Init: skill
  Strength/Str: ability
  Dexterity/Dex: ability
  Constitution/Con: ability
  Intelligence/Int: ability
  Wisdom/Wis: ability
  Charisma/Cha: ability
  Fortitude/Fort: saving throw
  Reflex: saving throw
  Will Save: saving throw
