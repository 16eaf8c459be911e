# The weapons of the SRD 5.2.1 (CC-BY-4.0; `about` gives the attribution). A versatile one is in one hand.
version: 1
weapons:
  # Simple melee weapons
  Club: {dice: 1d4, type: bludgeoning, mastery: slow, tags: [simple, light]}
  Dagger: {dice: 1d4, type: piercing, range: 20, reach: 5, mastery: nick, tags: [simple, finesse, light, thrown]}
  Greatclub: {dice: 1d8, type: bludgeoning, mastery: push, tags: [simple, two-handed]}
  Handaxe: {dice: 1d6, type: slashing, range: 20, reach: 5, mastery: vex, tags: [simple, light, thrown]}
  Javelin: {dice: 1d6, type: piercing, range: 30, reach: 5, mastery: slow, tags: [simple, thrown]}
  Light Hammer: {dice: 1d4, type: bludgeoning, range: 20, reach: 5, mastery: nick, tags: [simple, light, thrown]}
  Mace: {dice: 1d6, type: bludgeoning, mastery: sap, tags: [simple]}
  Quarterstaff: {dice: 1d6, type: bludgeoning, mastery: topple, tags: [simple, versatile]}
  Sickle: {dice: 1d4, type: slashing, mastery: nick, tags: [simple, light]}
  Spear: {dice: 1d6, type: piercing, range: 20, reach: 5, mastery: sap, tags: [simple, thrown, versatile]}
  # Simple ranged weapons
  Dart: {dice: 1d4, type: piercing, range: 20, mastery: vex, tags: [simple, finesse, thrown]}
  Light Crossbow: {dice: 1d8, type: piercing, range: 80, mastery: slow, tags: [simple, ammunition, loading, two-handed]}
  Shortbow: {dice: 1d6, type: piercing, range: 80, mastery: vex, tags: [simple, ammunition, two-handed]}
  Sling: {dice: 1d4, type: bludgeoning, range: 30, mastery: slow, tags: [simple, ammunition]}
  # Martial melee weapons
  Battleaxe: {dice: 1d8, type: slashing, mastery: topple, tags: [martial, versatile]}
  Flail: {dice: 1d8, type: bludgeoning, mastery: sap, tags: [martial]}
  Glaive: {dice: 1d10, type: slashing, reach: 10, mastery: graze, tags: [martial, heavy, reach, two-handed]}
  Greataxe: {dice: 1d12, type: slashing, mastery: cleave, tags: [martial, heavy, two-handed]}
  Greatsword: {dice: 2d6, type: slashing, mastery: graze, tags: [martial, heavy, two-handed]}
  Halberd: {dice: 1d10, type: slashing, reach: 10, mastery: cleave, tags: [martial, heavy, reach, two-handed]}
  Lance: {dice: 1d10, type: piercing, reach: 10, mastery: topple, tags: [martial, heavy, reach, two-handed]}
  Longsword: {dice: 1d8, type: slashing, mastery: sap, tags: [martial, versatile]}
  Maul: {dice: 2d6, type: bludgeoning, mastery: topple, tags: [martial, heavy, two-handed]}
  Morningstar: {dice: 1d8, type: piercing, mastery: sap, tags: [martial]}
  Pike: {dice: 1d10, type: piercing, reach: 10, mastery: push, tags: [martial, heavy, reach, two-handed]}
  Rapier: {dice: 1d8, type: piercing, mastery: vex, tags: [martial, finesse]}
  Scimitar: {dice: 1d6, type: slashing, mastery: nick, tags: [martial, finesse, light]}
  Shortsword: {dice: 1d6, type: piercing, mastery: vex, tags: [martial, finesse, light]}
  Trident: {dice: 1d8, type: piercing, range: 20, reach: 5, mastery: topple, tags: [martial, thrown, versatile]}
  Warhammer: {dice: 1d8, type: bludgeoning, mastery: push, tags: [martial, versatile]}
  War Pick: {dice: 1d8, type: piercing, mastery: sap, tags: [martial, versatile]}
  Whip: {dice: 1d4, type: slashing, reach: 10, mastery: slow, tags: [martial, finesse, reach]}
  # Martial ranged weapons
  Blowgun: {dice: 1, type: piercing, range: 25, mastery: vex, tags: [martial, ammunition, loading]}
  Hand Crossbow: {dice: 1d6, type: piercing, range: 30, mastery: vex, tags: [martial, ammunition, light, loading]}
  Heavy Crossbow: {dice: 1d10, type: piercing, range: 100, mastery: push, tags: [martial, ammunition, heavy, loading, two-handed]}
  Longbow: {dice: 1d8, type: piercing, range: 150, mastery: slow, tags: [martial, ammunition, heavy, two-handed]}
  Musket: {dice: 1d12, type: piercing, range: 40, mastery: slow, tags: [martial, ammunition, loading, two-handed]}
  Pistol: {dice: 1d10, type: piercing, range: 30, mastery: vex, tags: [martial, ammunition, loading]}
  # The SRD 5.1's form of each weapon that differs. `rules=2014` selects these.
  Lance (2014): {dice: 1d12, type: piercing, reach: 10, mastery: topple, tags: [martial, reach]}
  Trident (2014): {dice: 1d6, type: piercing, range: 20, reach: 5, mastery: topple, tags: [martial, thrown, versatile]}
  War Pick (2014): {dice: 1d8, type: piercing, mastery: sap, tags: [martial]}
