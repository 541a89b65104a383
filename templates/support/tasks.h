// ---- Tasks ----

typedef std::vector<uint8_t> TaskBytes;

inline TaskBytes BytesOfText(const Str &text) { return TaskBytes(text.Bytes().begin(), text.Bytes().end()); }
inline List<Int> ValuesOfBytes(const TaskBytes &bytes) { return ToInts(bytes.data(), bytes.size()); }

inline TaskBytes BytesOfValues(const List<Int> &values) {
  TaskBytes bytes;
  for (const Int &value : values.Items()) {
    bytes.push_back(static_cast<uint8_t>(value.Get()));
  }
  return bytes;
}

// One field of a serialized protobuf message. GE has no getter for a task's type, so it is read from the bytes.
struct WireField {
  const uint8_t *begin;
  const uint8_t *end;
  uint64_t number;  // the value, if the field is a varint

  // The last field in this one that has the field number `wanted`.
  WireField operator[](uint64_t wanted) const {
    WireField found{nullptr, nullptr, 0};
    for (const uint8_t *at = begin; at != end;) {
      const uint64_t tag = Varint(at);
      const uint64_t wire_type = tag & 7;
      const uint64_t value = wire_type == 0 || wire_type == 2 ? Varint(at) : 0;
      const uint64_t size = wire_type == 2 ? value : wire_type == 1 ? 8 : wire_type == 5 ? 4 : 0;
      const uint8_t *next = at + std::min<uint64_t>(size, static_cast<uint64_t>(end - at));
      found = tag >> 3 == wanted ? WireField{at, next, value} : found;
      at = next;
    }
    return found;
  }
  uint64_t Varint(const uint8_t *&at) const {
    uint64_t value = 0;
    for (unsigned shift = 0; at != end && shift < 64; shift += 7) {
      value |= static_cast<uint64_t>(*at & 0x7F) << shift;
      if ((*at++ & 0x80) == 0) {
        break;
      }
    }
    return value;
  }
};

// A reference to a ge::KernelLaunchInfo. An incoming task stays as bytes until the callback reads or changes it.
class Task {
 public:
  Task() = default;
  Task(Context context, TaskBytes bytes) : state_(std::make_shared<State>()) {
    state_->context = context;
    state_->bytes = std::move(bytes);
  }

  static Task LoadFromData(Context context, const TaskBytes &bytes) {
    const Task task(context, bytes);
    task.Info();
    return task;
  }
  static Task CreateAicpuKfcTask(Context context, const Str &so_name, const Str &kernel_name) {
    return Task(context, "aicpu_kfc",
                ge::KernelLaunchInfo::CreateAicpuKfcTask(context.Get(), so_name.CStr(), kernel_name.CStr()));
  }
  static Task CreateHcomRecordTask(Context context, const Str &group_name = "group") {
    return Task(context, "hcom_record", ge::KernelLaunchInfo::CreateHcomRecordTask(context.Get(), group_name.CStr()));
  }
  static Task CreateHcomWaitTask(Context context, const Str &group_name = "group") {
    return Task(context, "hcom_wait", ge::KernelLaunchInfo::CreateHcomWaitTask(context.Get(), group_name.CStr()));
  }
  static Task CreateCcuTask(Context context, const List<Str> &groups) {
    return Task(context, "ccu", ge::KernelLaunchInfo::CreateCcuTask(context.Get(), ToStrings(groups)));
  }
  static Task CreateFusionTask(Context context, const List<Task> &sub_tasks) {
    std::vector<ge::KernelLaunchInfo> infos;
    infos.reserve(sub_tasks.Items().size());
    for (const Task &task : sub_tasks.Items()) {
      if (!task.CanBeFused()) {
        Throw("a task of kind " + task.GetKind().Bytes() + " cannot be fused");
      }
      infos.push_back(task.Info());
    }
    return Task(context, "fusion", ge::KernelLaunchInfo::CreateFusionTask(context.Get(), infos));
  }

  Str GetKind() const {
    if (state_->kind != nullptr) {
      return state_->kind;
    }
    const uint64_t type = Wire()[kTypeField].number;
    if (type == 0 && Wire()[kKernelField][kContextField][kKernelTypeField].number == kKfcKernelType) {
      return "aicpu_kfc";
    }
    for (const KindOfType &known : kKindsOfTypes) {
      if (known.type == type) {
        return known.kind;
      }
    }
    return Concat("type_", Int(type));
  }
  Int GetStreamId() const { return Info().GetStreamId(); }
  Int GetBlockDim() const { return Info().GetBlockDim(); }
  Optional<Str> GetArgsFormat() const {
    const char *text = Info().GetArgsFormat();
    return text == nullptr ? None : Optional<Str>(text);
  }
  Str GetSoName() const { return Info().GetSoName(); }
  Str GetKernelName() const { return Info().GetKernelName(); }

  void SetStreamId(Int stream_id) const {
    Info().SetStreamId(static_cast<uint32_t>(Unsigned(stream_id, 32, "the stream id")));
  }
  void SetBlockDim(Int block_dim) const {
    CheckStatus(Info().SetBlockDim(static_cast<uint32_t>(Unsigned(block_dim, 32, "the block dim"))),
                "this kind of task has no block dim");
  }
  void SetArgsFormat(const Optional<Str> &text) const {
    CheckStatus(Info().SetArgsFormat(text.HasValue() ? (*text).CStr() : nullptr),
                "the task cannot take this args format");
  }

  TaskBytes Serialize() const { return state_->info ? state_->info->Serialize() : state_->bytes; }
  Task Copy() const { return Task(state_->context, Serialize()); }
  ge::KernelLaunchInfo &Info() const {
    if (!state_->info) {
      state_->info.reset(
          new ge::KernelLaunchInfo(ge::KernelLaunchInfo::LoadFromData(state_->context.Get(), state_->bytes)));
      if (state_->info->GetSoName() == nullptr) {
        Throw("the bytes are not a TaskDef");
      }
    }
    return *state_->info;
  }

  friend bool operator==(const Task &a, const Task &b) { return a.state_ == b.state_; }
  friend bool operator!=(const Task &a, const Task &b) { return !(a == b); }

 private:
  struct State {
    Context context;
    const char *kind;  // set if the callback created the task; otherwise the kind is read from `bytes`
    TaskBytes bytes;
    std::unique_ptr<ge::KernelLaunchInfo> info;
  };

  Task(Context context, const char *kind, ge::KernelLaunchInfo info) : Task(context, TaskBytes()) {
    state_->kind = kind;
    state_->info.reset(new ge::KernelLaunchInfo(std::move(info)));
  }
  WireField Wire() const { return WireField{state_->bytes.data(), state_->bytes.data() + state_->bytes.size(), 0}; }
  bool CanBeFused() const {
    const Str kind = GetKind();
    const bool has_group =
        state_->kind != nullptr || Wire()[kFusionField][kSubTaskField][kTaskField][kCcuField].begin != nullptr;
    return kind.StartsWith("aicore") || (kind == "ccu" && has_group);
  }

  std::shared_ptr<State> state_;
};

inline void LoadTasks(Context context, const std::vector<TaskBytes> &bytes, const List<Task> &tasks) {
  tasks.Clear();
  tasks.Items().reserve(bytes.size() + 3);  // room for a server with its wait and record
  for (const TaskBytes &task : bytes) {
    tasks.Append(Task(context, task));
  }
}

inline std::vector<TaskBytes> SerializeTasks(const List<Task> &tasks) {
  std::vector<TaskBytes> bytes;
  bytes.reserve(tasks.Items().size());
  for (const Task &task : tasks.Items()) {
    bytes.push_back(task.Serialize());
  }
  return bytes;
}
