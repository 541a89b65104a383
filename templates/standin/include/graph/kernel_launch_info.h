// Stand-in for GE's tasks.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "exe_graph/runtime/exe_res_generation_context.h"

namespace ge {
class KernelLaunchInfoImpl;

class KernelLaunchInfo {
  using Context = gert::ExeResGenerationContext;

 public:
  KernelLaunchInfo(const KernelLaunchInfo &other);
  KernelLaunchInfo(KernelLaunchInfo &&other) noexcept;
  KernelLaunchInfo &operator=(const KernelLaunchInfo &other);
  KernelLaunchInfo &operator=(KernelLaunchInfo &&other) noexcept;
  ~KernelLaunchInfo();

  static KernelLaunchInfo LoadFromData(const Context *context, const std::vector<uint8_t> &data);
  static KernelLaunchInfo CreateAicpuKfcTask(const Context *context, const char *so_name,
                                             const char *kernel_name);
  static KernelLaunchInfo CreateHcomRecordTask(const Context *context,
                                               const char *group_name = "group");
  static KernelLaunchInfo CreateHcomWaitTask(const Context *context,
                                             const char *group_name = "group");
#if !defined(GENTASK_CANN_MAJOR) || GENTASK_CANN_MAJOR >= 9
  static KernelLaunchInfo CreateCcuTask(const Context *context,
                                        const std::vector<std::string> &groups);
  static KernelLaunchInfo CreateFusionTask(const Context *context,
                                           const std::vector<KernelLaunchInfo> &sub_tasks);
#endif

  uint32_t GetStreamId() const;
  uint32_t GetBlockDim() const;
  // These three point into the task. SetArgsFormat may free the first.
  const char *GetArgsFormat() const;
  const char *GetSoName() const;
  const char *GetKernelName() const;

  void SetStreamId(uint32_t stream_id);
  graphStatus SetBlockDim(uint32_t block_dim);
  graphStatus SetArgsFormat(const char *args_format);

  std::vector<uint8_t> Serialize();

 private:
  explicit KernelLaunchInfo(KernelLaunchInfoImpl *impl);
  std::unique_ptr<KernelLaunchInfoImpl> impl_;  // null in an invalid task
};
}  // namespace ge
