"""Properties for test_properties.py, which says how each must end."""

import os

import torch
import triton
import triton.language as tl
import warpfuzz as wf

torch.ops.load_library(os.environ["TESTED_EXTENSION"])
ops = torch.ops.tested

# This starts OpenMP's threads, which a forked worker does not have.
torch.set_num_threads(2)
torch.ones(1 << 20).sum()


def rows(c):
    shape = c.draw("height", wf.extent(1, 9)), c.draw("width", wf.extent(1, 99))
    layout = c.draw("layout", wf.layouts(shape, dense_rows=True))
    return c.tensor("x", layout, torch.float32, wf.reals(-9, 9))


@wf.property
def follows_strides(c):
    x = rows(c)
    torch.testing.assert_close(ops.twice(x), 2 * x)


@wf.property
def reads_a_gap(c):
    ops.twice(rows(c), True)


@wf.property
def has_each_dtype(c):
    for dtype in torch.int8, torch.uint8, torch.int16, torch.int32, torch.int64:
        assert set(c.tensor("n", (9,), dtype, wf.integers(3, 4)).tolist()) <= {3, 4}
    floats = torch.float16, torch.bfloat16, torch.float32, torch.float64
    for dtype in *floats, torch.float8_e4m3fn, torch.float8_e5m2:
        x = c.tensor("x", (2, 3), dtype, wf.reals(-3, -2))
        assert (x.is_cuda, x.dtype, x.shape) == (True, dtype, (2, 3))
        assert wf.all_finite(x)
        assert all(-3 <= value <= -2 for value in x.float().flatten().tolist())
        assert not wf.all_finite(c.tensor("nan", (3,), dtype, wf.element_of([float("nan")])))
    whole = c.tensor("whole", (9,), torch.float8_e4m3fn, wf.integers(-4, 4)).float()
    assert torch.equal(whole, whole.round())
    assert c.tensor("z", (), torch.complex64, wf.reals(2, 2)).item() == 2 + 2j
    assert c.tensor("b", (1,), torch.bool, wf.integers(1, 1)).item() is True
    assert c.tensor("m", (1,), torch.int32, wf.map(wf.integers(-3, -3), abs)).item() == 3
    assert c.tensor("none", (0, 3), torch.float32, wf.reals(0, 1)).shape == (0, 3)
    assert abs(c.draw("p", wf.log_probabilities(2, 5)).exp().sum().item() - 2) < 1e-4


@wf.property
def exceeds_half(c):
    c.tensor("x", (4,), torch.float16, wf.reals(-1e6, 1e6))


@wf.property
def cuts_fractions(c):
    c.tensor("x", (4,), torch.int32, wf.element_of([0.5, 1.5]))


@wf.property
def maps_nothing(c):
    c.tensor("x", (4,), torch.int32, wf.map(wf.integers(5, 1), abs))


@wf.property
def repeats_random_numbers(c):
    first = torch.rand(1, device="cuda").item(), torch.ones(1 << 20).sum().item()
    assert globals().setdefault("drawn", first) == first


@wf.property
def is_lazy_past_2_to_31(c):
    x = c.tensor("x", (1 << 17, 1 << 15), torch.float32, wf.reals(1, 2))
    assert ops.twice(x[-1:, -4:]).min().item() >= 2


@wf.property
def overflows(c):
    x = c.tensor("x", (1, c.draw("n", wf.extent(1, 9))), torch.float32, wf.reals(2e38, 3e38))
    assert wf.all_finite(ops.twice(x))


@wf.property
def leaves_output_unwritten(c):
    out = c.tensor("out", (c.draw("n", wf.extent(1, 64)),), torch.float32)
    ops.count(out, min(len(out), 32))
    assert wf.all_finite(out)


@wf.property
def ignores_stream(c):
    c.stream()
    ops.count(c.tensor("out", (4,), torch.float32, wf.reals(0, 1)), 4, True)


@wf.property
def keeps_to_stream(c):
    out = c.tensor("out", (4,), torch.float32, wf.reals(0, 1))
    c.stream()
    ops.count(out, 4)
    assert out.tolist() == [0, 1, 2, 3]


@wf.property
def differs(c):
    x = c.tensor("x", (c.draw("n", wf.extent(1, 9)),), torch.int32, wf.integers(0, 99))
    torch.testing.assert_close(x, x.clamp(max=49))


@wf.property
def outgrows_operators(c):
    x = c.tensor("x", (c.draw("n", wf.element_of([1, 1 << 29])),), torch.float32, wf.reals(1, 2))
    assert x.sum().item() >= 1


@wf.property
def reads_unknown_data(c):
    height = c.draw("height", wf.element_of([1, 1, 1, 1 << 22]))
    x = c.tensor("x", (height, 1), torch.float32, wf.reals(1, 2))
    assert ops.twice(x).min().item() >= 2


@wf.property
def touches_device_memory(c):
    ops.read_on_host(c.tensor("x", (1,), torch.float32, wf.reals(0, 1)))


@triton.jit
def add_one(x, y, n):
    i = tl.program_id(0) * 64 + tl.arange(0, 64)
    tl.store(y + i, tl.load(x + i, mask=i < n) + 1, mask=i < n)


@wf.property
def triton_rounds_its_grid_down(c):
    n = c.draw("n", wf.extent(1, 999))
    x = c.tensor("x", (n,), torch.float32, wf.reals(0, 1))
    y = torch.empty_like(x)
    add_one[(max(n // 64, 1),)](x, y, n)
    assert wf.all_finite(y)


@triton.autotune([triton.Config({"N": 8}), triton.Config({"N": 4})], [])
@triton.jit
def fill(out, N: tl.constexpr):
    tl.store(out + tl.arange(0, N), 1.0)


@wf.property
def second_configuration_leaves_a_tail(c):
    out = c.tensor("out", (8,), torch.float32)
    fill[(1,)](out)
    assert wf.all_finite(out)


@wf.property
def keeps_no_tensor(c):
    c.stream()
    n = c.draw("n", wf.extent(1, 999))
    x = c.tensor("x", (n,), torch.float32, wf.reals(0, 1))
    add_one[(triton.cdiv(n, 64),)](x, torch.zeros_like(x), n)
