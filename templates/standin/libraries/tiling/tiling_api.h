// Stand-in for the names of Ascend C's tiling library that projects' headers mention.
#pragma once

#include "kernel_tiling/kernel_tiling.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
struct TCubeTiling : TilingDef {};
}  // namespace optiling
