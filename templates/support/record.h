// ---- Objects of the user's classes ----

// Stands for a function or another object that was known when this code was generated. It stores nothing.
struct Known {};

// The base of a struct that `==` compares field by field. `Types` are the types of its fields.
template <typename Record, typename... Types>
struct Compared {
  std::tuple<Types...> AsTuple() const {
    return static_cast<const Record *>(this)->template Fields<std::tuple<Types...>>();
  }
  friend bool operator==(const Record &a, const Record &b) { return a.AsTuple() == b.AsTuple(); }
  friend bool operator!=(const Record &a, const Record &b) { return !(a == b); }
};

// A reference to an object whose fields can change. A copy of a Ref refers to the same object.
template <typename Record>
class Ref {
 public:
  Ref() = default;
  explicit Ref(Record record) : record_(std::make_shared<Record>(std::move(record))) {}
  Record *operator->() const { return record_.get(); }

  friend bool Same(const Ref &a, const Ref &b) { return a.record_ == b.record_; }
  friend bool operator==(const Ref &a, const Ref &b) { return Equal(a.record_.get(), b.record_.get()); }
  friend bool operator!=(const Ref &a, const Ref &b) { return !(a == b); }

 private:
  static bool Equal(const void *a, const void *b) { return a == b; }
  template <typename... Types>
  static bool Equal(const Compared<Record, Types...> *a, const Compared<Record, Types...> *b) {
    return a->AsTuple() == b->AsTuple();
  }

  std::shared_ptr<Record> record_;
};

// A field that is assigned after the object is created. Reading it before that fails.
template <typename T>
struct Late {
  void operator=(const T &given) {
    value = given;
    is_set = true;
  }
  T value{};
  bool is_set = false;
};

// A copy of a field of a Ref. It keeps its value if the field is assigned later.
template <typename T>
T Read(const T &field) {
  return field;
}

template <typename T>
T Read(const Late<T> &field) {
  if (!field.is_set) {
    Throw(kAttributeError, "an attribute is read before it is set");
  }
  return field.value;
}

// Counts the depth of recursive calls. Python's own limit is near 1000 but varies, so this one is safely below it.
class Depth {
 public:
  Depth() { ++Count(); }
  ~Depth() { --Count(); }
  bool IsTooGreat() const { return Count() > 200; }

 private:
  static int &Count() {
    static thread_local int count = 0;
    return count;
  }
};

// Makes a recursive call, or fails if the recursion is too deep.
template <typename Call>
auto Recurse(Call call) -> decltype(call()) {
  const Depth depth;
  if (depth.IsTooGreat()) {
    Throw(kBeyondCpp, "functions call themselves over 200 deep");
  }
  return call();
}
