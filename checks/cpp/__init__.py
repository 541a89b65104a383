"""Compiling C++ callbacks against a stand-in for GE, running them, and comparing with Python."""

from gentask.checks.cpp.builder import build
from gentask.checks.cpp.code_map import BranchShare
from gentask.checks.cpp.comparison import Comparison, compare
from gentask.checks.cpp.compiler import CompileError
from gentask.checks.cpp.program import Program
from gentask.checks.cpp.services import LogLevel, LogLine
from gentask.checks.cpp.units import Options
from gentask.checks.cpp.verifier import Verification, installed_toolkit, verify, with_callbacks
from gentask.checks.faults import Fault

__all__ = [
    "BranchShare",
    "Comparison",
    "CompileError",
    "Fault",
    "LogLevel",
    "LogLine",
    "Options",
    "Program",
    "Verification",
    "build",
    "compare",
    "installed_toolkit",
    "verify",
    "with_callbacks",
]
