"""The encoder's choice of coding mode. No decoder depends on these heuristics."""

__lazy_modules__ = [
    "lifecodec.formats.pack.grid.grid_coder",
    "lifecodec.formats.pack.grid.header",
    "lifecodec.formats.pack.lz77",
    "lifecodec.shapes.tree",
]

from typing import NamedTuple, cast

from lifecodec.formats.pack import model as pack_model
from lifecodec.formats.pack.bernoulli_coder import sample_diagonal
from lifecodec.formats.pack.entropy.coder import ArithmeticCoder
from lifecodec.formats.pack.grid.grid_coder import GridCoder
from lifecodec.formats.pack.grid.header import GridHeader
from lifecodec.formats.pack.lz77 import PhraseParser, estimate_repetition
from lifecodec.formats.pack.model import EncodingPlan, Model, acquire_model, release_model
from lifecodec.pattern import Pattern, Shape
from lifecodec.rules import parse_rule
from lifecodec.shapes.runs import Runs
from lifecodec.shapes.tree import Tree

# A compact pattern below both counts is coded without trials, so short strings are stable.
_MIN_TRIAL_POPULATION, _MIN_TRIAL_RUNS = 256, 64
# Larger clusters are wires, tapes and agars, and rarely objects that repeat.
_MAX_OBJECT_POPULATION = 500
_SAMPLE_SIDE, _SAMPLE_RUNS = 640, 2**14
_MIN_COLLECTION_TRIAL_RUNS = 2**18
_MATCHED_RUNS_PLAN = EncodingPlan(pack_model.MATCHED_RUNS)


class _Trial(NamedTuple):
    size: float
    plan: EncodingPlan


def _get_size(trial: _Trial) -> float:
    return trial.size


def select_mode(model: Model, pattern: Pattern, is_first: bool = True) -> EncodingPlan:
    """Return the plan for `pattern`. `model` stays valid if this raises."""
    if _requires_tree_mode(pattern._shape):
        return _select_tree_mode(pattern)
    runs = pattern._runs
    is_small = runs.count < _MIN_TRIAL_RUNS and runs.population < _MIN_TRIAL_POPULATION
    is_thin = runs.count >= 8 and max(runs.width, runs.height) > 8 * min(runs.width, runs.height)
    if is_small and not (is_thin and is_first):
        return select_version_1_mode(model, pattern)
    if plan := _select_fast_mode(pattern):
        return plan
    is_life_like = _is_life_like(pattern)
    if not is_life_like and runs.population > 2**14:
        return _select_by_trials(pattern)
    plan = _plan_objects(model, runs)
    if plan.mode == pack_model.RUNS:
        return _select_by_trials(pattern, plan if runs.count < _MIN_TRIAL_RUNS else None)
    cell_count = model.object_coder.queue.count_large_object_cells(_MAX_OBJECT_POPULATION)
    has_objects = 2 * cell_count < runs.population
    # A trial would double the time of a collection, whose earlier patterns favour objects.
    if is_life_like and not is_first and runs.count < _MIN_COLLECTION_TRIAL_RUNS:
        has_fragments = 2 * model.object_coder.queue.count_fragment_cells() > runs.population
        if not has_fragments and (has_objects or (runs.max_state == 1 and not _is_lattice(runs))):
            return plan
    if has_objects and is_life_like:
        sample = _crop_sample(pattern)
        max_size = int(1.25 * _run_trial(sample).size)
        if _run_trial(sample, _MATCHED_RUNS_PLAN, max_size).size > max_size:
            return plan
    # The object mode is slow on large clusters, and rarely smaller if they are multi-state.
    elif not has_objects and runs.population > (2**18 if runs.max_state == 1 else 2**12):
        return _select_by_trials(pattern)
    # In a collection, the object mode also benefits from earlier patterns and trains the model.
    return _select_by_trials(pattern, plan, 1.0 if is_first else 1.4)


def select_version_1_mode(model: Model, pattern: Pattern) -> EncodingPlan:
    if _requires_tree_mode(pattern._shape):
        return EncodingPlan(pack_model.TREE)
    if _is_bernoulli_noise(runs := pattern._runs):
        return EncodingPlan(pack_model.BERNOULLI, density=_compute_density(runs))
    return _plan_objects(model, runs)


def _plan_objects(model: Model, runs: Runs) -> EncodingPlan:
    """Load the object queue of `model`, or return the run mode if `runs` exceeds its limits."""
    is_too_large = runs.count > pack_model.MAX_RUNS or runs.population > 32 * runs.count + 2**16
    is_too_large |= max(runs.width, runs.height) > pack_model.MAX_SIDE
    if not runs.count or is_too_large or not model.object_coder.queue.load_runs(runs):
        return EncodingPlan(pack_model.RUNS)
    mode = pack_model.OBJECTS if runs.max_state == 1 else pack_model.MULTISTATE_OBJECTS
    return EncodingPlan(mode)


def _select_fast_mode(pattern: Pattern) -> EncodingPlan | None:
    """Return a plan for a lattice, ash or a soup, on which the slower modes gain little."""
    runs = pattern._runs
    if 2**12 <= runs.count < 2**31:
        max_count = runs.count // 256 if runs.count > 2**20 else min(runs.count // 256, 100)
        if phrases := PhraseParser(runs).parse_phrases(max_count):
            return EncodingPlan(pack_model.LZ77, phrases=phrases)
    is_dense = runs.max_state == 1 and 128 * runs.count >= runs.width * runs.height >= 2**18
    if not is_dense or estimate_repetition(runs) > 0.05:  # neither mode below has a match model
        return None
    if _is_bernoulli_noise(runs):
        return EncodingPlan(pack_model.BERNOULLI, density=_compute_density(runs))
    return _plan_grid(runs, effort=0) if _is_chaotic(pattern) else None


def _select_tree_mode(pattern: Pattern) -> EncodingPlan:
    """The tree mode models multi-state cells poorly, so small trees are also tried as a grid."""
    plan = EncodingPlan(pack_model.TREE)
    max_population = min(2**21, cast(Tree, pattern._shape).limits.runs)
    is_small = pattern.population <= max_population and pattern.width * pattern.height <= 2**26
    if is_small and pattern.max_state > 1 and (grid_plan := _plan_grid(pattern._runs)):
        trials = _run_trial(pattern, plan), _run_trial(pattern, grid_plan)
        return min(trials, key=_get_size).plan
    return plan


def _select_by_trials(
    pattern: Pattern, version_1_plan: EncodingPlan | None = None, margin: float = 1.0
) -> EncodingPlan:
    """Try the modes that suit any pattern. `version_1_plan` wins if within a factor of `margin`."""
    runs, trials = pattern._runs, []
    grid_plan = _plan_grid(runs)
    # The grid's contexts include the preceding runs, which suffices if those are short.
    has_short_runs = runs.width * runs.height <= 16 * runs.count and runs.max_state < 32
    if grid_plan and not version_1_plan and has_short_runs and runs.count > _SAMPLE_RUNS:
        return grid_plan
    if version_1_plan:
        # Later versions spend one more byte on the container.
        trials.append(_Trial((_run_trial(pattern).size - 1) / margin, version_1_plan))
    if grid_plan:
        trials.append(_run_trial(pattern, grid_plan))
    if not trials:
        return _MATCHED_RUNS_PLAN
    trials.append(_run_trial(pattern, _MATCHED_RUNS_PLAN, int(min(map(_get_size, trials)))))
    return min(trials, key=_get_size).plan


def _run_trial(
    pattern: Pattern, plan: EncodingPlan | None = None, max_size: int = pack_model.UNLIMITED_SIZE
) -> _Trial:
    """Code the cells with a fresh model. `plan` defaults to the object mode."""
    model, coder, bare_pattern = acquire_model(), ArithmeticCoder(), Pattern(pattern._shape)
    plan = plan or _plan_objects(model, pattern._runs)
    if plan.grid_header:
        model.attach_coder(recording := ArithmeticCoder(), plan.version)
        recording.start_recording()
        GridCoder(model.mixer, plan.grid_header).code_runs(pattern._runs, None)
        plan = plan._replace(recording=recording)
    model.encode_pattern(coder, bare_pattern, plan._replace(max_size=max_size), plan.version)
    release_model(model)
    return _Trial(coder.byte_count, plan)


def _crop_sample(pattern: Pattern) -> Pattern:
    """Return `pattern` if it is small, and otherwise a band of about `_SAMPLE_RUNS` runs."""
    runs, (x, y) = pattern._runs, pattern.position
    if runs.count < 4 * _SAMPLE_RUNS:
        return pattern
    height = max(min(runs.height, 64), runs.height * _SAMPLE_RUNS // runs.count)
    band = pattern.crop(x, y + (runs.height - height) // 2, runs.width, height)
    width = band.width * _SAMPLE_RUNS // max(band._runs.count, _SAMPLE_RUNS)
    return band.crop(*band.position, max(width, 1), height)


def _is_life_like(pattern: Pattern) -> bool:
    return pattern.max_state == 1 or parse_rule(pattern.rule).variant in ("history", "super")


def _plan_grid(runs: Runs, effort: int | None = None) -> EncodingPlan | None:
    """Return None if `runs` exceeds the grid limits. A higher `effort` is smaller and slower."""
    if effort is None:
        effort = 7 if runs.count <= 2**14 else 3
    run_count = (1 << runs.count.bit_length()) - 1 if effort else runs.count
    header = GridHeader(runs.width, runs.height, run_count, runs.max_state, effort, effort > 0)
    is_valid = header.is_within_limits() and runs.population <= header.max_population
    mode = pack_model.EXTENDED_GRID if effort else pack_model.GRID
    return EncodingPlan(mode, grid_header=header) if is_valid else None


def _is_lattice(runs: Runs) -> bool:
    """Return True if `runs` repeats so regularly that the object mode may lose by a wide margin."""
    if estimate_repetition(runs) < 0.5:
        return False
    return runs.count < 2**10 or bool(PhraseParser(runs).parse_phrases(runs.count // 32))


def _is_chaotic(pattern: Pattern) -> bool:
    """Return True if `pattern` is large, and effort 0 is competitive on a sample."""
    runs = pattern._runs
    if runs.count < 2**17:
        return False
    width = min(runs.width, max(_SAMPLE_SIDE, _SAMPLE_SIDE**2 // runs.height))
    height = min(runs.height, _SAMPLE_SIDE**2 // width)
    x, y = pattern.position
    left, top = x + (runs.width - width) // 2, y + (runs.height - height) // 2
    sample = pattern.crop(left, top, width, height)
    plan = _plan_grid(sample._runs, effort=0)
    # The grid mode has no prior, so it compresses a sample worse than the entire pattern.
    return bool(plan and _run_trial(sample, plan).size < 1.12 * _run_trial(sample).size)


def _requires_tree_mode(shape: Shape) -> bool:
    """Return True for a tree that is too large to expand, or has far fewer nodes than cells."""
    if isinstance(shape, Runs) or not shape.population:
        return False
    max_population = min(shape.limits.runs, pack_model.MAX_RUNS, max(2**16, 256 * shape.root))
    return shape.population > max_population or max(shape.width, shape.height) > pack_model.MAX_SIDE


def _compute_density(runs: Runs) -> int:
    return (runs.population << 16) // (runs.width * runs.height)


def _is_bernoulli_noise(runs: Runs) -> bool:
    """Return True if `runs` is large and dense, and its density codes a sample as objects do."""
    if runs.max_state > 1 or runs.width * runs.height < 2**18:
        return False
    if max(runs.width, runs.height) > pack_model.MAX_SIDE:
        return False
    if not 2048 <= (density := _compute_density(runs)) <= 63488:
        return False
    sample, area = sample_diagonal(runs)
    if not sample.count:
        return False
    model, object_encoder, bernoulli_encoder = acquire_model(), ArithmeticCoder(), ArithmeticCoder()
    model.object_coder.queue.load_runs(sample)
    model.encode_pattern(object_encoder, Pattern(sample), EncodingPlan(pack_model.OBJECTS), 1)
    release_model(model)
    for index in range(area):
        bernoulli_encoder.code_bit(index < sample.population, density)
    return bernoulli_encoder.byte_count <= object_encoder.byte_count
