"""Every public name explains itself, names its C++ twin, and has examples that work."""

import doctest
import importlib
import inspect
import re
from functools import cached_property

import attrs
import pytest

from gentask import codegen, ge, kernels
from gentask.checks import testing
from gentask.codegen import api
from gentask.codegen.text import camel_case
from gentask.ge import compiler, layout, recipes
from gentask.ge.user_code import is_ours

from support import ROOT

PUBLIC_MODULES = (ge, recipes, kernels, testing, codegen)
PUBLIC = [getattr(module, name) for module in PUBLIC_MODULES for name in module.__all__]
# Users get these from the names above, without importing them.
PUBLIC += [compiler.Failure, compiler.CalcResult, layout.Layout, layout.load_layout]
NOT_FOR_USERS = ("_", "pytest_")  # private names, and the hooks that pytest calls
PLATFORM_VALUES = ("soc_version",)  # GE's context has no getter for it, though others do
FOLDERS = ("ge", "kernels", "codegen", "checks", "cli")
GE_HEADERS = "".join(path.read_text() for path in (ROOT / "templates/standin/include").rglob("*.h"))
GE_METHODS = set(re.findall(r"\b([A-Z]\w+)\(", GE_HEADERS))


def written_doc(cls):
    """Its own docstring: not one that it inherits, or that `enum` or `NamedTuple` makes up."""
    doc = vars(cls).get("__doc__") or ""
    return "" if doc == "An enumeration." or doc.startswith(f"{cls.__name__}(") else doc


def fields(cls):
    if attrs.has(cls):
        return [f.name for f in attrs.fields(cls) if f.init and not f.name.startswith("_")]
    return list(cls._fields) if issubclass(cls, tuple) else []


def undocumented(cls):
    """A method or property needs a docstring. A field needs a mention in that of its class."""
    bases = [base for base in cls.__mro__ if base is cls or is_ours(base)]
    missing = set() if written_doc(cls) else {"the class"}
    for name, member in (item for base in bases for item in vars(base).items()):
        is_code = inspect.isroutine(member) or isinstance(member, property | cached_property)
        if (
            is_code
            and not name.startswith(NOT_FOR_USERS)
            and not inspect.getdoc(getattr(cls, name))
        ):
            missing.add(name)
    docs = "".join(map(written_doc, bases))
    return missing | {name for name in fields(cls) if not re.search(f"`{name}\\b", docs)}


def test_every_public_name_has_a_docstring():
    missing = {cls.__name__: undocumented(cls) for cls in PUBLIC if inspect.isclass(cls)}
    missing |= {f.__name__: "it" for f in PUBLIC if inspect.isfunction(f) and not f.__doc__}
    assert {name: lack for name, lack in missing.items() if lack} == {}


def test_no_kind_of_member_escapes():
    @attrs.define(slots=False)
    class Bare:
        field: int
        method = lambda self: None  # noqa: E731
        getter = property(lambda self: None)
        cached = cached_property(lambda self: None)
        static = staticmethod(lambda: None)
        factory = classmethod(lambda cls: None)

    kinds = {"the class", "field", "method", "getter", "cached", "static", "factory"}
    assert undocumented(Bare) == kinds


@pytest.mark.parametrize("module", [ge, kernels], ids=lambda module: module.__name__)
def test_no_public_name_is_left_out_of_all(module):
    names = {name for name, value in vars(module).items() if not inspect.ismodule(value)}
    assert {name for name in names if not name.startswith("_")} == set(module.__all__)


@pytest.mark.parametrize("cls", api.CLASSES, ids=lambda cls: cls.__name__)
def test_what_a_callback_uses_names_its_twin(cls):
    assert re.search(r"`(ge|gert)::\w+`", cls.__doc__)
    if api.CLASSES[cls].settable:  # a plain struct, whose fields have their C++ names
        return
    for name in set(api.member_names(cls)) - set(PLATFORM_VALUES):
        doc = cls.__doc__ if name in fields(cls) else getattr(cls, name).__doc__
        twins = {camel_case(name), camel_case(f"get_{name}")} & GE_METHODS
        assert not twins or any(f"`{twin}`" in doc for twin in twins), name


@pytest.mark.parametrize(
    "path",
    [
        path.relative_to(ROOT)
        for folder in FOLDERS
        for path in sorted((ROOT / folder).rglob("*.py"))
        if ">>> " in path.read_text(encoding="utf-8")
    ],
    ids=str,
)
def test_the_examples_in_docstrings_work(path):
    name = ".".join(("gentask", *path.with_suffix("").parts)).removesuffix(".__init__")
    failed, attempted = doctest.testmod(importlib.import_module(name))
    assert attempted and not failed
