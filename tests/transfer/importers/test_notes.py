import os

import pytest
from support.samples import texts

PAGE = """---
Date: 4 March 2024
tags: [home]
---
# Home

The key is under
the pot.

- Kim is the treasurer
  - since May
- Bins go out on Monday

Deploy
------
1. Build it.

2. Run this:

```sh
# not a heading

make
```

Pack:
- tent
- stove

## Buy milk
"""
NOTES = [
    "Home\nThe key is under\nthe pot.",
    "Home\nKim is the treasurer\n  - since May",
    "Home\nBins go out on Monday",
    "Home > Deploy\n1. Build it.\n\n2. Run this:\n\n```sh\n# not a heading\n\nmake\n```",
    "Home > Deploy\nPack:\n- tent\n- stove",
    "Home > Buy milk",
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "  \r"])
def test_a_page_is_cut_into_notes_under_their_headings(memory, imported, line_end):
    assert imported("home.md", PAGE.replace("\n", line_end)) == [(None, note, "2024-03-04 00:00") for note in NOTES]
    assert memory.records(thread="home.md")[0].metadata["tags"] == ["home"]


def test_a_date_comes_from_a_heading_the_name_or_the_file(memory, saved):
    saved("v/2021-05-06.md", "By name")
    saved("v/diary.md", "## Monday, 4 March 2019\n### Lunch\nBy heading\n")
    os.utime(path := saved("v/plain.txt", "[ ] By file"), (1_600_000_000, 1_600_000_000))
    memory.import_from(path.parent)
    assert [str(record.at.date()) for record in memory.records()] == ["2021-05-06", "2019-03-04", "2020-09-13"]


def test_a_moved_and_longer_file_adds_only_its_new_lines(memory, saved):
    memory.import_from(saved("a/notes.txt", "Kim likes tea.\nBo has a cat.\n"))
    report = memory.import_from(saved("b/renamed.txt", "Ada rows.\nKim likes tea.\nBo has a cat.\n\nBuy milk"))
    assert (report.format, report.added, report.already_there) == ("notes", 2, 2)


def test_a_folder_gives_its_notes_and_names_what_it_left(memory, saved):
    outside = saved("outside.md", "Not in the folder")
    folder = saved("v/note.MD", "Kept").parent
    (folder / "link.md").symlink_to(outside)
    strays = {".git/HEAD.txt": "x", "id_rsa": "x", "package.json": {"name": "a", "description": "b"}, "empty.md": ""}
    for name, content in (strays | {"old.txt": ("First\n\n" * 5000 + "café").encode("latin-1") + b" x"}).items():
        saved(f"v/{name}", content)
    report = memory.import_from(folder)
    assert texts(memory.records()) == ["Kept"]
    assert report.skipped == {"unreadable file": 3, "hidden file or link": 2, "other kind of file": 1}


def test_headings_and_bullets_copied_from_a_web_page(imported):
    notes = imported("garden.md", "#\xa0Garden\n\n-\xa0Water the ferns\n-\xa0Oil the gate\n")
    assert [text for _, text, _ in notes] == ["Garden\nWater the ferns", "Garden\nOil the gate"]


@pytest.mark.parametrize(
    ("name", "content", "note"),
    [
        ("Ida Berg.md", "Allergic to walnuts.", "Ida Berg\nAllergic to walnuts."),
        ("Ida_Berg.txt", "Allergic to walnuts.", "Ida Berg\nAllergic to walnuts."),
        (f"Ida Berg {'a1' * 16}.md", "# Health\nNo walnuts.", "Ida Berg > Health\nNo walnuts."),
        ("Ida Berg.md", "# Ida Berg\nNo walnuts.", "Ida Berg\nNo walnuts."),
        ("1.md", "---\ntitle: Ida Berg\naliases: [Idy]\n---\nNo walnuts.", "Ida Berg (Idy)\nNo walnuts."),
        ("Ida Berg.md", '---\nborn: 1990\nteam: ["[[Sales]]", Ops]\n---\n', "Ida Berg\nborn: 1990\nteam: Sales, Ops"),
        ("2024-03-04 Monday.md", "---\ndate: someday\n---\nRain.", "Rain."),
        (
            "notes.md",
            "Ask [[People/Ida Berg|Idy]] about [[Tax#Dates]]. ^a1b2c3",
            "Ask Idy (Ida Berg) about Tax > Dates.",
        ),
        ("notes.md", "Run `[[ -f a ]]`:\n```\n![[x]]\n```", "Run `[[ -f a ]]`:\n```\n![[x]]\n```"),
    ],
)
def test_a_page_as_obsidian_shows_it(imported, name, content, note):
    assert [text for _, text, _ in imported(name, content)] == [note]


def test_a_vault_is_searched_by_its_titles(memory, saved):
    pages = {"People/ida.md": "Allergic to walnuts.\n\n![[ida.png|200]]", "People/tom.md": "Allergic to walnuts."}
    report = memory.import_from(saved("vault.zip", pages | {".obsidian/app.json": {}}))
    assert (report.added, report.skipped) == (2, {"hidden file or link": 1, "only an embedded file": 1})
    assert memory.recall("Ida", effort="fast")[0].text == "ida\nAllergic to walnuts."

    memory.forget(memory.recall("Tom", effort="fast")[0].id)
    report = memory.import_from(saved("later.zip", {"ann.md": "Allergic to walnuts."} | pages))
    assert (report.added, report.already_there, report.skipped["forgotten earlier"]) == (1, 1, 1)


def test_a_renamed_page_is_known_and_another_persons_is_not(memory, saved):
    names = ["Ida Berg.md", "Ida Berg (1).md", "ida-old.md", "Tom Ek.md"]
    assert [memory.import_from(saved(name, "Allergic to walnuts.")).added for name in names] == [1, 0, 0, 1]
