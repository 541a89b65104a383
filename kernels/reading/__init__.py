"""Reading a kernel's signature from Ascend C source, or from the compiler's JSON."""

from gentask.kernels.reading.files import read_signature

__all__ = ["read_signature"]
