"""Python callbacks to C++, and the files that register an operator."""

from gentask.codegen.api import RELEASES
from gentask.codegen.translation import Translation, translate, translate_all

__all__ = ["RELEASES", "Translation", "translate", "translate_all"]
