"""Makes PyTorch's tensors from layouts and domains, and looks for flaws in their elements."""

import ctypes
import functools
import math
from typing import Any, NamedTuple

import torch

from warpfuzz._properties import domains
from warpfuzz._properties.combinators import MAX_MAPPED_ELEMENTS
from warpfuzz._properties.domains import Domain, Numbers, Reals, whole
from warpfuzz._properties.engine import Handle, MisuseError, Range, View, array_of, encoded
from warpfuzz._properties.layouts import Layout, lengths_of

# As in src/python/properties/tensors.cpp.
_TABLE, _INTEGER = 0, 1
_FORMATS = {torch.bool: 2, torch.float16: 3, torch.bfloat16: 4, torch.float32: 5, torch.float64: 6}
_NO_FLAW, _NOT_FINITE = 0, 1

# A NaN or an infinity has all of these bits, and no other value has.
_NON_FINITE_BITS = {
    torch.float8_e4m3fn: 0x7F,
    torch.float8_e5m2: 0x7C,
    torch.float16: 0x7C00,
    torch.bfloat16: 0x7F80,
    torch.float32: 0xFF << 23,
    torch.float64: 0x7FF << 52,
}


def _view_of(tensor: Any) -> View:
    numbers = (*tensor.shape, *tensor.stride(), tensor.storage_offset())
    size = tensor.element_size()
    storage = tensor.data_ptr() - numbers[-1] * size
    return View(storage, size, tensor.dim(), array_of(ctypes.c_int64, numbers))


@functools.cache
def _values_of_byte(dtype: Any) -> list[float]:
    """Those of a float8 type, the simplest first."""
    every = torch.arange(256, dtype=torch.uint8, device="cpu").view(dtype).double().tolist()
    return sorted(every, key=lambda value: (math.isnan(value), abs(value)))


def _bytes_within(reals: Numbers[Any], dtype: Any) -> Domain[float]:
    flags = reals._range().flags
    values = [
        value
        for value in _values_of_byte(dtype)
        if (reals._low <= value <= reals._high and (isinstance(reals, Reals) or value.is_integer()))
        or (math.isnan(value) and flags & domains.NAN)
        or (math.isinf(value) and flags & domains.INFINITIES)
    ]
    if not values:
        raise MisuseError(f"{dtype} has no value from {reals._low} to {reals._high}")
    return domains.element_of(values)


def _contents(elements: Domain[Any], dtype: Any) -> tuple[Range, int, Any]:
    """The range to draw from, the format, and a tensor with the table if that format has one."""
    if isinstance(elements, Numbers) and dtype.is_floating_point and dtype.itemsize == 1:
        elements = _bytes_within(elements, dtype)
    if not isinstance(elements, Numbers):
        values = elements._values()
        if values is None:
            raise MisuseError(
                "a tensor's elements come from wf.integers, wf.reals, wf.booleans, wf.element_of, "
                f"or a wf.map of at most {MAX_MAPPED_ELEMENTS} integers or listed values"
            )
        if not values:
            raise MisuseError("a tensor's elements are drawn from an empty range")
        try:
            table = torch.tensor(values, dtype=dtype, device="cpu")
        except (TypeError, ValueError, RuntimeError) as error:
            raise MisuseError(f"these values are not elements of {dtype}: {error}") from None
        if not dtype.is_floating_point and table.tolist() != list(values):
            raise MisuseError(f"these values are not elements of {dtype}: {list(values)[:8]}")
        return elements._range(), _TABLE, table
    if dtype.is_floating_point:
        if max(-elements._low, elements._high) > (largest := torch.finfo(dtype).max):
            raise MisuseError(
                f"the finite elements of {dtype} are from {-largest} to {largest}; "
                "with_infinities() adds the others"
            )
    else:
        limits = (0, 1) if dtype == torch.bool else (torch.iinfo(dtype).min, torch.iinfo(dtype).max)
        if isinstance(elements, Reals) or elements._low < limits[0] or elements._high > limits[1]:
            raise MisuseError(f"the elements of {dtype} are wf.integers{limits}, or fewer")
    return elements._range(), _FORMATS.get(dtype, _INTEGER), None


def _packed(lengths: tuple[int, ...]) -> Layout:
    strides = [1] * len(lengths)
    for axis in range(len(lengths) - 1, 0, -1):
        strides[axis - 1] = strides[axis] * max(lengths[axis], 1)
    return Layout(lengths, tuple(strides))


def _checked_layout(given: Any) -> Layout:
    if not isinstance(given, Layout):
        return _packed(lengths_of(given))
    if len(given.lengths) != len(given.strides):
        raise MisuseError(f"{given} needs one stride for each length")
    strides = tuple(whole(stride) for stride in given.strides)
    return Layout(lengths_of(given.lengths), strides, whole(given.offset))


def make(engine: Handle, name: str, given: Any, dtype: Any, elements: Domain[Any] | None) -> Any:
    if not isinstance(dtype, torch.dtype):
        raise MisuseError(f"the type of a tensor is a torch.dtype, not {dtype!r}")
    label = domains.name_of(name)
    lengths, strides, offset = _checked_layout(given)
    reach = sum((length - 1) * stride for length, stride in zip(lengths, strides, strict=True))
    count = offset + reach + 1 if all(lengths) else 0
    sizes = (offset, *strides, count * dtype.itemsize, math.prod(lengths) * dtype.itemsize)
    if min(sizes) < 0 or max(sizes) >> 63:
        engine("discard")
    # The two parts of a complex number are drawn on their own.
    part = dtype.to_real()
    bounds, form, table = (
        (None, _TABLE, None) if elements is None else _contents(domains.checked(elements), part)
    )
    tensor = torch.empty(count, dtype=dtype, device="cuda")
    storage, parts = tensor.data_ptr(), count * (dtype.itemsize // part.itemsize)
    entries = None if table is None else table.data_ptr()
    if elements is not None and table is not None:
        engine("explain", label, elements._remark)
    engine("fill", label, storage, parts, part.itemsize, bounds, form, entries)
    tensor.as_strided_(lengths, strides, offset)
    if count:
        role = f'{str(dtype).removeprefix("torch.")} tensor "{name}" of shape {lengths}'
        engine("guard", _view_of(tensor), encoded(f"{role} and strides {strides}"))
    return tensor


class Flaw(NamedTuple):
    """A NaN or an infinity. The tensor is kept, as its memory knows where that arose."""

    text: str
    element: int | None
    tensor: Any


def _index_at(tensor: Any, position: int) -> tuple[int, ...]:
    index = [0] * tensor.dim()
    rest = position - tensor.storage_offset()
    for axis in sorted(range(tensor.dim()), key=tensor.stride, reverse=True):
        if stride := tensor.stride(axis):
            index[axis] = min(rest // stride, tensor.shape[axis] - 1)
            rest -= index[axis] * stride
    return tuple(index)


def _element(tensor: Any, index: tuple[int, ...]) -> str:
    kind = str(tensor.dtype).removeprefix("torch.")
    return f"{index} of a {kind} tensor of shape {tuple(tensor.shape)}"


def _non_finite(tensor: Any, index: tuple[int, ...], element: int | None) -> Flaw:
    value = tensor[index].to(torch.float64).item()
    return Flaw(f"element {_element(tensor, index)} is {value}", element, tensor)


def first_non_finite(engine: Handle | None, tensor: Any) -> Flaw | None:
    """An element that was not written is a finding at once."""
    if not isinstance(tensor, torch.Tensor):
        raise MisuseError(f"wf.all_finite takes a tensor, not {type(tensor).__name__}")
    if tensor.is_complex():
        tensor = torch.view_as_real(tensor.conj() if tensor.is_conj() else tensor)
    if tensor.numel() == 0:
        return None
    bits = _NON_FINITE_BITS.get(tensor.dtype) if tensor.is_floating_point() else 0
    if engine is None or bits is None or not tensor.is_cuda:
        wide = tensor.detach().cpu().double()
        found = wide.isfinite().logical_not().nonzero()
        return _non_finite(tensor, tuple(found[0].tolist()), None) if len(found) else None
    view, position = _view_of(tensor), ctypes.c_int64()
    flaw = engine("find_flaw", view, bits, position)
    if flaw == _NO_FLAW:
        return None
    index = _index_at(tensor, position.value)
    element = view.storage + position.value * view.element_bytes
    if flaw == _NOT_FINITE:
        return _non_finite(tensor, index, element)
    headline = f"Element {_element(tensor, index)} was not written"
    engine("report_unwritten", encoded(headline), element)
    return None
