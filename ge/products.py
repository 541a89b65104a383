"""The Ascend products: the one place that knows SoC names.

Source: the platform files of the CANN runtime, and its API reference.
"""

import re
from functools import lru_cache
from typing import NamedTuple

import attrs

from gentask.ge.errors import InputError, did_you_mean


class KfcServer(NamedTuple):
    """Where the code of an AI CPU communication server is."""

    so_name: str
    kernel_name: str


KFC_SERVER = KfcServer("libccl_kernel.so", "RunAicpuKfcSrvLaunch")
KFC_SERVER_BY_ARCH = {"3510": KfcServer("libmc2_server.so", "Mc2ServerKernel")}


@attrs.frozen(kw_only=True)
class Product:
    """A family of SoCs. Core counts are those of `example_soc`."""

    name: str
    short_soc_version: str
    soc_pattern: str  # matches the full names
    example_soc: str
    npu_arch: str
    cube_cores: int  # AI Cores, where the two kinds are not separate
    vector_cores: int
    notifies: int
    separate_cores: bool = True  # Cube and Vector Cores, not one AI Core that does both
    null_means_default_stream: bool = False
    has_model_tasks: bool = False  # task parameters, value waits, priorities, overflow tags
    has_ffts: bool = False  # a mixed kernel takes {ffts_addr} first
    has_overflow_slot: bool = False  # a kernel takes {overflow_addr} last

    @property
    def kfc_server(self) -> KfcServer:
        return KFC_SERVER_BY_ARCH.get(self.npu_arch, KFC_SERVER)


PRODUCTS = (
    Product(
        name="Atlas training",
        short_soc_version="Ascend910",
        soc_pattern="Ascend910(A|B|ProA|ProB|PremiumA)?",
        example_soc="Ascend910A",
        npu_arch="1001",
        cube_cores=32,
        vector_cores=0,
        notifies=1024,
        separate_cores=False,
        has_overflow_slot=True,
    ),
    Product(
        name="Atlas inference",
        short_soc_version="Ascend310P",
        soc_pattern=r"Ascend310P\d?",
        example_soc="Ascend310P3",
        npu_arch="2002",
        cube_cores=8,
        vector_cores=7,
        notifies=1024,
        separate_cores=False,
        has_overflow_slot=True,
    ),
    Product(
        name="Atlas 200I/500 A2",
        short_soc_version="Ascend310B",
        soc_pattern=r"Ascend310B\d?",
        example_soc="Ascend310B1",
        npu_arch="3002",
        cube_cores=1,
        vector_cores=1,
        notifies=2048,
    ),
    Product(
        name="Atlas A2",
        short_soc_version="Ascend910B",
        soc_pattern=r"Ascend910B\d(C|-\d)?",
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
        example_soc="Ascend950PR_957b",
        npu_arch="3510",
        cube_cores=28,
        vector_cores=56,
        notifies=65535,
        has_model_tasks=True,
    ),
)
# It shares the architecture of Ascend950. No product page names it, so it is not in PRODUCTS.
_ASCEND_350 = attrs.evolve(
    PRODUCTS[-1],
    short_soc_version="Ascend350",
    soc_pattern=r"Ascend350(_\w+)?",
    example_soc="Ascend350_354f",
)
_FAMILIES = (*PRODUCTS, _ASCEND_350)
DEFAULT_SOC = "Ascend910B1"


@lru_cache(maxsize=64)
def product_of(soc: str) -> Product:
    """The product with this full SoC name. The full name `Ascend910B` is an Ascend910."""
    for product in _FAMILIES:
        if re.fullmatch(product.soc_pattern, soc, re.ASCII):
            return product
    examples = [product.example_soc for product in PRODUCTS]
    raise InputError(f"unknown SoC {soc!r}; {did_you_mean(soc, examples)}")


def product_named(short_soc_version: str) -> Product:
    """The product with this short name, in either letter case, as an `OpDef` writes it."""
    for product in _FAMILIES:
        if product.short_soc_version.lower() == short_soc_version.lower():
            return product
    hint = did_you_mean(short_soc_version, [product.short_soc_version for product in PRODUCTS])
    raise InputError(f"unknown short SoC name {short_soc_version!r}; {hint}")
