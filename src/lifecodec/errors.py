"""Exceptions for invalid input and unsupported requests."""

from typing import Self


class Error(ValueError):
    """The base of every lifecodec error. `file`, `line` and `column` are None where unknown."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause
        self.file: str | None = None
        self.line: int | None = None
        self.column: int | None = None

    def attach_location(
        self, file: str | None, line: int | None = None, column: int | None = None
    ) -> Self:
        """Set `file`, and `line` with `column`, unless they are already set. Return the error."""
        self.file = self.file or file
        if self.line is None:
            self.line, self.column = line, column
        return self

    def shift_line(self, first_line: int) -> Self:
        """Convert `line` from an excerpt to the text in which it starts at `first_line`."""
        self.line = first_line + (self.line or 1) - 1
        return self

    def __str__(self) -> str:
        location = [self.file] if self.file else []
        if self.line is not None:
            location.append(f"line {self.line}")
        if self.column is not None:
            location.append(f"column {self.column}")
        return f"{', '.join(location)}: {self.cause}" if location else self.cause


class ParseError(Error):
    """The input is invalid in its format."""


class UnknownFormatError(ParseError):
    """The input matches no pattern format, for example a README file in a directory."""


class TruncatedError(ParseError):
    """The input ends before the pattern is complete."""


class LimitError(Error):
    """The operation would exceed one of the `Limits`, or the available memory."""


def make_memory_error() -> LimitError:
    return LimitError("not enough memory for this pattern")
