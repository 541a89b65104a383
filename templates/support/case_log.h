// ---- The incoming node as a case, for `gentask cases` to take from a debug log ----

// The attributes outside the IR, and the environment's variables, that any file of the library reads.
struct ReadByName {
  std::vector<const char *> attrs, variables;
};

inline ReadByName &AllReadByName() {
  static ReadByName names;
  return names;
}

// A file's share of those.
struct LoggedNames {
  LoggedNames(std::initializer_list<const char *> attrs, std::initializer_list<const char *> variables) {
    std::copy(attrs.begin(), attrs.end(), std::back_inserter(AllReadByName().attrs));
    std::copy(variables.begin(), variables.end(), std::back_inserter(AllReadByName().variables));
  }
};

class CaseLog {
 public:
  CaseLog(Context context, const Definition &definition) : context_(context), definition_(definition) {}

  // `tasks` is null in CalcOpParam.
  __attribute__((cold)) void Write(const std::vector<TaskBytes> *tasks) const {
    Json node, env, all;
    node.Add("name", Quote(context_.GetNodeName()));
    node.Add("id", Text(context_.GetOpId()));
    node.Add("soc", Quote(context_.GetSocVersion()));
    node.Add("dynamic_graph", Of(context_.GetExecuteMode() == gert::ExecuteMode::kDynamicExecute));
    node.Add("workspaces", Of(context_.GetWorkspaceBytes()));
    node.Add("attrs", Attrs());
    AddTensors(node);
    if (tasks != nullptr) {
      AddStreamsAndTasks(node, *tasks);
    }
    for (const char *name : AllReadByName().variables) {
      if (context_.Getenv(name).HasValue()) {
        env.Add(name, Quote(*context_.Getenv(name)));
      }
    }
    all.Add("op", Quote(context_.GetNodeType()));
    all.Add("node", node.Object());
    all.Add("env", env.Object());
    WriteInParts(all.Object());
  }

 private:
  struct Json {
    void Add(const std::string &value) { text += (text.empty() ? "" : ",") + value; }
    void Add(const char *key, const std::string &value) {  // the first value of a key stays
      if (keys.insert(key).second) {
        Add(Quote(key) + ":" + value);
      }
    }
    std::string Array() const { return "[" + text + "]"; }
    std::string Object() const { return "{" + text + "}"; }
    std::string text;
    std::set<std::string> keys;
  };

  static std::string Hex(uint8_t byte) { return Digits(byte, "0123456789abcdef", "", 2).Bytes(); }
  static std::string Quote(const Str &text) {
    std::string quoted = "\"";
    for (const char byte : text.Bytes()) {
      const bool is_plain = static_cast<uint8_t>(byte) >= ' ' && byte != '"' && byte != '\\';
      quoted += is_plain ? std::string(1, byte) : "\\u00" + Hex(static_cast<uint8_t>(byte));
    }
    return quoted + "\"";
  }
  static std::string Of(Int number) { return Text(number); }
  static std::string Of(bool value) { return value ? "true" : "false"; }
  static std::string Of(const Str &text) { return Quote(text); }
  static std::string Of(ge::DataType type) { return std::to_string(static_cast<int>(type)); }
  // JSON has no infinity, but this number becomes one as a C float.
  static std::string Of(const Float &number) { return Printed(std::max(-1e39, std::min(number.Low(), 1e39)), true, 8); }
  template <typename T>
  static std::string Of(const List<T> &items) {
    Json json;
    for (const T item : items) {
      json.Add(Of(item));
    }
    return json.Array();
  }
  template <typename T>
  static void AddIfPresent(Json &json, const char *name, const Optional<T> &value) {
    if (value.HasValue()) {
      json.Add(name, Of(*value));
    }
  }

  std::string AttrByName(const char *name) const {
    const Optional<Int> number = context_.GetIntAttrVal(name);
    const Optional<Str> text = context_.GetStrAttrVal(name);
    return number.HasValue() ? Text(*number) : text.HasValue() ? Quote(*text) : "null";
  }
  // Only the types that a translated callback can read.
  std::string Attrs() const {
    Json json;
    for (const Definition::Attr &attr : definition_.attrs) {
      const char *name = attr.name;
      if (Str(attr.type) == "Int" || Str(attr.type) == "String") {
        json.Add(name, AttrByName(name));
      }
      AddIfPresent(json, name, context_.GetBoolAttrVal(name));  // only with "Bool"
      AddIfPresent(json, name, context_.GetFloatAttrVal(name));  // only with "Float"
      AddIfPresent(json, name, context_.GetDataTypeAttrVal(name));  // only with "Type"
      AddIfPresent(json, name, context_.GetListIntAttrVal(name));  // only with "ListInt"
      AddIfPresent(json, name, context_.GetListFloatAttrVal(name));  // only with "ListFloat"
      AddIfPresent(json, name, context_.GetListBoolAttrVal(name));  // only with "ListBool"
      AddIfPresent(json, name, context_.GetListStrAttrVal(name));  // only with "ListString"
      AddIfPresent(json, name, context_.GetListDataTypeAttrVal(name));  // only with "ListType"
      AddIfPresent(json, name, context_.GetListListIntAttrVal(name));  // only with "ListListInt"
      AddIfPresent(json, name, context_.GetListListFloatAttrVal(name));  // only with "ListListFloat"
    }
    for (const char *name : AllReadByName().attrs) {
      json.Add(name, AttrByName(name));
    }
    return json.Object();
  }

  struct Tensors {
    Json counts[2], shapes, dtypes, formats, constants;
  };
  void AddPort(Tensors &tensors, bool is_input, size_t ir_index) const {
    const char *name = (is_input ? definition_.inputs : definition_.outputs).begin()[ir_index];
    const AnchorInstanceInfo port =
        (is_input ? context_.GetIrInputInstanceInfo(ir_index) : context_.GetIrOutputInstanceInfo(ir_index)).Value();
    const size_t first = Position(port.GetInstanceStart()), count = Position(port.GetInstanceNum());
    tensors.counts[is_input ? 0 : 1].Add(name, std::to_string(count));
    if (count == 0) {
      return;
    }
    const TensorDesc desc = (is_input ? context_.GetInputDesc(first) : context_.GetOutputDesc(first)).Value();
    tensors.dtypes.Add(name, std::to_string(static_cast<int>(desc.GetDataType())));
    tensors.formats.Add(name, std::to_string(static_cast<int>(desc.GetStorageFormat()) & 0xFF));  // less the sub-format
    Json shapes;
    for (size_t index = first; index < first + count; ++index) {
      const Optional<StorageShape> shape = is_input ? context_.GetInputShape(index) : context_.GetOutputShape(index);
      shapes.Add(shape.HasValue() ? Of((*shape).GetStorageShape().GetDims()) : "[]");
    }
    tensors.shapes.Add(name, shapes.Array());
    if (is_input && count == 1 && context_.IsConstInput(name)) {
      tensors.constants.Add(Quote(name));
    }
  }
  void AddTensors(Json &node) const {
    Tensors tensors;
    for (size_t index = 0; index < definition_.inputs.size(); ++index) {
      AddPort(tensors, true, index);
    }
    for (size_t index = 0; index < definition_.outputs.size(); ++index) {
      AddPort(tensors, false, index);
    }
    node.Add("inputs", tensors.counts[0].Object());
    node.Add("outputs", tensors.counts[1].Object());
    node.Add("shapes", tensors.shapes.Object());
    node.Add("dtypes", tensors.dtypes.Object());
    node.Add("formats", tensors.formats.Object());
    node.Add("const_inputs", tensors.constants.Array());
  }

  void AddStreamsAndTasks(Json &node, const std::vector<TaskBytes> &tasks) const {
    Json streams, incoming;
    for (const gert::StreamInfo &info : context_.Get()->GetAttachedStreamInfos()) {
      streams.Add(std::to_string(info.is_valid ? info.stream_id : -1));
    }
    for (const TaskBytes &task : tasks) {
      std::string hex;
      for (const uint8_t byte : task) {
        hex += Hex(byte);
      }
      incoming.Add("{\"hex\":\"" + hex + "\"}");
    }
    node.Add("stream", Text(context_.GetStreamId()));
    node.Add("attached_streams", streams.Array());
    node.Add("tasks", incoming.Array());
  }

  // CANN cuts a log line at 1024 bytes. The node's id keeps the parts of two threads apart.
  void WriteInParts(const std::string &json) const {
    for (size_t start = 0, end = 0; start < json.size(); start = end) {
      for (end = std::min(start + 700, json.size()); end < json.size() && !Str::StartsCharacter(json[end]);) {
        ++end;
      }
      LogDebug(Concat("gentask case ", context_.GetOpId(), " bytes ", Int(start), "-", Int(end), " of ", Int(json.size()),
                      " |", Str(json.substr(start, end - start)), "|"));
    }
  }

  Context context_;
  const Definition &definition_;
};
