// Stand-in for Ascend C's tiling records. Projects' headers hold them, but no callback reads one.
#pragma once

#include <cstdint>

namespace AscendC {
namespace tiling {
struct TCubeTiling {};
struct Mc2InitTiling {};
struct Mc2CcTiling {};
}  // namespace tiling
}  // namespace AscendC

using AscendC::tiling::Mc2CcTiling;
using AscendC::tiling::Mc2InitTiling;
using AscendC::tiling::TCubeTiling;
