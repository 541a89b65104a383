"""ACL's error codes, and the exception that carries them."""

import enum

from gentask.ge.errors import Error

_MKLDNN_INVALID_ARGUMENTS = 3
_MKLDNN_RUNTIME_ERROR = 7


class ErrorCode(enum.IntEnum):
    """The values of `aclError` that the model gives, without the prefix `ACL_ERROR_`."""

    INVALID_PARAM = 100000
    RT_PARAM_INVALID = 107000
    RT_STREAM_CONTEXT = 107003
    RT_MODEL_CONTEXT = 107004
    RT_INVALID_HANDLE = 107017
    RT_TASK_TIMEOUT = 107020
    RT_CAPTURE_DEPENDENCY = 107024
    RT_STREAM_UNJOINED = 107025
    RT_MODEL_CAPTURED = 107026
    RT_STREAM_CAPTURED = 107027
    RT_EVENT_CAPTURED = 107028
    RT_STREAM_NOT_CAPTURED = 107029
    RT_CAPTURE_MODE_NOT_SUPPORT = 107030
    RT_STREAM_CAPTURE_IMPLICIT = 107031
    STREAM_CAPTURE_CONFLICT = 107032
    STREAM_TASK_GROUP_STATUS = 107033
    STREAM_TASK_GROUP_INTR = 107034
    RT_STREAM_CAPTURE_UNMATCHED = 107036
    RT_STREAM_CAPTURE_WRONG_THREAD = 107038
    RT_MODEL_UPDATE_FAILED = 107040
    RT_FEATURE_NOT_SUPPORT = 207000
    RT_MEMORY_ALLOCATION = 207001
    RT_AICORE_OVER_FLOW = 207003
    RT_NO_NOTIFY_RESOURCE = 207009
    RT_INTERNAL_ERROR = 507000
    RT_TS_ERROR = 507001
    RT_TASK_TYPE_NOT_SUPPORT = 507009
    RT_MODEL_EXECUTE = 507011
    RT_AICORE_EXCEPTION = 507015
    RT_AICPU_EXCEPTION = 507018
    RT_KERNEL_DUPLICATE = 507028
    RT_VECTOR_CORE_EXCEPTION = 507035
    RT_STREAM_SYNC_TIMEOUT = 507046
    RT_STREAM_CAPTURE_INVALIDATED = 507903


class AclError(Error):
    """A call is refused, or a task fails. `task` is the offending task, if there is one."""

    def __init__(
        self, reason: str, code: ErrorCode = ErrorCode.RT_PARAM_INVALID, task: object = None
    ) -> None:
        super().__init__(reason)
        self.reason = reason
        self.code = code
        self.task = task
        self.while_running = False

    @property
    def mkldnn_status(self) -> int:
        """The same error as an MKL-DNN stream would report it."""
        return _MKLDNN_RUNTIME_ERROR if self.while_running else _MKLDNN_INVALID_ARGUMENTS

    def __str__(self) -> str:
        culprit = "" if self.task is None else f"{self.task}: "
        return f"{culprit}{self.reason} (ACL error {self.code.value})"
