"""Draws, and the domains of single values. Each makes the same draws as its namesake in C++."""

import ctypes
import enum
import math
import numbers
import operator
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import FunctionType
from typing import Any, Generic, TypeVar

from warpfuzz._properties.engine import Handle, MisuseError, Range, array_of, encoded

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

# As in include/warpfuzz/detail/engine.hpp.
SIGNED, UNSIGNED, BOOL, DOUBLE = 0, 1, 2, 4
EXTENT, NAN, INFINITIES = 1, 2, 4

_SIGN = 1 << 63
_ALL_BITS = (1 << 64) - 1


class Domain(Generic[T_co]):
    """The values that a draw may take. Make new ones with compose, map and filter."""

    # What a report says of a tensor whose elements are not the numbers that its case shows.
    _remark = b"shown by index among the listed values"

    def __init__(self, draw: Callable[["Draws", bytes], T_co]) -> None:
        self._function = draw

    def _draw(self, draws: "Draws", name: bytes) -> T_co:
        return self._function(draws, name)

    def _values(self) -> Sequence[T_co] | None:
        """All of them, if one number chooses among them, as it must for a tensor's element."""
        return None

    def _range(self) -> Range:
        """That number's."""
        return Range(UNSIGNED, 0, 0, len(self._values() or ()) - 1)


class Draws:
    """Named draws from domains."""

    def __init__(self, engine: Handle) -> None:
        self._engine = engine

    def draw(self, name: str, domain: Domain[T]) -> T:
        """A value of `domain`, which the case file keeps under `name`."""
        return checked(domain)._draw(self, name_of(name))

    def assume(self, condition: object) -> None:
        """Discards the case unless `condition` holds. Drawing only what is wanted is cheaper."""
        if not condition:
            self._engine("discard")


def checked(domain: Domain[T]) -> Domain[T]:
    if not isinstance(domain, Domain):
        raise MisuseError(f"{domain!r} is not a domain, such as wf.integers(0, 9)")
    return domain


def name_of(name: str) -> bytes:
    if not isinstance(name, str):
        raise MisuseError(f"the name of a draw is a string, not {name!r}")
    return encoded(name)


def whole(value: Any, least: int = -_SIGN, most: int = _SIGN - 1) -> int:
    """An argument that the engine takes as an integer. ctypes would cut it short in silence."""
    try:
        number = operator.index(value)
    except TypeError:
        raise MisuseError(f"{value!r} is not an integer") from None
    if not least <= number <= most:
        raise MisuseError(f"{number} is not an integer from {least} to {most}")
    return number


def _bits_of(value: float, kind: int) -> int:
    if kind == DOUBLE:
        return int.from_bytes(struct.pack("<d", value), "little")
    return int(value) & _ALL_BITS


class Numbers(Domain[T]):
    """A closed range, which shrinks towards the value nearest zero."""

    def __init__(self, kind: int, low: Any, high: Any, flags: int = 0) -> None:
        self._low, self._high = low, high
        self._bounds = Range(kind, flags, _bits_of(low, kind), _bits_of(high, kind))

    def _draw(self, draws: Draws, name: bytes) -> Any:
        bits = ctypes.c_uint64()
        draws._engine("number", name, self._bounds, bits)
        kind, value = self._bounds.type, bits.value
        if kind == DOUBLE:
            return ctypes.c_double.from_buffer(bits).value
        if kind == BOOL:
            return value != 0
        return value - 2 * (value & _SIGN) if kind == SIGNED else value

    def _values(self) -> Any:
        if self._bounds.type == BOOL:
            return False, True
        return None if self._bounds.type == DOUBLE else range(self._low, self._high + 1)

    def _range(self) -> Range:
        return self._bounds


class Reals(Numbers[float]):
    """It holds NaN and the infinities only on request."""

    def with_nan(self) -> "Reals":
        return Reals(DOUBLE, self._low, self._high, self._bounds.flags | NAN)

    def with_infinities(self) -> "Reals":
        return Reals(DOUBLE, self._low, self._high, self._bounds.flags | INFINITIES)


def _integers(low: int, high: int, flags: int) -> Numbers[int]:
    high = whole(high, most=_ALL_BITS)
    if high < _SIGN:
        return Numbers(SIGNED, whole(low), high, flags)
    return Numbers(UNSIGNED, whole(low, 0, _ALL_BITS), high, flags)


def integers(low: int, high: int) -> Domain[int]:
    """Any integer from `low` to `high`, which both fit in 64 bits."""
    return _integers(low, high, 0)


def extent(low: int, high: int) -> Domain[int]:
    """A size. It favours the neighbours of tile sizes and powers of two. Give the whole range."""
    return _integers(low, high, EXTENT)


def booleans() -> Domain[bool]:
    """False or True."""
    return Numbers(BOOL, False, True)


def reals(low: float, high: float) -> Reals:
    """Any finite number from `low` to `high`."""
    for bound in low, high:
        if not isinstance(bound, numbers.Real) or not math.isfinite(bound):
            raise MisuseError(f"a bound of wf.reals is a finite number, not {bound!r}")
    return Reals(DOUBLE, float(low), float(high))


def _kind_of(values: Sequence[Any]) -> int | None:
    """How a case file shows these as themselves, if it can."""
    types = {type(value) for value in values}
    if types == {bool}:
        return BOOL
    if types == {int}:
        return SIGNED if min(values) >= -_SIGN and max(values) < _SIGN else None
    return DOUBLE if types <= {int, float} else None


def _text_of(value: object) -> str:
    """Not any repr will do: that of a tensor reads device memory."""
    if isinstance(value, (tuple, list)):
        return f"({', '.join(map(_text_of, value[:16]))}{', ...' if value[16:] else ''})"
    kind = type(value).__name__
    if value is None or kind == "dtype" or isinstance(value, (str, numbers.Number, enum.Enum)):
        return repr(value)
    return value.__name__ if isinstance(value, (type, FunctionType)) else f"the {kind}"


class ElementOf(Domain[T]):
    def __init__(self, values: Sequence[T], names: Sequence[Any]) -> None:
        if not values:
            raise MisuseError("wf.element_of and wf.named need at least one value")
        self._all, self._names = values, names

    def _draw(self, draws: Draws, name: bytes) -> T:
        shown, count = self._names, len(self._all)
        if all(isinstance(each, str) for each in shown):
            texts = array_of(ctypes.c_char_p, [encoded(each) for each in shown])
            return self._all[draws._engine("named", name, texts, count)]
        if (kind := _kind_of(shown)) is None:
            index = Numbers[int](UNSIGNED, 0, count - 1)._draw(draws, name)
            draws._engine("explain", name, encoded(f"{_text_of(shown[index])}, at index {index}"))
            return self._all[index]
        bits = array_of(ctypes.c_uint64, [_bits_of(each, kind) for each in shown])
        return self._all[draws._engine("listed", name, kind, bits, count)]

    def _values(self) -> Sequence[T]:
        return self._all


def element_of(values: Iterable[T]) -> Domain[T]:
    """One of the values. The case file shows numbers and strings as such, and others by index."""
    if isinstance(values, (set, frozenset)) or not isinstance(values, Iterable):
        raise MisuseError(f"wf.element_of takes values in order, as in a list, not {values!r}")
    listed = tuple(values)
    return ElementOf(listed, listed)


def named(options: Mapping[str, T]) -> Domain[T]:
    """One of the values of a dictionary, which the case file shows by its key."""
    if not isinstance(options, Mapping) or not all(isinstance(key, str) for key in options):
        raise MisuseError(f"wf.named takes a dictionary whose keys are strings, not {options!r}")
    return ElementOf(tuple(options.values()), tuple(options))


def just(value: T) -> Domain[T]:
    """Always `value`. It leaves nothing in the case file."""
    return Domain(lambda _draws, _name: value)


def offset_limits(dtype: Any) -> Domain[int]:
    """The sizes at the limit of an integer dtype. A wide one's are beside 2^31 and 2^32."""
    import torch

    most = torch.iinfo(dtype).max
    if most < 1 << 32:
        return element_of([most - 2, most - 1, most])
    beside = [(1 << bits) + step for bits in (31, 32) for step in (-1, 0, 1)]
    return element_of([*beside, (1 << 32) + 2_000_000])
