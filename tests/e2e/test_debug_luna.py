"""How LuNA programs meet the debugger. tests/flow has the runtime's gate by itself."""

from harness.command import FOUND_ERROR, RUN_DIRECTORY, Parlens
from harness.debugger import Debugger, reasons
from harness.luna import LUNA_PROGRAMS, line_of, on_ranks
from harness.mpis import MPIS

GUIDED = LUNA_PROGRAMS / "guided.fa"
RANKS = on_ranks(2, MPIS[-1])
AMPLE_LIMIT = 6
LOW_LIMIT = 5
HANGING_LIMIT = 99


def variables(debugger: Debugger) -> dict[str, str]:
    return {each["name"]: each["text"] for each in debugger.ask("locals")["data"]["variables"]}


def test_the_interpreters_own_steps_are_not_shown(parlens: Parlens) -> None:
    with Debugger(parlens, *RANKS, GUIDED, AMPLE_LIMIT) as debugger:
        debugger.ask("monitor while ready")
        debugger.ask("monitor check ready finished")
        debugger.ask("break item[12] if number == $TWICE(i) && base == 10")
        assert reasons(debugger.run("start")) == ["breakpoint"]
        assert variables(debugger).items() >= {"number": "4", "i": "2", "base": "10"}.items()
        debugger.ask("break say if limit == 6")
        assert reasons(debugger.run("resume")) == ["breakpoint"]
        assert debugger.ask("info item[10..12]")["text"].count("done") == 3
        assert debugger.run("resume")["data"]["status"] == 0
    assert "result 6" in debugger.output
    seen = sorted(event["data"]["computation"]["name"] for event in debugger.events("monitor"))
    assert seen == ["check", "check", "while[0]", "while[1]", "while[2]"]


def test_an_exception_lets_go_of_its_locks_for_the_substitute(parlens: Parlens) -> None:
    with Debugger(parlens, *RANKS, GUIDED, LOW_LIMIT) as debugger:
        assert "std::range_error: too large" in debugger.run("start")["text"]
        assert "same types" in debugger.refused("substitute put")["text"]
        assert "not linked" in debugger.refused("substitute undefined_anywhere")["text"]
        assert "no import" in debugger.refused("substitute fill")["text"]
        debugger.ask("substitute clamp")
        assert debugger.run("resume")["data"]["status"] == 0
    assert "result 5" in debugger.output


def test_a_failure_that_is_let_go_is_reported_where_it_was_thrown(parlens: Parlens) -> None:
    with Debugger(parlens, *RANKS, GUIDED, LOW_LIMIT) as debugger:
        debugger.run("start")
        assert debugger.run("resume")["data"]["status"] == FOUND_ERROR
    assert f"guided.fa:{line_of(GUIDED, 'throw std')}" in parlens("report", RUN_DIRECTORY).stdout


def test_a_function_that_nothing_calls_may_lack_what_it_needs(parlens: Parlens) -> None:
    program = parlens.shell.folder / "spare.fa"
    program.write_text(
        "C++ head ${{ int missing(); $}}\n"
        'C++ sub say(int number) ${{ printf("result %d\\n", number); $}}\n'
        'C++ sub spare(int number) ${{ printf("%d\\n", number + missing()); $}}\n'
        "sub main() { say(7); }\n"
    )
    result = parlens("run", program)
    assert (result.status, result.stdout) == (0, "result 7\n")
    assert "undefined" not in result.stderr


def test_a_hung_job_that_is_held_can_be_attached_to(parlens: Parlens) -> None:
    job = parlens.start(*RANKS, "--on-deadlock", "hold", GUIDED, HANGING_LIMIT)
    job.await_text("held for a debugger")
    with Debugger.attach(parlens) as debugger:
        assert "nothing writes never" in debugger.ask("why never")["text"]
        assert "the run has ended" in debugger.refused("set never = 1")["text"]
    assert job.wait().status == FOUND_ERROR
