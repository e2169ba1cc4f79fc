"""The interpreter gives each LuNA construct its meaning, on any number of ranks."""

import re
from pathlib import Path

import pytest
from harness.command import USAGE_ERROR, Parlens, Run, error_ids, errors
from harness.luna import LUNA_PROGRAMS, line_of
from harness.random_luna import Generator, Scope, literal

LANGUAGE = LUNA_PROGRAMS / "language"
FAULTS = LANGUAGE / "faults.fa"
SEED = 2026


def lines_of(run: Run) -> list[str]:
    assert (run.status, error_ids(run.report)) == (0, []), run.stderr
    return sorted(run.stdout.splitlines())


def write_program(parlens: Parlens, text: str) -> Path:
    path = parlens.shell.folder / "program.fa"
    path.write_text(text)
    return path


@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_constructs(parlens: Parlens, ranks: int) -> None:
    program = LANGUAGE / "constructs.fa"
    run = parlens.run("-n", ranks, program, "-12x", "1e-3", "two words", "extra")
    assert lines_of(run) == sorted(re.findall(r"// -> (.*)", program.read_text()))


def test_calls_run_where_they_are_recommended(parlens: Parlens) -> None:
    ranks = 4
    calls = [line.split() for line in lines_of(parlens.run("-n", ranks, LANGUAGE / "placement.fa"))]
    assert {what for what, _, _ in calls} == {
        "data",
        "nfparam",
        "call",
        "label",
        "home",
        "outer",
        "signal",
        "reader",
    }
    assert [call for call in calls if int(call[1]) % ranks != int(call[2])] == []


def test_near_faults_are_no_errors(parlens: Parlens) -> None:
    assert lines_of(parlens.run(FAULTS, 0)) == ["block 3", "index 1", "quotient 6", "text 8"]


@pytest.mark.parametrize(
    ("words", "place", "cause"),
    [
        ([1], "// in an argument", "`6 / zero` is a division by zero"),
        ([2], "// in an index", "`1 % i` is a division by zero"),
        ([3], "// a string", '`text` is the string "seven", but a number is needed'),
        ([4], "// a block", "`block` is a block of 3 bytes, but a string is needed"),
        ([5], "// too large", "`large` is 3e+09, which is out of the range of an int"),
        ([6], "// too deep", "`x[0]` has 201 indices"),
        ([7], "// negative", "is -2, but a req_count cannot be negative"),
    ],
)
def test_fault_names_its_cause(parlens: Parlens, words: list[int | str], place: str, cause: str) -> None:
    [error] = errors(parlens.run(FAULTS, *words).report)
    assert error["id"] == "crash"
    assert cause in error["message"]
    assert error["locations"][0]["line"] == line_of(FAULTS, place)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "is missing: give it after the program's name"),
        (["many"], 'is not a number: "many"'),
        (["-n", "2"], 'is not a number: "-n"; options of Parlens go before the program'),
        ([str(-(2**32))], f'is out of the range of an int: "{-(2**32)}"'),
    ],
)
def test_wrong_argument_starts_nothing(parlens: Parlens, words: list[str], cause: str) -> None:
    result = parlens("run", "-n", 2, FAULTS, *words)
    assert result.stderr == f"parlens: {FAULTS}: argument 1 of the program (int fault) {cause}\n"
    assert (result.status, list(parlens.shell.folder.glob("parlens-*"))) == (USAGE_ERROR, [])


def test_executable_checks_its_own_arguments(parlens: Parlens) -> None:
    executable = parlens.shell.output(parlens.path, "run", "--build-only", FAULTS).strip()
    [error] = errors(parlens.run(executable).report)
    assert "argument 1 of the program (int fault) is missing" in error["message"]
    assert error["locations"][0]["line"] == line_of(FAULTS, "sub main")


@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_random_programs_agree_with_direct_evaluation(parlens: Parlens, ranks: int) -> None:
    generator = Generator(SEED + ranks)
    writers = [generator.writer(f"result[{n}]", Scope(), depth=4) for n in range(100)]
    statements = [f"{writer.text}\nshow({n}, result[{n}]);" for n, writer in enumerate(writers)]
    program = write_program(parlens, generator.program(generator.block("result", *statements)))
    expected = sorted(f"{n} {writer.meaning({})}" for n, writer in enumerate(writers))
    assert lines_of(parlens.run("-n", ranks, program)) == expected


def reader_behind_gate(generator: Generator, case: int) -> str:
    index = generator.expression(Scope(("i", "j")))
    values = {"i": generator.random.randint(-4, 6), "j": generator.random.randint(2, 5)}
    writer = generator.writer(f"x[{case}][{index.text}]", Scope(), depth=1)
    loop = generator.random.choice(["for j = 2..5", f"while j < 6, j = 2..out end[{case}][i]"])
    return (
        f"if gate for i = -4..6 {loop} {{ {writer.text} }}\n"
        f"show(0, x[{case}][{literal(index.meaning(values))}]);"
    )


def test_hang_foresees_what_waiting_statements_would_write(parlens: Parlens) -> None:
    """Only the gate, and keys that nothing behind it would write, are roots of the hang."""
    generator = Generator(SEED)
    generator.subs.append("sub nest(name n, name r, int d) { if d > 0 nest(n[d], r, d - 1); put(n, r); }\n")
    statements = [
        *(reader_behind_gate(generator, case) for case in range(400)),
        "while gate, i = 0..out end put(after[2 * i + 1], 0); show(0, after[9001]); show(0, after[0]);",
        "for i = 1..3 put(staged[gate % 5][i], 0); show(0, staged[4][3]); show(0, staged[5][3]);",
        "nest(deep, only_read, gate); show(0, deep[3][2][1]); show(0, only_read[1]);",
    ]
    text = generator.program(generator.block("x, gate, end, after, staged, deep, only_read", *statements))
    found = errors(parlens.run(write_program(parlens, text)).report)
    assert {error["id"] for error in found} == {"unset-fragment"}
    said = "\n".join(line for error in found for line in [error["message"], *error["notes"]])
    roots = sorted(re.findall(r"(\S+) (?:is|are) read, but never written", said))
    assert roots == ["after[0]", "gate", "only_read[1]", "staged[5][3]"]
