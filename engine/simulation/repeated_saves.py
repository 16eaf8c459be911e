"""Effects that can worsen or kill, and the saves that are repeated against them."""

from oddsmith.engine.rules.enums import SaveRepeat
from oddsmith.engine.simulation.compiled import TrackedEffect
from oddsmith.engine.simulation.effects import apply_effect, find_held_effects, remove_effect
from oddsmith.engine.simulation.hit_points import kill
from oddsmith.engine.simulation.modifiers import get_source_cells
from oddsmith.engine.simulation.saving_throws import resolve_save
from oddsmith.engine.simulation.state import DEAD, ActionContext


def apply_effect_with_lethality(effect: TrackedEffect, context: ActionContext) -> None:
    """Apply `effect` to the actor, from the other creature, and kill the actor if its stacks are fatal."""
    context = apply_effect(effect, context)
    if (fatal := effect.lasting.fatal) and context.size:
        fatal_stack_counts = context.state.map_rows(
            lambda group: group.creature.scores.get(str(fatal), fatal)
        )
        kill(context.filter(effect.stacks[context.actor] >= fatal_stack_counts[context.rows]))


def repeat_saves(context: ActionContext, timing: SaveRepeat) -> None:
    """Repeat the actor's saves that are due at `timing`. Success ends an effect; failure may worsen it."""
    state = context.state
    for effect, holders in find_held_effects(context, state.rules.repeated_at[timing]):
        lasting = effect.lasting
        is_due = (effect.source[holders.actor] > 0) & (state.life_status[holders.actor] != DEAD)
        if effect.worsens:
            is_due &= effect.start_turns[holders.actor] < state.turn[holders.fights]
        if not (due := holders.filter(is_due)).size:
            continue
        save_labels = frozenset(f"against {name}" for name in lasting.names)
        save_context = due.replace_creatures(due.actor, get_source_cells(effect, due)).replace_action(
            effect.compiled_action, save_labels
        )
        save_context.record_event("tries to end", lasting.trait.name)
        failed = resolve_save(save_context, lasting.repeat_ability, lasting.repeat_dc)
        ends = effect.source[save_context.actor] > 0
        remove_effect(effect, state, save_context.actor[ends if effect.worsens else ends & ~failed])
        if effect.worsens:
            apply_effect_with_lethality(effect.worsens, save_context.filter(failed))
