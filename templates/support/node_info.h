// ---- What a callback reads from its node ----

struct Attr {
  constexpr Attr(const char *attr_name, const char *attr_type) : name(attr_name), type(attr_type) {}
  const char *name;
  const char *type;
};

// The parts of the operator's definition that GE's context does not give.
struct Definition {
  std::initializer_list<const char *> inputs;
  std::initializer_list<const char *> outputs;
  std::initializer_list<Attr> attrs;
  std::initializer_list<const char *> groups;
};

template <typename View, typename T>
Optional<View> ViewOf(const T *pointer) {
  return pointer == nullptr ? Optional<View>() : Optional<View>(View(*pointer));
}

// GE returns null for an index that is out of range. A negative or huge index becomes INT32_MAX, which is out of range
// too, and cannot overflow when GE adds an offset to it.
inline size_t ToGeIndex(Int index) { return index < 0 || index > INT32_MAX ? INT32_MAX : index.Magnitude(); }

template <typename T>
List<Int> ToInts(const T *numbers, size_t count) {
  List<Int> list;
  for (size_t index = 0; index < count; ++index) {
    list.Append(numbers[index]);
  }
  return list;
}

inline std::vector<int64_t> ToInt64s(const List<Int> &numbers, const char *what) {
  std::vector<int64_t> all;
  for (const Int &number : numbers.Items()) {
    all.push_back(Signed(number, 64, what));
  }
  return all;
}

class Shape {
 public:
  Shape() = default;
  explicit Shape(const gert::Shape &shape) {
    for (size_t index = 0; index < shape.GetDimNum(); ++index) {
      dims_.Append(shape.GetDim(index));
    }
  }
  List<Int> GetDims() const { return dims_; }
  Int GetDimNum() const { return dims_.Len(); }
  bool IsScalar() const { return !Truthy(dims_); }
  Int GetDim(Int index) const {
    if (index < 0 || index >= GetDimNum()) {
      Throw("the dimension's index is " + index.Decimal() + ", but the shape has " + GetDimNum().Decimal());
    }
    return dims_[index];
  }
  Int GetShapeSize() const {
    Int size = dims_.Contains(Int(0)) ? 0 : 1;
    for (const Int &dim : dims_.Items()) {
      size = Multiply(size.Get(), dim.Get());
    }
    return Signed(size, 64, "the shape's size");
  }

 private:
  List<Int> dims_;
};

// A view of something that GE owns for as long as the callback runs.
template <typename T>
class View {
 public:
  View() = default;
  explicit View(const T &viewed) : viewed_(&viewed) {}

 protected:
  const T *viewed_ = nullptr;
};

struct StorageShape : View<gert::StorageShape> {
  using View::View;
  Shape GetOriginShape() const { return Shape(viewed_->GetOriginShape()); }
  Shape GetStorageShape() const { return Shape(viewed_->GetStorageShape()); }
};

struct TensorDesc : View<gert::CompileTimeTensorDesc> {
  using View::View;
  ge::DataType GetDataType() const { return viewed_->GetDataType(); }
  ge::Format GetOriginFormat() const { return viewed_->GetOriginFormat(); }
  ge::Format GetStorageFormat() const { return viewed_->GetStorageFormat(); }
};

struct AnchorInstanceInfo : View<gert::AnchorInstanceInfo> {
  using View::View;
  Int GetInstanceStart() const { return viewed_->GetInstanceStart(); }
  Int GetInstanceNum() const { return viewed_->GetInstanceNum(); }
};

struct ComputeNodeInfo : View<gert::ComputeNodeInfo> {
  using View::View;
  Str GetNodeName() const { return viewed_->GetNodeName(); }
  Str GetNodeType() const { return viewed_->GetNodeType(); }
  Int GetIrInputsNum() const { return viewed_->GetIrInputsNum(); }
  Int GetIrOutputsNum() const { return viewed_->GetIrOutputsNum(); }
  Int GetInputsNum() const { return viewed_->GetInputsNum(); }
  Int GetOutputsNum() const { return viewed_->GetOutputsNum(); }
  Optional<AnchorInstanceInfo> GetInputInstanceInfo(Int ir_index) const {
    return ViewOf<AnchorInstanceInfo>(viewed_->GetInputInstanceInfo(ToGeIndex(ir_index)));
  }
  Optional<AnchorInstanceInfo> GetOutputInstanceInfo(Int ir_index) const {
    return ViewOf<AnchorInstanceInfo>(viewed_->GetOutputInstanceInfo(ToGeIndex(ir_index)));
  }
};
