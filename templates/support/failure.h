// ---- Failures and None ----

// A Python exception class. `names` holds its name and those of its bases, each followed by a space.
struct ErrorClass {
  const char *names;
};
constexpr ErrorClass kException{"Exception "};
constexpr ErrorClass kGenTaskError{"GenTaskError Error Exception "};
constexpr ErrorClass kValueError{"ValueError Exception "};
constexpr ErrorClass kTypeError{"TypeError Exception "};
constexpr ErrorClass kAttributeError{"AttributeError Exception "};
constexpr ErrorClass kKeyError{"KeyError LookupError Exception "};
constexpr ErrorClass kIndexError{"IndexError LookupError Exception "};
constexpr ErrorClass kZeroDivisionError{"ZeroDivisionError ArithmeticError Exception "};
constexpr ErrorClass kOverflowError{"OverflowError ArithmeticError Exception "};
constexpr ErrorClass kRuntimeError{"RuntimeError Exception "};
constexpr ErrorClass kStopIteration{"StopIteration Exception "};
// Python would continue here, but the C++ cannot. No `except` catches this, so it cannot become a wrong result.
constexpr ErrorClass kBeyondCpp{""};

// A Python exception.
struct Failure {
  Place place;
  std::string reason;
  ge::graphStatus status;
  ErrorClass type;

  // Whether `except base` would catch it.
  bool Is(ErrorClass base) const {
    const std::string name(base.names, std::strchr(base.names, ' ') + 1);
    return (std::string(" ") + type.names).find(" " + name) != std::string::npos;
  }
};

[[noreturn]] inline void Throw(const std::string &reason, ge::graphStatus status = ge::GRAPH_FAILED) {
  throw Failure{CurrentPlace(), reason, status, kGenTaskError};
}

[[noreturn]] inline void Throw(ErrorClass type, const std::string &reason) {
  throw Failure{CurrentPlace(), reason, ge::GRAPH_FAILED, type};
}

inline void CheckStatus(ge::graphStatus status, const char *reason) {
  if (status != ge::GRAPH_SUCCESS) {
    Throw(reason, status);
  }
}

struct NoneType {
  bool operator==(NoneType) const { return true; }
};
constexpr NoneType None{};

// Python's `bool(value)`. Each type has its own overload.
inline bool Truthy(bool value) { return value; }

// A value of type T, or None.
template <typename T>
class Optional {
 public:
  Optional() : present_(false), value_() {}
  Optional(NoneType) : Optional() {}
  Optional(T value) : present_(true), value_(std::move(value)) {}
  // Lets a literal stand for an Optional<Int> or an Optional<Str>.
  template <typename Literal,
            typename = typename std::enable_if<(std::is_integral<Literal>::value || std::is_pointer<Literal>::value) &&
                                               std::is_convertible<Literal, T>::value>::type>
  Optional(Literal value) : present_(true), value_(value) {}

  bool HasValue() const { return present_; }
  // No check: the caller has already ruled out None.
  const T &operator*() const { return value_; }
  const T *operator->() const { return &value_; }
  T Value() const { return Value(kTypeError); }
  T Value(ErrorClass error) const {
    if (!present_) {
      Throw(error, "a value is None");
    }
    return value_;
  }
  // Python's `value or fallback`.
  T Or(const T &fallback) const { return present_ && Truthy(value_) ? value_ : fallback; }

  friend bool Truthy(const Optional &item) { return item.present_ && Truthy(item.value_); }
  friend bool operator==(const Optional &a, const Optional &b) {
    return a.present_ == b.present_ && (!a.present_ || a.value_ == b.value_);
  }
  friend bool operator!=(const Optional &a, const Optional &b) { return !(a == b); }

 private:
  bool present_;
  T value_;
};

// Returns a copy, because a reference into a temporary tuple could dangle.
template <size_t index, typename Tuple>
typename std::tuple_element<index, Tuple>::type Item(const Tuple &tuple) {
  return std::get<index>(tuple);
}
