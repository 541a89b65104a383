// ---- The context ----

class StreamInfo {
 public:
  explicit StreamInfo(const Str &name = Str(), const Str &reuse_key = Str()) {
    info_.name = name.CStr();
    info_.reuse_key = reuse_key.CStr();
  }
  StreamInfo(const Str &name, const Str &reuse_key, const List<Int> &indices, bool required = true,
             bool is_valid = false, Int stream_id = -1)
      : StreamInfo(name, reuse_key) {
    SetDependValueInputIndices(indices);
    info_.required = required;
    info_.is_valid = is_valid;
    info_.stream_id = Signed(stream_id, 64, "the stream id");
  }
  explicit StreamInfo(const gert::StreamInfo &info) : info_(info) {}
  const gert::StreamInfo &Request() const { return info_; }

  Str GetName() const { return info_.name.GetString(); }
  Str GetReuseKey() const { return info_.reuse_key.GetString(); }
  List<Int> GetDependValueInputIndices() const {
    return ToInts(info_.depend_value_input_indices.data(), info_.depend_value_input_indices.size());
  }
  bool GetRequired() const { return info_.required; }
  bool IsValid() const { return info_.is_valid; }
  Int GetStreamId() const { return info_.stream_id; }

  void SetName(const Str &name) { info_.name = name.CStr(); }
  void SetReuseKey(const Str &reuse_key) { info_.reuse_key = reuse_key.CStr(); }
  void SetDependValueInputIndices(const List<Int> &indices) {
    info_.depend_value_input_indices = ToInt64s(indices, "an input index");
  }
  void SetRequired(bool required) { info_.required = required; }

 private:
  gert::StreamInfo info_;
};

class SyncResInfo {
 public:
  SyncResInfo() : info_() {}
  explicit SyncResInfo(gert::SyncResType type, const Str &name = Str(), const Str &reuse_key = Str(),
                       bool required = true, bool is_valid = false, Int sync_res_id = -1) {
    SetType(type);
    SetName(name);
    SetReuseKey(reuse_key);
    SetRequired(required);
    info_.is_valid = is_valid;
    info_.sync_res_id = static_cast<int32_t>(Signed(sync_res_id, 32, "the resource id"));
  }
  explicit SyncResInfo(const gert::SyncResInfo &info) : info_(info) {}
  gert::SyncResInfo Request() const { return info_; }

  gert::SyncResType GetType() const { return info_.type; }
  Str GetName() const { return info_.name.GetString(); }
  Str GetReuseKey() const { return info_.reuse_key.GetString(); }
  bool GetRequired() const { return info_.required; }
  bool IsValid() const { return info_.is_valid; }
  Int GetSyncResId() const { return info_.sync_res_id; }

  void SetType(gert::SyncResType type) { info_.type = type; }
  void SetName(const Str &name) { info_.name = name.CStr(); }
  void SetReuseKey(const Str &reuse_key) { info_.reuse_key = reuse_key.CStr(); }
  void SetRequired(bool required) { info_.required = required; }

 private:
  gert::SyncResInfo info_;
};

inline std::vector<std::string> ToStrings(const List<Str> &texts) {
  std::vector<std::string> all;
  for (const Str &text : texts.Items()) {
    all.push_back(text.Bytes());
  }
  return all;
}

// The state of one call of a callback. It caches the values that are read often and cannot change during the call.
struct CallState {
  const gert::ExeResGenerationContext *context;
  const Definition &definition;
  std::unique_ptr<List<Str>> groups;
  Str soc_version, short_soc_version, npu_arch;
};

// GE's context, with Python's types. A call that fails throws, and returns no status.
class Context {
 public:
  Context() = default;
  explicit Context(CallState &call) : context_(call.context), call_(&call) {}
  const gert::ExeResGenerationContext *Get() const { return context_; }

  Str GetNodeName() const { return context_->GetNodeName(); }
  Str GetNodeType() const { return context_->GetNodeType(); }
  Int GetOpId() const { return context_->GetOpId(); }
  Int GetStreamId() const { return context_->GetStreamId(); }
  gert::ExecuteMode GetExecuteMode() const { return context_->GetExecuteMode(); }
  List<Str> GetGroups() const {
    if (!call_->groups) {
      call_->groups.reset(new List<Str>());
      call_->groups->Items().assign(call_->definition.groups.begin(), call_->definition.groups.end());
    }
    return *call_->groups;
  }

  Str GetSocVersion() const { return WithPlatform().soc_version; }
  Str GetShortSocVersion() const { return WithPlatform().short_soc_version; }
  Str GetNpuArch() const {
    if (!Truthy(call_->npu_arch)) {
      char text[32] = {};
      if (rtGetSocSpec("version", "NpuArch", text, sizeof(text)) != RT_ERROR_NONE) {
        Throw("the platform has no NpuArch");
      }
      call_->npu_arch = text;
    }
    return call_->npu_arch;
  }
  Optional<Str> Getenv(const Str &name) const {
    // The C library would read "A=B" as a variable A whose value starts with "B=".
    const char *value = name.Contains("=") ? nullptr : std::getenv(name.CStr());
    return value == nullptr ? None : Optional<Str>(value);
  }

  List<StreamInfo> GetAttachedStreamInfos() const { return FromGe<StreamInfo>(context_->GetAttachedStreamInfos()); }
  void SetAttachedStreamInfos(const List<StreamInfo> &infos) const {
    std::vector<gert::StreamInfo> requests = ToGe<gert::StreamInfo>(infos);
    CheckStatus(context_->SetAttachedStreamInfos(requests), "GE needs at least one stream, and a name for each");
  }
  List<SyncResInfo> GetSyncResInfos() const { return FromGe<SyncResInfo>(context_->GetSyncResInfos()); }
  void SetSyncResInfos(const List<SyncResInfo> &infos) const {
    std::vector<gert::SyncResInfo> requests = ToGe<gert::SyncResInfo>(infos);
    CheckStatus(context_->SetSyncResInfos(requests), "GE needs at least one resource, and a name for each");
  }
  List<Int> GetWorkspaceBytes() const {
    const std::vector<int64_t> sizes = context_->GetWorkspaceBytes();
    return ToInts(sizes.data(), sizes.size());
  }
  void SetWorkspaceBytes(const List<Int> &sizes) const {
    if (Truthy(sizes) && Min(sizes) < -1) {
      Throw("a workspace size is negative");
    }
    context_->SetWorkspaceBytes(ToInt64s(sizes, "a workspace size"));
  }

  RuntimeAttrs GetAttrs() const { return RuntimeAttrs(context_->GetAttrs(), &call_->definition); }
  Optional<Str> GetStrAttrVal(const Str &name) const {
    ge::AscendString value;
    return context_->GetStrAttrVal(name.CStr(), value) ? Optional<Str>(value.GetString()) : None;
  }
  Optional<Int> GetIntAttrVal(const Str &name) const {
    int64_t value = 0;
    return context_->GetIntAttrVal(name.CStr(), value) ? Optional<Int>(value) : None;
  }
  Optional<bool> GetBoolAttrVal(const Str &name) const {
    return GetAttrs().Named<BoolAttr>(name, "Bool");
  }
  Optional<Float> GetFloatAttrVal(const Str &name) const {
    return GetAttrs().Named<FloatAttr>(name, "Float");
  }
  Optional<ge::DataType> GetDataTypeAttrVal(const Str &name) const {
    return GetAttrs().Named<DataTypeAttr>(name, "Type");
  }
  Optional<List<Int>> GetListIntAttrVal(const Str &name) const {
    return GetAttrs().Named<ListAttr<IntAttr>>(name, "ListInt");
  }
  Optional<List<Float>> GetListFloatAttrVal(const Str &name) const {
    return GetAttrs().Named<ListAttr<FloatAttr>>(name, "ListFloat");
  }
  Optional<List<bool>> GetListBoolAttrVal(const Str &name) const {
    return GetAttrs().Named<ListAttr<BoolAttr>>(name, "ListBool");
  }
  Optional<List<Str>> GetListStrAttrVal(const Str &name) const {
    return GetAttrs().Named<ListAttr<StrAttr>>(name, "ListString");
  }
  Optional<List<ge::DataType>> GetListDataTypeAttrVal(const Str &name) const {
    return GetAttrs().Named<ListAttr<DataTypeAttr>>(name, "ListType");
  }
  Optional<List<List<Int>>> GetListListIntAttrVal(const Str &name) const {
    return GetAttrs().Named<RowsAttr<IntAttr>>(name, "ListListInt");
  }
  Optional<List<List<Float>>> GetListListFloatAttrVal(const Str &name) const {
    return GetAttrs().Named<RowsAttr<FloatAttr>>(name, "ListListFloat");
  }
  void SetStrAttrVal(const Str &name, const Str &value) const {
    CheckAttrType(name, "String");
    CheckSet(context_->SetStrAttrVal(name.CStr(), value.CStr()), name);
  }
  void SetIntAttrVal(const Str &name, Int value) const {
    CheckAttrType(name, "Int");
    CheckSet(context_->SetIntAttrVal(name.CStr(), Signed(value, 64, "the attribute's value")), name);
  }
  void SetListStr(const Str &name, const List<Str> &values) const {
    CheckAttrType(name, "ListString");
    CheckSet(context_->SetListStr(name.Bytes(), ToStrings(values)) == ge::GRAPH_SUCCESS, name);
  }

  ComputeNodeInfo GetComputeNodeInfo() const {
    return ViewOf<ComputeNodeInfo>(context_->GetComputeNodeInfo()).Value();
  }
  Int GetComputeNodeInputNum() const { return context_->GetComputeNodeInputNum(); }
  Int GetComputeNodeOutputNum() const { return context_->GetComputeNodeOutputNum(); }
  Optional<AnchorInstanceInfo> GetIrInputInstanceInfo(Int ir_index) const {
    return ViewOf<AnchorInstanceInfo>(context_->GetIrInputInstanceInfo(ToGeIndex(ir_index)));
  }
  Optional<AnchorInstanceInfo> GetIrOutputInstanceInfo(Int ir_index) const {
    return ViewOf<AnchorInstanceInfo>(context_->GetIrOutputInstanceInfo(ToGeIndex(ir_index)));
  }
  bool IsConstInput(const Str &name) const { return context_->IsConstInput(name.CStr()); }
  Optional<StorageShape> GetInputShape(Int index) const {
    return ViewOf<StorageShape>(context_->GetInputShape(static_cast<int64_t>(ToGeIndex(index))));
  }
  Optional<StorageShape> GetOutputShape(Int index) const {
    return ViewOf<StorageShape>(context_->GetOutputShape(static_cast<int64_t>(ToGeIndex(index))));
  }
  Optional<TensorDesc> GetInputDesc(Int index) const {
    return ViewOf<TensorDesc>(context_->GetInputDesc(ToGeIndex(index)));
  }
  Optional<TensorDesc> GetOutputDesc(Int index) const {
    return ViewOf<TensorDesc>(context_->GetOutputDesc(ToGeIndex(index)));
  }
  Optional<TensorDesc> GetRequiredInputDesc(Int ir_index) const { return GetDynamicInputDesc(ir_index, 0); }
  Optional<TensorDesc> GetOptionalInputDesc(Int ir_index) const { return GetDynamicInputDesc(ir_index, 0); }
  Optional<TensorDesc> GetDynamicInputDesc(Int ir_index, Int relative_index) const {
    return ViewOf<TensorDesc>(context_->GetDynamicInputDesc(ToGeIndex(ir_index), ToGeIndex(relative_index)));
  }

 private:
  const CallState &WithPlatform() const {
    if (!Truthy(call_->soc_version)) {
      fe::PlatFormInfos infos;
      fe::OptionalInfos options;
      std::string short_name;
      if (fe::PlatformInfoManager::Instance().GetPlatformInfoWithOutSocVersion(infos, options) != 0 ||
          !infos.GetPlatformResWithLock("version", "Short_SoC_version", short_name)) {
        Throw("the platform cannot be read");
      }
      call_->soc_version = Str(options.GetSocVersion());
      call_->short_soc_version = Str(short_name);
    }
    return *call_;
  }

  template <typename Wrapper, typename GeInfo>
  static List<Wrapper> FromGe(const std::vector<GeInfo> &infos) {
    List<Wrapper> list;
    for (const GeInfo &info : infos) {
      list.Append(Wrapper(info));
    }
    return list;
  }
  template <typename GeInfo, typename Wrapper>
  static std::vector<GeInfo> ToGe(const List<Wrapper> &infos) {
    std::vector<GeInfo> requests;
    for (const Wrapper &info : infos.Items()) {
      requests.push_back(info.Request());
    }
    return requests;
  }
  // GE lets a declared attribute change its type, and then gives wrong bytes by position.
  void CheckAttrType(const Str &name, const char *type) const {
    for (const Attr &attr : call_->definition.attrs) {
      if (name == attr.name && std::strcmp(attr.type, type) != 0) {
        Throw(Concat("attribute '", name, "' is of type ", attr.type, ", not ", type).Bytes());
      }
    }
  }

  static void CheckSet(bool done, const Str &name) {
    if (!done) {
      Throw("GE cannot set the attribute " + name.Bytes());
    }
  }

  const gert::ExeResGenerationContext *context_ = nullptr;
  CallState *call_ = nullptr;
};
