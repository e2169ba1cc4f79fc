"""What `parlens run` and `parlens lint` say about a LuNA program that is not well formed."""

import json
import os

import pytest
from harness.command import FOUND_ERROR, Parlens, errors
from harness.luna import NOT_BUILT, write_files

MISSPELT = """\
#define LIMIT (2 * cuont)
import show(string, int);

sub main(int count) {
\tdf total;
\tshow("итог 合計", totl);
\tshow("limit", $LIMIT);
}
"""

MISSPELT_REPORT = """\
{path}:6:18: error: 'totl' is not declared
    6 |  show("итог 合計", totl);
      |                    ^
  help: did you mean 'total'?
{path}:7:16: error: 'cuont' is not declared
    7 |  show("limit", $LIMIT);
      |                ^
  note: this is in the text that $LIMIT stands for
  help: did you mean 'count'?
"""


def as_saved_on_windows(text: str) -> str:
    return "\ufeff" + text.replace("\n", "\r\n") + "\r\n\r\n"


def refusal(parlens: Parlens, *arguments: str) -> str:
    result = parlens("run", *arguments)
    assert (result.status, result.stdout) == (NOT_BUILT, "")
    return result.stderr


def places(parlens: Parlens, *arguments: str) -> list[tuple[str, int, int]]:
    report = json.loads(parlens("lint", "--format", "json", *arguments).stdout)
    first = [error["locations"][0] for error in errors(report)]
    return [(os.path.relpath(at["file"], parlens.shell.folder), at["line"], at["column"]) for at in first]


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.fa", MISSPELT), ("my work/расчёт 1.fa", as_saved_on_windows(MISSPELT))],
    ids=["clean", "as-saved-on-windows"],
)
def test_caret_stands_under_the_fault(parlens: Parlens, name: str, text: str) -> None:
    write_files(parlens.shell.folder, {name: text})
    assert refusal(parlens, name) == MISSPELT_REPORT.format(path=parlens.shell.folder / name)
    assert places(parlens, name) == [(name, 6, 18), (name, 7, 16)]
    linted = parlens("lint", name)
    assert linted.status == FOUND_ERROR
    assert '|   show("итог 合計", totl);\n        |                     ^\n' in linted.stdout


def test_error_in_an_included_file_points_there(parlens: Parlens) -> None:
    files = {
        "src/main.fa": '#include "parts/my io.fa"\nsub main() show(1);\n',
        "src/parts/my io.fa": "#ifdef BROKEN\nimport show(int)\n#endif\nimport show(int);\n",
    }
    write_files(parlens.shell.folder, files)
    assert places(parlens, "src/main.fa") == []
    assert places(parlens, "-D", "BROKEN", "src/main.fa") == [("src/parts/my io.fa", 2, 17)]
    assert "expected ';' after the import" in refusal(parlens, "-D", "BROKEN", "src/main.fa")


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"", "1:1: error: the program has no sub called 'main'"),
        (MISSPELT.encode("utf-16"), "save it as UTF-8"),
        ("sub main() /* итог */ f();".encode("cp1251"), "1:23: error: no sub or import is called 'f'"),
        (b"sub main() f(\x1b[2J);", "1:14: error: unexpected byte 0x1B"),
        (b'#include "pipe"', "it is not a regular file"),
        (b"sub main() f(" + b"(" * 1_000_000, "nested more than 1000 deep"),
        (b"sub main() f(" + b"(((((1)))))," * 200_000, "more than 2000000 tokens"),
        (b" " * (16 * 2**20 + 1), "more than 16 MiB"),
    ],
    ids=["empty", "utf-16", "cp1251", "escape", "pipe", "deep", "wordy", "huge"],
)
def test_odd_file_gets_a_short_plain_answer(parlens: Parlens, content: bytes, says: str) -> None:
    os.mkfifo(parlens.shell.folder / "pipe")
    (parlens.shell.folder / "a.fa").write_bytes(content)
    answer = refusal(parlens, "a.fa")
    assert says in answer
    assert len(answer) < 1000
    assert "\x1b" not in answer
    linted = parlens("lint", "a.fa")
    assert linted.status == FOUND_ERROR
    assert len(linted.stdout) < 1000


def test_malformed_definition(parlens: Parlens) -> None:
    write_files(parlens.shell.folder, {"a.fa": "import f(); sub main() f();"})
    assert "-D wants NAME or NAME=text, but got '1x=2'" in refusal(parlens, "-D", "1x=2", "a.fa")
