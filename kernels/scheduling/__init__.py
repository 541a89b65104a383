"""Running queues of tasks side by side, with no threads and a virtual clock.

Both the dry run and the model of the ACL runtime are built on this.
"""

from gentask.kernels.scheduling.errors import AclError, ErrorCode
from gentask.kernels.scheduling.scheduler import Job, Lane, Scheduler
from gentask.kernels.scheduling.waiting import NotifyFlag, Signal, Until

__all__ = ["AclError", "ErrorCode", "Job", "Lane", "NotifyFlag", "Scheduler", "Signal", "Until"]
