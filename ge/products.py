"""The Ascend products: the one place that knows SoC names.

Source: the platform files of the CANN runtime, and its API reference.
"""

import re
from functools import lru_cache
from typing import NamedTuple

import attrs

from gentask.ge.errors import InputError
from gentask.ge.wording import did_you_mean


class KfcServer(NamedTuple):
    """Where the code of an AI CPU communication server is."""

    so_name: str
    kernel_name: str


KFC_SERVER = KfcServer("libccl_kernel.so", "RunAicpuKfcSrvLaunch")
MC2_SERVER = KfcServer("libmc2_server.so", "Mc2ServerKernel")
ARCH_3510_SERVER = MC2_SERVER  # that of the newest release; `releases.targeting` changes it
VENDOR_SERVER_NAMES = frozenset(name for server in (KFC_SERVER, MC2_SERVER) for name in server)


@attrs.frozen(kw_only=True)
class Product:
    """A family of SoCs.

    `name` is the vendor's name for it, and `short_soc_version` is GE's. `soc_pattern` matches its
    full names, and `models` lists their known endings. `example_soc` is one of them, with
    `cube_cores` and `vector_cores`. `npu_arch` is the architecture, and `notifies` the number on a
    device. The remaining fields say what the family has or does: `separate_cores`,
    `null_means_default_stream`, `has_captures`, `has_model_tasks`, `has_ffts`, `has_overflow_slot`,
    `has_ccu` and `splits_kernels`.
    """

    name: str
    short_soc_version: str
    soc_pattern: str
    models: str  # what follows the short name in each full name that is known
    example_soc: str
    npu_arch: str
    cube_cores: int  # AI Cores, where the two kinds are not separate
    vector_cores: int
    notifies: int
    separate_cores: bool = True  # Cube and Vector Cores, not one AI Core that does both
    null_means_default_stream: bool = False
    has_captures: bool = True  # a stream's tasks can be captured into a model
    has_model_tasks: bool = False  # task parameters, value waits, priorities, overflow tags
    has_ffts: bool = False  # a mixed kernel takes {ffts_addr} first
    has_overflow_slot: bool = False  # a kernel takes {overflow_addr} last
    has_ccu: bool = False  # the unit that runs CCU tasks
    splits_kernels: bool = False  # a kernel may run as two tasks, one of them on the Vector Cores

    @property
    def socs(self) -> tuple[str, ...]:
        """The full names that are known."""
        return tuple(self.short_soc_version + model for model in self.models.split())

    @property
    def kfc_server(self) -> KfcServer:
        """The library and the function of the vendor's AI CPU server on this family."""
        return ARCH_3510_SERVER if self.npu_arch == "3510" else KFC_SERVER


PRODUCTS = (
    Product(
        name="Atlas training",
        short_soc_version="Ascend910",
        soc_pattern="Ascend910(A|B|ProA|ProB|PremiumA)?",
        models="A B ProA ProB PremiumA",
        example_soc="Ascend910A",
        npu_arch="1001",
        cube_cores=32,
        vector_cores=0,
        notifies=1024,
        separate_cores=False,
        has_captures=False,
        has_overflow_slot=True,
    ),
    Product(
        name="Atlas inference",
        short_soc_version="Ascend310P",
        soc_pattern=r"Ascend310P\d?",
        models="1 3 5 7",
        example_soc="Ascend310P3",
        npu_arch="2002",
        cube_cores=8,
        vector_cores=7,
        notifies=1024,
        splits_kernels=True,
        separate_cores=False,
        has_overflow_slot=True,
    ),
    Product(
        name="Atlas 200I/500 A2",
        short_soc_version="Ascend310B",
        soc_pattern=r"Ascend310B\d?",
        models="1 2 3 4",
        example_soc="Ascend310B1",
        npu_arch="3002",
        cube_cores=1,
        vector_cores=1,
        notifies=2048,
        has_captures=False,
    ),
    Product(
        name="Atlas A2",
        short_soc_version="Ascend910B",
        soc_pattern=r"Ascend910B\d(C|-\d)?",
        models="1 2 2C 3 4 4-1",
        example_soc="Ascend910B1",
        npu_arch="2201",
        cube_cores=24,
        vector_cores=48,
        notifies=8192,
        null_means_default_stream=True,
        has_model_tasks=True,
        has_ffts=True,
    ),
    Product(
        name="Atlas A3",
        short_soc_version="Ascend910_93",
        soc_pattern=r"Ascend910_93(\d\d)?",
        models="62 63 72 81 82 91 92",
        example_soc="Ascend910_9391",
        npu_arch="2201",
        cube_cores=24,
        vector_cores=48,
        notifies=8192,
        null_means_default_stream=True,
        has_model_tasks=True,
        has_ffts=True,
    ),
    Product(
        name="Atlas 350",
        short_soc_version="Ascend950",
        soc_pattern=r"Ascend950((PR|DT)_\w+)?",
        models="""PR_950z PR_9579 PR_957b PR_957bx PR_957c PR_957d PR_9589 PR_958b PR_9599
            DT_950x DT_950y DT_9571 DT_9572 DT_9573 DT_9574 DT_9575 DT_9576 DT_9577 DT_9578
            DT_9581 DT_9582 DT_9583 DT_9584 DT_9585 DT_9586 DT_9587 DT_9588 DT_9581x DT_9582x
            DT_9591 DT_9592 DT_9595 DT_9596 DT_95A1 DT_95A2""",
        example_soc="Ascend950PR_957b",
        npu_arch="3510",
        cube_cores=28,
        vector_cores=56,
        notifies=65535,
        has_ccu=True,
        has_model_tasks=True,
    ),
)
_ASCEND_950 = PRODUCTS[-1]
# It shares the architecture of Ascend950. No product page names it, so it is not in PRODUCTS.
_ASCEND_350 = attrs.evolve(
    _ASCEND_950,
    short_soc_version="Ascend350",
    soc_pattern=r"Ascend350(_\w+)?",
    models="_354f _355e",
    example_soc="Ascend350_354f",
    cube_cores=14,
    vector_cores=28,
)
_FAMILIES = (*PRODUCTS, _ASCEND_350)
DEFAULT_SOC = "Ascend910B1"

# The short name of Atlas A2 is also the full name of one Atlas training chip.
AMBIGUOUS_SOC = "Ascend910B"
OLDER_910B = "Ascend910/Ascend910B"  # a name for that chip that cannot be mistaken

# The keys are in lower case. A family's name means its example SoC, even if a chip has the same
# name.
_BUILD_SPELLINGS = {
    **{soc.lower(): soc for product in _FAMILIES for soc in product.socs},
    **{product.short_soc_version.lower(): product.example_soc for product in _FAMILIES},
    "ascend910_95": _ASCEND_950.example_soc,  # its name in CANN 8.5.0
}


def soc_named(text: str) -> str:
    """The SoC that `text` names: by its full name, or as the vendor's build tools spell it.

    >>> soc_named("Ascend910B3"), soc_named("ascend910b"), soc_named("ai_core-ascend310p1")
    ('Ascend910B3', 'Ascend910B1', 'Ascend310P1')
    """
    if _family_of(text):
        return text
    if soc := _BUILD_SPELLINGS.get(text.strip().lower().removeprefix("ai_core-")):
        return soc
    examples = [product.example_soc for product in PRODUCTS]
    raise InputError(f"unknown SoC {text!r}; {did_you_mean(text, examples)}")


def product_of(soc: str) -> Product:
    """The product that this SoC belongs to. The full name `Ascend910B` is an Ascend910."""
    product = _family_of(soc_named(soc))
    assert product
    return product


@lru_cache(maxsize=64)
def _family_of(soc: str) -> Product | None:
    name = AMBIGUOUS_SOC if soc == OLDER_910B else soc
    return next((p for p in _FAMILIES if re.fullmatch(p.soc_pattern, name, re.ASCII)), None)


def product_named(short_soc_version: str) -> Product:
    """The product with this short name, in either letter case, as an `OpDef` writes it."""
    for product in _FAMILIES:
        if product.short_soc_version.lower() == short_soc_version.lower():
            return product
    hint = did_you_mean(short_soc_version, [product.short_soc_version for product in PRODUCTS])
    raise InputError(f"unknown short SoC name {short_soc_version!r}; {hint}")
