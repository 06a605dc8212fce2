"""The docs' commands and code run, and their tables match the code. Run this file to rewrite the tables."""

import re
import shlex

import pytest

from making import ROOT, run_here
from tfrecord_studio.core.model.causes import CAUSES
from tfrecord_studio.core.model.language import for_command_line
from tfrecord_studio.core.model.options import FINDING, READING, RUNNING, WRITING

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def table(titles, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in (titles, ["---"] * len(titles), *rows))


def option_row(option):
    value = "" if option.kind == "switch" else option.metavar or ("" if option.kind == "choice" else "N")
    flag = "--shuffle`, `--no-shuffle" if option.field == "shuffle" else f"{option.flag} {value}".strip()
    choices = f" One of: {', '.join(f'`{choice}`' for choice in option.choices)}." if option.choices else ""
    return f"`{flag}`", for_command_line(option.help) + choices


TABLES = {
    "problems.md": table(
        ["Code", "Action", "Cause", "Remedy"],
        [(f"`{code}`", *map(for_command_line, cause)) for code, cause in CAUSES.items()],
    ),
    "command-line.md": "\n".join(
        table([title, "Meaning"], map(option_row, options))
        for title, options in (("Reading", READING), ("Writing", WRITING), ("Finding", FINDING), ("Running", RUNNING))
    ),
}


def with_current_table(name):
    text = (ROOT / "docs" / name).read_text(encoding="utf-8")
    return re.sub(r"(?<=<!-- table -->\n).*(?=<!-- end -->)", lambda _: f"\n{TABLES[name]}\n", text, flags=re.DOTALL)


@pytest.mark.parametrize("name", TABLES)
def test_tables_match_the_code(name):
    assert (ROOT / "docs" / name).read_text(encoding="utf-8") == with_current_table(name)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_code_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    assert [link for link in re.findall(r"\]\((?!https)([^)#]+)", text) if not (page.parent / link).exists()] == []
    monkeypatch.chdir(tmp_path)
    if "tensorflow_datasets" in text:
        monkeypatch.setattr("tensorflow_datasets.core.utils.gcs_utils._is_gcs_disabled", True)
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    if blocks:
        assert run_here("demo", "demo").returncode == 0
    names = {}
    for language, block in blocks:
        if language == "python":
            exec(block, names)
        for line in block.replace("\\\n", " ").splitlines() if language == "sh" else ():
            if line.startswith("tfrecord-studio "):
                finished = run_here(*shlex.split(line, comments=True)[1:])
                assert finished.returncode == 0, (line, finished.stderr)


if __name__ == "__main__":
    for name in TABLES:
        (ROOT / "docs" / name).write_text(with_current_table(name), encoding="utf-8")
