"""Properties in Python. Each file of properties/ is run once, as PyTorch starts slowly."""

import json
import os
import re
import shlex
import shutil
import subprocess
import types
from pathlib import Path

import pytest
import torch
import warpfuzz as wf
from warpfuzz import _gpu

SOURCES = Path(__file__).with_name("properties")


def warpfuzz(folder, *words, **variables):
    return subprocess.run(
        [f"{_gpu.setting('ROOT')}/bin/warpfuzz", *map(str, words)],
        cwd=folder,
        env={**os.environ, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
    )


def check(folder, file, *words, **variables):
    """Each property's results by its name, and the whole output."""
    shutil.copy(SOURCES / file, folder)
    ended = warpfuzz(folder, "check", file, "--seed=1", "--json=out.json", *words, **variables)
    results = json.loads((folder / "out.json").read_text())["properties"]
    return types.SimpleNamespace(
        **{each["name"]: each for each in results}, output=ended.stdout, folder=folder, file=file
    )


def finding(run, name, kind, line=None):
    """The property's only finding. `line` is a part of the line that it is filed under."""
    (found,) = getattr(run, name)["findings"]
    assert found["kind"] == kind, found["report"]
    if line is not None:
        assert line in (run.folder / run.file).read_text().splitlines()[found["line"] - 1]
    return found


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    (folder / "slow_module.py").write_text(
        "import time\nprint('x', file=open('imports', 'a'))\ntime.sleep(1.5)\nLIMIT = 50\n"
    )
    return check(folder, "plain.py", "--timeout=1s", "--cases=40")


@pytest.fixture(scope="module")
def with_torch(tmp_path_factory, extension):
    return check(
        tmp_path_factory.mktemp("with_torch"),
        "with_torch.py",
        "--cases=16",
        TESTED_EXTENSION=extension,
        WARPFUZZ_OPTIONS="sample_budget=1000000",
    )


def test_assertion_is_shrunk_and_replays(plain):
    found = finding(plain, "fails_assertion", "property-failure", "assert n < 100")
    assert "n = 100\n" in found["case"]
    assert found["tag"] == "large"
    assert "failed: 100 is too much" in found["report"]
    assert "twice 200" in found["report"]
    assert "WARPFUZZ_REGRESSION" not in plain.output
    replayed = warpfuzz(plain.folder, *shlex.split(found["replay"])[1:])
    assert replayed.returncode == 1
    assert "100 is too much" in replayed.stdout


def test_exceptions_are_findings(plain):
    found = finding(plain, "raises", "host-crash", 'int("x"')
    assert "ValueError: invalid literal" in found["report"]
    assert "n = 3\n" in found["case"]
    finding(plain, "exits", "host-crash", "raise SystemExit")


def test_each_use_of_a_helper_is_a_finding(plain):
    reports = "".join(each["report"] for each in plain.uses_a_helper["findings"])
    assert len(plain.uses_a_helper["findings"]) == 2
    assert '"mode" is None, at index 1' in reports
    assert "\"mode\" is (1, 'a'), at index 2" in reports
    assert '"doubled" is shown as it was drawn' in reports


def test_assertion_that_was_saved_without_its_caller_still_fails(tmp_path):
    for definition in "def p(c):", "def p(c): q()\ndef q():":
        lines = "" if "q" in definition else "\n"
        source = f"import warpfuzz\n{lines}{definition} assert False\nwarpfuzz.property(p)\n"
        (tmp_path / "edited.py").write_text(source)
        output = warpfuzz(tmp_path, "check", "edited.py").stdout
    assert ".case still fails\n" in output


def test_swallowed_end_of_case_still_ends_it(plain):
    result = plain.assumes_and_rejects
    assert not result["findings"]
    assert min(result["cases"][ending] for ending in ("accepted", "rejected", "discarded")) > 0


def test_endless_loop_is_a_hang(plain):
    assert "in spins " in finding(plain, "spins", "hang")["report"]


def test_import_is_no_hang_and_later_workers_have_it(plain):
    finding(plain, "imports_slowly", "property-failure")
    assert (plain.folder / "imports").read_text().count("x") == 2


def test_wrong_property_is_an_error(plain):
    assert "returns a value" in plain.returns_its_verdict["error"]
    assert not plain.is_wrong["findings"]
    assert re.search(r"plain.py:\d+: 1.5 is not an integer", plain.is_wrong["error"])


@pytest.mark.parametrize(
    "name",
    [
        "follows_strides",
        "has_each_dtype",
        "repeats_random_numbers",
        "is_lazy_past_2_to_31",
        "keeps_to_stream",
        "outgrows_operators",
        "reads_unknown_data",
    ],
)
def test_holds(with_torch, name):
    assert f"{name} on sm_80: passed" in with_torch.output, with_torch.output


def test_elements_must_suit_their_type(with_torch):
    assert "the finite elements of torch.float16" in with_torch.exceeds_half["error"]
    assert "not elements of torch.int32" in with_torch.cuts_fractions["error"]
    assert "empty range" in with_torch.maps_nothing["error"]


def test_limits_are_counted(with_torch):
    assert with_torch.outgrows_operators["cases"]["too_large"] > 0
    assert with_torch.reads_unknown_data["cases"]["not_judged"] > 0


def test_gap_is_guarded(with_torch):
    report = finding(with_torch, "reads_a_gap", "device-buffer-overflow")["report"]
    assert 'float32 tensor "x" of shape (2, 1) and strides (2, 1)' in report
    assert re.search(r"in reads_a_gap \S+with_torch.py:\d+", report)


def test_infinity_has_its_origin(with_torch):
    report = finding(with_torch, "overflows", "property-failure", "wf.all_finite")["report"]
    assert "element (0, 0) of a float32 tensor of shape (1, 1) is inf" in report
    assert re.search(r"The infinity first arose in .*\n.*double_rows.*extension.cu", report)


def test_other_findings(with_torch):
    unwritten = finding(with_torch, "leaves_output_unwritten", "unwritten-output", "wf.all_finite")
    assert "Element (32,) of a float32 tensor of shape (33,)" in unwritten["report"]
    finding(with_torch, "ignores_stream", "stream-race")
    assert "x = [50]" in finding(with_torch, "differs", "property-failure", "assert_close")["case"]
    assert not with_torch.differs["cases"]["leaking"]
    assert with_torch.touches_device_memory["findings"]


def test_triton_kernel_is_shrunk(with_torch):
    found = finding(with_torch, "triton_rounds_its_grid_down", "unwritten-output")
    assert "n = 65\n" in found["case"]


def test_freed_tensors_are_no_leak(with_torch):
    assert with_torch.keeps_no_tensor["cases"]["leaking"] == 0


def test_triton_kernel_has_coverage(tmp_path):
    (tmp_path / "covered.py").write_text(
        """import torch, triton, triton.language as tl, warpfuzz as wf
@triton.jit
def mark(out, n):
    tl.store(out, tl.cdiv(n, 4))
    if n > 99:
        tl.store(out + 1, n)
@wf.property
def marks(c):
    mark[(1,)](c.tensor("out", (2,), torch.int32), c.draw("n", wf.integers(2, 9)))
"""
    )
    output = warpfuzz(tmp_path, "fuzz", "covered.py", "--cases=20", "--seed=1").stdout
    assert output.endswith("Never reached:\n  covered.py: lines 6\n"), output
    assert "warning" not in output


def test_any_configuration_may_be_chosen(with_torch):
    found = finding(with_torch, "second_configuration_leaves_a_tail", "unwritten-output")
    assert "fill_configuration = 1" in found["case"]


def test_case_files_are_those_of_cpp(tmp_path):
    def values(text):
        return re.search("(?m)^values:.*", text)[0]

    cpp = SOURCES / "same_draws.cpp", "--sanitize=none", "-O0"
    run = check(tmp_path, "same_draws.py", "--shrink-time=0")
    found = finding(run, "draws_everything", "property-failure")
    replayed = warpfuzz(tmp_path, "replay", *cpp, "--case", found["case_file"])
    assert values(replayed.stdout) == values(found["report"])
    for files, output in (cpp, "cpp.case"), ([run.file], "python.case"):
        warpfuzz(tmp_path, "shrink", *files, "--case", found["case_file"], "-o", output)
    from_cpp, from_python = (
        re.sub("(?m)^(#|arch).*", "", (tmp_path / name).read_text())
        for name in ("cpp.case", "python.case")
    )
    assert from_cpp == from_python
    assert "lead = 3" in from_python


def test_commands(tmp_path):
    plain = SOURCES / "plain.py"
    assert warpfuzz(tmp_path, "list", plain).stdout.startswith("fails_assertion\nraises\n")
    raises = plain, "--property=raises"
    assert (
        warpfuzz(tmp_path, "fuzz", *raises, "--cases=200", "--jobs=2", "--seed=1").returncode == 1
    )
    assert warpfuzz(tmp_path, "suppress", *raises, "-o", "known").returncode == 0
    assert warpfuzz(tmp_path, "check", *raises, "--suppressions=known").returncode == 0


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        ("", ["check"], "no function with @wf.property"),
        ("import lacking", ["check"], "No module named 'lacking'"),
        ("raise SystemExit(0)", ["check"], "cannot import"),
        ("@wf.property\ndef lazy(c): yield", ["check"], "neither yield nor be async"),
        ("for _ in 1, 2: wf.property(lambda c: 0)", ["check"], "is already defined"),
        ("", ["check", "-Iinclude"], "-Iinclude cannot go with Python files"),
        ("", ["cover"], "unsupported: cover"),
    ],
)
def test_bad_input(tmp_path, text, words, message):
    (tmp_path / "bad.py").write_text(f"import warpfuzz as wf\n{text}\n")
    ended = warpfuzz(tmp_path, *words, "bad.py")
    assert (ended.returncode, message in ended.stdout) == (2, True), ended.stdout


def test_property_is_a_test(python):
    status, output = python(
        """
        import pytest
        import warpfuzz as wf

        @wf.property
        def holds(c):
            assert c.draw("n", wf.integers(0, 9)) < 10

        @wf.property
        def test_fails(c):
            assert c.draw("n", wf.integers(0, 9)) < 5

        @pytest.mark.skip
        @wf.property
        def skipped(c):
            assert False
        """,
        *("-m", "pytest"),
    )
    assert status == 1
    assert "1 failed, 1 passed, 1 skipped" in output
    assert "SUMMARY: WarpSanitizer: property-failure" in output
    assert "n = 5" in output


def test_all_finite_outside_a_property():
    assert wf.all_finite(torch.ones(3, device="cuda"))
    assert "element (1,)" in repr(wf.all_finite(torch.tensor([0, float("inf")], device="cuda")))
