"""Turns live Python functions into the IR, or refuses them.

Start at `program.py` for functions, `statements.py` for statements and `expressions.py` for
expressions. These words have a fixed meaning in all modules here:

- A *live* object is a real Python object in this process, such as a function or a module constant.
- A *known* value is one of a few live objects or nested functions. Its type says which ones.
- A *record* is an object of the user's class. It is *shared* if its fields can change. Otherwise
  C++ copies it.
- *Steps* are statements that must run before an expression. They keep Python's order of evaluation.
- Operands are *in order* once `Scope.in_order` has made it safe for C++ to evaluate them in any
  order.
- Code is *guarded* if a `try` may catch its failures, in this function or in a caller.
- To *widen* a type is to let it hold more values. The function is then lowered again.
- A *cell* is a variable that a nested function assigns with `nonlocal`.
- A *refusal* is the error for code that C++ could not run exactly as Python does.
"""

from gentask.codegen.lowering.program import CONTEXT, TASKS, Program

__all__ = ["CONTEXT", "TASKS", "Program"]
