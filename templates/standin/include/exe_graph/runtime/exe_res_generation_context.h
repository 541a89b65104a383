// Stand-in for the context of CalcOpParam and GenerateTask. It dies when the callback returns.
#pragma once

#include <vector>

#include "exe_graph/runtime/extended_kernel_context.h"
#include "exe_graph/runtime/storage_shape.h"
#include "gentask_standin_call.h"
#include "graph/ascend_string.h"

namespace gert {
enum class ExecuteMode { kStaticOffloadExecute, kDynamicExecute, kEnd };

// Keep the default values. In C++11 they forbid initializing with braces, as GE's own do.
struct StreamInfo {
  ge::AscendString name;
  ge::AscendString reuse_key;
  std::vector<int64_t> depend_value_input_indices;
  bool required = true;
  bool is_valid = false;
  int64_t stream_id = -1;
};

enum class SyncResType { SYNC_RES_EVENT, SYNC_RES_NOTIFY, END };

struct SyncResInfo {
  SyncResType type;
  ge::AscendString name;
  ge::AscendString reuse_key;
  bool required = true;
  bool is_valid = false;
  int32_t sync_res_id = -1;
};

class ExeResGenerationContext : public ExtendedKernelContext {
  typedef gentask_standin::Call Call;

 public:
  int64_t GetOpId() const;
  int64_t GetStreamId() const;
  ExecuteMode GetExecuteMode() const;

  bool IsConstInput(const ge::AscendString &name) const {
    return Call("is_const_input").With(name.GetString()).Int() != 0;
  }
  const StorageShape *GetInputShape(int64_t index) const;
  const StorageShape *GetOutputShape(int64_t index) const;

  std::vector<StreamInfo> GetAttachedStreamInfos() const;
  ge::graphStatus SetAttachedStreamInfos(std::vector<StreamInfo> &infos) const;
  std::vector<SyncResInfo> GetSyncResInfos() const;
  ge::graphStatus SetSyncResInfos(std::vector<SyncResInfo> &infos) const;
  std::vector<int64_t> GetWorkspaceBytes() const { return Call("workspace_bytes").Ints(); }
  void SetWorkspaceBytes(const std::vector<int64_t> &sizes) const;

  bool GetStrAttrVal(const char *attr_name, ge::AscendString &value) const {
    return Call("get_str_attr_val").With(attr_name).Into(value);
  }
  bool SetStrAttrVal(const char *attr_name, const char *value) const {
    return Call("set_str_attr_val").With(attr_name).With(value).Status() == ge::GRAPH_SUCCESS;
  }
  bool GetIntAttrVal(const char *attr_name, int64_t &value) const {
    return Call("get_int_attr_val").With(attr_name).Into(value);
  }
  bool SetIntAttrVal(const char *attr_name, int64_t value) const {
    return Call("set_int_attr_val").With(attr_name).With(value).Status() == ge::GRAPH_SUCCESS;
  }
  ge::graphStatus SetListStr(const std::string &attr_name,
                             const std::vector<std::string> &values) const {
    return Call("set_list_str").With(attr_name.c_str()).With(values).Status();
  }
};
}  // namespace gert
