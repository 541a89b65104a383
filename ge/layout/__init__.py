"""GE's loader: the words that a task gets on a node, and what makes a task invalid."""

from gentask.ge.layout.args_block import Layout, LoadError, Stage
from gentask.ge.layout.assembly import SKIPPED_IN_FUSION
from gentask.ge.layout.defects import DefectKind
from gentask.ge.layout.expansion import Token, expand_format, read_tokens
from gentask.ge.layout.explanation import explain, meaning, meaning_at
from gentask.ge.layout.groups import attached_streams, group_attributes
from gentask.ge.layout.loaded_task import LoadedTask
from gentask.ge.layout.loader import kind_with_args, load_format, load_layout
from gentask.ge.layout.missing_outputs import lost_outputs
from gentask.ge.layout.servers import reads_descriptor
from gentask.ge.layout.sizes import reserved_bytes
from gentask.ge.layout.tensors import (
    DESC_KINDS,
    INSTANCE_KINDS,
    PORT_KINDS,
    ROLE_OF_KIND,
    Role,
    Tensor,
)
from gentask.ge.layout.validity import load_tasks, server_defects
from gentask.ge.layout.words import (
    FFTS_ADDRESS,
    WORD_BYTES,
    AbsentInput,
    BlockPointer,
    ContextAddress,
    CustomValue,
    EventAddress,
    Facility,
    FacilityAddress,
    Leftover,
    Placeholder,
    TensorAddress,
    TilingAddress,
    Word,
    WorkspaceAddress,
)

__all__ = [
    "DESC_KINDS",
    "FFTS_ADDRESS",
    "INSTANCE_KINDS",
    "PORT_KINDS",
    "ROLE_OF_KIND",
    "SKIPPED_IN_FUSION",
    "WORD_BYTES",
    "AbsentInput",
    "BlockPointer",
    "ContextAddress",
    "CustomValue",
    "DefectKind",
    "EventAddress",
    "Facility",
    "FacilityAddress",
    "Layout",
    "Leftover",
    "LoadError",
    "LoadedTask",
    "Placeholder",
    "Role",
    "Stage",
    "Tensor",
    "TensorAddress",
    "TilingAddress",
    "Token",
    "Word",
    "WorkspaceAddress",
    "attached_streams",
    "expand_format",
    "explain",
    "group_attributes",
    "kind_with_args",
    "load_format",
    "load_layout",
    "load_tasks",
    "lost_outputs",
    "meaning",
    "meaning_at",
    "read_tokens",
    "reads_descriptor",
    "reserved_bytes",
    "server_defects",
]
