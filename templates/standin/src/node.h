// The one object behind a context, its ComputeNodeInfo and its RuntimeAttrs.
#pragma once

#include "channel.h"
#include "exe_graph/runtime/exe_res_generation_context.h"

namespace gentask_standin {
// The inputs, or the outputs.
struct Side {
  std::vector<gert::AnchorInstanceInfo> ports;
  std::vector<gert::CompileTimeTensorDesc> descs;
  std::vector<gert::StorageShape> shapes;
};

class Node : public gert::ExeResGenerationContext,
             public gert::ComputeNodeInfo,
             public gert::RuntimeAttrs {
 public:
  explicit Node(Reader fields);
  ~Node();

  // Most callbacks read none of these, so each is fetched on first use.
  const Side &Inputs() const;
  const Side &Outputs() const;
  const void *Attr(size_t index) const;

  const std::string name;
  const std::string type;
  const int64_t id;
  const int64_t stream_id;
  const gert::ExecuteMode execute_mode;
  const size_t attr_num;

 private:
  const Side &Fetched(Side *&side, const char *request) const;

  mutable Side *inputs_ = nullptr;
  mutable Side *outputs_ = nullptr;
  char **const attrs_;  // a block for each, so that reading one as a wider type is caught
};
}  // namespace gentask_standin
