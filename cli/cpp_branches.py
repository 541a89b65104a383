"""How `check` and `verify` show which branches of hand-written C++ ran."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gentask.checks.cpp import BranchShare

_LINES_SHOWN = 5  # of each operator


def print_shares(shares: Mapping[str, "BranchShare"]) -> None:
    for op_type, share in shares.items():
        print(f"{op_type}: the C++ ran {share}")
        for place in share.missed[:_LINES_SHOWN]:
            print(f"  {place}: a branch that no node took")
        if (more := len(share.missed) - _LINES_SHOWN) > 0:
            print(f"  and {more} more; --json lists them all")


def share_json(shares: Mapping[str, "BranchShare"], op_type: str) -> dict[str, object]:
    return {"cpp_branches": shares[op_type].to_json()} if op_type in shares else {}
