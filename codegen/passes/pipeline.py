"""Running each pass over each function, once."""

import attrs

from gentask.codegen import ir
from gentask.codegen.passes.declarations import declare_variables
from gentask.codegen.passes.flattening import flatten
from gentask.codegen.passes.generators import make_resumable
from gentask.codegen.passes.skippable_lists import name_skippable_lists
from gentask.codegen.passes.tables import build_long_tables

_PASSES = (declare_variables, build_long_tables, name_skippable_lists, flatten, make_resumable)


class Pipeline:
    """Runs the passes. It keeps each result, so callbacks that share a function still share it."""

    def __init__(self) -> None:
        self._finished: dict[ir.Function, ir.Function] = {}

    def finish(self, call: ir.Call) -> ir.Call:
        """`call`, with every function that it reaches made ready for the emitter."""
        if call.function not in self._finished:
            body = ir.rewrite(call.function.body, self._relink)
            self._finished[call.function] = _run_passes(attrs.evolve(call.function, body=body))
        return attrs.evolve(call, function=self._finished[call.function])

    def forwarder(self, name: str, call: ir.Call) -> ir.Function:
        """A function that GE can call, which makes `call` with its constant arguments."""
        parameters = tuple(each.variable for each in call.arguments if isinstance(each, ir.Local))
        body = (ir.Evaluate(call),)
        return _run_passes(
            attrs.evolve(
                call.function, name=name, doc="", parameters=parameters, body=body, extern=None
            )
        )

    def _relink(self, node: ir.Node) -> ir.Node:
        return self.finish(node) if isinstance(node, ir.Call) else node


def _run_passes(function: ir.Function) -> ir.Function:
    for run in _PASSES:
        function = run(function)
    return function
