"""`parlens lint` as a command, and before the start of a run. test_lint_checks.py has the checks."""

import json
import random
from pathlib import Path

import junitparser
import pytest
from harness.command import (
    FOUND_ERROR,
    PARLENS_FAILED,
    RUN_DIRECTORY,
    USAGE_ERROR,
    Json,
    Parlens,
    error_ids,
    messages,
)
from harness.luna import write_files

IMPORTS = "import put(name, int); import show(int);\n"
FUNCTIONS = 'C++ sub put(name to, int v) ${{ to = v; $}} C++ sub show(int v) ${{ printf("%d\\n", v); $}}\n'
OFF_BY_ONE = """sub last(name v, int n)
    show(v[n]);
sub main() {
    df x;
    for i = 0..9 put(x[i], i);
    for t = 9..10 last(x, t);
}
"""
SPARE = "sub main() { df x, spare; put(x, 7); show(x); }\n"


def lint(parlens: Parlens, *arguments: str) -> Json:
    report: Json = json.loads(parlens("lint", "--format", "json", *arguments).stdout)
    return report


def verdicts(report: Json) -> list[str]:
    return [f"{finding['severity']} {finding['id']}" for finding in report["findings"]]


def test_text_has_the_line_the_caller_the_near_miss_and_the_fix(parlens: Parlens, tmp_path: Path) -> None:
    write_files(tmp_path, {"p.fa": IMPORTS + OFF_BY_ONE})
    result = parlens("lint", "p.fa")
    assert (result.status, result.stderr) == (FOUND_ERROR, "")
    assert result.stdout.splitlines()[:7] == [
        "error[unset-fragment]: x[10] is read, but never written",
        "  p.fa:3:10  last()",
        "      3 |   show(v[n]);",
        "        |        ^",
        "       called from main() at p.fa:7, t = 10",
        "  p.fa:6 writes x[0..9].",
        "  fix: correct the index or the bounds of a loop, or write the missing fragment.",
    ]


def test_formats_for_ci(parlens: Parlens, tmp_path: Path) -> None:
    write_files(tmp_path, {"my src/p.fa": IMPORTS + OFF_BY_ONE})
    for form in ("sarif", "junit"):
        result = parlens("lint", "my src/p.fa", "--format", form, "-o", form, "--source-root", ".")
        assert (result.status, result.stdout) == (FOUND_ERROR, "")
    [found] = json.loads((tmp_path / "sarif").read_text())["runs"][0]["results"]
    place = found["locations"][0]["physicalLocation"]
    assert (found["ruleId"], place["artifactLocation"]["uri"]) == ("unset-fragment", "my%20src/p.fa")
    assert (place["region"]["startLine"], place["region"]["startColumn"]) == (3, 10)
    suites = junitparser.JUnitXml.fromfile(str(tmp_path / "junit"))
    assert (suites.failures, suites.errors) == (1, 0)


def test_threshold_and_suppressions(parlens: Parlens, tmp_path: Path) -> None:
    write_files(tmp_path, {"p.fa": IMPORTS + SPARE})
    assert parlens("lint", "p.fa").status == 0
    assert parlens("lint", "p.fa", "--fail-on", "warning").status == FOUND_ERROR
    parlens("lint", "p.fa", "--format", "suppressions", "-o", "known")
    write_files(tmp_path, {"p.fa": "// The lines have moved.\n" + IMPORTS + SPARE})
    assert parlens("lint", "p.fa", "--fail-on", "warning", "--suppressions", "known").status == 0


def test_macros_from_the_command_line(parlens: Parlens, tmp_path: Path) -> None:
    write_files(tmp_path, {"p.fa": IMPORTS + "sub main() { df x; put(x[$A], 1); show(x[$B]); }"})
    assert verdicts(lint(parlens, "-D", "A=1", "-DB=1", "p.fa")) == []
    assert verdicts(lint(parlens, "-D", "A=1", "-DB=2", "p.fa")) == ["error unset-fragment"]


def test_file_as_people_save_it(parlens: Parlens, tmp_path: Path) -> None:
    text = IMPORTS + OFF_BY_ONE + "// größe\n#ifdef TRACE\nsub t() u();\n#endif\nsub u() show(1);\n"
    write_files(tmp_path, {"a/p.fa": text, "é b/p.fa": "\ufeff" + text.replace("\n", "\r\n")})
    clean = parlens("lint", "a/p.fa")
    assert "1 error in" in clean.stdout
    assert parlens("lint", "é b/p.fa") == clean


@pytest.mark.parametrize("command", ["lint", "xref"])
def test_bad_requests(parlens: Parlens, tmp_path: Path, command: str) -> None:
    write_files(tmp_path, {"p.fa": IMPORTS + SPARE})
    assert parlens(command).status == USAGE_ERROR
    assert parlens(command, "p.fa", "-o", "./p.fa").status == USAGE_ERROR
    assert (tmp_path / "p.fa").read_text() == IMPORTS + SPARE
    for arguments, named in ((["absent.fa"], "absent.fa"), (["p.fa", "-o", "no/where"], "no/where")):
        result = parlens(command, *arguments)
        assert (result.status, result.stdout) == (PARLENS_FAILED, "")
        assert named in result.stderr


def test_faulty_sub_is_one_finding_and_its_proof_counts(parlens: Parlens, tmp_path: Path) -> None:
    text = """sub twice(name v) { put(v, 1); put(v, 2); show(v); }
sub main(int n) { df a, b, c; if n twice(a); twice(b); twice(c); }"""
    write_files(tmp_path, {"p.fa": IMPORTS + text})
    assert verdicts(lint(parlens, "p.fa")) == ["error double-assignment"]


SUBS = 3000
CHAIN = "".join(f"sub s{i}(name v) s{i + 1}(v);\n" for i in range(SUBS))
DOUBLING = "".join(f"sub s{i}(name v) {{ s{i + 1}(v[0]); s{i + 1}(v[1]); }}\n" for i in range(SUBS))
TANGLE = "".join(
    f"sub s{i}(name v, int n) {{ put(v, n); "
    f"if n > 0 {{ s{(i + 1) % SUBS}(v[0], n-1); s{i * 7 % SUBS}(v[1], n-1); }} }}\n"
    for i in range(SUBS)
)
LAST = f"sub s{SUBS}(name v)"
LARGE = {
    "chain to a write": (f"{CHAIN}{LAST} put(v, 1); sub main() {{ df x; s0(x); show(x); }}", []),
    "chain to a read": (f"{CHAIN}{LAST} show(v); sub main() {{ df x; s0(x); }}", ["warning unset-fragment"]),
    "ring": (f"{CHAIN}{LAST} s0(v[0]); sub main() {{ df x; s0(x); }}", ["error runaway"]),
    "doubling": (
        f"{DOUBLING}{LAST} put(v, 1); sub main() {{ df x; s0(x); show(x); }}",
        ["error unset-fragment"],
    ),
    "tangle": (f"{TANGLE}sub main() {{ df x; s0(x, 99); show(x[1][0][1]); }}", []),
}


@pytest.mark.parametrize("name", LARGE)
def test_large_program(parlens: Parlens, tmp_path: Path, name: str) -> None:
    text, expected = LARGE[name]
    write_files(tmp_path, {"imports.fa": IMPORTS, "p.fa": '#include "imports.fa"\n' + text})
    assert verdicts(lint(parlens, "p.fa")) == expected


def test_flood_of_findings_is_cut_with_a_gap(parlens: Parlens, tmp_path: Path) -> None:
    write_files(tmp_path, {"p.fa": "".join(f"import f{i}();\n" for i in range(300)) + "sub main() f0();"})
    report = lint(parlens, "p.fa")
    assert len(report["findings"]) == 200
    assert report["gaps"] == ["only the first 200 unused-name findings are listed"]


# Before a run


def test_warning_is_told_and_kept_and_the_program_runs(parlens: Parlens, tmp_path: Path) -> None:
    write_files(tmp_path, {"p.fa": FUNCTIONS + SPARE, "known": "id=unused-name\n"})
    run = parlens.run("p.fa")
    assert (run.status, run.stdout, verdicts(run.report)) == (0, "7\n", ["warning unused-name"])
    assert messages(run)[0].startswith("parlens: lint: warning[unused-name] at p.fa:2: the df spare")
    assert parlens.report(RUN_DIRECTORY, "--reanalyse")["findings"] == run.report["findings"]
    quiet = parlens("run", "-o", "quiet", "--suppressions", "known", "p.fa")
    assert (quiet.status, "spare" in quiet.stderr) == (0, False)


FORESEEN = {
    "error unset-fragment": OFF_BY_ONE,
    "error double-assignment": "sub set(name v)\nput(\nv, 1);\nsub main() { df x; set(x); set(x); show(x); }",
    "warning unused-fragment": "sub set(name v)\nput(v, 1);\nsub main() { df x; set(x); show(1); }",
    "warning runaway": "sub main() { df x, k; show(x[0]);\nwhile 1, i = 0..out k\nput(x[i], i); }",
}


@pytest.mark.parametrize("verdict", FORESEEN)
def test_cause_that_the_run_shows_is_one_finding(parlens: Parlens, tmp_path: Path, verdict: str) -> None:
    write_files(tmp_path, {"p.fa": FUNCTIONS + FORESEEN[verdict]})
    run = parlens.run("--memory-limit", "4M", "p.fa")
    assert f"[{verdict.split()[1]}] at p.fa:" in messages(run)[0]
    assert verdicts(run.report) == [verdict]
    assert run.report["outcome"] != "not-run"
    assert not any("Lint" in note for note in run.report["findings"][0]["notes"])


WRONG_FIRST_INDEX = """sub main() { df x, y, last;
put(x[1], 0);
while x[i] < 3, i = 0..out last
put(x[i + 1], x[i] + 1);
"""


def test_one_wrong_index_is_one_finding(parlens: Parlens, tmp_path: Path) -> None:
    second_fault = "if last { put(y, 1); put(y, 2); show(y); } }"
    write_files(tmp_path, {"p.fa": FUNCTIONS + WRONG_FIRST_INDEX + second_fault})
    run = parlens.run("p.fa")
    assert "warning[double-assignment] at p.fa:5: x[1]" in run.stderr
    assert verdicts(run.report) == ["error unset-fragment", "warning double-assignment"]
    assert run.report["findings"][1]["message"] == "y is written twice"


def test_endless_recursion_is_not_started(parlens: Parlens, tmp_path: Path) -> None:
    write_files(tmp_path, {"p.fa": FUNCTIONS + "sub f(int n) { show(n); f(n + 1); }\nsub main() f(0);"})
    run = parlens.run("p.fa")
    assert (run.status, run.stdout, run.report["outcome"]) == (FOUND_ERROR, "", "not-run")
    assert verdicts(run.report) == ["error runaway", "warning unused-name"]
    assert run.stderr.count("endless recursion") == 1
    forced = parlens("run", "-o", "forced", "--fail-on", "never", "--timeout", "0.3", "p.fa")
    assert "starts all the same" in forced.stderr
    assert parlens.report("forced")["outcome"] != "not-run"


RANDOM_SUBS = """sub fill(name v, int a, int b) for i = a..b put(v[i], i);
sub halves(name v, int a, int b) {
    if a == b put(v[a], a);
    if a < b { halves(v, a, (a + b) / 2); halves(v, (a + b) / 2 + 1, b); }
}
"""
WRITERS = [
    "fill(x, {a}, {b});",
    "halves(x, {a}, {b});",
    "for i = {a}..{b} let cell = x[i] put(cell, 0);",
    "for i = 0..{b} if i >= {a} put(x[i], 0);",
    "while i <= {b}, i = {a}..out ends[{place}] put(x[i], 0);",
]


def random_tiling(dice: random.Random) -> str:
    """Writers that share out x[0..n], at times with a gap or an overlap where two of them meet."""
    lines = []
    end = -1
    slip = dice.choice([-1, 0, 1])
    for place in range(3):
        start = end + 1 + (slip if place == 2 else 0)
        end = start + dice.randrange(8)
        lines.append(dice.choice(WRITERS).format(a=start, b=end, place=place))
    lines.append(f"for i = 0..{end} show(x[i]);")
    dice.shuffle(lines)
    return "sub main() { df x, ends;\n" + "\n".join(lines) + "\n}\n"


def test_lint_and_the_run_agree_on_random_programs(parlens: Parlens, tmp_path: Path) -> None:
    dice = random.Random(5)
    seen = set()
    for number in range(8):
        text = random_tiling(dice)
        write_files(tmp_path, {"p.fa": FUNCTIONS + RANDOM_SUBS + text})
        foreseen = error_ids(lint(parlens, "p.fa"))
        parlens("run", "-o", f"run{number}", "p.fa")
        assert error_ids(parlens.report(f"run{number}")) == foreseen, text
        seen.add(tuple(foreseen))
    assert seen == {(), ("unset-fragment",), ("double-assignment",)}
