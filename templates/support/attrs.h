// ---- IR attributes ----

// How an attribute of each type is read from the bytes that GE keeps for it.
template <typename T, typename Stored>
struct ScalarAttr {
  typedef T Value;
  static T Read(const void *bytes) { return T(*static_cast<const Stored *>(bytes)); }
  static size_t Size(const void *) { return sizeof(Stored); }
};
typedef ScalarAttr<Int, int64_t> IntAttr;
typedef ScalarAttr<Float, float> FloatAttr;
typedef ScalarAttr<bool, uint8_t> BoolAttr;
typedef ScalarAttr<ge::DataType, ge::DataType> DataTypeAttr;

struct StrAttr {
  typedef Str Value;
  static Str Read(const void *bytes) { return static_cast<const char *>(bytes); }
  static size_t Size(const void *bytes) { return std::strlen(static_cast<const char *>(bytes)) + 1; }
};

template <typename ItemAttr>
struct ListAttr {
  typedef List<typename ItemAttr::Value> Value;
  static Value Read(const void *bytes) {
    const auto &stored = *static_cast<const gert::ContinuousVector *>(bytes);
    const char *next = static_cast<const char *>(stored.GetData());
    Value items;
    for (size_t index = 0; index < stored.GetSize(); ++index, next += ItemAttr::Size(next)) {
      items.Append(ItemAttr::Read(next));
    }
    return items;
  }
};

template <typename ItemAttr>
struct RowsAttr {
  typedef List<List<typename ItemAttr::Value>> Value;
  static Value Read(const void *bytes) {
    const auto &stored = *static_cast<const gert::ContinuousVectorVector *>(bytes);
    Value rows;
    for (size_t row = 0; row < stored.GetSize(); ++row) {
      rows.Append(ListAttr<ItemAttr>::Read(stored.Get(row)));
    }
    return rows;
  }
};

// GE checks no type here, and knows no names, so the operator's definition does both.
class RuntimeAttrs {
 public:
  RuntimeAttrs() = default;
  RuntimeAttrs(const gert::RuntimeAttrs *attrs, const Definition *definition) : attrs_(attrs), definition_(definition) {}

  Int GetAttrNum() const { return attrs_ == nullptr ? 0 : std::min(attrs_->GetAttrNum(), definition_->attrs.size()); }
  Optional<Int> GetInt(Int index, GENTASK_LINE) const { return At<IntAttr>(index, "Int", line); }
  Optional<Float> GetFloat(Int index, GENTASK_LINE) const { return At<FloatAttr>(index, "Float", line); }
  Optional<bool> GetBool(Int index, GENTASK_LINE) const { return At<BoolAttr>(index, "Bool", line); }
  Optional<Str> GetStr(Int index, GENTASK_LINE) const { return At<StrAttr>(index, "String", line); }
  Optional<List<Int>> GetListInt(Int index, GENTASK_LINE) const { return At<ListAttr<IntAttr>>(index, "ListInt", line); }
  Optional<List<Float>> GetListFloat(Int index, GENTASK_LINE) const {
    return At<ListAttr<FloatAttr>>(index, "ListFloat", line);
  }
  Optional<List<List<Int>>> GetListListInt(Int index, GENTASK_LINE) const {
    return At<RowsAttr<IntAttr>>(index, "ListListInt", line);
  }
  Optional<List<List<Float>>> GetListListFloat(Int index, GENTASK_LINE) const {
    return At<RowsAttr<FloatAttr>>(index, "ListListFloat", line);
  }

  template <typename Kind>
  Optional<typename Kind::Value> Named(const Str &name, const char *type, int line) const {
    Int index = 0;
    for (const Definition::Attr &attr : definition_->attrs) {
      if (name == attr.name && std::strcmp(attr.type, type) == 0) {
        break;
      }
      index += 1;
    }
    return At<Kind>(index, type, line);
  }

 private:
  template <typename Kind>
  Optional<typename Kind::Value> At(Int index, const char *type, int line) const {
    if (index < 0 || index >= GetAttrNum()) {
      return None;
    }
    const Definition::Attr &attr = definition_->attrs.begin()[Position(index)];
    if (std::strcmp(attr.type, type) != 0) {
      Throw(line, Concat("attribute ", index, " is '", attr.name, "' of type ", attr.type, ", not ", type).Bytes());
    }
    return Kind::Read(attrs_->GetAttrPointer<char>(Position(index)));
  }

  const gert::RuntimeAttrs *attrs_ = nullptr;
  const Definition *definition_ = nullptr;
};
