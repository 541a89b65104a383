// Stand-in for GE's description of a node's ports and tensors. Getters give null out of range.
#pragma once

#include "exe_graph/runtime/runtime_attrs.h"
#include "graph/types.h"

namespace gert {
class AnchorInstanceInfo {
 public:
  AnchorInstanceInfo() = default;
  AnchorInstanceInfo(uint32_t start, uint32_t count) : start_(start), count_(count) {}

  size_t GetInstanceStart() const { return start_; }
  size_t GetInstanceNum() const { return count_; }

 private:
  uint32_t start_ = 0;
  uint32_t count_ = 0;
};

struct StorageFormat {
  ge::Format GetOriginFormat() const { return origin_; }
  ge::Format GetStorageFormat() const { return storage_; }

 private:
  friend class CompileTimeTensorDesc;
  ge::Format origin_ = ge::FORMAT_ND;
  ge::Format storage_ = ge::FORMAT_ND;
};

class CompileTimeTensorDesc {
 public:
  ge::DataType GetDataType() const { return data_type_; }
  const StorageFormat &GetFormat() const { return format_; }
  ge::Format GetOriginFormat() const { return format_.origin_; }
  ge::Format GetStorageFormat() const { return format_.storage_; }

  void SetDataType(ge::DataType data_type) { data_type_ = data_type; }
  void SetOriginFormat(ge::Format format) { format_.origin_ = format; }
  void SetStorageFormat(ge::Format format) { format_.storage_ = format; }

 private:
  ge::DataType data_type_ = ge::DT_UNDEFINED;
  StorageFormat format_;
};

class ComputeNodeInfo {
 public:
  ComputeNodeInfo(const ComputeNodeInfo &) = delete;
  ComputeNodeInfo &operator=(const ComputeNodeInfo &) = delete;

  const ge::char_t *GetNodeName() const;
  const ge::char_t *GetNodeType() const;
  size_t GetIrInputsNum() const;
  size_t GetIrOutputsNum() const;
  size_t GetInputsNum() const;
  size_t GetOutputsNum() const;
  const AnchorInstanceInfo *GetInputInstanceInfo(size_t ir_index) const;
  const AnchorInstanceInfo *GetOutputInstanceInfo(size_t ir_index) const;
  const CompileTimeTensorDesc *GetInputTdInfo(size_t index) const;
  const CompileTimeTensorDesc *GetOutputTdInfo(size_t index) const;
  const RuntimeAttrs *GetAttrs() const;

 protected:
  ComputeNodeInfo() = default;
};
}  // namespace gert
