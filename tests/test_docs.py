"""Run the manual's examples, page by page, in a folder that holds `examples/` and the models.

A block whose first line is a comment with a file name, or whose fence has `title="name"`, is
saved as that file. Other `python` blocks are run, `pycon` blocks are doctests, and `console`
blocks are run and compared, with `...` for text left out. `sh` blocks are only shown.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import EXAMPLES, ROOT, VECTORS

READMES = [ROOT / "README.md", ROOT / "README.zh.md"]
PAGES = [*READMES, *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
FILE_COMMENT = re.compile(r"(?:#|//) ([\w./-]+\.\w+)\n")
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_examples_do_what_the_page_says(page, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    shutil.copytree(VECTORS / "models", tmp_path / "tests" / "vectors" / "models")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {"__name__": "manual"}
    for language, title, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        named = FILE_COMMENT.match(text)
        if title or named:
            file = tmp_path / (title or named[1])
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page.name, page.name, 0)
            assert (
                not doctest.DocTestRunner(optionflags=LOOSELY).run(test, clear_globs=False).failed
            )
            names = test.globs
        elif language == "console":
            run_session(text)


def run_session(text):
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        done = subprocess.run(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        )
        if expected:
            matches = doctest.OutputChecker().check_output(expected, done.stdout, LOOSELY)
            assert matches, f"$ {command}\n{done.stdout}"
        else:
            assert done.returncode == 0, f"$ {command}\n{done.stdout}"


def prose_of(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def links_of(page):
    return re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub(r"`.*?`", "", prose_of(page)))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in links_of(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


def test_the_readme_lists_every_page():
    assert set(PAGES[len(READMES) :]) <= {ROOT / link for link in links_of(READMES[0])}


def test_the_chinese_readme_has_the_same_examples_and_links():
    def code_of(page):
        """Without comments and placeholders, which are translated."""
        blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
        return [re.sub(r"  +# .*|<.*?>", "", text) for _, _, text in blocks]

    english, chinese = READMES
    assert code_of(chinese) == code_of(english)
    assert links_of(chinese)[1:] == links_of(english)[1:]  # the first leads to the other language
