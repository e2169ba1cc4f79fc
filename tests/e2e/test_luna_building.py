"""From a .fa file to an executable: the interface of user code, the choice of files, errors and the cache.

Most user code here is C, or C++ without ucenv.h, which compiles in a moment."""

import os
import re
import time
from pathlib import Path

import pytest
from harness.cases import assert_silent
from harness.command import PARLENS_FAILED, Parlens
from harness.luna import LUNA_PROGRAMS, NOT_BUILT, on_ranks, write_files
from harness.mpis import Mpi
from harness.processes import Argument, Result

CALLS_SAY = "import say(int);\nsub main() { say(1); }\n"
A_DAY = 24 * 3600


def printing(text: str, name: str = "say") -> str:
    return f'#include <stdio.h>\nvoid {name}(int n) {{ printf("%s\\n", {text}); }}\n'


def output_of(parlens: Parlens, *words: Argument) -> str:
    return parlens.shell.output(parlens.path, "run", *words)


def refusal(parlens: Parlens, files: dict[str, str]) -> Result:
    write_files(parlens.shell.folder, files)
    result = parlens("run", "p.fa")
    assert (result.status, result.stdout) == (NOT_BUILT, "")
    return result


@pytest.fixture
def cache(parlens: Parlens) -> Path:
    """A cache that only this test uses."""
    folder = parlens.shell.folder / "own cache"
    parlens.shell.env["PARLENS_CACHE"] = str(folder)
    return folder


def test_interface_of_user_code(parlens: Parlens) -> None:
    run = parlens.run(LUNA_PROGRAMS / "interface/interface.fa")
    assert_silent(run)
    assert sorted(run.stdout.splitlines()) == [
        "a sub named exit 3",
        "block of 24: 1 3",
        "combined 3 35.0 2 1",
        "converted 14.0 2 12 14",
        "described DF<real>(2.500000) (df)",
        "hello from C 1.5",
        "point 1.0 2",
        "rank 0, clock 1",
        "read 14 2.5 12 é",
        "sizes 4 8 6",
        "tags 1 1 1",
    ]


def test_compiler_errors_point_into_the_program(parlens: Parlens) -> None:
    program = (
        "\ufeffC++ head ${{\r\n  int limit = in_head;\r\n$}}\r\n"
        '#include "ä \'subs.fa"\r\n'
        "C++ sub f() ${{ in_line(); $}}\r\n"
        "sub main() { f(); g(); }\r\n"
    )
    stderr = refusal(
        parlens, {"p.fa": program, "ä 'subs.fa": "\nC++ sub g() ${<END} {\n   in_body();\n} END\n"}
    ).stderr
    errors = [line.split(": error: ") for line in stderr.splitlines() if ": error: " in line]
    assert [(Path(place).name, text.split()[0][1:-1]) for place, text in errors] == [
        ("p.fa:2:15", "in_head"),
        ("ä 'subs.fa:3:4", "in_body"),
        ("p.fa:5:17", "in_line"),
    ]


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({}, "no user code defines the imported function say"),
        ({"u.cpp": "void say(int) {}\n"}, "u.cpp defines say only as a C++ function"),
        ({"a.c": printing('"a"'), "b.c": printing('"b"')}, "b.c define say"),
    ],
    ids=["missing", "linkage", "rivals"],
)
def test_error_at_the_import(parlens: Parlens, files: dict[str, str], says: str) -> None:
    first_line = refusal(parlens, {"p.fa": CALLS_SAY} | files).stderr.splitlines()[0]
    assert "p.fa:1:8: error" in first_line
    assert says in first_line


def test_only_imports_that_would_read_garbage_are_refused(parlens: Parlens) -> None:
    cases = [
        ("int", "double x", "parameter 1 of f0 is imported as 'int', but the function takes a double"),
        ("int", "int a, int b", "f1 is imported with 1 parameter, but the function takes 2"),
        ("real", "float x", "'real', but the function takes a floating-point number that is no double"),
        (
            "int, name",
            "int a, int *out",
            "parameter 2 of f3 is imported as 'name', but the function takes the a",
        ),
        ("string", "DF &text", "'string', but the function takes a fragment"),
        ("name", "const char *text", "'name', but the function takes a string"),
        ("int, real, string, name", "Count a, const double x, const char *text, DF &out", None),
        ("int, int", "int a", None),
        ("int", "int a, int", None),
        ("int, int", "const char *unused, int a", None),
        ("int, real", "double x, int a", None),
        ("name", "void *out", None),
    ]
    literals = {"int": "1", "real": "1.0", "string": '"s"'}
    imports, calls, code = "", "", "class DF;\ntypedef long Count;\n"
    for i, (imported, taken, _) in enumerate(cases):
        imports += f"import f{i}({imported});\n"
        calls += f"f{i}({', '.join(literals.get(type, f'x[{i}]') for type in imported.split(', '))});\n"
        uses = " ".join(f"(void){name};" for name in re.findall(r"\b(?:a|b|x|out|text)\b", taken))
        code += f'extern "C" void f{i}({taken}) {{ {uses} /* unused */ }}\n'
    stderr = refusal(parlens, {"p.fa": f"{imports}sub main() {{ df x; {calls} }}\n", "u.cpp": code}).stderr
    errors = sorted(line for line in stderr.splitlines() if ": error: " in line)
    faults = [(i, says) for i, (_, _, says) in enumerate(cases) if says]
    assert len(errors) == len(faults)
    for (i, says), error in zip(faults, errors, strict=True):
        assert f"p.fa:{i + 1}:8:" in error
        assert says in error
        assert f"u.cpp:{i + 3};" in stderr


def test_needed_file_that_does_not_compile(parlens: Parlens) -> None:
    stderr = refusal(
        parlens, {"p.fa": CALLS_SAY, "u.c": printing("undeclared"), "other.c": "nonsense"}
    ).stderr
    assert "u.c:2:" in stderr
    assert "other.c" not in stderr


def test_only_needed_files_are_linked(parlens: Parlens) -> None:
    files = {
        "p.fa": "import say(int);\nimport absent(int);\nsub unused() absent(1);\nsub main() say(1);\n",
        "code.c": "const char *word(void);\n" + printing("word()"),
        "word.cpp": 'extern "C" const char *word() { return "chosen"; }\n',
        "mpi_program.c": "#include <mpi.h>\n" + printing('"MPI"') + "int main(void) { MPI_Init(0, 0); }\n",
        "broken.cpp": "this is no C++\n",
        "noisy.c": '#include <stdio.h>\n__attribute__((constructor)) void noise(void) { puts("noise"); }',
    }
    write_files(parlens.shell.folder / "my $(folder) é", files)
    assert output_of(parlens, "my $(folder) é/p.fa") == "chosen\n"


def test_options_add_definitions_folders_and_files(parlens: Parlens) -> None:
    files = {
        "p.fa": "import say(int);\nimport two(int);\nimport three(int);\nsub main() { $CALL(1); $MORE }",
        "say.c": printing('"beside"'),
        "chosen/say.c": printing('"named"'),
        "a/two.c": '#include "word.h"\n' + printing("WORD", "two"),
        "b/word.h": '#define WORD "two"\n',
        "b/three.c": printing('"three"', "three"),
    }
    write_files(parlens.shell.folder, files)
    options = ["-D", "CALL=say", "-DMORE=two(1); three(1);", "--cpp-dir=a:b", "--cpp-source", "chosen/say.c"]
    assert sorted(output_of(parlens, *options, "p.fa").split()) == ["named", "three", "two"]


def test_user_code_may_call_mpi(parlens: Parlens, mpi: Mpi) -> None:
    code = """#include <mpi.h>
        #include <stdio.h>
        void say(int size) { MPI_Comm_size(MPI_COMM_WORLD, &size); printf("%d\\n", size); }"""
    write_files(parlens.shell.folder, {"p.fa": CALLS_SAY, "u.c": code})
    run = parlens.run(*on_ranks(2, mpi), "p.fa")
    assert run.stdout == "2\n"
    assert_silent(run)


def test_each_change_rebuilds_what_it_must_and_no_more(parlens: Parlens) -> None:
    folder = parlens.shell.folder
    log = folder / "compiled"
    code = '#include "outer.h"\n#ifndef FLAG\n#define FLAG ""\n#endif\n' + printing("WORD FLAG")
    files = {
        "p.fa": CALLS_SAY,
        "u.c": code,
        "outer.h": '#include "in ner/#1.h"\n',
        "in ner/#1.h": '#define WORD "one"\n',
        "logging-cc": f'#!/bin/sh\necho >>"{log}"\nexec cc "$@"\n',
    }
    write_files(folder, files)
    (folder / "logging-cc").chmod(0o755)
    parlens.shell.env["CC"] = "./logging-cc"

    def output_and_compilations() -> tuple[str, int]:
        log.write_text("")
        return output_of(parlens, "p.fa"), len(log.read_text())

    assert output_and_compilations() == ("one\n", 1)
    (folder / "u.c").touch()
    assert output_and_compilations() == ("one\n", 0)

    header = folder / "in ner/#1.h"
    before = header.stat()
    header.write_text('#define WORD "two"\n')
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert output_and_compilations() == ("two\n", 1)

    write_files(folder, {"p.fa": CALLS_SAY.replace("say(1);", "say(1); say(2);")})
    assert output_and_compilations() == ("two\ntwo\n", 0)

    parlens.shell.env["CFLAGS"] = "'-DFLAG=\" flags\"'"
    assert output_and_compilations() == ("two flags\ntwo flags\n", 1)


def test_new_header_that_hides_another_is_noticed(parlens: Parlens) -> None:
    files = {
        "p.fa": CALLS_SAY,
        "u.c": '#include "w.h"\n' + printing("WORD"),
        "far/w.h": '#define WORD "far"\n',
    }
    write_files(parlens.shell.folder, files)
    assert output_of(parlens, "--cpp-dir", "far", "p.fa") == "far\n"
    write_files(parlens.shell.folder, {"w.h": '#define WORD "near"\n'})
    assert output_of(parlens, "--cpp-dir", "far", "p.fa") == "near\n"


def test_builds_at_once_share_an_empty_cache(parlens: Parlens, cache: Path) -> None:
    write_files(parlens.shell.folder, {"p.fa": CALLS_SAY, "u.c": printing('"built"')})
    runs = [parlens.shell.start(parlens.path, "run", "-o", f"run{i}", "p.fa") for i in range(4)]
    assert [(result.status, result.stdout) for result in (run.wait() for run in runs)] == [(0, "built\n")] * 4
    assert len(list(cache.glob("*/p-*"))) == 1
    assert list(cache.glob("*/.*")) == []


def test_cache_is_cut_back_and_heals(parlens: Parlens, cache: Path) -> None:
    write_files(parlens.shell.folder, {"p.fa": CALLS_SAY, "q.fa": CALLS_SAY, "u.c": printing('"built"')})
    old = Path(output_of(parlens, "--build-only", "p.fa").strip())
    for file in cache.glob("*/*"):
        os.utime(file, (time.time() - A_DAY,) * 2)
    parlens.shell.env["PARLENS_CACHE_SIZE"] = "1K"
    new = Path(output_of(parlens, "--build-only", "q.fa").strip())
    assert (old.exists(), new.exists()) == (False, True)
    new.write_bytes(b"")
    assert output_of(parlens, "q.fa") == "built\n"


@pytest.mark.parametrize(
    ("setting", "says"),
    [
        ({"CXX": "no-such-c++"}, "no-such-c++ was not found"),
        ({"PARLENS_CACHE": "p.fa/c"}, "set PARLENS_CACHE"),
    ],
    ids=["compiler", "cache"],
)
def test_what_the_machine_lacks_is_named(parlens: Parlens, setting: dict[str, str], says: str) -> None:
    write_files(parlens.shell.folder, {"p.fa": CALLS_SAY, "u.c": printing('""')})
    assert "ok       LuNA: compiler" in parlens("doctor").stdout
    parlens.shell.env |= setting
    result = parlens("run", "p.fa")
    assert result.status == PARLENS_FAILED
    assert says in result.stderr
    assert says in parlens("doctor").stdout
