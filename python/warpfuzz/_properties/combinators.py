"""New domains from old ones. They are stored and shrunk through their draws."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from warpfuzz._properties.domains import UNSIGNED, Domain, Draws, Numbers, checked, whole
from warpfuzz._properties.engine import MisuseError, Range

T = TypeVar("T")
U = TypeVar("U")

# A tensor's pages are made in the middle of launches, so they take mapped values from a table.
MAX_MAPPED_ELEMENTS = 1 << 16


def in_group(draws: Draws, name: bytes, function: Callable[[Draws], T]) -> T:
    draws._engine("open_group", name)
    try:
        return function(draws)
    finally:
        draws._engine("close_scope")


def compose(function: Callable[[Draws], T]) -> Domain[T]:
    """The values that `function` builds from draws of its own, shown as a table in a case file."""
    return Domain(lambda draws, name: in_group(draws, name, function))


class _Mapped(Domain[U]):
    _remark = b"shown as it was drawn, before its map"

    def __init__(self, domain: Domain[T], function: Callable[[T], U]) -> None:
        self._domain: Domain[Any] = domain
        self._map: Callable[[Any], U] = function

    def _draw(self, draws: Draws, name: bytes) -> U:
        draws._engine("explain", name, self._remark)
        return self._map(self._domain._draw(draws, name))

    def _values(self) -> Sequence[U] | None:
        values = self._domain._values()
        if values is None or values[MAX_MAPPED_ELEMENTS:]:
            return None
        return [self._map(value) for value in values]

    def _range(self) -> Range:
        return self._domain._range()


def map(domain: Domain[T], function: Callable[[T], U]) -> Domain[U]:
    """`function` of each value of `domain`. The case file holds the value before the function."""
    return _Mapped(checked(domain), function)


def filter(domain: Domain[T], predicate: Callable[[T], object]) -> Domain[T]:
    """The values of `domain` that satisfy `predicate`. Several misses discard the case."""
    checked(domain)

    def draw(draws: Draws, name: bytes) -> T:
        start = draws._engine("filter_start")
        tries = itertools.count(1)
        while True:
            value = domain._draw(draws, name)
            passed = bool(predicate(value))
            draws._engine("filter_tried", name, start, next(tries), passed)
            if passed:
                return value

    return Domain(draw)


def one_of(*domains: Domain[T]) -> Domain[T]:
    """A value of any of the domains. It shrinks towards the first."""
    if not domains:
        raise MisuseError("wf.one_of needs at least one domain")
    which = Numbers[int](UNSIGNED, 0, len(domains) - 1)
    return compose(lambda draws: draws.draw("value", domains[draws.draw("which", which)]))


def _lists(domain_at: Callable[[int], Domain[T]], min_size: int, max_size: int) -> Domain[list[T]]:
    sizes = whole(min_size, 0), whole(max_size, 0)

    def draw(draws: Draws, name: bytes) -> list[T]:
        size = draws._engine("open_list", name, *sizes)
        try:
            return [checked(domain_at(index))._draw(draws, b"") for index in range(size)]
        finally:
            draws._engine("close_scope")

    return Domain(draw)


def lists(element: Domain[T], min_size: int, max_size: int) -> Domain[list[T]]:
    """Lists of `min_size` to `max_size` elements, each drawn on its own."""
    checked(element)
    return _lists(lambda _: element, min_size, max_size)


def indexed(size: int, domain_at: Callable[[int], Domain[T]]) -> Domain[list[T]]:
    """Lists of `size` elements, where element i is drawn from `domain_at(i)`."""
    return _lists(domain_at, size, size)


def optional(domain: Domain[T]) -> Domain[T | None]:
    """None, or a value of `domain`."""
    few = lists(domain, 0, 1)
    return Domain(lambda draws, name: next(iter(few._draw(draws, name)), None))
