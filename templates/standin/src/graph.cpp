// Strings, arguments and tasks. Each owns its memory as GE's does; Python decides what is in it.
#include "channel.h"
#include "graph/arg_desc_info.h"
#include "graph/kernel_launch_info.h"
#include "node.h"

namespace ge {
namespace {
using gentask_standin::Fields;
using gentask_standin::Reader;

const graphStatus kParamInvalid = 1343225857;  // what a setter of an invalid object returns

// These calls carry all their state, so one that was made before needs no round trip.
Reader Model(const Fields &request) { return Reader(gentask_standin::AskOnce(request)); }
}  // namespace

AscendString::AscendString(const char *name) : AscendString(name, name ? strlen(name) : 0) {}

AscendString::AscendString(const char *name, size_t length) {
  if (name != nullptr) text_.reset(new std::string(name, length));
}

const char *AscendString::GetString() const { return text_ ? text_->c_str() : ""; }
size_t AscendString::GetLength() const { return text_ ? text_->size() : 0; }
size_t AscendString::Hash() const { return std::hash<std::string>()(text_ ? *text_ : ""); }

size_t AscendString::Find(const AscendString &part) const {
  return text_ && part.text_ ? text_->find(*part.text_) : std::string::npos;
}

bool AscendString::operator<(const AscendString &other) const {
  return other.text_ && (!text_ || *text_ < *other.text_);
}

bool AscendString::operator==(const char *other) const {
  return text_ && other ? strcmp(GetString(), other) == 0 : !text_ && !other;
}

class ArgDescInfoImpl {
 public:
  void Read(Reader fields) {
    type = static_cast<ArgDescType>(fields.Int());
    token = fields.Text();
    ir_index = static_cast<int32_t>(fields.Int());
    is_folded = fields.Int() != 0;
    custom_value = fields.Word();
    sub_type = static_cast<HiddenInputSubType>(fields.Int());
  }

  Fields Write() const {
    Fields fields;
    fields.Int(static_cast<int>(type)).Text(token).Int(ir_index).Int(is_folded);
    return fields.Word(custom_value).Int(static_cast<int>(sub_type));
  }

  graphStatus Set(const char *setter, uint64_t value) {
    Reader reply = Model(Fields(setter).List(Write()).Word(value));
    Read(reply.List());
    return static_cast<graphStatus>(reply.Int());
  }

  ArgDescType type = ArgDescType::kEnd;
  std::string token;  // the kind that Deserialize found; many kinds have the type kEnd
  int32_t ir_index = -1;
  bool is_folded = false;
  uint64_t custom_value = 0;
  HiddenInputSubType sub_type = HiddenInputSubType::kEnd;
};

ArgDescInfo::ArgDescInfo(ArgDescType arg_type, int32_t ir_index, bool is_folded)
    : impl_(new ArgDescInfoImpl) {
  impl_->type = arg_type;
  impl_->ir_index = ir_index;
  impl_->is_folded = is_folded;
}

ArgDescInfo::ArgDescInfo(const ArgDescInfo &other)
    : impl_(other.impl_ ? new ArgDescInfoImpl(*other.impl_) : new ArgDescInfoImpl) {}

ArgDescInfo &ArgDescInfo::operator=(const ArgDescInfo &other) {
  return this == &other ? *this : *this = ArgDescInfo(other);
}

ArgDescInfo::ArgDescInfo(ArgDescInfo &&) noexcept = default;
ArgDescInfo &ArgDescInfo::operator=(ArgDescInfo &&) noexcept = default;
ArgDescInfo::~ArgDescInfo() = default;

ArgDescInfo ArgDescInfo::CreateCustomValue(uint64_t custom_value) {
  ArgDescInfo arg(ArgDescType::kCustomValue);
  arg.impl_->custom_value = custom_value;
  return arg;
}

ArgDescInfo ArgDescInfo::CreateHiddenInput(HiddenInputSubType hidden_type) {
  ArgDescInfo arg(ArgDescType::kHiddenInput);
  arg.impl_->sub_type = hidden_type;
  return arg;
}

ArgDescType ArgDescInfo::GetType() const { return impl_ ? impl_->type : ArgDescType::kEnd; }
int32_t ArgDescInfo::GetIrIndex() const { return impl_ ? impl_->ir_index : -1; }
bool ArgDescInfo::IsFolded() const { return impl_ && impl_->is_folded; }
uint64_t ArgDescInfo::GetCustomValue() const { return impl_ ? impl_->custom_value : UINT64_MAX; }

HiddenInputSubType ArgDescInfo::GetHiddenInputSubType() const {
  return impl_ ? impl_->sub_type : HiddenInputSubType::kEnd;
}

void ArgDescInfo::SetIrIndex(int32_t ir_index) {
  if (impl_) impl_->ir_index = ir_index;
}

void ArgDescInfo::SetFolded(bool is_folded) {
  if (impl_) impl_->is_folded = is_folded;
}

graphStatus ArgDescInfo::SetCustomValue(uint64_t custom_value) {
  return impl_ ? impl_->Set("set_custom_value", custom_value) : kParamInvalid;
}

graphStatus ArgDescInfo::SetHiddenInputSubType(HiddenInputSubType hidden_type) {
  const uint64_t value = static_cast<uint64_t>(hidden_type);
  return impl_ ? impl_->Set("set_hidden_input_sub_type", value) : kParamInvalid;
}

AscendString ArgsFormatSerializer::Serialize(const std::vector<ArgDescInfo> &args_format) {
  Fields request("serialize");
  for (const ArgDescInfo &arg : args_format) {
    if (!arg.impl_) return AscendString();
    request.List(arg.impl_->Write());
  }
  return Model(request).Text().c_str();
}

std::vector<ArgDescInfo> ArgsFormatSerializer::Deserialize(const AscendString &args_str) {
  std::vector<ArgDescInfo> args;
  for (Reader rows = Model(Fields("deserialize").Text(args_str.GetString())); rows.More();) {
    args.push_back(ArgDescInfo(ArgDescType::kEnd));
    args.back().impl_->Read(rows.List());
  }
  return args;
}

// The TaskDef bytes, and what each getter returned for them.
class KernelLaunchInfoImpl {
 public:
  // Null if the factory fails.
  static KernelLaunchInfoImpl *Create(const Fields &request) {
    Reader state = Model(request);
    if (!state.More()) return nullptr;
    KernelLaunchInfoImpl *task = new KernelLaunchInfoImpl;
    task->Read(state);
    return task;
  }

  graphStatus Set(const char *setter, const Fields &value) {
    Reader reply = Model(Fields(setter).Text(bytes).List(value));
    Read(reply.List());
    return static_cast<graphStatus>(reply.Int());
  }

  std::string bytes;
  uint32_t stream_id = 0;
  uint32_t block_dim = 0;
  bool has_format = false;
  std::string args_format;
  std::string so_name;
  std::string kernel_name;

 private:
  // In place, as protobuf does: a pointer to the old text dangles only if the new one outgrows it.
  static void Update(std::string &text, const std::string &value) {
    if (text != value) text.assign(value.data(), value.size());
  }

  void Read(Reader state) {
    bytes = state.Text();
    stream_id = static_cast<uint32_t>(state.Int());
    block_dim = static_cast<uint32_t>(state.Int());
    Reader format = state.List();
    has_format = format.More();
    if (has_format) Update(args_format, format.Text());
    Update(so_name, state.Text());
    Update(kernel_name, state.Text());
  }
};

namespace {
using Task = KernelLaunchInfoImpl;

Fields Factory(const char *name, const gert::ExeResGenerationContext *context) {
  const auto *node = static_cast<const gentask_standin::Node *>(context);
  return Fields(name).List(node ? Fields().Int(node->id) : Fields());
}
}  // namespace

KernelLaunchInfo::KernelLaunchInfo(KernelLaunchInfoImpl *impl) : impl_(impl) {}

// In GE, the copy of an invalid task is a valid, empty one.
KernelLaunchInfo::KernelLaunchInfo(const KernelLaunchInfo &other)
    : impl_(Task::Create(Fields("load_from_data")
                             .List(Fields().Int(0))
                             .Text(other.impl_ ? other.impl_->bytes : ""))) {}

KernelLaunchInfo &KernelLaunchInfo::operator=(const KernelLaunchInfo &other) {
  return this == &other ? *this : *this = KernelLaunchInfo(other);
}

KernelLaunchInfo::KernelLaunchInfo(KernelLaunchInfo &&) noexcept = default;
KernelLaunchInfo &KernelLaunchInfo::operator=(KernelLaunchInfo &&) noexcept = default;
KernelLaunchInfo::~KernelLaunchInfo() = default;

KernelLaunchInfo KernelLaunchInfo::LoadFromData(const Context *context,
                                                const std::vector<uint8_t> &data) {
  return KernelLaunchInfo(
      Task::Create(Factory("load_from_data", context).Bytes(data.data(), data.size())));
}

KernelLaunchInfo KernelLaunchInfo::CreateAicpuKfcTask(const Context *context, const char *so_name,
                                                      const char *kernel_name) {
  return KernelLaunchInfo(
      Task::Create(Factory("create_aicpu_kfc_task", context).Text(so_name).Text(kernel_name)));
}

KernelLaunchInfo KernelLaunchInfo::CreateHcomRecordTask(const Context *context,
                                                        const char *group_name) {
  return KernelLaunchInfo(
      Task::Create(Factory("create_hcom_record_task", context).Nullable(group_name)));
}

KernelLaunchInfo KernelLaunchInfo::CreateHcomWaitTask(const Context *context,
                                                      const char *group_name) {
  return KernelLaunchInfo(
      Task::Create(Factory("create_hcom_wait_task", context).Nullable(group_name)));
}

KernelLaunchInfo KernelLaunchInfo::CreateCcuTask(const Context *context,
                                                 const std::vector<std::string> &groups) {
  return KernelLaunchInfo(Task::Create(Factory("create_ccu_task", context).Texts(groups)));
}

KernelLaunchInfo KernelLaunchInfo::CreateFusionTask(
    const Context *context, const std::vector<KernelLaunchInfo> &sub_tasks) {
  Fields request = Factory("create_fusion_task", context);
  for (const KernelLaunchInfo &task : sub_tasks) {
    if (task.impl_) request.Text(task.impl_->bytes);
  }
  return KernelLaunchInfo(Task::Create(request));
}

uint32_t KernelLaunchInfo::GetStreamId() const { return impl_ ? impl_->stream_id : UINT32_MAX; }
uint32_t KernelLaunchInfo::GetBlockDim() const { return impl_ ? impl_->block_dim : UINT32_MAX; }
const char *KernelLaunchInfo::GetSoName() const { return impl_ ? impl_->so_name.c_str() : nullptr; }

const char *KernelLaunchInfo::GetKernelName() const {
  return impl_ ? impl_->kernel_name.c_str() : nullptr;
}

const char *KernelLaunchInfo::GetArgsFormat() const {
  return impl_ && impl_->has_format ? impl_->args_format.c_str() : nullptr;
}

void KernelLaunchInfo::SetStreamId(uint32_t stream_id) {
  if (impl_) impl_->Set("set_stream_id", Fields().Int(stream_id));
}

graphStatus KernelLaunchInfo::SetBlockDim(uint32_t block_dim) {
  return impl_ ? impl_->Set("set_block_dim", Fields().Int(block_dim)) : kParamInvalid;
}

graphStatus KernelLaunchInfo::SetArgsFormat(const char *args_format) {
  if (!impl_) return kParamInvalid;
  return impl_->Set("set_args_format", args_format ? Fields(args_format) : Fields());
}

std::vector<uint8_t> KernelLaunchInfo::Serialize() {
  if (!impl_) return {};
  const uint8_t *bytes = reinterpret_cast<const uint8_t *>(impl_->bytes.data());
  return std::vector<uint8_t>(bytes, bytes + impl_->bytes.size());
}
}  // namespace ge
