"""A stream's five attributes, and the values that each takes on each product."""

import enum

import attrs

from gentask.ge.products import Product
from gentask.kernels.runtime.errors import unsigned
from gentask.kernels.scheduling import AclError, ErrorCode

CONTINUE_ON_FAILURE = 0
STOP_ON_FAILURE = 1
_LOWEST_PRIORITY = 7


class StreamAttr(enum.IntEnum):
    """`aclrtStreamAttr`."""

    FAILURE_MODE = 1
    FLOAT_OVERFLOW_CHECK = 2
    USER_CUSTOM_TAG = 3
    CACHE_OP_INFO = 4
    PRIORITY = 5


OVERFLOW_ATTRIBUTES = (StreamAttr.FLOAT_OVERFLOW_CHECK, StreamAttr.USER_CUSTOM_TAG)


def stream_attr(attribute: int) -> StreamAttr:
    try:
        return StreamAttr(attribute)
    except ValueError:
        raise AclError(f"{attribute!r} is no stream attribute; see StreamAttr") from None


@attrs.frozen
class StreamAttributes:
    """The values at one moment. Each field is named after its `StreamAttr`."""

    failure_mode: int = CONTINUE_ON_FAILURE
    float_overflow_check: int = 0
    user_custom_tag: int = 0
    cache_op_info: int = 0
    priority: int = 0

    def get(self, attribute: StreamAttr, product: Product) -> int:
        _check_supported(attribute, product)
        value: int = getattr(self, attribute.name.lower())
        return value

    def changed(self, attribute: StreamAttr, value: int, product: Product) -> "StreamAttributes":
        """These attributes after a successful set."""
        stored = _stored(attribute, value)
        _check_supported(attribute, product)
        if attribute is StreamAttr.FAILURE_MODE and stored < self.failure_mode:
            reason = "a stream that stops on failure cannot be made to continue"
            raise AclError(reason, ErrorCode.RT_FEATURE_NOT_SUPPORT)
        if attribute in OVERFLOW_ATTRIBUTES and not product.has_model_tasks:
            return self  # the call succeeds there, and does nothing
        return attrs.evolve(self, **{attribute.name.lower(): stored})


def _stored(attribute: StreamAttr, value: int) -> int:
    what = f"the value of {attribute.name}"
    if attribute is StreamAttr.FAILURE_MODE:
        return unsigned(value, 64, what) & 1
    if attribute is StreamAttr.PRIORITY:  # read as an int32_t, then clamped
        is_negative = isinstance(value, int) and -(2**31) <= value < 0
        number = 0 if is_negative else unsigned(value, 32, what)
        return 0 if number >= 2**31 else min(number, _LOWEST_PRIORITY)
    number = unsigned(value, 32, what)
    if attribute is not StreamAttr.USER_CUSTOM_TAG and number > 1:
        raise AclError(f"{what} is {number}; expected 0 or 1")
    return number


def _check_supported(attribute: StreamAttr, product: Product) -> None:
    if attribute is StreamAttr.PRIORITY and not product.has_model_tasks:
        reason = f"{product.name} has no stream priorities"
        raise AclError(reason, ErrorCode.RT_FEATURE_NOT_SUPPORT)
