"""Runs a command of the engine on the properties of this process.

src/python/properties/program.cpp is the other half, and calls the methods of Program.
"""

import contextlib
import ctypes
import gc
import inspect
import os
import random
import sys
from typing import Any

from warpfuzz._properties import failures, registry
from warpfuzz._properties.case import Case
from warpfuzz._properties.engine import EndOfCase, Handle, MisuseError, array_of, encoded, library
from warpfuzz._properties.warm_up import WarmUp
from warpfuzz._torch.library import shim


def _seed_generators() -> None:
    """A case must do the same whenever it runs, even if it calls torch.randn."""
    random.seed(0)
    if torch := sys.modules.get("torch"):
        for generator in torch.default_generator, *torch.cuda.default_generators:
            generator.manual_seed(0)
    if numpy := sys.modules.get("numpy.random"):
        numpy.seed(0)


def _flush() -> None:
    for stream in sys.stdout, sys.stderr:
        with contextlib.suppress(OSError, ValueError):
            stream.flush()


def _is_reimport(first: Any, second: Any) -> bool:
    """Whether one file has been imported under two names."""
    modules = [inspect.unwrap(each).__globals__ for each in (first, second)]
    return modules[0] is not modules[1] and registry.place_of(first) == registry.place_of(second)


class Program:
    def __init__(self) -> None:
        self._properties: dict[str, Any] = {}
        for function in registry.defined:
            first = self._properties.setdefault(function.__name__, function)
            # The engine refuses any other two of one name.
            if not _is_reimport(first, function):
                file, line = registry.place_of(function)
                library().warpfuzz_properties_add(
                    encoded(function.__name__), os.fsencode(file), line
                )
        self._warm_up = WarmUp()

    def run(self, words: list[str]) -> int:
        arguments = array_of(ctypes.c_char_p, [os.fsencode(word) for word in words])
        _flush()
        return int(library().warpfuzz_properties_run(self, arguments, len(words)))

    def before_fork(self) -> None:
        self._warm_up.catch_up()
        # OpenMP's threads do not survive a fork, and a worker would wait for them.
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(1)
        # A worker's collections would otherwise visit, and so copy, all of PyTorch's objects.
        gc.freeze()
        _flush()

    def run_case(self, name: str, address: int) -> None:
        case = Case(Handle(address))
        _seed_generators()
        try:
            try:
                Case._running = case
                if self._properties[name](case) is not None:
                    raise MisuseError(f"{name} returns a value, which nothing reads; use assert")
            finally:
                Case._running = None
        except EndOfCase:
            pass
        except BaseException as error:
            with contextlib.suppress(EndOfCase):
                failures.report(case, error)
        case._finish()
        # Tensors in young cycles, such as those of a traceback, would count as leaked.
        gc.collect(1)
        # So would the blocks that wait for the next allocation on their stream.
        if "torch" in sys.modules:
            shim().warpfuzz_torch_free_waiting()
        _flush()

    def leave_case(self) -> None:
        if Case._running is not None:
            raise EndOfCase
