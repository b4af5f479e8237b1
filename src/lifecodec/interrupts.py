"""Signal handling for compiled loops. This module must not be compiled."""


def allow_interrupts() -> None:
    """Enter the interpreter, which runs pending signal handlers such as that of Ctrl-C."""
