// Stand-in for the base of GE's contexts.
#pragma once

#include "exe_graph/runtime/compute_node_info.h"

namespace gert {
class ExtendedKernelContext {
 public:
  const ComputeNodeInfo *GetComputeNodeInfo() const;

  const ge::char_t *GetNodeName() const { return GetComputeNodeInfo()->GetNodeName(); }
  const ge::char_t *GetNodeType() const { return GetComputeNodeInfo()->GetNodeType(); }
  const RuntimeAttrs *GetAttrs() const { return GetComputeNodeInfo()->GetAttrs(); }
  size_t GetComputeNodeInputNum() const { return GetComputeNodeInfo()->GetInputsNum(); }
  size_t GetComputeNodeOutputNum() const { return GetComputeNodeInfo()->GetOutputsNum(); }

  const AnchorInstanceInfo *GetIrInputInstanceInfo(size_t ir_index) const {
    return GetComputeNodeInfo()->GetInputInstanceInfo(ir_index);
  }
  const AnchorInstanceInfo *GetIrOutputInstanceInfo(size_t ir_index) const {
    return GetComputeNodeInfo()->GetOutputInstanceInfo(ir_index);
  }
  const CompileTimeTensorDesc *GetInputDesc(size_t index) const {
    return GetComputeNodeInfo()->GetInputTdInfo(index);
  }
  const CompileTimeTensorDesc *GetOutputDesc(size_t index) const {
    return GetComputeNodeInfo()->GetOutputTdInfo(index);
  }
  const CompileTimeTensorDesc *GetRequiredInputDesc(size_t ir_index) const {
    return GetDynamicInputDesc(ir_index, 0);
  }
  const CompileTimeTensorDesc *GetOptionalInputDesc(size_t ir_index) const {
    return GetDynamicInputDesc(ir_index, 0);
  }
  const CompileTimeTensorDesc *GetDynamicInputDesc(size_t ir_index, size_t relative_index) const;
};
}  // namespace gert
