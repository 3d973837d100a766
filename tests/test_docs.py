import re
import runpy

import pytest
from support.samples import ROOT, python

PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "training/README.md",
    *sorted((ROOT / "docs").glob("*.md")),
]


def examples(page):
    return "\n".join(re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text()))


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert python(f"{examples(page)}\nprint('finished')").endswith("finished")


def test_the_readme_shows_what_its_example_prints(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [shown] = re.findall(r"(?ms)^```text\n(.*?)^```", PAGES[0].read_text())
    assert python(examples(PAGES[0])) == shown.strip()


def test_every_link_leads_somewhere():
    def anchors(page):
        return {
            re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"(?m)^#+ (.*)", page.read_text())
        }

    for page in PAGES:
        for path, _, anchor in (
            link.partition("#") for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text())
        ):
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page.name, path, anchor)


def test_the_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts/reference.py"))
    assert script["PAGE"].read_text() == script["page"]() and script["STUB"].read_text() == script["stub"]()


def test_the_quickstart_is_recalled_by_a_new_process(cli, location):
    assert "peanuts" in python((ROOT / "examples/quickstart.py").read_text(), location)
    assert "Ghent" in cli("recall", "Where do I live?", "-k", 1).stdout
