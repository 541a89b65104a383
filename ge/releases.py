"""The CANN releases, and the one that callbacks are being run or translated for.

Source: the 8.5.0, 9.0.0 and 9.1.0 branches of ge, runtime, asc-devkit and ops-transformer.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import attrs

from gentask.ge import products
from gentask.ge.errors import InputError
from gentask.ge.products import KFC_SERVER, MC2_SERVER, KfcServer


@attrs.frozen(kw_only=True)
class Release:
    """What differs between CANN releases."""

    name: str
    has_fusion_tasks: bool = True  # and CCU tasks
    arch_3510_server: KfcServer = KFC_SERVER
    missing_socs: tuple[str, ...] = ()  # the short names of the SoCs that it does not support
    build_names: Mapping[str, str] = {}  # other names that its build tools have for those SoCs

    def build_name(self, soc: str) -> str | None:
        """A short SoC name as an `OpDef` must spell it; None if the build tools do not know it."""
        return self.build_names.get(soc) if soc in self.missing_socs else soc.lower()


_ALL = (
    Release(
        name="8.5.0",
        has_fusion_tasks=False,
        missing_socs=("Ascend950", "Ascend350"),
        build_names={"Ascend950": "ascend910_95"},
    ),
    Release(name="9.0.0", missing_socs=("Ascend350",)),
    Release(name="9.1.0", arch_3510_server=MC2_SERVER),
)
RELEASES = tuple(release.name for release in _ALL)
_targets = [_ALL[-1]]


def current_release() -> Release:
    """The release of the innermost `targeting` block; outside any, the newest."""
    return _targets[-1]


@contextmanager
def targeting(name: str | None) -> Iterator[Release]:
    """Behave as this release until the block ends, in the whole process. None changes nothing."""
    if name is not None and name not in RELEASES:
        raise InputError(f"unknown CANN release {name!r}; expected one of: {', '.join(RELEASES)}")
    _targets.append(current_release() if name is None else _ALL[RELEASES.index(name)])
    # The recipes read this as a constant, so Python and C++ get the same server from it.
    products.ARCH_3510_SERVER = current_release().arch_3510_server
    try:
        yield current_release()
    finally:
        _targets.pop()
        products.ARCH_3510_SERVER = current_release().arch_3510_server
