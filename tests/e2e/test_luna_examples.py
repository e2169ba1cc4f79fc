"""The programs in examples/luna do what their comments say, and those of the benchmark stay valid."""

from pathlib import Path

import pytest
from harness.cases import assert_silent, only_error, words
from harness.command import Parlens
from harness.luna import line_of

CHECKOUT = Path(__file__).resolve().parents[2]
EXAMPLES = CHECKOUT / "examples/luna"
BENCHMARKS = [
    CHECKOUT / f"bench/flow/luna/{name}.fa" for name in ("wavefront", "relay", "cholesky", "jacobi")
]


@pytest.mark.parametrize("program", [EXAMPLES / "fibonacci.fa", *BENCHMARKS], ids=lambda path: path.name)
def test_lint_finds_nothing(parlens: Parlens, program: Path) -> None:
    assert parlens("lint", "--fail-on", "warning", program).status == 0


def test_fibonacci(parlens: Parlens) -> None:
    run = parlens.run(EXAMPLES / "fibonacci.fa", 30)
    assert_silent(run)
    assert run.stdout == "fib(30) = 832040\n"


def test_missing_square_is_named(parlens: Parlens) -> None:
    program = EXAMPLES / "squares.fa"
    run = parlens.run(program, 10)
    finding = only_error(run, "unset-fragment")
    assert "square[10]" in finding["message"]
    assert "square[1..9]" in words(finding)
    assert finding["locations"][0]["line"] == line_of(program, "sum[i-1] + square[i]")
    assert run.stdout == ""
