"""What happens to the IR between lowering and emitting."""

from gentask.codegen.passes.pipeline import Pipeline
from gentask.codegen.passes.reach import Reach

__all__ = ["Pipeline", "Reach"]
