"""Python callbacks to C++, and the files that register an operator."""

from gentask.codegen.translation import Translation, translate, translate_all
from gentask.ge.releases import RELEASES

__all__ = ["RELEASES", "Translation", "translate", "translate_all"]
