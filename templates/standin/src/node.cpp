// The methods of the context, and of the objects that it gives out.
#include "node.h"

#include "host.h"

namespace gentask_standin {
namespace {
void ReadShape(Reader dims, gert::Shape &shape) {
  while (dims.More()) shape.AppendDim(dims.Int());
}

size_t Count(Reader items) {
  size_t count = 0;
  for (; items.More(); items.Text()) ++count;
  return count;
}
}  // namespace

Node::Node(Reader fields)
    : name(fields.Text()),
      type(fields.Text()),
      id(fields.Int()),
      stream_id(fields.Int()),
      execute_mode(static_cast<gert::ExecuteMode>(fields.Int())),
      attr_num(fields.Word()),
      attrs_(new char *[attr_num]()) {}

Node::~Node() {
  for (size_t index = 0; index < attr_num; ++index) delete[] attrs_[index];
  delete[] attrs_;
  delete inputs_;
  delete outputs_;
}

const Side &Node::Inputs() const { return Fetched(inputs_, "inputs"); }
const Side &Node::Outputs() const { return Fetched(outputs_, "outputs"); }

const Side &Node::Fetched(Side *&side, const char *request) const {
  if (side != nullptr) return *side;
  Reader reply = Ask(Fields(request));
  Reader ports = reply.List();
  Reader tensors = reply.List();
  const size_t count = Count(tensors);
  side = new Side{std::vector<gert::AnchorInstanceInfo>(Count(ports)),
                  std::vector<gert::CompileTimeTensorDesc>(count),
                  std::vector<gert::StorageShape>(count)};
  for (size_t index = 0; ports.More(); ++index) {
    Reader port = ports.List();
    const uint32_t start = static_cast<uint32_t>(port.Int());
    side->ports[index] = gert::AnchorInstanceInfo(start, static_cast<uint32_t>(port.Int()));
  }
  for (size_t index = 0; index < count; ++index) {
    Reader tensor = tensors.List();
    side->descs[index].SetDataType(static_cast<ge::DataType>(tensor.Int()));
    side->descs[index].SetOriginFormat(static_cast<ge::Format>(tensor.Int()));
    side->descs[index].SetStorageFormat(static_cast<ge::Format>(tensor.Int()));
    ReadShape(tensor.List(), side->shapes[index].MutableOriginShape());
    ReadShape(tensor.List(), side->shapes[index].MutableStorageShape());
  }
  return *side;
}

const void *Node::Attr(size_t index) const {
  if (attrs_[index] == nullptr) {
    const std::string bytes = Ask(Fields("attr_bytes").Word(index)).Text();
    attrs_[index] = new char[bytes.size()];
    bytes.copy(attrs_[index], bytes.size());
  }
  return attrs_[index];
}
}  // namespace gentask_standin

namespace gert {
namespace {
using gentask_standin::Ask;
using gentask_standin::Fields;
using gentask_standin::Reader;

template <typename Base>
const gentask_standin::Node &Of(const Base *base) {
  return *static_cast<const gentask_standin::Node *>(base);
}

template <typename T>
const T *At(const std::vector<T> &items, size_t index) {
  return index < items.size() ? &items[index] : nullptr;
}

// The node was sent in bulk, so Python must be told which parts the callback looks at.
const gentask_standin::Node &Noted(const gentask_standin::Node &node, const char *part,
                                   size_t index = 0) {
  gentask_standin::TellCallers();
  gentask_standin::Tell(Fields("note_read").Text(part).Int(static_cast<int64_t>(index)));
  return node;
}

ge::graphStatus StatusOf(const Fields &request) {
  return static_cast<ge::graphStatus>(Ask(request).Int());
}
}  // namespace

constexpr size_t Shape::kMaxDimNum;
constexpr int64_t Shape::kInvalidDimValue;

Shape::Shape(const std::initializer_list<int64_t> &dims) {
  if (dims.size() > kMaxDimNum) return;
  for (const int64_t dim : dims) AppendDim(dim);
}

int64_t Shape::GetShapeSize() const {
  int64_t size = 1;
  for (size_t index = 0; index < rank_; ++index) {
    if (__builtin_mul_overflow(size, dims_[index], &size)) return kInvalidDimValue;
  }
  return size;
}

bool Shape::operator==(const Shape &other) const {
  gentask_standin::ComparedForUser(__builtin_frame_address(0), rank_, other.rank_);
  bool is_equal = rank_ == other.rank_;
  for (size_t index = 0; is_equal && index < rank_; ++index) {
    gentask_standin::ComparedForUser(__builtin_frame_address(0), dims_[index], other.dims_[index]);
    is_equal = dims_[index] == other.dims_[index];
  }
  return is_equal;
}

void Shape::SetDim(size_t index, int64_t dim) {
  if (index >= kMaxDimNum) return;
  dims_[index] = dim;
  if (index > rank_) rank_ = index;  // not index + 1: GE's rank leaves the new dimension out
}

Shape &Shape::AppendDim(int64_t dim) {
  if (rank_ < kMaxDimNum) dims_[rank_++] = dim;
  return *this;
}

const ContinuousVector *ContinuousVectorVector::Get(size_t index) const {
  const char *row = reinterpret_cast<const char *>(this) + (&size_)[1 + index];
  return reinterpret_cast<const ContinuousVector *>(row);
}

size_t RuntimeAttrs::GetAttrNum() const { return Of(this).attr_num; }

const void *RuntimeAttrs::BytesAt(size_t index, gentask_standin::CType type) const {
  if (index >= GetAttrNum()) return nullptr;
  gentask_standin::TellCallers();
  Fields request("note_attr_type");
  gentask_standin::Tell(request.Word(index).Text(type.scalar).Word(type.size).Word(type.depth));
  return Of(this).Attr(index);
}

const char *ComputeNodeInfo::GetNodeName() const { return Noted(Of(this), "name").name.c_str(); }
const char *ComputeNodeInfo::GetNodeType() const { return Of(this).type.c_str(); }
size_t ComputeNodeInfo::GetIrInputsNum() const { return Of(this).Inputs().ports.size(); }
size_t ComputeNodeInfo::GetIrOutputsNum() const { return Of(this).Outputs().ports.size(); }
const RuntimeAttrs *ComputeNodeInfo::GetAttrs() const { return &Of(this); }

size_t ComputeNodeInfo::GetInputsNum() const {
  return Noted(Of(this), "input_count").Inputs().descs.size();
}

size_t ComputeNodeInfo::GetOutputsNum() const {
  return Noted(Of(this), "output_count").Outputs().descs.size();
}

const AnchorInstanceInfo *ComputeNodeInfo::GetInputInstanceInfo(size_t ir_index) const {
  return At(Noted(Of(this), "input_port", ir_index).Inputs().ports, ir_index);
}

const AnchorInstanceInfo *ComputeNodeInfo::GetOutputInstanceInfo(size_t ir_index) const {
  return At(Noted(Of(this), "output_port", ir_index).Outputs().ports, ir_index);
}

const CompileTimeTensorDesc *ComputeNodeInfo::GetInputTdInfo(size_t index) const {
  return At(Noted(Of(this), "input_desc", index).Inputs().descs, index);
}

const CompileTimeTensorDesc *ComputeNodeInfo::GetOutputTdInfo(size_t index) const {
  return At(Noted(Of(this), "output_desc", index).Outputs().descs, index);
}

const ComputeNodeInfo *ExtendedKernelContext::GetComputeNodeInfo() const { return &Of(this); }

const CompileTimeTensorDesc *ExtendedKernelContext::GetDynamicInputDesc(
    size_t ir_index, size_t relative_index) const {
  const auto &inputs = Noted(Of(this), "input_port_of_desc", ir_index).Inputs();
  const AnchorInstanceInfo *port = At(inputs.ports, ir_index);
  if (port == nullptr || relative_index >= port->GetInstanceNum()) return nullptr;
  const size_t index = port->GetInstanceStart() + relative_index;
  Noted(Of(this), "input_desc_by_port", index);
  return At(inputs.descs, index);
}

int64_t ExeResGenerationContext::GetOpId() const { return Noted(Of(this), "id").id; }
int64_t ExeResGenerationContext::GetStreamId() const { return Noted(Of(this), "stream").stream_id; }

ExecuteMode ExeResGenerationContext::GetExecuteMode() const {
  return Noted(Of(this), "mode").execute_mode;
}

const StorageShape *ExeResGenerationContext::GetInputShape(int64_t index) const {
  return At(Noted(Of(this), "input_shape", index).Inputs().shapes, static_cast<size_t>(index));
}

const StorageShape *ExeResGenerationContext::GetOutputShape(int64_t index) const {
  return At(Noted(Of(this), "output_shape", index).Outputs().shapes, static_cast<size_t>(index));
}

std::vector<StreamInfo> ExeResGenerationContext::GetAttachedStreamInfos() const {
  Reader rows = Ask(Fields("attached_stream_infos"));
  std::vector<StreamInfo> infos(gentask_standin::Count(rows));
  for (StreamInfo &info : infos) {
    Reader row = rows.List();
    info.name = row.Text().c_str();
    info.reuse_key = row.Text().c_str();
    info.depend_value_input_indices = row.Ints();
    info.required = row.Int() != 0;
    info.is_valid = row.Int() != 0;
    info.stream_id = row.Int();
  }
  return infos;
}

ge::graphStatus ExeResGenerationContext::SetAttachedStreamInfos(
    std::vector<StreamInfo> &infos) const {
  Fields request("set_attached_stream_infos");
  for (const StreamInfo &info : infos) {
    Fields row(info.name.GetString());
    row.Text(info.reuse_key.GetString()).Ints(info.depend_value_input_indices).Int(info.required);
    request.List(row);
  }
  return StatusOf(request);
}

std::vector<SyncResInfo> ExeResGenerationContext::GetSyncResInfos() const {
  Reader rows = Ask(Fields("sync_res_infos"));
  std::vector<SyncResInfo> infos(gentask_standin::Count(rows));
  for (SyncResInfo &info : infos) {
    Reader row = rows.List();
    info.type = static_cast<SyncResType>(row.Int());
    info.name = row.Text().c_str();
    info.reuse_key = row.Text().c_str();
    info.required = row.Int() != 0;
    info.is_valid = row.Int() != 0;
    info.sync_res_id = static_cast<int32_t>(row.Int());
  }
  return infos;
}

ge::graphStatus ExeResGenerationContext::SetSyncResInfos(std::vector<SyncResInfo> &infos) const {
  Fields request("set_sync_res_infos");
  for (const SyncResInfo &info : infos) {
    Fields row;
    row.Int(static_cast<int>(info.type)).Text(info.name.GetString());
    request.List(row.Text(info.reuse_key.GetString()).Int(info.required));
  }
  return StatusOf(request);
}

void ExeResGenerationContext::SetWorkspaceBytes(const std::vector<int64_t> &sizes) const {
  gentask_standin::Tell(Fields("set_workspace_bytes").Ints(sizes));
}
}  // namespace gert
