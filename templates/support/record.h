// ---- Objects of the user's classes ----

// A function or other object that the translation knows, so that nothing need be stored.
struct Known {};

// The base of a record that `==` compares by its fields, which have these types.
template <typename Record, typename... Types>
struct Compared {
  std::tuple<Types...> AsTuple() const {
    return static_cast<const Record *>(this)->template Fields<std::tuple<Types...>>();
  }
  friend bool operator==(const Record &a, const Record &b) { return a.AsTuple() == b.AsTuple(); }
  friend bool operator!=(const Record &a, const Record &b) { return !(a == b); }
};

// A record whose fields can change. Copies are the same object.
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

// A field that code sets after the object is made.
template <typename T>
struct Late {
  void operator=(const T &given) {
    value = given;
    is_set = true;
  }
  T value{};
  bool is_set = false;
};

// The field of a Ref as it is now, whatever happens to the object afterwards.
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

// Counts the calls of functions by themselves. Python would stop near 1000, at a depth that varies.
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

template <typename Call>
auto Deeper(Call call) -> decltype(call()) {
  const Depth depth;
  if (depth.IsTooGreat()) {
    Throw(kBeyondCpp, "functions call themselves over 200 deep");
  }
  return call();
}
