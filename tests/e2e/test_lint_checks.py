"""Each check of `parlens lint`: a program where it fires, and nearly the same one where it must not."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness.command import FOUND_ERROR, Json, Parlens

# It takes one line. The cases need not call all of it.
LIBRARY = "import put(name, int); import show(int); import pair(name, name); import tick();\n"
MARK = "/*!*/"


@dataclass(frozen=True)
class Case:
    """`text` is faulty at its marked line, and is right once `wrong` is replaced by `right`."""

    finding: str
    words: str
    text: str
    wrong: str
    right: str


def main(body: str, parameters: str = "") -> str:
    return f"sub main({parameters}) {{\n{body}\n}}"


UNSET = "error unset-fragment"
DOUBLE = "error double-assignment"
CONSTANT = "warning constant-condition"
UNUSED = "warning unused-name"
FILL = "sub fill(name v, int n) for i = 1..n put(v[i], i);\n"
HALVES = """sub sum(name r, name v, int a, int b) { df left, right;
if a == b put(r, v[a]); /*!*/
if a < b { sum(left, v, a, (a+b)/2); sum(right, v, (a+b)/2+1, b); put(r, left + right); } }
"""

CASES = {
    "never written": Case(
        UNSET, "x is read, but never written", main("df x;\nshow(x); /*!*/\ntick();"), "tick()", "put(x, 1)"
    ),
    "misspelt": Case(
        UNSET,
        "total, declared at",
        main("df total, totl; put(total, 1);\nshow(totl); /*!*/"),
        "total, totl; put(total",
        "totl; put(totl",
    ),
    "hidden df": Case(
        UNSET,
        "hides the other",
        main("df x; put(x, 1); for i = 1..2 { df x;\nshow(x); /*!*/\n}"),
        "{ df x;",
        "{",
    ),
    "number of indices": Case(
        UNSET,
        "x and x[0] are unrelated",
        main("df x; put(x[0], 1);\nshow(x); /*!*/"),
        "show(x)",
        "show(x[0])",
    ),
    "past a long loop": Case(
        UNSET,
        "writes x[0..99999]",
        main("df x; for i = 0..99999 put(x[i], i);\nfor i = 1..100000 show(x[i]); /*!*/"),
        "show(x[i])",
        "show(x[i-1])",
    ),
    "past an unknown bound": Case(
        UNSET,
        "x[n + 1] is read",
        FILL + main("df x; fill(x, n);\nshow(x[n+1]); /*!*/", "int n"),
        "fill(x, n)",
        "fill(x, n+1)",
    ),
    "first of a recurrence": Case(
        "warning unset-fragment",
        "x[0] is read",
        main("df x;\nfor i = 1..n put(x[i], x[i-1]); /*!*/\ntick();", "int n"),
        "tick()",
        "put(x[0], 0)",
    ),
    "first test of a while": Case(
        UNSET,
        "e[0] is read",
        main("df e, k; tick();\nwhile e[i] > 0, i = 0..out k put(e[i+1], e[i] - 1); /*!*/"),
        "tick()",
        "put(e[0], 3)",
    ),
    "read through a recursion": Case(
        UNSET,
        "x[7] is read",
        FILL + HALVES + main("df x, r; fill(x, 6); sum(r, x, 1, 7); show(r);"),
        "x, 6",
        "x, 7",
    ),
    "read through a let": Case(
        UNSET,
        "x[2][1] is read",
        FILL + main("df x; fill(x[1], 1); let row = x[2]\nshow(row[1]); /*!*/"),
        "= x[2]",
        "= x[1]",
    ),
    "request": Case(
        UNSET,
        "go is read",
        main("df go; tick();\nshow(1) @ { request go; }; /*!*/"),
        "tick()",
        "tick() >> (go)",
    ),
    "writer switched off": Case(
        UNSET,
        "is not reached",
        "sub maybe(name v, int on) if on put(v, 1);\n" + main("df x; maybe(x, 0);\nshow(x); /*!*/"),
        "x, 0",
        "x, 1",
    ),
    "read under a condition": Case(
        "warning unset-fragment",
        "does not prove",
        main("df x; tick();\nif n > 3 show(x); /*!*/", "int n"),
        "tick()",
        "if n > 3 put(x, 1)",
    ),
    "condition keeps an index in range": Case(
        UNSET,
        "x[0] is read",
        FILL + main("df x; fill(x, 3); for i = 1..3\nif i != 2 show(x[i-1]); /*!*/"),
        "i != 2",
        "i > x[1]",
    ),
    "twice": Case(
        DOUBLE,
        "x is written twice",
        main("df x; show(x); put(x, 1);\nput(x, 2); /*!*/"),
        "put(x, 2)",
        "show(x)",
    ),
    "twice by one call": Case(
        DOUBLE, "x[1] is written twice", main("df x; show(x[1]);\npair(x[1], x[2-1]); /*!*/"), "2-1", "2+1"
    ),
    "signal and output": Case(
        DOUBLE,
        "x[0] is written twice",
        main("df x; show(x[0]);\nput(x[0], 1) >> (x[0]); /*!*/"),
        ">> (x[0])",
        ">> (x[1])",
    ),
    "counter left out": Case(
        DOUBLE,
        "more than one iteration",
        main("df x; show(x[1]);\nfor i = 1..2 put(x[1], i); /*!*/"),
        "1..2",
        "2..2",
    ),
    "df outside the loop": Case(
        "warning double-assignment",
        "enough iterations",
        main("df t; for i = 1..n {\nput(t, i); show(t); /*!*/\n}", "int n"),
        "df t; for i = 1..n {",
        "for i = 1..n { df t;",
    ),
    "long loops overlap": Case(
        DOUBLE,
        "is written twice",
        main("df x; show(x[1]); for i = 1..9000 put(x[i], 1);\nfor i = 4001..20000 put(x[i], 2); /*!*/"),
        "4001",
        "9001",
    ),
    "odd and even": Case(
        DOUBLE,
        "is written twice",
        main("df x; show(x[2]); for i = 1..9000 put(x[2*i], 1);\nfor i = 1..9000 put(x[2*i+2], 2); /*!*/"),
        "i+2",
        "i+1",
    ),
    "twice through parameters": Case(
        DOUBLE,
        "x is written twice",
        "sub both(name a, name b) { put(a, 1);\nput(b, 2); /*!*/\n}\n" + main("df x; both(x, x); show(x);"),
        "both(x, x)",
        "both(x, x[0])",
    ),
    "twice through a let": Case(
        DOUBLE,
        "x[n] is written twice",
        main("df x; put(x[n], 1); show(x[n]); let y = x[n]\nput(y, 2); /*!*/", "int n"),
        "= x[n]",
        "= x[n+1]",
    ),
    "opposite conditions": Case(
        "warning double-assignment",
        "if the condition at",
        main("df x; show(x); put(x, 1);\nif n <= 0 put(x, 2); /*!*/", "int n"),
        " put(x, 1)",
        " if n > 0 put(x, 1)",
    ),
    "empty loop and its stand-in": Case(
        "warning double-assignment",
        "x[1] is written twice",
        main("df x; show(x[1]); for i = 1..n put(x[i], 1);\nput(x[1], 0); /*!*/", "int n"),
        "put(x[1], 0)",
        "if n < 1 put(x[1], 0)",
    ),
    "last iteration only": Case(
        "warning double-assignment",
        "more than one",
        main("df r; show(r); for i = 1..n\nput(r, i); /*!*/", "int n"),
        "put(r",
        "if i == n put(r",
    ),
    "result of a while": Case(
        DOUBLE,
        "k[0] is written twice",
        main("df k; put(k[0], 0); show(k[0]);\nwhile i < 3, i = 0..out k[0] tick(); /*!*/"),
        "out k[0]",
        "out k[1]",
    ),
    "dropped output": Case(
        DOUBLE,
        "x is written twice",
        main("df x; show(x); put(x, 1);\nput(x, 2); /*!*/"),
        "put(x, 2)",
        "put(x, 2) @ { drop x; }",
    ),
    "recursion": Case(
        "error runaway",
        "down always calls itself",
        "sub down(int n) { show(n);\ndown(n-1); /*!*/\n}\n" + main("down(3);"),
        "down(n-1)",
        "if n > 0 down(n-1)",
    ),
    "recursion that writes": Case(
        "error runaway",
        "always calls itself",
        "sub f(name x, int n) { put(x, n);\nf(x, n-1); /*!*/\n}\n" + main("df x; f(x, 3); show(x);"),
        "f(x, n-1)",
        "if n > 0 f(x[0], n-1)",
    ),
    "mutual recursion": Case(
        "error runaway",
        "by way of b",
        "sub a(int n)\nb(n); /*!*/\nsub b(int n) let m = n-1 a(m);\n" + main("a(3);"),
        "a(m)",
        "if m > 0 a(m)",
    ),
    "recursion under a condition": Case(
        "warning runaway",
        "does not prove",
        "sub f(int k)\nf(k-1); /*!*/\n" + main("if n > 0 f(n);", "int n"),
        "f(k-1)",
        "if k > 0 f(k-1)",
    ),
    "argument unchanged": Case(
        "error runaway",
        "leave its condition as it is",
        "sub f(int n, int k)\nif n > 0 f(n, k-1); /*!*/\n" + main("f(3, 3);"),
        "n > 0",
        "k > 0",
    ),
    "argument moves away": Case(
        "warning runaway", "move away", "sub f(int n)\nif n > 0 f(n+1); /*!*/\n" + main("f(3);"), "n+1", "n-1"
    ),
    "endless while": Case(
        "error runaway",
        "does not depend on i",
        main("df k;\nwhile 1, i = 0..out k show(i); /*!*/"),
        "while 1",
        "while i < 5",
    ),
    "while on one fragment": Case(
        "warning runaway",
        "once it starts",
        main("df e, k; put(e[0], 3);\nwhile e[0] > 0, i = 0..out k put(e[i+1], e[i] - 1); /*!*/"),
        "while e[0]",
        "while e[i]",
    ),
    "while that counts away": Case(
        "warning runaway",
        "holds for every i",
        main("df k;\nwhile i > 0, i = 5..out k show(i); /*!*/"),
        "i > 0",
        "i < 9",
    ),
    "literal condition": Case(
        CONSTANT,
        "`2 > 1` is always true",
        "#define LEVEL 2\n" + main("if 2 > 1 tick(); /*!*/"),
        "if 2",
        "if $LEVEL",
    ),
    "truncated condition": Case(
        CONSTANT, "truncated", main("if 0.5 tick(); /*!*/", "int n"), "0.5", "0.5 * n"
    ),
    "compared with itself": Case(
        CONSTANT, "always false", main("df x; put(x, 1);\nif x < x tick(); /*!*/"), "x < x", "x != x"
    ),
    "outside the counter's range": Case(
        CONSTANT,
        "stays within [1..n]",
        main("for i = 1..n\nif i > n tick(); /*!*/", "int n"),
        "i > n",
        "i >= n",
    ),
    "counter with a macro's range": Case(
        CONSTANT,
        "always false",
        "#define N 4\n" + main("for i = 1..4\nif i == 9 tick(); /*!*/"),
        "..4",
        "..$N",
    ),
    "constant choice": Case(
        CONSTANT, "always true", main("show(n || 1 ? 2 : 3); /*!*/", "int n"), "||", "&&"
    ),
    "while that never starts": Case(
        CONSTANT, "first test", main("df k;\nwhile i > 5, i = 0..out k tick(); /*!*/"), "i > 5", "i < 5"
    ),
    "loop downwards": Case(CONSTANT, "never runs", main("for i = 9..1 tick(); /*!*/"), "9..1", "1..9"),
    "unused df": Case(
        UNUSED, "the df spare occurs only", main("df x, spare; /*!*/\nput(x, 1); show(x);"), ", spare", ""
    ),
    "only placed": Case(
        UNUSED,
        "and in a locator",
        main("df x; /*!*/\ntick();") + " @ { locator_cyclic x => 0; }",
        "tick()",
        "put(x, 1); show(x)",
    ),
    "unused parameter": Case(
        UNUSED,
        "name parameter v",
        "sub f(name v) /*!*/\nshow(1);\n" + main("df x; put(x, 1); show(x); f(x);"),
        "show(1)",
        "show(v)",
    ),
    "unused let": Case(UNUSED, "let name a", main("let a = 1 /*!*/\nshow(1);"), "show(1)", "show(a)"),
    "only deleted": Case(
        UNUSED, "neither written nor read", main("df x;\ntick() --> (x); /*!*/"), "tick()", "put(x, 1)"
    ),
    "unused import": Case(
        UNUSED, "import spare", "import c_spare() as spare; /*!*/\n" + main("tick();"), "tick", "spare"
    ),
    "unused sub and its helper": Case(
        UNUSED,
        "sub outer",
        "sub inner() tick();\nsub outer() inner(); /*!*/\n" + main("show(1);"),
        "show(1)",
        "outer()",
    ),
    "unused cycle": Case(
        UNUSED,
        "from main",
        "sub a(int n) if n > 0 b(n-1); /*!*/\nsub b(int n) a(n);\n" + main("show(1);"),
        "show(1)",
        "b(1)",
    ),
    "called with another macro": Case(
        UNUSED,
        "sub trace",
        "sub trace() tick(); /*!*/\n" + main("tick();\n#ifdef DEBUG\nshow(1);\n#endif"),
        "show(1)",
        "trace()",
    ),
    "never read": Case(
        "warning unused-fragment",
        "x is written, but never read",
        FILL + main("df x;\nfill(x, 2); /*!*/\ntick();"),
        "tick()",
        "show(x[1])",
    ),
    "not needed": Case(
        "warning unused-fragment",
        "`drop`",
        main("df x, y; show(x);\npair(x, y); /*!*/"),
        "pair(x, y)",
        "pair(x, y) @ { drop y; }",
    ),
    "defined again": Case(
        "warning hidden-definition",
        "f is defined again",
        "import a() as f; /*!*/\nimport b() as f;\n" + main("f();"),
        "import b",
        "import a",
    ),
    "misspelt rule": Case(
        "warning ignored-recommendation",
        "did you mean `delete`",
        main("df x; put(x, 1);\nshow(x) @ { delte x; }; /*!*/"),
        "delte",
        "delete",
    ),
    "rule in a wrong form": Case(
        "warning ignored-recommendation",
        "req_count x = n",
        main("df x; show(x);\nput(x, 1) @ { req_count x; }; /*!*/"),
        "count x",
        "count x = 1",
    ),
    "too few arguments": Case(
        "error invalid-argument", "takes 1 argument", main("show(); /*!*/"), "show()", "show(1)"
    ),
    "value for a name": Case(
        "error invalid-argument",
        "must be a fragment",
        main("df x; show(x);\nput(1, 1); /*!*/"),
        "put(1",
        "put(x",
    ),
    "string for an int": Case("error invalid-argument", "string", main('show("1"); /*!*/'), '"1"', "1"),
    "imported in two ways": Case(
        "warning invalid-argument",
        "two different lists",
        "import c(int) as a;\nimport c(real) as b; /*!*/\n" + main("a(1); b(1);"),
        "real",
        "int",
    ),
    "undeclared": Case(
        "error invalid-program", "'x'", main("df y; put(y, 1);\nshow(x); /*!*/"), "show(x)", "show(y)"
    ),
    "syntax": Case("error invalid-program", "expected", main("show(1 +); /*!*/"), "1 +", "1"),
}


def lint(parlens: Parlens, folder: Path, text: str) -> tuple[int, list[Json]]:
    (folder / "library.fa").write_text(LIBRARY)
    (folder / "case.fa").write_text(f'#include "library.fa"\n{text}\n')
    result = parlens("lint", "case.fa", "--format", "json")
    assert result.stderr == ""
    return result.status, json.loads(result.stdout)["findings"]


@pytest.mark.parametrize("name", CASES)
def test_check_fires_only_on_the_fault(parlens: Parlens, tmp_path: Path, name: str) -> None:
    case = CASES[name]
    status, findings = lint(parlens, tmp_path, case.text)
    assert [f"{finding['severity']} {finding['id']}" for finding in findings] == [case.finding]
    [finding] = findings
    assert status == (FOUND_ERROR if finding["severity"] == "error" else 0)
    assert case.words in " ".join([finding["message"], *finding["notes"], finding["fix"]])
    assert MARK in finding["locations"][0]["text"]
    assert case.text.count(case.wrong) == 1
    assert lint(parlens, tmp_path, case.text.replace(case.wrong, case.right)) == (0, [])
