"""Properties for test_properties.py that need no GPU."""

import contextlib

import warpfuzz as wf


@wf.property
def fails_assertion(c):
    n = c.draw("n", wf.integers(0, 1000))
    c.tag("large")
    c.note("twice", 2 * n)
    assert n < 100, f"{n} is too much"


@wf.property
def raises(c):
    int("x" if c.draw("n", wf.integers(0, 9)) > 2 else "1")


@wf.property
def exits(c):
    raise SystemExit(0)


@wf.property
def assumes_and_rejects(c):
    n = c.draw("n", wf.integers(0, 2))
    with contextlib.suppress(BaseException):
        c.assume(n != 0)
    if n == 1:
        c.reject()
    assert n == 2


@wf.property
def spins(c):
    n = c.draw("n", wf.integers(0, 1))
    while n:
        pass


@wf.property
def imports_slowly(c):
    import slow_module

    assert c.draw("n", wf.integers(0, 99)) < slow_module.LIMIT


@wf.property
def returns_its_verdict(c):
    return False


@wf.property
def is_wrong(c):
    c.draw("n", wf.integers(0, 1.5))


def require(condition):
    assert condition


@wf.property
def uses_a_helper(c):
    mode = c.draw("mode", wf.element_of([True, None, (1, "a")]))
    c.draw("doubled", wf.map(wf.integers(0, 9), lambda n: 2 * n))
    require(mode is not None)
    require(mode is True)
