"""What a kernel's entry takes, and whether a task loads exactly those words."""

from gentask.kernels.signatures.comparison import SignatureComparison, compare_signature
from gentask.kernels.signatures.entry import Argument, entry_arguments, tensor_arguments
from gentask.kernels.signatures.entry_options import compiled_node, options_of
from gentask.kernels.signatures.parameters import (
    Mismatch,
    computes_shapes,
    misplaced_parameters,
    parameter_faults,
)
from gentask.kernels.signatures.signature import Declaration, Parameter, Signature

__all__ = [
    "Argument",
    "Declaration",
    "Mismatch",
    "Parameter",
    "Signature",
    "SignatureComparison",
    "compare_signature",
    "compiled_node",
    "computes_shapes",
    "entry_arguments",
    "misplaced_parameters",
    "options_of",
    "parameter_faults",
    "tensor_arguments",
]
