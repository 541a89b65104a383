"""From live Python functions to the IR."""

from gentask.codegen.lowering.program import CONTEXT, TASKS, Program

__all__ = ["CONTEXT", "TASKS", "Program"]
