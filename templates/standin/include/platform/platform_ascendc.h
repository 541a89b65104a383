// Callbacks include this for NpuArch. PlatformAscendC belongs to tiling, which never runs here.
#pragma once

#include "platform/soc_spec.h"
#include "register/other_contexts.h"

namespace platform_ascendc {
enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class SocVersion {
  ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_93, RESERVED_VERSION
};

struct PlatformAscendC {
  explicit PlatformAscendC(fe::PlatFormInfos *) {}
  uint32_t GetCoreNum() const GENTASK_NOT_MODELLED
  uint32_t GetCoreNumAic() const GENTASK_NOT_MODELLED
  uint32_t GetCoreNumAiv() const GENTASK_NOT_MODELLED
  uint32_t GetCoreNumVector() const GENTASK_NOT_MODELLED
  uint32_t GetLibApiWorkSpaceSize() const GENTASK_NOT_MODELLED
  uint32_t CalcTschBlockDim(uint32_t, uint32_t, uint32_t) const GENTASK_NOT_MODELLED
  void GetCoreMemSize(const CoreMemType &, uint64_t &) const GENTASK_NOT_MODELLED
  SocVersion GetSocVersion() const GENTASK_NOT_MODELLED
  NpuArch GetCurNpuArch() const GENTASK_NOT_MODELLED
};
}  // namespace platform_ascendc
