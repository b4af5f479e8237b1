"""The web page's Python backend. The user interface calls the methods of a `Session`."""

from collections.abc import Callable

from lifecodec import Error
from lifecodec.frontend import make_memory_error
from page.errors import serialize_error
from page.protocol import Payload, ProgressCallback
from page.session import Session


def create_dispatcher(on_progress: ProgressCallback) -> Callable[[str, list[object]], Payload]:
    """Return a function that calls a method of a new session, and returns `result` or `error`."""
    session = Session(on_progress)

    def dispatch_call(method_name: str, arguments: list[object]) -> Payload:
        try:
            return {"result": getattr(session, method_name)(*arguments)}
        except Error as error:
            return {"error": serialize_error(error)}
        except MemoryError:
            return {"error": serialize_error(make_memory_error())}

    return dispatch_call
