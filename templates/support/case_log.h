// ---- The incoming node as a case, for `gentask cases` to take from a debug log ----

// The undeclared attributes and the environment variables that one source file reads. The debug log includes them.
struct LoggedNames {
  typedef std::initializer_list<const char *> Names;
  LoggedNames(Names read_attrs, Names read_variables) : attrs(read_attrs), variables(read_variables) {
    All().push_back(this);
  }
  static std::vector<const LoggedNames *> &All() {
    static std::vector<const LoggedNames *> all;
    return all;
  }
  std::vector<const char *> attrs, variables;
};

// Builds a JSON array or object. If a key is added twice, the first value is kept.
struct Json {
  static std::string Hex(uint8_t byte) { return {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]}; }
  static std::string Quote(const Str &plain) {
    std::string quoted;
    for (const char byte : plain.Bytes()) {
      const bool is_plain = static_cast<uint8_t>(byte) >= ' ' && byte != '"' && byte != '\\';
      quoted += is_plain ? std::string(1, byte) : "\\u00" + Hex(static_cast<uint8_t>(byte));
    }
    return "\"" + quoted + "\"";
  }
  void Add(const std::string &value) { text += (text.empty() ? "" : ",") + value; }
  Json &Add(const char *key, const std::string &value) {
    if (keys.insert(key).second) {
      Add(Quote(key) + ":" + value);
    }
    return *this;
  }
  std::string Array() const { return "[" + text + "]"; }
  std::string Object() const { return "{" + text + "}"; }
  std::string text;
  std::set<std::string> keys;
};

// The attribute of this type that GE stores at `bytes`. Unless it is a list, `bytes` is moved past it.
inline std::string AttrAsJson(const std::string &type, const char *&bytes) {
  Json items;
  if (type.find("ListList") == 0) {
    const auto &rows = *reinterpret_cast<const gert::ContinuousVectorVector *>(bytes);
    for (size_t index = 0; index < rows.GetSize(); ++index) {
      const char *row = reinterpret_cast<const char *>(rows.Get(index));
      items.Add(AttrAsJson(type.substr(4), row));
    }
    return items.Array();
  }
  if (type.find("List") == 0) {
    const auto &list = *reinterpret_cast<const gert::ContinuousVector *>(bytes);
    const char *next = static_cast<const char *>(list.GetData());
    for (size_t index = 0; index < list.GetSize(); ++index) {
      items.Add(AttrAsJson(type.substr(4), next));
    }
    return items.Array();
  }
  const char *value = bytes;
  bytes += type == "String" ? std::strlen(value) + 1 : type == "Bool" ? 1 : type == "Int" ? 8 : 4;
  if (type == "Float") {  // JSON has no infinity, but 1e39 becomes one as a C float
    std::ostringstream text;
    text.imbue(std::locale::classic());
    const double number = *reinterpret_cast<const float *>(value);
    text << std::scientific << std::setprecision(8) << std::min(std::max(number, -1e39), 1e39);
    return std::isnan(number) ? "null" : text.str();
  }
  if (type == "Int" || type == "Type") {
    return std::to_string(type == "Int" ? *reinterpret_cast<const int64_t *>(value)
                                        : *reinterpret_cast<const int32_t *>(value));
  }
  return type == "String" ? Json::Quote(value) : *value != 0 ? "true" : "false";
}

inline std::string NamedAttrAsJson(Context context, const char *name) {
  const Optional<Int> number = context.GetIntAttrVal(name);
  const Optional<Str> text = context.GetStrAttrVal(name);
  return number.HasValue() ? Text(*number) : text.HasValue() ? Json::Quote(*text) : "null";
}

// Adds the declared attributes, except those of a type that a translated callback cannot read.
inline void AddAttrs(Context context, const Definition &definition, Json &attrs) {
  const gert::ExeResGenerationContext &raw = *context.Get();
  size_t index = 0;
  for (const Attr &attr : definition.attrs) {
    const std::string type = attr.type;
    const gert::RuntimeAttrs *raw_attrs = raw.GetAttrs();
    const char *bytes = raw_attrs == nullptr ? nullptr : raw_attrs->GetAttrPointer<char>(index++);
    if (type == "Int" || type == "String") {
      attrs.Add(attr.name, NamedAttrAsJson(context, attr.name));
    } else if (bytes != nullptr && type != "Bytes" && !Str(type).Contains("Tensor") && !Str(type).Contains("Named")) {
      attrs.Add(attr.name, AttrAsJson(type, bytes));
    }
  }
}

inline void AddTensors(const gert::ExeResGenerationContext &raw, const Definition &definition, Json &node) {
  Json shapes, dtypes, formats, constants;
  for (const bool is_input : {true, false}) {
    Json counts;
    size_t ir_index = 0;
    for (const char *name : is_input ? definition.inputs : definition.outputs) {
      const auto *raw_port =
          is_input ? raw.GetIrInputInstanceInfo(ir_index++) : raw.GetIrOutputInstanceInfo(ir_index++);
      const size_t count = raw_port == nullptr ? 0 : raw_port->GetInstanceNum();
      const size_t first = count == 0 ? 0 : raw_port->GetInstanceStart();
      const auto *raw_desc = count == 0 ? nullptr : is_input ? raw.GetInputDesc(first) : raw.GetOutputDesc(first);
      counts.Add(name, std::to_string(count));
      if (raw_desc == nullptr) {
        continue;
      }
      Json instances;
      for (auto index = static_cast<int64_t>(first); index < static_cast<int64_t>(first + count); ++index) {
        const gert::StorageShape *raw_shape = is_input ? raw.GetInputShape(index) : raw.GetOutputShape(index);
        Json dims;
        for (size_t axis = 0; raw_shape != nullptr && axis < raw_shape->GetStorageShape().GetDimNum(); ++axis) {
          dims.Add(std::to_string(raw_shape->GetStorageShape().GetDim(axis)));
        }
        instances.Add(dims.Array());
      }
      shapes.Add(name, instances.Array());
      dtypes.Add(name, std::to_string(static_cast<int>(raw_desc->GetDataType())));
      // The mask removes the sub-format.
      formats.Add(name, std::to_string(static_cast<int>(raw_desc->GetStorageFormat()) & 0xFF));
      if (is_input && count == 1 && raw.IsConstInput(name)) {
        constants.Add(Json::Quote(name));
      }
    }
    node.Add(is_input ? "inputs" : "outputs", counts.Object());
  }
  node.Add("shapes", shapes.Object()).Add("dtypes", dtypes.Object()).Add("formats", formats.Object());
  node.Add("const_inputs", constants.Array());
}

inline void AddTasks(const gert::ExeResGenerationContext &raw, const std::vector<TaskBytes> &tasks, Json &node) {
  Json streams, incoming;
  for (const gert::StreamInfo &info : raw.GetAttachedStreamInfos()) {
    streams.Add(std::to_string(info.is_valid ? info.stream_id : -1));
  }
  for (const TaskBytes &task : tasks) {
    std::string hex;
    for (const uint8_t byte : task) {
      hex += Json::Hex(byte);
    }
    incoming.Add("{\"hex\":\"" + hex + "\"}");
  }
  node.Add("stream", std::to_string(raw.GetStreamId())).Add("attached_streams", streams.Array());
  node.Add("tasks", incoming.Array());
}

// Writes the node to the debug log as JSON, for `gentask cases` to read. `tasks` is null in CalcOpParam.
__attribute__((cold)) inline void LogCase(Context context, const Definition &definition,
                                          const std::vector<TaskBytes> *tasks) {
  const gert::ExeResGenerationContext &raw = *context.Get();
  Json node, workspaces, attrs, env;
  for (const int64_t size : raw.GetWorkspaceBytes()) {
    workspaces.Add(std::to_string(size));
  }
  AddAttrs(context, definition, attrs);
  for (const LoggedNames *names : LoggedNames::All()) {
    for (const char *name : names->attrs) {
      attrs.Add(name, NamedAttrAsJson(context, name));
    }
    for (const char *name : names->variables) {
      if (context.Getenv(name).HasValue()) {
        env.Add(name, Json::Quote(*context.Getenv(name)));
      }
    }
  }
  node.Add("name", Json::Quote(raw.GetNodeName())).Add("id", std::to_string(raw.GetOpId()));
  node.Add("soc", Json::Quote(context.GetSocVersion()));
  node.Add("dynamic_graph", raw.GetExecuteMode() == gert::ExecuteMode::kDynamicExecute ? "true" : "false");
  node.Add("workspaces", workspaces.Array()).Add("attrs", attrs.Object());
  AddTensors(raw, definition, node);
  if (tasks != nullptr) {
    AddTasks(raw, *tasks, node);
  }
  const std::string json =
      Json().Add("op", Json::Quote(raw.GetNodeType())).Add("node", node.Object()).Add("env", env.Object()).Object();
  // CANN cuts a log line at 1024 bytes. Each part has the node's id, since threads may log at the same time.
  for (size_t start = 0, end = 0; start < json.size(); start = end) {
    for (end = std::min(start + 700, json.size()); end < json.size() && !Str::StartsCharacter(json[end]);) {
      ++end;
    }
    dlog_debug(OP, "gentask case %s bytes %zu-%zu of %zu |%s|", std::to_string(raw.GetOpId()).c_str(), start, end,
               json.size(), json.substr(start, end - start).c_str());
  }
}
