"""What a kernel's entry takes, and whether a task loads just that."""

from gentask.kernels.signatures.comparison import SignatureComparison, compare_signature
from gentask.kernels.signatures.entry import Argument, entry_arguments, tensor_arguments
from gentask.kernels.signatures.entry_options import compiled_node, options_of
from gentask.kernels.signatures.reading import read_signature
from gentask.kernels.signatures.signature import Signature

__all__ = [
    "Argument",
    "Signature",
    "SignatureComparison",
    "compare_signature",
    "compiled_node",
    "entry_arguments",
    "options_of",
    "read_signature",
    "tensor_arguments",
]
