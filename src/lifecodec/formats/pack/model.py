"""The top-level model: code a pattern's metadata fields, then its cells in one of the modes."""

__lazy_modules__ = [
    "lifecodec.formats.pack.grid.grid_coder",
    "lifecodec.formats.pack.grid.header",
    "lifecodec.formats.pack.lz77",
    "lifecodec.formats.pack.quadtree",
    "lifecodec.formats.pack.run_matches",
    "lifecodec.shapes.tree",
]

from typing import NamedTuple, cast

from lifecodec.buffers.pool import ObjectPool
from lifecodec.errors import Error, LimitError
from lifecodec.formats.pack.bernoulli_coder import decode_cells, encode_cells
from lifecodec.formats.pack.cells.dictionary import ShapeDictionary
from lifecodec.formats.pack.cells.shape_coder import ShapeCoder
from lifecodec.formats.pack.entropy.coder import ArithmeticCoder, make_corruption_error
from lifecodec.formats.pack.entropy.mixer import Mixer
from lifecodec.formats.pack.grid.grid_coder import GridCoder
from lifecodec.formats.pack.grid.header import GridHeader, code_grid_header
from lifecodec.formats.pack.header import code_fields, code_parameter
from lifecodec.formats.pack.lz77 import PhraseCoder
from lifecodec.formats.pack.metadata_fields import build_pattern, serialize_fields
from lifecodec.formats.pack.objects.object_coder import ObjectCoder
from lifecodec.formats.pack.prior import Prior, load_prior
from lifecodec.formats.pack.quadtree import TreeCoder
from lifecodec.formats.pack.rule_names import RuleNameCoder
from lifecodec.formats.pack.run_matches import MatchedRunCoder
from lifecodec.formats.pack.runs import RunCoder
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern
from lifecodec.shapes.runs import Builder
from lifecodec.shapes.tree import Tree

# The newest version that `encode_pattern` and `decode_pattern` accept.
LATEST_VERSION = 3
# Coding modes. GRID and LZ77 require version 2, and the last two require version 3.
OBJECTS, MULTISTATE_OBJECTS, RUNS, BERNOULLI, TREE, GRID, LZ77 = range(7)
MATCHED_RUNS, EXTENDED_GRID = 7, 8
# Limits on a pattern in the object and Bernoulli modes.
MAX_RUNS, MAX_SIDE = 2**25, 2**27
UNLIMITED_SIZE = 2**62
# By version. Those of versions 2 and 3 are tuned for long collections.
_LEARNING_RATES = {1: (32, 100, 60), 2: (24, 160, 90), 3: (24, 160, 90)}
_ENCODER_LIMITS = Limits(runs=MAX_RUNS, unpacked=2**62)
# NamedTuple evaluates its annotations, which without this alias would trigger the lazy import.
type _OptionalGridHeader = GridHeader | None


class EncodingPlan(NamedTuple):
    """A coding mode and its parameter. The object modes read the model's object queue instead."""

    mode: int
    density: int = 0
    grid_header: _OptionalGridHeader = None
    phrases: list[tuple[int, ...]] | None = None
    recording: ArithmeticCoder | None = None
    """The cells of a grid, if a trial has already coded them."""
    max_size: int = UNLIMITED_SIZE
    """For trials: the matched run mode stops, with invalid output, after this many bytes."""

    @property
    def version(self) -> int:
        return 1 if self.mode <= TREE else 2 if self.mode <= LZ77 else 3


class Model:
    """Codes a sequence of patterns, and adapts to each."""

    def __init__(self, prior: Prior) -> None:
        self.mixer = Mixer(prior.mixer_weights)
        self.rule_coder = RuleNameCoder(self.mixer)
        self.shapes = ShapeDictionary()
        self.shapes.load_builtin_shapes(prior.shapes)
        self.shape_coder = ShapeCoder(self.mixer, self.shapes, prior.network_weights)
        self.object_coder = ObjectCoder(self.mixer, self.shapes, self.shape_coder)
        self.set_learning_rates(*_LEARNING_RATES[1])

    def clear_history(self) -> None:
        """Discard the counters, objects and shapes of earlier patterns, but keep the weights."""
        self.mixer.counters.reset()
        self.rule_coder.previous_name = b""
        self.shape_coder.match_finder.hash_table.reset()
        self.object_coder.reset()
        self.shapes.reset()

    def flatten_tables(self) -> None:
        """Prepare a new model for a long input. This does not change its predictions."""
        self.mixer.counters.flatten()
        self.mixer.weights.flatten()
        self.shape_coder.network.weights.flatten()
        self.shape_coder.match_finder.hash_table.flatten()
        self.object_coder.flatten_tables()

    def restore_prior(self) -> None:
        self.clear_history()
        self.object_coder.queue.clear()
        self.set_learning_rates(*_LEARNING_RATES[1])
        self.mixer.weights.reset()
        self.shape_coder.network.weights.reset()

    def limit_memory(self) -> None:
        """Call before each pattern, to bound memory use for a collection of any length."""
        object_count, shapes = self.object_coder.graph.object_count, self.shapes
        if object_count > 2**19 or shapes.shape_count > 2**18 or shapes.total_area > 2**25:
            self.clear_history()

    def attach_coder(self, coder: ArithmeticCoder, version: int) -> None:
        self.mixer.coder, self.shape_coder.version = coder, version
        if version > 1:
            self.set_learning_rates(*_LEARNING_RATES[version])

    def set_learning_rates(self, mixer_rate: int, bias_rate: int, network_rate: int) -> None:
        self.mixer.learning_rate, self.mixer.bias_rate = mixer_rate, bias_rate
        self.shape_coder.network.learning_rate = network_rate

    def encode_pattern(
        self, coder: ArithmeticCoder, pattern: Pattern, plan: EncodingPlan, version: int
    ) -> None:
        self.attach_coder(coder, version)
        self._code_fields(serialize_fields(pattern), _ENCODER_LIMITS.unpacked, version)
        mode = self._code_mode(plan.mode, version)
        if mode == TREE:
            TreeCoder(self.mixer).code_tree(cast(Tree, pattern._shape), _ENCODER_LIMITS)
        elif mode == RUNS:
            RunCoder(self.mixer).code_runs(pattern._runs, Builder())
        elif mode == BERNOULLI:
            self._code_bernoulli_header(pattern.width, pattern.height, plan.density)
            encode_cells(coder, pattern._runs, plan.density)
        elif mode in (GRID, EXTENDED_GRID):
            header = code_grid_header(self.mixer, cast(GridHeader, plan.grid_header))
            if plan.recording:
                coder.replay_recording(plan.recording)
            else:
                GridCoder(self.mixer, header).code_runs(pattern._runs, None)
        elif mode == MATCHED_RUNS:
            MatchedRunCoder(self.mixer).code_runs(pattern._runs, Builder(), plan.max_size)
        elif mode == LZ77:
            PhraseCoder(self.mixer).encode_phrases(pattern._runs.count, plan.phrases or [])
        else:
            self.object_coder.code_objects(mode == MULTISTATE_OBJECTS, _ENCODER_LIMITS)

    def decode_pattern(self, coder: ArithmeticCoder, limits: Limits, version: int) -> Pattern:
        self.attach_coder(coder, version)
        fields = self._code_fields([None] * 6, limits.unpacked, version)
        mode = self._code_mode(0, version)
        if mode == TREE:
            return build_pattern(TreeCoder(self.mixer).code_tree(None, limits), fields)
        builder = Builder(limits)
        try:
            if mode == RUNS:
                RunCoder(self.mixer).code_runs(None, builder)
            elif mode == BERNOULLI:
                decode_cells(coder, builder, *self._code_bernoulli_header(1, 1, 1))
            elif mode in (GRID, EXTENDED_GRID):
                header = code_grid_header(self.mixer, GridHeader(is_extended=mode != GRID))
                limits.check_runs(header.min_run_count)
                GridCoder(self.mixer, header).code_runs(None, builder)
            elif mode == MATCHED_RUNS:
                MatchedRunCoder(self.mixer).code_runs(None, builder, UNLIMITED_SIZE)
            elif mode == LZ77:
                PhraseCoder(self.mixer).decode_phrases(builder)
            else:
                self.object_coder.code_objects(mode == MULTISTATE_OBJECTS, limits)
                self.object_coder.graph.emit_runs(builder)
        except LimitError:
            raise
        except Error:  # such as overlapping runs
            raise make_corruption_error() from None
        return build_pattern(builder.finish(), fields)

    def _code_fields(
        self, fields: list[bytes | None], max_length: int, version: int
    ) -> list[bytes | None]:
        code_rule = self.rule_coder.code_name if version > 2 else None
        return code_fields(self.mixer, fields, max_length, code_rule)

    def _code_mode(self, mode: int, version: int) -> int:
        if version == 3:  # in reverse order, so that its own modes are the shortest
            return EXTENDED_GRID - code_parameter(
                self.mixer, 11, EXTENDED_GRID - mode, EXTENDED_GRID
            )
        parameter_id, max_mode = (0, TREE) if version == 1 else (4, LZ77)
        return code_parameter(self.mixer, parameter_id, mode, max_mode)

    def _code_bernoulli_header(self, width: int, height: int, density: int) -> tuple[int, int, int]:
        width = 1 + code_parameter(self.mixer, 1, width - 1, MAX_SIDE - 1)
        height = 1 + code_parameter(self.mixer, 2, height - 1, MAX_SIDE - 1)
        return width, height, 1024 + code_parameter(self.mixer, 3, density - 1024, 63488)


# Constructing a model takes milliseconds, and restoring its prior takes microseconds.
_model_pool = ObjectPool(lambda: Model(load_prior()))
acquire_model = _model_pool.acquire


def release_model(model: Model) -> None:
    """Return `model` to the pool unless it has grown large. It must not have raised an error."""
    if model.object_coder.graph.object_count < 2**16 and model.mixer.counters.block_count < 2**16:
        model.restore_prior()
        _model_pool.release(model)
