"""The text that `--header` puts at the start of each generated file."""

import re
import textwrap
from pathlib import Path

import attrs

from gentask.codegen.output.stamps import is_cmake
from gentask.codegen.text import comment_lines
from gentask.ge.files import read_text

_BLOCK = re.compile(r"/\*+!?((?:(?!\*/).)*?)\*+/", re.DOTALL)
_ONLY_COMMENTS = re.compile(r"(?:\s|//[^\n]*\n|/\*(?:(?!\*/).)*\*/)*", re.DOTALL)
# A backslash at the end of a comment would also comment out the next line.
_RUNS_ON = re.compile(r"(\\|\?\?/)[ \t]*$", re.MULTILINE)


@attrs.frozen
class Licence:
    """Plain text, or comments of C++ or CMake. In each kind of file it becomes a comment."""

    path: Path
    text: str

    @classmethod
    def read(cls, path: Path) -> "Licence":
        return cls(path, read_text(path).strip("\n").rstrip() + "\n")

    def comment_for(self, path: Path) -> str:
        """The comment that starts the file at `path`, with a blank line after it."""
        if not self.text.strip():
            return ""
        if is_cmake(path):
            lines = (f"# {line}".rstrip() for line in self._words().splitlines())
            return "".join(f"{line}\n" for line in lines) + "\n"
        if self._is_cpp_comment() and not _RUNS_ON.search(self.text):
            return self.text + "\n"
        return "\n".join(comment_lines(self._words())) + "\n\n"

    def _is_cpp_comment(self) -> bool:
        return bool(_ONLY_COMMENTS.fullmatch(self.text))

    def _words(self) -> str:
        """The text without its comment marks."""
        text = self.text
        if self._is_cpp_comment():
            text = re.sub(r"(?m)^[^\S\n]*(\*+|//+)", "", _BLOCK.sub(r"\1", text))
        elif all(line.startswith("#") for line in text.splitlines() if line.strip()):
            text = re.sub(r"(?m)^#+", "", text)
        lines = (line.rstrip() for line in text.splitlines())
        return textwrap.dedent("\n".join(lines)).strip("\n")
