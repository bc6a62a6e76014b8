"""The functions and structures of src/python/properties, for ctypes."""

import ctypes
import functools
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int64, c_size_t, c_uint8, c_uint64, c_void_p
from typing import Any

from warpfuzz import _gpu


class EndOfCase(BaseException):
    """Leaves a property. If the property swallows it, the rest of the case does not count."""


class MisuseError(TypeError):
    """The property itself is wrong. That stops its run, and is no finding."""


class Range(ctypes.Structure):
    _fields_ = (("type", c_uint8), ("flags", c_uint8), ("low", c_uint64), ("high", c_uint64))


class View(ctypes.Structure):
    _fields_ = (
        ("storage", c_void_p),
        ("element_bytes", c_size_t),
        ("rank", c_size_t),
        ("numbers", POINTER(c_int64)),
    )


class Frame(ctypes.Structure):
    _fields_ = (("function", c_char_p), ("file", c_char_p), ("line", ctypes.c_uint32))


class Failure(ctypes.Structure):
    _fields_ = (
        ("is_assertion", c_bool),
        ("headline", c_char_p),
        ("details", c_char_p),
        ("frames", POINTER(Frame)),
        ("frame_count", c_size_t),
        ("is_non_finite", c_bool),
        ("element", c_void_p),
    )


# The arguments of each function of a case, after the case itself.
_CALLS: dict[str, tuple[Any, ...]] = {
    "number": (c_char_p, POINTER(Range), POINTER(c_uint64)),
    "listed": (c_char_p, c_uint8, c_void_p, c_size_t),
    "named": (c_char_p, c_void_p, c_size_t),
    "explain": (c_char_p, c_char_p),
    "open_group": (c_char_p,),
    "open_list": (c_char_p, c_size_t, c_size_t),
    "close_scope": (),
    "filter_start": (),
    "filter_tried": (c_char_p, c_size_t, c_int, c_bool),
    "layout": (c_char_p, c_void_p, c_size_t, ctypes.c_uint, c_void_p),
    "require_room": (c_size_t, c_size_t),
    "ragged_lengths": (c_char_p, c_size_t, c_int64, c_int64, c_void_p),
    "labels": (c_char_p, c_size_t, c_int, c_int, c_void_p),
    "beam": (c_char_p, c_int, c_int, c_void_p),
    "log_probabilities": (c_char_p, c_size_t, c_size_t, c_bool, c_void_p),
    "fill": (c_char_p, c_void_p, c_size_t, c_size_t, POINTER(Range), c_uint8, c_void_p),
    "guard": (POINTER(View), c_char_p),
    "find_flaw": (POINTER(View), c_uint64, POINTER(c_int64)),
    "report_unwritten": (c_char_p, c_size_t),
    "fail": (POINTER(Failure),),
    "misuse": (c_char_p,),
    "discard": (),
    "give_up": (),
    "reject": (),
    "tag": (c_char_p,),
    "label": (c_char_p,),
    "note": (c_char_p,),
    "stream": (),
}


@functools.cache
def library() -> ctypes.PyDLL:
    """The first call must come before any other use of the virtual GPU."""
    loaded = _gpu.load_library("properties")
    for name, arguments in _CALLS.items():
        _gpu.declare(loaded, f"warpfuzz_case_{name}", c_int64, c_void_p, *arguments)
    _gpu.declare(loaded, "warpfuzz_properties_run", c_int, ctypes.py_object, c_void_p, c_size_t)
    _gpu.declare(loaded, "warpfuzz_properties_note_compiling", None, c_bool, c_bool)
    return loaded


def encoded(text: str) -> bytes:
    """A C string would end at the first zero."""
    return text.replace("\0", "\\0").encode(errors="backslashreplace")


def array_of(kind: Any, values: Any) -> Any:
    return (kind * len(values))(*values)


class Handle:
    """The engine's side of one case."""

    def __init__(self, address: int) -> None:
        self.address: int | None = address

    def __call__(self, function: str, *arguments: object) -> int:
        if self.address is None:
            raise MisuseError("a case was used after its end")
        result: int = getattr(library(), "warpfuzz_case_" + function)(self.address, *arguments)
        if result < 0:
            raise EndOfCase
        return result
