"""Compiling C++ callbacks against a stand-in for GE, running them, and comparing with Python."""

from gentask.checks.cpp.builder import build, symbols_of
from gentask.checks.cpp.causes import Cause, Kind, causes_of
from gentask.checks.cpp.code_map import BranchShare
from gentask.checks.cpp.comparison import Comparison, compare
from gentask.checks.cpp.compiler import CompileError
from gentask.checks.cpp.differences import Difference
from gentask.checks.cpp.program import Program
from gentask.checks.cpp.services import LogLevel, LogLine
from gentask.checks.cpp.symbols import Symbol
from gentask.checks.cpp.units import Options, is_standin_header
from gentask.checks.cpp.verifier import Verification, installed_toolkit, verify, with_callbacks
from gentask.checks.faults import Fault

__all__ = [
    "BranchShare",
    "Cause",
    "Comparison",
    "CompileError",
    "Difference",
    "Fault",
    "Kind",
    "LogLevel",
    "LogLine",
    "Options",
    "Program",
    "Symbol",
    "Verification",
    "build",
    "causes_of",
    "compare",
    "installed_toolkit",
    "is_standin_header",
    "symbols_of",
    "verify",
    "with_callbacks",
]
