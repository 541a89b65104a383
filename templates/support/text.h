// ---- Text ----

// A Python str, stored as UTF-8. Lengths and positions count characters, not bytes.
class Str {
 public:
  Str() = default;
  Str(const char *text) : bytes_(text == nullptr ? "" : text) { Measure(0); }
  explicit Str(std::string bytes) : bytes_(std::move(bytes)) { Measure(0); }

  const std::string &Bytes() const { return bytes_; }
  const char *CStr() const { return bytes_.c_str(); }
  Int Len() const { return length_; }
  List<Str> Characters() const {
    List<Str> characters;
    for (size_t index = 0; index < length_; ++index) {
      characters.Append(Part(index, index + 1));
    }
    return characters;
  }
  Str operator[](Int index) const {
    if (index.Get() < -Wide(length_) || index >= length_) {
      Throw(kIndexError, "index " + index.Decimal() + " is out of range for " + Len().Decimal() + " characters");
    }
    return Part(Clamp(index, length_), Clamp(index, length_) + 1);
  }
  Str Slice(const Optional<Int> &start, const Optional<Int> &stop) const {
    return Part(start.HasValue() ? Clamp(*start, length_) : 0, stop.HasValue() ? Clamp(*stop, length_) : length_);
  }

  bool Contains(const Str &part) const { return bytes_.find(part.bytes_) != std::string::npos; }
  bool StartsWith(const Str &prefix) const { return bytes_.compare(0, prefix.bytes_.size(), prefix.bytes_) == 0; }
  bool EndsWith(const Str &suffix) const {
    const size_t size = suffix.bytes_.size();
    return size <= bytes_.size() && bytes_.compare(bytes_.size() - size, size, suffix.bytes_) == 0;
  }
  Int Find(const Str &part) const {
    const size_t offset = bytes_.find(part.bytes_);
    return offset == std::string::npos ? Int(-1) : Str(bytes_.substr(0, offset)).Len();
  }
  Int Count(const Str &part) const { return Pieces(part).Items().size() - 1; }

  Str Replace(const Str &part, const Str &replacement) const { return replacement.Join(Pieces(part)); }
  Str Repeat(Int times) const {
    return Str().Join((bytes_.empty() ? List<Str>() : List<Str>{*this}).Repeat(times));
  }
  List<Str> Split(const Str &separator) const {
    if (separator.bytes_.empty()) {
      Throw(kValueError, "the separator is empty");
    }
    return Pieces(separator);
  }
  Str Join(const List<Str> &parts) const {
    std::string all;
    for (size_t index = 0; index < parts.Items().size(); ++index) {
      all.append(index == 0 ? "" : CStr()).append(parts.Items()[index].bytes_);
    }
    return Str(std::move(all));
  }

  friend bool Truthy(const Str &text) { return !text.bytes_.empty(); }
  friend Str operator+(const Str &a, const Str &b) { return Str(a.bytes_ + b.bytes_); }
  friend void operator+=(Str &a, const Str &b) {
    const size_t end = a.bytes_.size();
    a.bytes_ += b.bytes_;
    a.Measure(end);
  }
  friend bool operator==(const Str &a, const Str &b) { return a.bytes_ == b.bytes_; }
  friend bool operator!=(const Str &a, const Str &b) { return a.bytes_ != b.bytes_; }
  friend bool operator<(const Str &a, const Str &b) { return a.bytes_ < b.bytes_; }
  friend bool operator<=(const Str &a, const Str &b) { return a.bytes_ <= b.bytes_; }
  friend bool operator>(const Str &a, const Str &b) { return a.bytes_ > b.bytes_; }
  friend bool operator>=(const Str &a, const Str &b) { return a.bytes_ >= b.bytes_; }

  static bool StartsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

 private:
  // Adds the characters from byte `first` onwards to the length.
  void Measure(size_t first) {
    static size_t last_identity = 0;
    for (size_t offset = first; offset < bytes_.size(); ++offset) {
      length_ += offset == 0 || StartsCharacter(bytes_[offset]) ? 1U : 0U;
    }
    identity_ = length_ == bytes_.size() ? 0 : __atomic_add_fetch(&last_identity, 1, __ATOMIC_RELAXED);
  }
  // The byte at which character `index` begins. Each thread caches these offsets for the last non-ASCII text.
  size_t Offset(size_t index) const {
    static thread_local size_t indexed = 0;
    static thread_local std::vector<size_t> starts;
    if (identity_ != 0 && identity_ != indexed) {
      starts.clear();
      for (size_t offset = 0; offset <= bytes_.size(); ++offset) {
        if (offset == 0 || StartsCharacter(bytes_[offset])) {
          starts.push_back(offset);
        }
      }
      indexed = identity_;
    }
    return identity_ == 0 ? index : starts[index];
  }
  Str Part(size_t first, size_t last) const {
    return first < last ? Str(bytes_.substr(Offset(first), Offset(last) - Offset(first))) : Str();
  }
  // The pieces between the occurrences of `part`. As in Python, empty text occurs before and after each character.
  List<Str> Pieces(const Str &part) const {
    if (part.bytes_.empty()) {
      return List<Str>{Str()} + Characters() + List<Str>{Str()};
    }
    List<Str> pieces;
    size_t start = 0;
    for (size_t end; (end = bytes_.find(part.bytes_, start)) != std::string::npos; start = end + part.bytes_.size()) {
      pieces.Append(Str(bytes_.substr(start, end - start)));
    }
    pieces.Append(Str(bytes_.substr(start)));
    return pieces;
  }

  std::string bytes_;
  size_t length_ = 0;
  size_t identity_ = 0;  // the key for the cache of Offset; 0 if each character is one byte
};

inline List<Str> Texts(std::initializer_list<const char *> literals) {
  List<Str> texts;
  for (const char *literal : literals) {
    texts.Append(literal);
  }
  return texts;
}

// Python's `str(value)`.
inline std::string Text(const char *text) { return text; }
inline std::string Text(const Str &text) { return text.Bytes(); }
inline std::string Text(Int number) { return number.Decimal(); }
inline std::string Text(int number) { return Text(Int(number)); }  // without this, a literal would become a bool
inline std::string Text(bool value) { return value ? "True" : "False"; }
template <typename T>
std::string Text(const Optional<T> &value) {
  return value.HasValue() ? Text(*value) : "None";
}

// Only for messages: unlike Python, it puts no quotes around the items that are text.
template <typename T>
std::string Text(const List<T> &items) {
  std::string all;
  for (size_t index = 0; index < items.Items().size(); ++index) {
    all += (index == 0 ? "" : ", ") + Text(T(items.Items()[index]));
  }
  return "[" + all + "]";
}

// An f-string.
template <typename... Parts>
Str Concat(const Parts &...parts) {
  std::string all;
  for (const std::string &part : {Text(parts)...}) {
    all += part;
  }
  return Str(std::move(all));
}

// `number` in the base that has these `digits`: "01" is binary. Zeros after the sign and `prefix` pad it to `width`.
inline Str Digits(Int number, const Str &digits, const Str &prefix, Int width) {
  const std::string head = (number < 0 ? "-" : "") + prefix.Bytes();
  const size_t base = digits.Bytes().size();
  std::string tail;
  uint64_t rest = number.Magnitude();
  do {
    tail.insert(tail.begin(), digits.Bytes()[rest % base]);
    rest /= base;
  } while (rest != 0 || Int(head.size() + tail.size()) < width);
  return Str(head + tail);
}

inline Int Ord(const Str &character) {
  if (character.Len() != 1) {
    Throw(kTypeError, "ord() needs one character");
  }
  const std::string &bytes = character.Bytes();
  uint32_t code = static_cast<uint8_t>(bytes[0]) & (bytes.size() == 1 ? 0x7F : 0x7F >> bytes.size());
  for (size_t index = 1; index < bytes.size(); ++index) {
    code = code << 6 | (bytes[index] & 0x3F);
  }
  return code;
}

inline Str Chr(Int code) {
  if (code <= 0 || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
    const bool is_value_error = (code < 0 || code > 0x10FFFF) && code >= INT32_MIN && code <= INT32_MAX;
    Throw(is_value_error ? kValueError : kBeyondCpp, "C text has no character " + code.Decimal());
  }
  const int rest = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  std::string bytes(1, static_cast<char>((rest == 0 ? 0 : 0xFF80 >> rest) | code.Magnitude() >> 6 * rest));
  for (int place = rest - 1; place >= 0; --place) {
    bytes += static_cast<char>(0x80 | (code.Magnitude() >> 6 * place & 0x3F));
  }
  return Str(std::move(bytes));
}

inline Str Quoted(const Optional<Str> &text) { return text.HasValue() ? Concat("'", *text, "'") : Str("None"); }

inline Int Atoi(const Optional<Str> &text) {
  return static_cast<int32_t>(std::strtoll(text.Or("").CStr(), nullptr, 10));
}

// As in ge.GenTaskError, a status that means success or is out of range becomes GRAPH_FAILED.
inline Failure MakeFailure(ErrorClass type, const Str &reason, Int status = ge::GRAPH_FAILED) {
  const bool fits = status > 0 && status <= ge::GRAPH_FAILED;
  return {CurrentPlace(), reason.Bytes(), fits ? static_cast<ge::graphStatus>(status.Get()) : ge::GRAPH_FAILED, type};
}

[[noreturn]] inline void Rethrow(const Failure &failure) { throw failure; }

[[noreturn]] inline void Fail(ErrorClass type, const Str &reason, Int status = ge::GRAPH_FAILED) {
  throw MakeFailure(type, reason, status);
}

[[noreturn]] inline void Fail(const Str &reason, Int status = ge::GRAPH_FAILED) {
  Fail(kGenTaskError, reason, status);
}

inline void FailBeyondCpp(const Str &reason) { Throw(kBeyondCpp, reason.Bytes()); }

inline Str ReasonOf(const Failure &failure) { return Str(failure.reason); }
inline Int StatusOf(const Failure &failure) { return failure.status; }

inline void LogDebug(const Str &text) {
  dlog_debug(OP, "%s", text.CStr());
}

inline void LogInfo(const Str &text) {
  dlog_info(OP, "%s", text.CStr());
}

inline void LogWarning(const Str &text) {
  dlog_warn(OP, "%s", text.CStr());
}

inline void LogError(const Str &text) {
  dlog_error(OP, "%s", text.CStr());
}
