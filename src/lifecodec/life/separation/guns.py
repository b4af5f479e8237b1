"""The guns among the clusters of a pattern."""

__lazy_modules__ = ["lifecodec.life.emitters.detection"]

from lifecodec.life.emitters.detection import WORK_BUDGET, detect_emitter
from lifecodec.life.separation.recurrence import recurs_with_output
from lifecodec.pattern import Pattern
from lifecodec.rules.model import Rule


def find_gun_period(pattern: Pattern, rule: Rule, max_period: int) -> int | None:
    """Return None unless `pattern`, a result of `prepare_simulation`, is a gun and nothing else."""
    if not recurs_with_output(pattern, rule, max_period):
        return None
    emitter = detect_emitter(pattern, rule, max_period, WORK_BUDGET // 5, guns_only=True)
    return emitter.period if emitter and not emitter.steady_state.residue else None
