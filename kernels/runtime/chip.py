"""The part of a device that tasks work on."""

import attrs

from gentask.ge.products import Product
from gentask.kernels.runtime.functions import FunctionTable
from gentask.kernels.runtime.memory import Memory
from gentask.kernels.scheduling import AclError, ErrorCode


class Chip:
    """A product with its memory and its loaded kernels. It knows nothing of streams."""

    def __init__(self, product: Product) -> None:
        self.product = product
        self.memory = Memory()
        self.functions = FunctionTable(product, self.memory)

    def check_owns(self, resource: object, kind: type["Resource"]) -> None:
        if not isinstance(resource, kind):
            code = ErrorCode.INVALID_PARAM if resource is None else ErrorCode.RT_INVALID_HANDLE
            raise AclError(f"{resource!r} is no {kind.__name__.lower()}", code)
        if resource.chip is not self:
            raise AclError(f"{resource} belongs to another device", ErrorCode.RT_STREAM_CONTEXT)

    def require_model_tasks(self, what: str) -> None:
        if not self.product.has_model_tasks:
            raise AclError(f"{self.product.name} has no {what}", ErrorCode.RT_FEATURE_NOT_SUPPORT)


@attrs.define(eq=False, repr=False)
class Resource:
    """A notify, an event or a task group. Only tasks of its `chip` may use it.

    Messages call it by its `name`.
    """

    chip: Chip
    name: str

    def __repr__(self) -> str:
        return self.name
