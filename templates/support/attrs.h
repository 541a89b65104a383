// ---- IR attributes ----

// Each ...Attr struct reads one type of attribute from the bytes that GE stores for it.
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

// GE gives the attributes only by position, and checks no types. The names and types come from the definition.
class RuntimeAttrs {
 public:
  RuntimeAttrs() = default;
  RuntimeAttrs(const gert::RuntimeAttrs *attrs, const Definition *definition)
      : attrs_(attrs), definition_(definition) {}

  Int GetAttrNum() const { return attrs_ == nullptr ? 0 : std::min(attrs_->GetAttrNum(), definition_->attrs.size()); }
  Optional<Int> GetInt(Int index) const { return At<IntAttr>(index, "Int"); }
  Optional<Float> GetFloat(Int index) const { return At<FloatAttr>(index, "Float"); }
  Optional<bool> GetBool(Int index) const { return At<BoolAttr>(index, "Bool"); }
  Optional<Str> GetStr(Int index) const { return At<StrAttr>(index, "String"); }
  Optional<List<Int>> GetListInt(Int index) const { return At<ListAttr<IntAttr>>(index, "ListInt"); }
  Optional<List<Float>> GetListFloat(Int index) const {
    return At<ListAttr<FloatAttr>>(index, "ListFloat");
  }
  Optional<List<List<Int>>> GetListListInt(Int index) const {
    return At<RowsAttr<IntAttr>>(index, "ListListInt");
  }
  Optional<List<List<Float>>> GetListListFloat(Int index) const {
    return At<RowsAttr<FloatAttr>>(index, "ListListFloat");
  }

  template <typename Kind>
  Optional<typename Kind::Value> Named(const Str &name, const char *type) const {
    Int index = 0;
    for (const Attr &attr : definition_->attrs) {
      if (name == attr.name && std::strcmp(attr.type, type) == 0) {
        break;
      }
      index += 1;
    }
    return At<Kind>(index, type);
  }

 private:
  template <typename Kind>
  Optional<typename Kind::Value> At(Int index, const char *type) const {
    if (index < 0 || index >= GetAttrNum()) {
      return None;
    }
    const Attr &attr = definition_->attrs.begin()[ToGeIndex(index)];
    if (std::strcmp(attr.type, type) != 0) {
      Throw(Concat("attribute ", index, " is '", attr.name, "' of type ", attr.type, ", not ", type).Bytes());
    }
    return Kind::Read(attrs_->GetAttrPointer<char>(ToGeIndex(index)));
  }

  const gert::RuntimeAttrs *attrs_ = nullptr;
  const Definition *definition_ = nullptr;
};
