"""PyTorch's own operators give on the virtual GPU what they give on the CPU."""

import copy
import gc
import io

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.testing import assert_close

VIEWS = {
    "dense": lambda x: x[:4],
    "gaps": lambda x: x[1::2, 1:5],
    "transposed": lambda x: x.t()[1:5],
    "repeats": lambda x: x[0].expand(4, 8),
    "windows": lambda x: x[2].unfold(0, 5, 1),
    "empty": lambda x: x[:0],
}
OPERATORS = {
    "add": lambda x: x + x[:1],
    "cat": lambda x: torch.cat([x, x], 1),
    "half": lambda x: x.half(),
    "index": lambda x: x[x > 0],
    "matmul": lambda x: x @ x.t(),
    "out": lambda x: torch.neg(x, out=x.new_empty(0)),
    "sort": lambda x: x.sort(dim=1, stable=True),
    "conjugate": lambda x: torch.complex(x, x).conj().clone(),
}


def on_both(function, *values):
    expected = function(*(value.clone() for value in values))
    assert_close(function(*(value.cuda() for value in values)), expected, check_device=False)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("operator", OPERATORS)
def test_operators_on_views(view, operator):
    on_both(lambda x: OPERATORS[operator](VIEWS[view](x)), torch.randn(8, 8))


@pytest.mark.parametrize("view", ["dense", "gaps", "transposed"])
@pytest.mark.parametrize("write", [torch.Tensor.add_, torch.Tensor.fill_, torch.Tensor.copy_])
def test_writing_to_a_view_leaves_its_gaps(view, write):
    on_both(lambda x: (write(VIEWS[view](x), 1.5), x), torch.randn(8, 8))


@pytest.mark.parametrize(
    ("layer", "shape"),
    [
        (lambda: nn.Sequential(nn.Conv2d(2, 2, 3, groups=2), nn.BatchNorm2d(2)), (3, 2, 5, 5)),
        (lambda: nn.LSTM(4, 3, 2), (5, 2, 4)),
        (lambda: nn.GRU(4, 3, bidirectional=True), (5, 2, 4)),
        (lambda: nn.TransformerEncoderLayer(4, 2, 8, dropout=0), (5, 2, 4)),
    ],
)
def test_a_step_of_training(layer, shape):
    model = layer().double()

    def step(x):
        own = copy.deepcopy(model).to(x.device)
        out = own(x)
        (out[0] if isinstance(out, tuple) else out).sin().sum().backward()
        torch.optim.SGD(own.parameters(), 0.1, momentum=0.5).step()
        return own.state_dict()

    on_both(step, torch.randn(shape, dtype=torch.double))


def test_paths_that_only_a_gpu_takes():
    def widened_softmax(x):
        x.requires_grad_()
        y = F.log_softmax(x, 1, dtype=torch.float32)
        return y, torch.autograd.grad(y[:, 0].sum(), x)

    on_both(widened_softmax, torch.randn(2, 5).half())
    scores, labels = torch.randn(9, 1, 4).log_softmax(2), torch.tensor([[1, 2]])
    on_both(lambda *both: F.ctc_loss(*both, [9], [2]), scores, labels)


def test_products_of_halves_with_a_wider_result():
    # No half holds their sum of 2049.
    left = torch.tensor([[2048, 1]], dtype=torch.half, device="cuda")
    right, total = left.new_ones(2, 1), torch.ones(1, 1, device="cuda")
    assert torch.mm(left, right, torch.float32).item() == 2049
    assert torch.bmm(left[None], right[None], torch.float32).item() == 2049
    assert torch.baddbmm(total[None], left[None], right[None], torch.float32, beta=2).item() == 2051
    torch.addmm(total, left, right, torch.float32, alpha=2, out=total)
    assert total.item() == 4099
    with pytest.raises(RuntimeError, match="cannot have the out_dtype"):
        torch.mm(left, right, torch.float64)


def test_a_compiled_function_runs_as_it_is():
    on_both(torch.compile(lambda x: (x * x).sum(0), fullgraph=True), torch.randn(3, 4))


def test_autocast():
    with torch.autocast("cuda"):
        assert (
            torch.ones(2, 2, device="cuda") @ torch.ones(2, 2, device="cuda")
        ).dtype == torch.half


def test_random_numbers_follow_the_gpus_generator_alone():
    def draw():
        return F.dropout(torch.randn(64, device="cuda"))

    torch.manual_seed(1)
    cpu_state, first = torch.get_rng_state(), draw()
    state, second = torch.cuda.get_rng_state(), draw()
    assert not first.equal(second)
    assert torch.get_rng_state().equal(cpu_state)
    torch.cuda.set_rng_state(state)
    assert draw().equal(second)
    own = [torch.Generator("cuda").manual_seed(3) for _ in range(2)]
    assert_close(*(torch.rand(4, device="cuda", generator=each) for each in own))


def test_saving_and_copying_storages():
    x, file = torch.rand(6, device="cuda")[2:], io.BytesIO()
    torch.save(x, file)
    assert_close(torch.load(io.BytesIO(file.getvalue())), x)
    assert_close(copy.deepcopy(x), x)


def test_growing_a_tensor_keeps_its_elements():
    assert torch.arange(3, device="cuda").resize_(5)[:3].tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (lambda x: x + torch.ones(2), "same device"),
        (lambda x: x.index_select(0, torch.tensor([0])), "same device"),
        (lambda x: x.to("cuda:1"), "invalid device ordinal"),
        (lambda x: x.normal_(generator=torch.Generator()), "'cuda' device type"),
        (lambda x: x.new_empty(1 << 40), "out of memory"),
    ],
)
def test_what_a_gpu_refuses(wrong, message):
    with pytest.raises(RuntimeError, match=message):
        wrong(torch.ones(2, device="cuda"))


def test_what_the_cpu_cannot_do_is_unsupported(refuses):
    x = torch.ones(2, 2, device="cuda")
    with refuses("aten::batch_norm_stats"):
        torch.batch_norm_stats(x, 0.1)
    with refuses("only dense tensors"):
        x.to_sparse()


def test_huge_tensors_can_be_filled_copied_and_sliced(refuses):
    huge = torch.full((3, 1 << 31), 1.5, device="cuda").clone()
    assert huge[:, -1].tolist() == [1.5] * 3
    with refuses("more than 1 GiB"):
        huge.sum()


def test_memory_is_counted():
    gc.collect()
    before = torch.cuda.memory_allocated()
    x = torch.empty(1000, device="cuda")
    assert torch.cuda.memory_allocated() - before == x.nbytes


def test_histogram_of_integers():
    counts = torch.histc(torch.tensor([0, 3, 3], device="cuda"), 4, 0, 3)
    assert (counts.dtype, counts.tolist()) == (torch.int64, [1, 0, 0, 2])


@pytest.mark.parametrize("name", ["add_", "copy_"])
def test_an_output_that_overlaps_an_input_is_refused(name):
    x = torch.arange(6.0, device="cuda")
    getattr(x[:3], name)(x[3:])
    with pytest.raises(RuntimeError, match="refer to a single memory location"):
        getattr(x[1:], name)(x[:-1])


def test_what_is_missing_is_unsupported(refuses):
    with refuses("the CPU lacks this form of it"):
        torch.ones(2, dtype=torch.int32, device="cuda").softmax(0)
    with refuses("memory pools"):
        torch.cuda.MemPool()


@pytest.mark.filterwarnings("ignore:ComplexHalf")
@pytest.mark.parametrize("transform", [torch.fft.rfft, torch.fft.fft, torch.fft.irfft])
def test_an_fft_of_halves_is_unsupported(refuses, transform):
    x = torch.randn(5, dtype=torch.float if transform is torch.fft.rfft else torch.cfloat)
    on_both(lambda each: transform(each, 8), x)
    with refuses("no FFT of halves"):
        transform(x.to(torch.chalf if x.is_complex() else torch.half).cuda(), 8)
