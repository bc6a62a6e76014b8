"""Unwritten elements move with copies, end with fills, and are found where they are used."""

import pytest
import torch


def on_gpu(*values):
    return torch.tensor(values, device="cuda")


@pytest.fixture
def x():
    """Its last element of four is unwritten."""
    values = torch.empty(4, device="cuda")
    values[:3] = on_gpu(1.0, 2.0, 3.0)
    return values


# Each gives a tensor whose last element alone is unwritten.
MOVES = {
    "view": lambda x: x[1:],
    "clone": lambda x: x.clone(),
    "contiguous": lambda x: x[1::2].contiguous(),
    "half": lambda x: x.half(),
    "index": lambda x: x[on_gpu(0, 0, 3)],
    "mask": lambda x: x[on_gpu(True, False, True, True)],
    "gather": lambda x: x.gather(0, on_gpu(1, 3)),
    "cat": lambda x: torch.cat([x[:2], x]),
    "flips": lambda x: x.flip(0).roll(-1),
    "where": lambda x: torch.where(on_gpu(True, False, True, True), x, 0),
    "scatter": lambda x: torch.empty_like(x).scatter_(0, on_gpu(0, 1, 2), 1.0),
    "put": lambda x: torch.empty_like(x).index_put_((on_gpu(0, 1, 2),), x[:3]),
    "masked_fill": lambda x: torch.empty_like(x).masked_fill(on_gpu(True, True, True, False), 7),
    "cpu": lambda x: x.cpu(),
    "cpu_and_back": lambda x: x.cpu().cuda(),
}
USES = {
    "aten::sum": torch.sum,
    "aten::mul_": lambda x: x.mul_(2),
    "item()": lambda x: x[-1].item(),
    "tolist()": lambda x: x.tolist(),
}


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("use", USES)
def test_moved_then_used(x, finds, move, use):
    moved = MOVES[move](x)
    assert all(value in (0, 1, 2, 3, 7) for value in moved[:-1].tolist())
    with finds("uninitialized-read") as found:
        USES[use](moved)
    assert use in found.report


def test_the_report_names_the_element(x, finds):
    with finds("uninitialized-read") as found:
        x.view(2, 2).t().exp()
    assert "element (1, 1) of a float32 tensor of shape (2, 2) and strides (1, 2)" in found.report
    assert "offset 12 of the 16-byte float32 tensor of shape (4,)" in found.report


def test_an_unwritten_index(x, finds):
    with finds("uninitialized-read") as found:
        x[torch.empty(1, dtype=torch.long, device="cuda")]
    assert '"indices"' in found.report


@pytest.mark.parametrize(
    "write",
    [
        lambda x: x.zero_(),
        lambda x: x.fill_(on_gpu(2.0)[0]),
        lambda x: x.uniform_(),
        lambda x: torch.arange(4, out=x),
        lambda x: x.cpu().fill_(float("nan")),
        lambda x: x.addmv_(x.new_ones(4, 1), x.new_ones(1), beta=0),
        lambda x: x.scatter_reduce(0, on_gpu(3), on_gpu(1.0), "amax", include_self=False),
        lambda x: x[:3].cummax(0).values.repeat(2)[:4],
    ],
)
def test_writing_clears_them(x, write):
    assert len((write(x) + 1).tolist()) == 4


def test_showing_is_not_using(x):
    assert repr(x).startswith("tensor([1., 2., 3., ")


def test_numpy_may_write_a_copy(x):
    copy = x.cpu()
    copy.numpy()[3] = 4
    assert copy.sum() == 10


def test_a_kernels_output_keeps_its_gaps(ops, finds):
    out = torch.empty(8, device="cuda")
    ops.count(out, 7)
    assert out[:7].sum() == 21
    with finds("uninitialized-read"):
        torch.testing.assert_close(out.cpu(), torch.arange(8.0))


def test_an_update_by_index_leaves_the_rest_unwritten(finds):
    sums = torch.empty(4, device="cuda")
    sums[:2] = 0
    sums.index_add_(0, torch.tensor([1], device="cuda"), torch.ones(1, device="cuda"))
    assert sums[:2].tolist() == [0, 1]
    with finds("uninitialized-read"):
        sums.sum()


@pytest.mark.filterwarnings("ignore:index_reduce")
@pytest.mark.parametrize("name", ["scatter_reduce", "index_reduce"])
@pytest.mark.parametrize("form", ["new", "in_place", "out"])
@pytest.mark.parametrize("include_self", [False, True])
def test_a_reduction_by_index_writes_only_what_it_replaces(finds, name, form, include_self):
    most = torch.empty(3, device="cuda")
    most[0] = 9
    reduce = getattr(torch.Tensor, name + "_") if form == "in_place" else getattr(torch, name)
    more = {"out": most.new_empty(0)} if form == "out" else {}
    most = reduce(
        most, 0, on_gpu(0, 1), on_gpu(4.0, 5.0), "amax", include_self=include_self, **more
    )
    written = [9] if include_self else [4, 5]
    assert most[: len(written)].tolist() == written
    for element in most[len(written) :]:
        with finds("uninitialized-read"):
            element.item()
