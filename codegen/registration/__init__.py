"""An operator's definition as text: its REG_OP, its OpDef, and Python."""

from gentask.codegen.registration.literals import checked_class_name
from gentask.codegen.registration.op_def import hccl_group_call, op_def_source, untyped_ports
from gentask.codegen.registration.python import python_definition, python_module
from gentask.codegen.registration.reg_op import reg_op_header

__all__ = [
    "checked_class_name",
    "hccl_group_call",
    "op_def_source",
    "python_definition",
    "python_module",
    "reg_op_header",
    "untyped_ports",
]
