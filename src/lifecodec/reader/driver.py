"""Run the parsers over a text, and over the segments nested in it."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeVar

import cython

from lifecodec import reader, segments
from lifecodec.buffers.pool import ObjectPool
from lifecodec.detection import LIKELY, MALFORMED, POSSIBLE, Confidence
from lifecodec.detection.detect import (
    detect_text_format,
    get_candidate_formats,
    load_prefix_matcher,
)
from lifecodec.detection.signature import Sample
from lifecodec.errors import Error, UnknownFormatError
from lifecodec.formats.protocol import Boundary, Parser, ParserEvents, Stop
from lifecodec.formats.records import Record
from lifecodec.formats.registry import get_format
from lifecodec.limits import Limits
from lifecodec.reader.record_filter import RecordFilter
from lifecodec.shapes.runs import Builder
from lifecodec.text.line_buffer import LineBuffer

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.records import make_context
    from lifecodec.reader.record_filter import make_record_filter
    from lifecodec.text.line_buffer import make_buffer

T = TypeVar("T")

# Constructing a builder takes longer than reading a small pattern.
_BUILDER_POOL = cython.declare(ObjectPool, ObjectPool(Builder))
# A C dictionary lookup is faster than a call through `functools.cache`.
_PARSERS = cython.declare(dict, {})
_CANDIDATE_FORMATS = cython.declare(dict, {})
_PREFIX_MATCHERS = cython.declare(dict, {})


def read_records(
    buffer: LineBuffer,
    limits: Limits,
    explicit_format: str | None = None,
    default_rule: str | None = None,
    extension: str = "",
    min_confidence: Confidence = MALFORMED,
    on_skip: Callable[[int], None] | None = None,
    on_error: Callable[[Error], None] | None = None,
    find_definitions: Callable[[str], list[str]] | None = None,
) -> Iterator[Record]:
    """Yield every pattern. Text that scores below `min_confidence` raises `UnknownFormatError`.

    `on_skip` receives the line of each code block with no pattern. `on_error` receives each error
    after which reading continues; without it, the first is raised. `find_definitions` returns the
    definitions of a rule name that are outside the text.
    """
    builder: Builder = _BUILDER_POOL.acquire()
    if builder.limits is not limits:
        builder.set_limits(limits)
    output: RecordFilter = make_record_filter(
        buffer, default_rule, find_definitions, on_skip, on_error
    )
    # The work stack is linked through `parent`.
    frame: _Frame | None = _make_frame(buffer, extension, explicit_format, min_confidence)
    while frame is not None:
        try:
            task = frame.get_next_task()
            if task is None:
                frame = frame.parent
            elif isinstance(task, str):
                is_explicit: cython.bint = frame.is_format_explicit
                context = make_context(
                    builder, extension, default_rule, is_explicit, on_error is not None
                )
                parser = _load_parser(task)(frame.buffer, context)
                event = next(parser, None)
                while event is not None:
                    if isinstance(event, Record):
                        record: Record = event
                        record.format, record.line = task, frame.map_line(record.line)
                        if output.accept_record(record):
                            yield record
                    elif isinstance(event, Stop):
                        is_single = frame.is_single_segment
                        boundary = reader.find_boundary(
                            event, frame.buffer, task, extension, is_single
                        )
                        output.has_prose |= boundary is not None
                        event = _resume_parser(parser, boundary)
                        continue
                    elif output.accept_error(frame.map_error(event)):
                        output.report_error(event)
                    event = next(parser, None)
            elif task.confidence >= POSSIBLE:
                output.has_prose = output.is_page = True
                frame = frame.make_child(task)
            elif on_skip is not None and task.text.strip():
                output.report_skip(frame.make_child(task).map_line(1), task.text)
        except Error as error:
            if output.is_aborted:
                raise
            # An error ends only the segment, or the one of the concatenated files, that it is in.
            assert frame is not None
            is_reportable = output.accept_error(frame.map_error(error))
            if on_error is None or isinstance(error, UnknownFormatError) or not frame.resume():
                frame = frame.parent
            if is_reportable and frame is None:
                raise
            if is_reportable:
                output.report_error(error)
    output.finish()
    _BUILDER_POOL.release(builder)


def get_single_item(items: Iterator[T]) -> T:  # noqa: UP047 (Cython)
    item = next(items, None)
    if item is None:
        raise UnknownFormatError("the input contains no pattern")
    if next(items, None) is not None:
        raise Error("the input contains several patterns; use read_all()")
    return item


@cython.cfunc
def _load_parser(format: str) -> Parser:
    return _PARSERS.get(format) or _PARSERS.setdefault(format, get_format(format).load_parser())


@cache
def _get_default_extension(format: str) -> str:
    return get_format(format).extensions[0]


@cython.cfunc
def _resume_parser(parser: ParserEvents, boundary: Boundary | None) -> Any:
    try:
        return parser.send(boundary)
    except StopIteration:
        return None


@cython.final
@cython.freelist(4)
@cython.no_gc
@cython.cclass
class _Frame:
    """A text that is being read: the whole input, or a `segment` of the `parent` text."""

    buffer: LineBuffer
    extension: str
    explicit_format: str | None
    min_confidence: Confidence
    parent: _Frame | None
    segment: Any
    first_line: cython.longlong
    # The offset at which the last parser started, or -1 before the first.
    parser_start: cython.longlong
    has_consumed_input: cython.bint
    is_format_explicit: cython.bint
    is_single_segment: cython.bint
    # The segments that remain, once the text is known to be a page.
    pending_segments: Any

    @cython.cfunc
    def get_next_task(self) -> str | segments.Segment | None:
        """Return the format to parse at `pos`, or a segment to descend into, or None at the end."""
        if self.pending_segments is not None:
            return next(self.pending_segments, None)
        buffer: LineBuffer = self.buffer
        format = None
        if self.parser_start < 0:
            format = self.select_initial_format()
        elif self.is_single_segment or not buffer.has_data():
            return None
        else:  # concatenated files, or the start of a page
            self.is_format_explicit = False
            if buffer.window_start + buffer.pos > self.parser_start:
                self.has_consumed_input = True
                format = reader.select_text_format(buffer, self.extension, None, LIKELY)
        self.parser_start = buffer.window_start + buffer.pos
        return format or self.split_page()

    @cython.cfunc
    def resume(self) -> cython.bint:
        """After a parser has failed, skip to a file that follows. Return False if there is none."""
        if self.is_single_segment or self.pending_segments is not None or self.parser_start < 0:
            return False
        buffer: LineBuffer = self.buffer
        buffer.pos = max(buffer.pos, self.parser_start + 1 - buffer.window_start)
        return reader.skip_to_next_file(buffer)

    @cython.cfunc
    def select_initial_format(self) -> str | None:
        if self.is_single_segment:
            return self.segment.format
        explicit_format = self.explicit_format
        if self.min_confidence is MALFORMED:  # the fast path, which loads few signatures
            extension = self.extension
            if explicit_format is not None:
                extension = _get_default_extension(explicit_format)
            formats: list[str] = _CANDIDATE_FORMATS.get(extension) or _CANDIDATE_FORMATS.setdefault(
                extension, get_candidate_formats(extension)
            )
            for format in formats:
                matches_prefix = _PREFIX_MATCHERS.get(format) or _PREFIX_MATCHERS.setdefault(
                    format, load_prefix_matcher(format)
                )
                if matches_prefix(self.buffer.head):
                    return explicit_format or format
        return reader.select_initial_format(
            self.buffer, self.extension, explicit_format, self.min_confidence
        )

    @cython.cfunc
    def split_page(self) -> str | segments.Segment | None:
        """Segment the rest of the text, and return the first task."""
        buffer: LineBuffer = self.buffer
        buffer.read_to_end()
        page = list(segments.find_segments(buffer.data[buffer.pos :], self.extension))
        threshold = POSSIBLE if self.has_consumed_input else max(self.min_confidence, POSSIBLE)
        if any(segment.confidence >= threshold for segment in page):
            self.pending_segments = iter(page)
            return next(self.pending_segments)
        if self.has_consumed_input:
            return None
        self.is_single_segment = True
        return reader.select_fallback_format(
            buffer, self.extension, self.explicit_format, self.min_confidence
        )

    @cython.cfunc
    def make_child(self, segment: segments.Segment) -> _Frame:
        # A page may contain several formats, so an explicit one only resolves ambiguity.
        format = None if segment.format else self.explicit_format
        if format and detect_text_format(Sample(segment.text))[1] >= LIKELY:
            format = None
        child: _Frame = _make_frame(make_buffer(segment.text), self.extension, format, MALFORMED)
        child.parent, child.segment = self, segment
        child.is_single_segment = segment.format is not None
        child.first_line = self.buffer.get_line_number(self.buffer.pos + segment.start)
        return child

    @cython.cfunc
    def get_line_offset(self, line: int) -> tuple[int, int]:
        """Return the lines and columns in the parent between the segment's start and `line`."""
        offsets = self.segment.line_offsets
        return offsets[min(line, len(offsets)) - 1] if offsets else (line - 1, 0)

    @cython.cfunc
    def map_line(self, line: cython.longlong) -> cython.longlong:
        """Convert a line of this text to a line of the whole input."""
        if self.parent is None:
            return line
        return self.parent.map_line(self.first_line + self.get_line_offset(line)[0])

    @cython.cfunc
    def map_error(self, error: Error) -> Error:
        """Convert the position of `error` in the same way."""
        if self.parent is None:
            return error
        line_offset, column_offset = self.get_line_offset(error.line or 1)
        if not line_offset:
            page: LineBuffer = self.parent.buffer
            column_offset += page.get_position(page.pos + self.segment.start)[1] - 1
        error.line = self.first_line + line_offset
        error.column = column_offset + (error.column or 1)
        return self.parent.map_error(error)


@cython.cfunc
def _make_frame(
    buffer: LineBuffer, extension: str, explicit_format: str | None, min_confidence: Confidence
) -> _Frame:
    frame: _Frame = _Frame.__new__(_Frame)
    frame.buffer, frame.extension, frame.min_confidence = buffer, extension, min_confidence
    frame.explicit_format, frame.is_format_explicit = explicit_format, explicit_format is not None
    frame.parent = frame.pending_segments = None
    frame.parser_start, frame.has_consumed_input, frame.is_single_segment = -1, False, False
    return frame
