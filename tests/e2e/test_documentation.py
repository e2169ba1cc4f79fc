"""The examples in the README and the manual, run as a reader would type them."""

import re
from pathlib import Path

from harness.command import Parlens

CHECKOUT = Path(__file__).resolve().parents[2]
# In reading order: later examples use what earlier ones built.
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def blocks(language: str) -> list[str]:
    text = "\n".join(page.read_text() for page in PAGES)
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def test_examples_run_and_print_what_is_shown(parlens: Parlens, tmp_path: Path) -> None:
    (tmp_path / "examples").symlink_to(CHECKOUT / "examples")
    script = f'PATH="{parlens.path.parent}:$PATH"\n' + "".join(blocks("sh"))
    result = parlens.shell.run("sh", "-e", "-c", script)
    assert result.status == 0
    shown = blocks("text")
    assert shown
    for output in shown:
        assert output in result.stdout + result.stderr


def test_links_lead_to_files() -> None:
    links = [(page, target) for page in PAGES for target in re.findall(r"\]\(([^)#]+)", page.read_text())]
    assert links
    assert [target for page, target in links if not (page.parent / target).exists()] == []


def test_page_of_checks_is_what_explain_prints(parlens: Parlens) -> None:
    page = (CHECKOUT / "docs/checks.md").read_text()
    assert page == parlens("explain", "--format", "markdown").stdout, page.splitlines()[0]
    listed = [line.split()[0] for line in parlens("explain").stdout.splitlines()]
    assert re.findall(r"^## (.*)", page, re.MULTILINE) == listed
