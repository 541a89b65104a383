// ---- Arguments ----

// A reference to a ge::ArgDescInfo. A copy of an Arg refers to the same one.
class Arg {
 public:
  Arg() = default;
  explicit Arg(ge::ArgDescType type, Int ir_index = -1, bool is_folded = false)
      : Arg(ge::ArgDescInfo(type, IrIndex(ir_index), is_folded)) {
    prints_nothing_ = type == ge::ArgDescType::kEnd;
  }
  static Arg CreateCustomValue(Int value) {
    return Arg(ge::ArgDescInfo::CreateCustomValue(Unsigned(value, 64, "the custom value")));
  }
  static Arg CreateHiddenInput(ge::HiddenInputSubType type) { return Arg(ge::ArgDescInfo::CreateHiddenInput(type)); }

  ge::ArgDescType GetType() const { return info_->GetType(); }
  Int GetIrIndex() const { return info_->GetIrIndex(); }
  bool IsFolded() const { return info_->IsFolded(); }
  Int GetCustomValue() const { return info_->GetCustomValue(); }
  ge::HiddenInputSubType GetHiddenInputSubType() const { return info_->GetHiddenInputSubType(); }

  void SetIrIndex(Int ir_index) const { info_->SetIrIndex(IrIndex(ir_index)); }
  void SetFolded(bool is_folded) const { info_->SetFolded(is_folded); }
  void SetCustomValue(Int value) const {
    CheckStatus(info_->SetCustomValue(Unsigned(value, 64, "the custom value")),
                "only a custom value takes a value");
  }
  void SetHiddenInputSubType(ge::HiddenInputSubType type) const {
    CheckStatus(info_->SetHiddenInputSubType(type), "only a hidden input has a sub-type");
  }

  friend bool operator==(const Arg &a, const Arg &b) { return a.info_ == b.info_; }
  friend bool operator!=(const Arg &a, const Arg &b) { return !(a == b); }

 private:
  friend class ArgsFormatSerializer;
  explicit Arg(ge::ArgDescInfo info) : info_(std::make_shared<ge::ArgDescInfo>(std::move(info))) {}
  static int32_t IrIndex(Int index) { return static_cast<int32_t>(Signed(index, 32, "the IR index")); }

  std::shared_ptr<ge::ArgDescInfo> info_;
  bool prints_nothing_ = false;  // created as kEnd; GE also reports kEnd for some valid tokens
};

// GE's serializer silently loses parts of some formats. This one restores them, or fails where it cannot.
class ArgsFormatSerializer {
 public:
  static List<Arg> Deserialize(const Optional<Str> &args_format) {
    const Str text = args_format.Value(kGenTaskError);
    if (text.Bytes().size() > kMaxFormatCharacters && text.Len() > kMaxFormatCharacters) {
      Throw("the args format is too long");
    }
    std::vector<ge::ArgDescInfo> infos = ge::ArgsFormatSerializer::Deserialize(text.CStr());
    if (infos.empty() && Truthy(text)) {
      Throw("GE refuses the args format " + text.Bytes());
    }
    List<Arg> args;
    args.Items().reserve(infos.size() + kRoomForContexts);
    Numbers next;
    const char *brace = text.CStr();
    for (ge::ArgDescInfo &info : infos) {
      if (!Restore(brace + 1, info, next)) {
        Throw("serializing would change the args format " + text.Bytes());
      }
      args.Append(Arg(std::move(info)));
      brace = std::strchr(brace, '}') + 1;
    }
    return args;
  }

  static Str Serialize(const List<Arg> &args) {
    std::vector<ge::ArgDescInfo> infos;
    infos.reserve(args.Items().size());
    for (const Arg &arg : args.Items()) {
      if (arg.prints_nothing_) {
        Throw("an argument of type END cannot be serialized");
      }
      if (arg.GetType() == ge::ArgDescType::kHiddenInput &&
          arg.GetHiddenInputSubType() != ge::HiddenInputSubType::kHcom) {
        Throw("a hidden input needs the sub-type HCOM");
      }
      infos.push_back(*arg.info_);
    }
    return ge::ArgsFormatSerializer::Serialize(infos).GetString();
  }

 private:
  static constexpr size_t kRoomForContexts = 3;  // callbacks usually insert a few HCCL contexts
  // GE renumbers these kinds of token when it serializes. These are the numbers that the next ones will get.
  struct Numbers {
    int32_t hidden = 0;
    int32_t input = 0;
    int32_t output = 0;
  };

  // If `token` starts with `keyword`, moves past it and returns true.
  template <size_t size>
  static bool Skip(const char *&token, const char (&keyword)[size]) {
    const bool found = *token == *keyword && std::strncmp(token, keyword, size - 1) == 0;
    token += found ? size - 1 : 0;
    return found;
  }
  static int32_t Number(const char *digits) {
    return *digits == '*' ? -1 : static_cast<int32_t>(std::strtoll(digits, nullptr, 10));
  }

  // Puts back the index that GE dropped when it parsed `token`. Returns false if serializing would change the token.
  static bool Restore(const char *token, ge::ArgDescInfo &info, Numbers &next) {
    if (Skip(token, "i_instance")) {
      return Number(token) == next.input++;
    }
    if (Skip(token, "o_instance")) {
      return Number(token) == next.output++;
    }
    if (Skip(token, "hi.")) {
      return Skip(token, "hcom") && Number(token) == next.hidden++;
    }
    if (Skip(token, "ws")) {
      if (*token != '*') {
        info.SetIrIndex(Number(token));
      }
    } else if (Skip(token, ".32b") || Skip(token, "#.32b")) {
      info.SetIrIndex(-2);
    } else if (Skip(token, "tiling_context.")) {
      info.SetIrIndex(Skip(token, "tiling_data") ? 0 : Skip(token, "tiling_key") ? 1 : 2);
    } else if (Skip(token, "event_addr")) {
      uint32_t id = 0;
      for (; *token != '}'; ++token) {
        id = *token >= '0' && *token <= '9' ? id * 10 + static_cast<uint32_t>(*token - '0') : id;
      }
      info.SetIrIndex(static_cast<int32_t>(id));
    }
    return true;
  }
};
