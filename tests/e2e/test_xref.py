"""`parlens xref`."""

import json
import re
from pathlib import Path

import pytest
from harness.command import FOUND_ERROR, Json, Parlens
from harness.luna import write_files

PROGRAM = """import c_put(name, int) as put;
import show(string);
import spare();
sub node(name graph, name done, int n) {
    put(graph[n], n) >> (done[n]);
    if n > 0 node(graph, done, n - 1);
}
sub main() {
    df x, ready, k;
    node(x, ready, 2);
    let top = x[2]
        show("\\t" + top) --> (ready[0]);
    while x[i] < 2, i = 0..out k show("") @ { request ready[1]; };
}
"""
NAME = 'a "b".fa'


@pytest.fixture(autouse=True)
def _program(tmp_path: Path) -> None:
    write_files(tmp_path, {NAME: PROGRAM})


def xref(parlens: Parlens, form: str) -> str:
    result = parlens("xref", "--format", form, NAME)
    assert (result.status, result.stderr) == (0, "")
    return result.stdout


def uses(name: Json, kind: str) -> list[tuple[int, str, str, str | None]]:
    return [(use["line"], use["ref"], use["by"], use["through"]) for use in name[kind]]


def test_json(parlens: Parlens, tmp_path: Path) -> None:
    listing = json.loads(xref(parlens, "json"))
    assert listing["format"] == 1
    callers = {
        sub["name"]: [(call["sub"], call["line"]) for call in sub["callers"]] for sub in listing["subs"]
    }
    assert callers == {
        "put": [("node", 5)],
        "show": [("main", 12), ("main", 13)],
        "spare": [],
        "node": [("node", 6), ("main", 10)],
        "main": [],
    }
    names = {name["name"]: name for name in listing["names"]}
    assert names.keys() == {"graph", "done", "x", "ready", "k"}
    assert (names["x"]["file"], names["x"]["line"], names["x"]["column"]) == (str(tmp_path / NAME), 9, 8)
    assert uses(names["x"], "writes") == [(10, "x", "node", "graph")]
    assert uses(names["x"], "reads") == [(12, "x[2]", "show", None), (13, "x[i]", "while", None)]
    assert uses(names["x"], "deletes") == []
    assert uses(names["done"], "writes") == [(5, "done[n]", "put", None), (6, "done", "node", "done")]
    assert uses(names["ready"], "reads") == [(13, "ready[1]", "show", None)]
    assert uses(names["ready"], "deletes") == [(12, "ready[0]", "show", None)]
    assert uses(names["k"], "writes") == [(13, "k", "while", None)]


def test_text(parlens: Parlens) -> None:
    text = xref(parlens, "text").replace(NAME, "p.fa")
    assert "import spare  p.fa:3:8\n  never called\n" in text
    assert "sub node  p.fa:4:5\n  called  p.fa:6:14  by node\n  called  p.fa:10:5  by main\n" in text
    assert "  df x  p.fa:9:8\n    written  p.fa:10:10  x  through graph of node\n" in text
    assert text.endswith("    written  p.fa:13:32  k  by while\n    never read\n")


def test_dot(parlens: Parlens) -> None:
    text = xref(parlens, "dot")
    labels = dict(re.findall(r'^ +(\w+) \[label="(\w+)"', text, re.MULTILINE))
    edges = re.findall(r"^ +(\w+) -> (\w+) \[(.*)\];$", text, re.MULTILINE)
    assert len(set(edges)) == len(edges)

    def having(attribute: str) -> set[str]:
        return {f"{labels[tail]}>{labels[head]}" for tail, head, style in edges if attribute in style}

    assert having("dashed") == {"node>put", "node>node", "main>node", "main>show"}
    assert having("red") == {
        "put>graph",
        "put>done",
        "node>graph",
        "node>done",
        "node>x",
        "node>ready",
        "main>k",
    }
    assert having("blue") == {"x>show", "x>main", "ready>show"}
    assert having("dotted") == {"show>ready"}


def test_program_with_an_error_has_no_listing(parlens: Parlens, tmp_path: Path) -> None:
    write_files(tmp_path, {"p.fa": "import f(int);\nsub main() f($N);"})
    result = parlens("xref", "p.fa")
    assert (result.status, result.stdout) == (FOUND_ERROR, "")
    assert "p.fa:2:14: error" in result.stderr
    assert parlens("xref", "-D", "N=1", "p.fa").status == 0
