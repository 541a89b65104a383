// Support for callbacks that gentask translated from Python. Generated: do not edit.
//
// The types here behave as Python's do. Int never wraps, indices are checked, and a copy of a
// List, Arg or Task is the same object under a second name. Whatever Python would raise on throws
// a Failure, which the entry points turn into a log line and a status.

#ifndef GENTASK_SUPPORT_H
#define GENTASK_SUPPORT_H

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/dlog_pub.h"
#include "exe_graph/runtime/exe_res_generation_context.h"
#include "graph/arg_desc_info.h"
#include "graph/kernel_launch_info.h"
#include "platform/platform_info.h"
#include "register/op_impl_registry.h"

// Python accepts a comparison that is always true, so its translation must compile.
#pragma GCC diagnostic ignored "-Wtautological-compare"

// A last parameter that takes the caller's line. Each operator maps its lines back to Python's.
#define GENTASK_LINE int line = __builtin_LINE()
#define GENTASK_UNUSED __attribute__((unused))

namespace gentask {
// Named after its content, so that operators from different gentask versions can share a library.
inline namespace support_31848391 {

constexpr size_t kMaxFormatCharacters = 65536;

inline const char *KindOfType(uint64_t task_type) {
  switch (task_type) {
    case 0:
      return "aicore";
    case 26:
      return "aicore_with_handle";
    case 14:
      return "hcom_record";
    case 15:
      return "hcom_wait";
    case 49:
      return "ccu";
    case 47:
      return "fusion";
    default:
      return nullptr;
  }
}

// ---- Failures and None ----

struct Failure {
  int line;
  std::string reason;
  ge::graphStatus status;
};

[[noreturn]] inline void Throw(int line, const std::string &reason, ge::graphStatus status = ge::GRAPH_FAILED) {
  throw Failure{line, reason, status};
}

inline void CheckStatus(ge::graphStatus status, const char *reason, GENTASK_LINE) {
  if (status != ge::GRAPH_SUCCESS) {
    Throw(line, reason, status);
  }
}

struct NoneType {
  bool operator==(NoneType) const { return true; }
};
constexpr NoneType None{};

inline bool Truthy(bool value) { return value; }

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
  // Only where the code has ruled out None.
  const T &operator*() const { return value_; }
  const T *operator->() const { return &value_; }
  T Value(GENTASK_LINE) const {
    if (!present_) {
      Throw(line, "a value is None");
    }
    return value_;
  }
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

// By value, so that an item of a temporary cannot dangle.
template <size_t index, typename Tuple>
typename std::tuple_element<index, Tuple>::type Item(const Tuple &tuple) {
  return std::get<index>(tuple);
}

// ---- Integers ----

__extension__ typedef __int128 Wide;

// Any value of int64_t or uint64_t. A result outside both fails.
class Int {
 public:
  constexpr Int() : value_(0) {}
  template <typename T,
            typename = typename std::enable_if<std::is_integral<T>::value && !std::is_same<T, bool>::value>::type>
  constexpr Int(T value) : value_(value) {}
  constexpr explicit Int(bool value) : value_(value ? 1 : 0) {}

  static Int Checked(Wide value, int line) {
    if (value < INT64_MIN || value > UINT64_MAX) {
      Throw(line, "an integer does not fit 64 bits");
    }
    Int result;
    result.value_ = value;
    return result;
  }

  constexpr Wide Get() const { return value_; }
  uint64_t Magnitude() const { return static_cast<uint64_t>(value_ < 0 ? -value_ : value_); }
  std::string Decimal() const { return (value_ < 0 ? "-" : "") + std::to_string(Magnitude()); }

  friend bool Truthy(Int a) { return a.value_ != 0; }
  friend bool operator==(Int a, Int b) { return a.value_ == b.value_; }
  friend bool operator!=(Int a, Int b) { return a.value_ != b.value_; }
  friend bool operator<(Int a, Int b) { return a.value_ < b.value_; }
  friend bool operator<=(Int a, Int b) { return a.value_ <= b.value_; }
  friend bool operator>(Int a, Int b) { return a.value_ > b.value_; }
  friend bool operator>=(Int a, Int b) { return a.value_ >= b.value_; }

 private:
  Wide value_;
};

// An Int with the line that it is used on, since an operator cannot take GENTASK_LINE itself.
struct Operand {
  Operand(Int number, GENTASK_LINE) : value(number.Get()), at(line) {}
  template <typename T, typename = typename std::enable_if<std::is_integral<T>::value>::type>
  Operand(T number, GENTASK_LINE) : value(number), at(line) {}
  Wide value;
  int at;
};

inline Int operator-(Operand a) { return Int::Checked(-a.value, a.at); }
inline Int operator~(Operand a) { return Int::Checked(~a.value, a.at); }
inline Int operator+(Operand a, Operand b) { return Int::Checked(a.value + b.value, a.at); }
inline Int operator-(Operand a, Operand b) { return Int::Checked(a.value - b.value, a.at); }
inline Int operator&(Operand a, Operand b) { return Int::Checked(a.value & b.value, a.at); }
inline Int operator|(Operand a, Operand b) { return Int::Checked(a.value | b.value, a.at); }
inline Int operator^(Operand a, Operand b) { return Int::Checked(a.value ^ b.value, a.at); }

inline void operator+=(Int &a, Operand b) { a = Int::Checked(a.Get() + b.value, b.at); }
inline void operator-=(Int &a, Operand b) { a = Int::Checked(a.Get() - b.value, b.at); }

inline Int Multiply(Wide a, Wide b, int line) {
  uint64_t size = 0;
  if (__builtin_mul_overflow(static_cast<uint64_t>(a < 0 ? -a : a), static_cast<uint64_t>(b < 0 ? -b : b), &size)) {
    Throw(line, "an integer does not fit 64 bits");
  }
  return Int::Checked((a < 0) != (b < 0) ? -Wide(size) : Wide(size), line);
}

inline Int operator*(Operand a, Operand b) { return Multiply(a.value, b.value, a.at); }

inline int ShiftCount(Operand count) {
  if (count.value < 0) {
    Throw(count.at, "negative shift count");
  }
  return count.value < 64 ? static_cast<int>(count.value) : 64;
}

inline Int operator>>(Operand a, Operand count) { return Int::Checked(a.value >> ShiftCount(count), a.at); }

inline Int operator<<(Operand a, Operand count) {
  const int bits = ShiftCount(count);
  const Int half = Multiply(a.value, Wide(1) << (bits / 2), a.at);  // in two steps, as 2^64 is no Int
  return Multiply(half.Get(), Wide(1) << (bits - bits / 2), a.at);
}

// The remainder takes the sign of the divisor.
inline Int FloorMod(Int a, Int b, GENTASK_LINE) {
  if (b == 0) {
    Throw(line, "division by zero");
  }
  const Wide rest = a.Get() % b.Get();
  return Int::Checked(rest != 0 && (rest < 0) != (b < 0) ? rest + b.Get() : rest, line);
}

inline Int FloorDiv(Int a, Int b, GENTASK_LINE) {
  const Wide rest = FloorMod(a, b, line).Get();
  return Int::Checked((a.Get() - rest) / b.Get(), line);
}

inline Int Power(Int base, int exponent, GENTASK_LINE) {
  Int result = 1;
  for (int step = 0; step < exponent; ++step) {
    result = Multiply(result.Get(), base.Get(), line);
  }
  return result;
}

inline Int Abs(Int value) { return value.Magnitude(); }
inline Int BitLength(Int value) { return value == 0 ? 0 : 64 - __builtin_clzll(value.Magnitude()); }

// The value for a field or parameter of `bits` bits, which C++ alone would cut to fit.
inline Wide Within(Int value, Wide lowest, int bits, const char *what, int line) {
  if (value.Get() < lowest || value.Get() >= lowest + (Wide(1) << bits)) {
    Throw(line, std::string(what) + " is " + value.Decimal() + ", which does not fit " + std::to_string(bits) +
                    (lowest < 0 ? " signed bits" : " unsigned bits"));
  }
  return value.Get();
}

inline uint64_t Unsigned(Int value, int bits, const char *what, GENTASK_LINE) {
  return static_cast<uint64_t>(Within(value, 0, bits, what, line));
}

inline int64_t Signed(Int value, int bits, const char *what, GENTASK_LINE) {
  return static_cast<int64_t>(Within(value, -(Wide(1) << (bits - 1)), bits, what, line));
}

// `field_bits` masks the padding, whose value C++ leaves open.
template <typename Record>
Int Pack(const Record &record, uint64_t field_bits = UINT64_MAX) {
  static_assert(sizeof(Record) == sizeof(uint64_t), "bit fields fill one word");
  uint64_t word = 0;
  std::memcpy(&word, &record, sizeof(word));
  return word & field_bits;
}

template <typename Record>
Record Unpack(Int word, GENTASK_LINE) {
  const uint64_t bits = Unsigned(word, 64, "the word", line);
  Record record;
  std::memcpy(static_cast<void *>(&record), &bits, sizeof(bits));
  return record;
}

// ---- Lists, dicts and loops ----

// A position for `insert` or a slice: from the end if negative, and never out of range.
inline size_t Clamp(Int index, size_t size) {
  const Wide position = index < 0 ? index.Get() + size : index.Get();
  return position < 0 ? 0 : position > size ? size : static_cast<size_t>(position);
}

// What std::shared_ptr does, for a fifth of its compile time. Threads share the constants.
template <typename T>
class Shared {
 public:
  Shared() = default;
  explicit Shared(T value) : box_(new Box{1, std::move(value)}) {}
  Shared(const Shared &other) noexcept : box_(other.box_) {
    if (box_ != nullptr) {
      __atomic_add_fetch(&box_->owners, 1, __ATOMIC_RELAXED);
    }
  }
  Shared &operator=(Shared other) noexcept {
    std::swap(box_, other.box_);
    return *this;
  }
  ~Shared() { Release(box_); }

  T *Get() const { return &box_->value; }
  T *operator->() const { return Get(); }

 private:
  struct Box {
    int owners;
    T value;
  };
  // Out of line, as GCC's use-after-free warning cannot follow the count.
  __attribute__((noinline)) static void Release(Box *box) {
    if (box != nullptr && __atomic_sub_fetch(&box->owners, 1, __ATOMIC_ACQ_REL) == 0) {
      delete box;
    }
  }
  Box *box_ = nullptr;
};

// A list, or a tuple or set whose items have one type. Copies share their items.
template <typename T>
class List {
 public:
  List() : items_(std::vector<T>()) {}
  List(std::initializer_list<T> items) : items_(std::vector<T>(items)) {}

  // It looks at the size on each step, as Python does, so the loop may change the list.
  struct Cursor {
    List list;
    size_t index;
    T operator*() const { return list.Items()[index]; }
    void operator++() { ++index; }
    bool operator!=(const Cursor &) const { return index < list.Items().size(); }
  };
  Cursor begin() const { return Cursor{*this, 0}; }
  Cursor end() const { return begin(); }

  std::vector<T> &Items() const { return *items_.Get(); }
  Int Len() const { return Items().size(); }
  T operator[](Operand index) const { return Items()[Position(index.value, index.at)]; }
  List Slice(const Optional<Int> &start, const Optional<Int> &stop) const {
    const std::pair<size_t, size_t> span = Span(start, stop);
    List part;
    for (size_t index = span.first; index < span.second; ++index) {
      part.Append(Items()[index]);
    }
    return part;
  }
  List Copy() const { return Slice(None, None); }
  List Unique() const {
    List distinct;
    for (const T item : *this) {
      if (!distinct.Contains(item)) {
        distinct.Append(item);
      }
    }
    return distinct;
  }
  List Repeat(Int times, GENTASK_LINE) const {
    List all;
    for (int64_t left = Signed(times, 64, "the count", line); left > 0 && !Items().empty(); --left) {
      all.Extend(*this);
    }
    return all;
  }
  // For `a, b = items`.
  List OfLength(size_t size, GENTASK_LINE) const {
    if (Items().size() != size) {
      Throw(line, "cannot unpack " + Len().Decimal() + " values into " + std::to_string(size));
    }
    return *this;
  }

  template <typename Key>
  Int Count(const Key &key) const {
    size_t count = 0;
    for (const T item : *this) {
      count += item == key ? 1 : 0;
    }
    return count;
  }
  template <typename Key>
  bool Contains(const Key &key) const {
    return Count(key) != 0;
  }
  template <typename Key>
  Int Index(const Key &key, GENTASK_LINE) const {
    for (size_t index = 0; index < Items().size(); ++index) {
      if (T(Items()[index]) == key) {
        return index;
      }
    }
    Throw(line, "the value is not there");
  }

  void Set(Int index, const T &item, GENTASK_LINE) const { Items()[Position(index.Get(), line)] = item; }
  void Append(const T &item) const { Items().push_back(item); }
  void Insert(Int index, T item, GENTASK_LINE) const {
    const size_t position = Clamp(Signed(index, 64, "the index", line), Items().size());
    Append(item);
    for (size_t later = Items().size() - 1; later > position; --later) {
      Items()[later] = Items()[later - 1];
    }
    Items()[position] = item;
  }
  void Extend(const List &other) const {
    for (size_t index = 0, count = other.Items().size(); index < count; ++index) {  // `other` may be this list
      Append(other.Items()[index]);
    }
  }
  void SetSlice(const Optional<Int> &start, const Optional<Int> &stop, const List &other) const {
    const List source = &other.Items() == &Items() ? Copy() : other;
    const std::pair<size_t, size_t> span = Span(start, stop);
    Items().erase(At(span.first), At(span.second));
    Items().insert(At(span.first), source.Items().begin(), source.Items().end());
  }
  T Pop(Int index = -1, GENTASK_LINE) const {
    const size_t position = Position(index.Get(), line);
    const T item = Items()[position];
    Items().erase(At(position));
    return item;
  }
  template <typename Key>
  void Remove(const Key &key, GENTASK_LINE) const {
    Pop(Index(key, line));
  }
  void Clear() const { Items().clear(); }
  void Reverse() const { std::reverse(Items().begin(), Items().end()); }
  void Sort() const { std::sort(Items().begin(), Items().end()); }

  friend bool Truthy(const List &list) { return !list.Items().empty(); }
  friend bool operator==(const List &a, const List &b) { return a.Items() == b.Items(); }
  friend bool operator!=(const List &a, const List &b) { return !(a == b); }
  friend List operator+(const List &a, const List &b) {
    List both;
    both.Extend(a);
    both.Extend(b);
    return both;
  }

 private:
  typename std::vector<T>::iterator At(size_t index) const { return Items().begin() + static_cast<ptrdiff_t>(index); }
  size_t Position(Wide index, int line) const {
    const Wide size = Items().size();
    if (index < -size || index >= size) {
      Throw(line, "index " + Int::Checked(index, line).Decimal() + " is out of range for " + Len().Decimal() + " items");
    }
    return static_cast<size_t>(index < 0 ? index + size : index);
  }
  std::pair<size_t, size_t> Span(const Optional<Int> &start, const Optional<Int> &stop) const {
    const size_t first = start.HasValue() ? Clamp(*start, Items().size()) : 0;
    return std::make_pair(first, std::max(first, Clamp(stop.HasValue() ? *stop : Len(), Items().size())));
  }

  Shared<std::vector<T>> items_;
};

// A dict that never changes. It keeps its order, and is small enough to search from the start.
template <typename Key, typename T>
class Dict {
 public:
  Dict() = default;
  Dict(std::initializer_list<std::pair<Key, T>> entries) {
    for (const std::pair<Key, T> &entry : entries) {
      Put(entry.first, entry.second);
    }
  }
  // Only while it is being made.
  void Put(const Key &key, const T &value) {
    if (keys_.Contains(key)) {
      values_.Set(keys_.Index(key), value);
    } else {
      keys_.Append(key);
      values_.Append(value);
    }
  }

  List<Key> Keys() const { return keys_; }
  List<T> Values() const { return values_; }
  template <typename Probe>
  T At(const Probe &key, GENTASK_LINE) const {
    return values_[keys_.Index(key, line)];
  }
  template <typename Probe, typename Result>
  Result Get(const Probe &key, const Result &fallback) const {
    return keys_.Contains(key) ? Result(At(key)) : fallback;
  }

  friend bool Truthy(const Dict &dict) { return Truthy(dict.keys_); }

 private:
  List<Key> keys_;
  List<T> values_;
};

template <typename Key, typename T>
Dict<Key, T> ToDict(const List<std::tuple<Key, T>> &entries) {
  Dict<Key, T> dict;
  for (const std::tuple<Key, T> &entry : entries.Items()) {
    dict.Put(std::get<0>(entry), std::get<1>(entry));
  }
  return dict;
}

// Items that are made one at a time, for a single loop.
template <typename T>
class Lazy {
 public:
  // `next` stores the next item, or returns false at the end.
  explicit Lazy(std::function<bool(T &)> next) : next_(std::move(next)) {}
  bool Next(T &item) const { return next_(item); }

  struct Cursor {
    const Lazy *source;
    T item;
    T operator*() const { return item; }
    void operator++() { source = source->Next(item) ? source : nullptr; }
    bool operator!=(const Cursor &) const { return source != nullptr; }
  };
  Cursor begin() const {
    Cursor cursor{this, T()};
    ++cursor;
    return cursor;
  }
  Cursor end() const { return Cursor{nullptr, T()}; }

 private:
  std::function<bool(T &)> next_;
};

inline Lazy<Int> Range(Int start, Int stop, Int step = 1, GENTASK_LINE) {
  if (step == 0) {
    Throw(line, "the step of a range is zero");
  }
  Wide next = start.Get();
  return Lazy<Int>([=](Int &item) mutable -> bool {
    if (step > 0 ? next >= stop.Get() : next <= stop.Get()) {
      return false;
    }
    item = Int::Checked(next, line);
    next += step.Get();
    return true;
  });
}

inline Lazy<Int> Range(Int stop) { return Range(0, stop); }

inline bool InRange(const Optional<Int> &value, Int start, Int stop) {
  return value.HasValue() && start <= *value && *value < stop;
}

template <typename T>
Lazy<T> Each(const Lazy<T> &items) {
  return items;
}

template <typename T>
Lazy<T> Each(const List<T> &list) {
  size_t next = 0;
  return Lazy<T>([=](T &item) mutable -> bool {
    if (next >= list.Items().size()) {
      return false;
    }
    item = list.Items()[next++];
    return true;
  });
}

template <typename T>
Lazy<T> Reversed(const List<T> &list) {
  size_t left = list.Items().size();
  return Lazy<T>([=](T &item) mutable -> bool {
    if (left == 0 || left > list.Items().size()) {
      return false;
    }
    item = list.Items()[--left];
    return true;
  });
}

template <template <typename> class As, typename A, template <typename> class Bs, typename B>
Lazy<std::tuple<A, B>> Zip(const As<A> &as, const Bs<B> &bs, bool strict = false, GENTASK_LINE) {
  const Lazy<A> first = Each(as);
  const Lazy<B> second = Each(bs);
  return Lazy<std::tuple<A, B>>([=](std::tuple<A, B> &pair) -> bool {
    const bool has_first = first.Next(std::get<0>(pair));
    const bool has_second = (has_first || strict) && second.Next(std::get<1>(pair));
    if (strict && has_first != has_second) {
      Throw(line, "the arguments of zip differ in length");
    }
    return has_first && has_second;
  });
}

template <template <typename> class Items, typename T>
Lazy<std::tuple<Int, T>> Enumerate(const Items<T> &items, Int start = 0, GENTASK_LINE) {
  const Lazy<T> source = Each(items);
  Wide next = start.Get();
  return Lazy<std::tuple<Int, T>>([=](std::tuple<Int, T> &pair) mutable -> bool {
    if (!source.Next(std::get<1>(pair))) {
      return false;
    }
    std::get<0>(pair) = Int::Checked(next++, line);
    return true;
  });
}

template <typename T>
List<T> ToList(const Lazy<T> &items) {
  List<T> list;
  for (const T item : items) {
    list.Append(item);
  }
  return list;
}

template <typename T>
List<T> Sorted(const List<T> &items, bool reverse = false) {
  const List<T> list = items.Copy();
  list.Sort();
  if (reverse) {
    list.Reverse();
  }
  return list;
}

template <typename T>
T Min(const List<T> &items, GENTASK_LINE) {
  return items[Operand(std::min_element(items.Items().begin(), items.Items().end()) - items.Items().begin(), line)];
}

template <typename T>
T Max(const List<T> &items, GENTASK_LINE) {
  return items[Operand(std::max_element(items.Items().begin(), items.Items().end()) - items.Items().begin(), line)];
}

inline Int Min(Int a, Int b) { return b < a ? b : a; }
inline Int Max(Int a, Int b) { return b > a ? b : a; }

inline Int Sum(const List<Int> &items, Int start = 0, GENTASK_LINE) {
  Wide total = start.Get();
  for (const Int item : items) {
    total += item.Get();
  }
  return Int::Checked(total, line);
}

// ---- Text ----

// UTF-8 text. Lengths and positions count characters, not bytes.
class Str {
 public:
  Str() = default;
  Str(const char *text) : bytes_(text == nullptr ? "" : text) {}
  explicit Str(std::string bytes) : bytes_(std::move(bytes)) {}

  const std::string &Bytes() const { return bytes_; }
  const char *CStr() const { return bytes_.c_str(); }
  Int Len() const { return std::count_if(bytes_.begin(), bytes_.end(), StartsCharacter); }
  List<Str> Characters() const {
    List<Str> characters;
    for (const char byte : bytes_) {
      if (StartsCharacter(byte) || !Truthy(characters)) {
        characters.Append(Str());
      }
      characters.Items().back().bytes_ += byte;
    }
    return characters;
  }
  Str operator[](Operand index) const { return Characters()[index]; }
  Str Slice(const Optional<Int> &start, const Optional<Int> &stop) const {
    const size_t first = start.HasValue() ? Offset(*start) : 0;
    const size_t last = stop.HasValue() ? Offset(*stop) : bytes_.size();
    return first < last ? Str(bytes_.substr(first, last - first)) : Str();
  }

  bool Contains(const Str &part) const { return bytes_.find(part.bytes_) != std::string::npos; }
  bool StartsWith(const Str &prefix) const { return bytes_.compare(0, prefix.bytes_.size(), prefix.bytes_) == 0; }
  bool EndsWith(const Str &suffix) const {
    const size_t size = suffix.bytes_.size();
    return size <= bytes_.size() && bytes_.compare(bytes_.size() - size, size, suffix.bytes_) == 0;
  }
  bool StartsWithAny(const List<Str> &prefixes) const { return HoldsForAny(&Str::StartsWith, prefixes); }
  bool EndsWithAny(const List<Str> &suffixes) const { return HoldsForAny(&Str::EndsWith, suffixes); }
  Int Find(const Str &part) const {
    const size_t offset = bytes_.find(part.bytes_);
    return offset == std::string::npos ? Int(-1) : Str(bytes_.substr(0, offset)).Len();
  }
  Int Count(const Str &part) const { return Pieces(part).Items().size() - 1; }

  Str RemovePrefix(const Str &prefix) const {
    return StartsWith(prefix) ? Str(bytes_.substr(prefix.bytes_.size())) : *this;
  }
  Str RemoveSuffix(const Str &suffix) const {
    return EndsWith(suffix) ? Str(bytes_.substr(0, bytes_.size() - suffix.bytes_.size())) : *this;
  }
  Str Replace(const Str &part, const Str &replacement) const { return replacement.Join(Pieces(part)); }
  Str Repeat(Int times, GENTASK_LINE) const {
    return Str().Join((bytes_.empty() ? List<Str>() : List<Str>{*this}).Repeat(times, line));
  }
  List<Str> Split(const Str &separator, GENTASK_LINE) const {
    if (separator.bytes_.empty()) {
      Throw(line, "the separator is empty");
    }
    return Pieces(separator);
  }
  Str Join(const List<Str> &parts) const {
    Str all;
    for (size_t index = 0; index < parts.Items().size(); ++index) {
      all.bytes_.append(index == 0 ? "" : CStr()).append(parts.Items()[index].bytes_);
    }
    return all;
  }

  friend bool Truthy(const Str &text) { return !text.bytes_.empty(); }
  friend Str operator+(const Str &a, const Str &b) { return Str(a.bytes_ + b.bytes_); }
  friend void operator+=(Str &a, const Str &b) { a.bytes_ += b.bytes_; }
  friend bool operator==(const Str &a, const Str &b) { return a.bytes_ == b.bytes_; }
  friend bool operator!=(const Str &a, const Str &b) { return a.bytes_ != b.bytes_; }
  friend bool operator<(const Str &a, const Str &b) { return a.bytes_ < b.bytes_; }
  friend bool operator<=(const Str &a, const Str &b) { return a.bytes_ <= b.bytes_; }
  friend bool operator>(const Str &a, const Str &b) { return a.bytes_ > b.bytes_; }
  friend bool operator>=(const Str &a, const Str &b) { return a.bytes_ >= b.bytes_; }

  static bool StartsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

 private:
  // The byte at which a slice with this bound begins or ends.
  size_t Offset(Int bound) const {
    size_t offset = 0;
    for (size_t left = Clamp(bound, bound < 0 ? Len().Magnitude() : bytes_.size()); left > 0; --left) {
      while (offset < bytes_.size() && !StartsCharacter(bytes_[++offset])) {
      }
    }
    return offset;
  }
  bool HoldsForAny(bool (Str::*test)(const Str &) const, const List<Str> &parts) const {
    for (const Str &part : parts.Items()) {
      if ((this->*test)(part)) {
        return true;
      }
    }
    return false;
  }
  // What lies between the occurrences of `part`. Empty text occurs around every character.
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
};

inline std::string Text(const char *text) { return text; }
inline std::string Text(const Str &text) { return text.Bytes(); }
inline std::string Text(Int number) { return number.Decimal(); }
inline std::string Text(int number) { return Text(Int(number)); }  // or a literal would count as a bool
inline std::string Text(bool value) { return value ? "True" : "False"; }
template <typename T>
std::string Text(const Optional<T> &value) {
  return value.HasValue() ? Text(*value) : "None";
}

// Only for messages, as it leaves out the quotes that Python puts round text.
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

// `digits` spells the base: "01" is binary. Zeros after the sign and `prefix` pad to `width`.
inline Str Digits(Int number, const Str &digits, const Str &prefix, size_t width) {
  const std::string head = (number < 0 ? "-" : "") + prefix.Bytes();
  const size_t base = digits.Bytes().size();
  std::string tail;
  for (uint64_t rest = number.Magnitude(); rest != 0 || tail.empty() || head.size() + tail.size() < width; rest /= base) {
    tail.insert(tail.begin(), digits.Bytes()[rest % base]);
  }
  return Str(head + tail);
}

inline Str Quoted(const Optional<Str> &text) { return text.HasValue() ? Concat("'", *text, "'") : Str("None"); }

inline Int Atoi(const Optional<Str> &text) { return static_cast<int32_t>(std::strtoll(text.Or("").CStr(), nullptr, 10)); }

[[noreturn]] inline void Fail(const Str &reason, ge::graphStatus status = ge::GRAPH_FAILED, GENTASK_LINE) {
  Throw(line, reason.Bytes(), status);
}

inline void LogDebug(const Str &text) { dlog_debug(OP, "%s", text.CStr()); }
inline void LogInfo(const Str &text) { dlog_info(OP, "%s", text.CStr()); }
inline void LogWarning(const Str &text) { dlog_warn(OP, "%s", text.CStr()); }
inline void LogError(const Str &text) { dlog_error(OP, "%s", text.CStr()); }

// ---- Arguments ----

// A shared ge::ArgDescInfo.
class Arg {
 public:
  Arg() = default;
  explicit Arg(ge::ArgDescType type, Int ir_index = -1, bool is_folded = false, GENTASK_LINE)
      : Arg(ge::ArgDescInfo(type, IrIndex(ir_index, line), is_folded)) {
    prints_nothing_ = type == ge::ArgDescType::kEnd;
  }
  static Arg CreateCustomValue(Int value, GENTASK_LINE) {
    return Arg(ge::ArgDescInfo::CreateCustomValue(Unsigned(value, 64, "the custom value", line)));
  }
  static Arg CreateHiddenInput(ge::HiddenInputSubType type) { return Arg(ge::ArgDescInfo::CreateHiddenInput(type)); }

  ge::ArgDescType GetType() const { return info_->GetType(); }
  Int GetIrIndex() const { return info_->GetIrIndex(); }
  bool IsFolded() const { return info_->IsFolded(); }
  Int GetCustomValue() const { return info_->GetCustomValue(); }
  ge::HiddenInputSubType GetHiddenInputSubType() const { return info_->GetHiddenInputSubType(); }

  void SetIrIndex(Int ir_index, GENTASK_LINE) const { info_->SetIrIndex(IrIndex(ir_index, line)); }
  void SetFolded(bool is_folded) const { info_->SetFolded(is_folded); }
  void SetCustomValue(Int value, GENTASK_LINE) const {
    CheckStatus(info_->SetCustomValue(Unsigned(value, 64, "the custom value", line)),
                "only a custom value takes a value", line);
  }
  void SetHiddenInputSubType(ge::HiddenInputSubType type, GENTASK_LINE) const {
    CheckStatus(info_->SetHiddenInputSubType(type), "only a hidden input has a sub-type", line);
  }

  friend bool operator==(const Arg &a, const Arg &b) { return a.info_.Get() == b.info_.Get(); }
  friend bool operator!=(const Arg &a, const Arg &b) { return !(a == b); }

 private:
  friend class ArgsFormatSerializer;
  explicit Arg(ge::ArgDescInfo info) : info_(std::move(info)) {}
  static int32_t IrIndex(Int index, int line) { return static_cast<int32_t>(Signed(index, 32, "the IR index", line)); }

  Shared<ge::ArgDescInfo> info_;
  bool prints_nothing_ = false;  // GE cannot tell this kEnd from one that stands for a token
};

// GE's serializer, made to keep what it would lose or else to fail.
class ArgsFormatSerializer {
 public:
  static List<Arg> Deserialize(const Optional<Str> &args_format, GENTASK_LINE) {
    const Str text = args_format.Value(line);
    if (text.Bytes().size() > kMaxFormatCharacters && text.Len() > kMaxFormatCharacters) {
      Throw(line, "the args format is too long");
    }
    std::vector<ge::ArgDescInfo> infos = ge::ArgsFormatSerializer::Deserialize(text.CStr());
    if (infos.empty() && Truthy(text)) {
      Throw(line, "GE refuses the args format " + text.Bytes());
    }
    List<Arg> args;
    args.Items().reserve(infos.size() + kRoomForContexts);
    Numbers next;
    const char *brace = text.CStr();
    for (ge::ArgDescInfo &info : infos) {
      if (!Restore(brace + 1, info, next)) {
        Throw(line, "serializing would change the args format " + text.Bytes());
      }
      args.Append(Arg(std::move(info)));
      brace = std::strchr(brace, '}') + 1;
    }
    return args;
  }

  static Str Serialize(const List<Arg> &args, GENTASK_LINE) {
    std::vector<ge::ArgDescInfo> infos;
    infos.reserve(args.Items().size());
    for (const Arg &arg : args.Items()) {
      if (arg.prints_nothing_) {
        Throw(line, "an argument of type END cannot be serialized");
      }
      if (arg.GetType() == ge::ArgDescType::kHiddenInput && arg.GetHiddenInputSubType() != ge::HiddenInputSubType::kHcom) {
        Throw(line, "a hidden input needs the sub-type HCOM");
      }
      infos.push_back(*arg.info_.Get());
    }
    return ge::ArgsFormatSerializer::Serialize(infos).GetString();
  }

 private:
  static constexpr size_t kRoomForContexts = 3;
  // What Serialize will number the next token of each kind.
  struct Numbers {
    int32_t hidden = 0;
    int32_t input = 0;
    int32_t output = 0;
  };

  template <size_t size>
  static bool Skip(const char *&token, const char (&keyword)[size]) {
    const bool found = *token == *keyword && std::strncmp(token, keyword, size - 1) == 0;
    token += found ? size - 1 : 0;
    return found;
  }
  static int32_t Number(const char *digits) {
    return *digits == '*' ? -1 : static_cast<int32_t>(std::strtoll(digits, nullptr, 10));
  }

  // Puts back the index that GE dropped from a token that it accepted. False if nothing can.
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

// ---- What a callback reads from its node ----

// What the generated code knows about its operator.
struct Definition {
  struct Attr {
    const char *name;
    const char *type;
  };
  // The C++ from `line` on comes from `python_line`, up to the next such mark.
  struct Mark {
    int line;
    int python_line;
  };
  struct PythonFile {
    const char *name;
    std::initializer_list<Mark> marks;
  };
  std::initializer_list<const char *> inputs;
  std::initializer_list<const char *> outputs;
  std::initializer_list<Attr> attrs;
  List<Str> groups;
  std::initializer_list<const char *> other_attrs;  // read by name, but not in the IR
  std::initializer_list<const char *> variables;    // of the environment
  std::initializer_list<PythonFile> lines;          // for failure messages
};

template <typename View, typename T>
Optional<View> ViewOf(const T *pointer) {
  return pointer == nullptr ? Optional<View>() : Optional<View>(View(*pointer));
}

// GE answers an index that is out of range with null. This one is, without any sum on it wrapping.
inline size_t Position(Int index) { return index < 0 || index > INT32_MAX ? INT32_MAX : index.Magnitude(); }

template <typename T>
List<Int> ToInts(const T *numbers, size_t count) {
  List<Int> list;
  for (size_t index = 0; index < count; ++index) {
    list.Append(numbers[index]);
  }
  return list;
}

inline List<Int> RowOf(const gert::ContinuousVectorVector &lists, size_t row) {
  return ToInts(static_cast<const int64_t *>(lists.Get(row)->GetData()), lists.Get(row)->GetSize());
}

inline std::vector<int64_t> ToInt64s(const List<Int> &numbers, const char *what, int line) {
  std::vector<int64_t> all;
  for (const Int &number : numbers.Items()) {
    all.push_back(Signed(number, 64, what, line));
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
  Int GetDim(Int index, GENTASK_LINE) const { return dims_[Operand(Position(index), line)]; }
  Int GetShapeSize(GENTASK_LINE) const {
    Int size = dims_.Contains(Int(0)) ? 0 : 1;
    for (const Int &dim : dims_.Items()) {
      size = Multiply(size.Get(), dim.Get(), line);
    }
    return Signed(size, 64, "the shape's size", line);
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
    return ViewOf<AnchorInstanceInfo>(viewed_->GetInputInstanceInfo(Position(ir_index)));
  }
  Optional<AnchorInstanceInfo> GetOutputInstanceInfo(Int ir_index) const {
    return ViewOf<AnchorInstanceInfo>(viewed_->GetOutputInstanceInfo(Position(ir_index)));
  }
};

// GE checks no type here, so the operator's definition does.
class RuntimeAttrs {
 public:
  RuntimeAttrs() = default;
  RuntimeAttrs(const gert::RuntimeAttrs *attrs, const Definition *definition) : attrs_(attrs), definition_(definition) {}

  Int GetAttrNum() const { return attrs_ == nullptr ? 0 : std::min(attrs_->GetAttrNum(), definition_->attrs.size()); }
  Optional<Int> GetInt(Int index, GENTASK_LINE) const {
    return Has(index, "Int", line) ? ViewOf<Int>(attrs_->GetInt(Position(index))) : None;
  }
  Optional<bool> GetBool(Int index, GENTASK_LINE) const {
    return Has(index, "Bool", line) ? ViewOf<bool>(attrs_->GetBool(Position(index))) : None;
  }
  Optional<Str> GetStr(Int index, GENTASK_LINE) const {
    return Has(index, "String", line) ? Optional<Str>(attrs_->GetStr(Position(index))) : None;
  }
  Optional<List<Int>> GetListInt(Int index, GENTASK_LINE) const {
    const auto *list = Has(index, "ListInt", line) ? attrs_->GetListInt(Position(index)) : nullptr;
    return list == nullptr ? None : Optional<List<Int>>(ToInts(list->GetData(), list->GetSize()));
  }
  Optional<List<List<Int>>> GetListListInt(Int index, GENTASK_LINE) const {
    const auto *lists = Has(index, "ListListInt", line) ? attrs_->GetListListInt(Position(index)) : nullptr;
    if (lists == nullptr) {
      return None;
    }
    List<List<Int>> rows;
    for (size_t row = 0; row < lists->GetSize(); ++row) {
      rows.Append(RowOf(*lists, row));
    }
    return rows;
  }

 private:
  bool Has(Int index, const char *type, int line) const {
    if (!InRange(index, 0, GetAttrNum())) {
      return false;
    }
    const Definition::Attr &attr = definition_->attrs.begin()[Position(index)];
    if (std::strcmp(attr.type, type) != 0) {
      Throw(line, Concat("attribute ", index, " is '", attr.name, "' of type ", attr.type, ", not ", type).Bytes());
    }
    return true;
  }

  const gert::RuntimeAttrs *attrs_ = nullptr;
  const Definition *definition_ = nullptr;
};

// ---- The context ----

class StreamInfo {
 public:
  explicit StreamInfo(Str name = Str(), Str reuse_key = Str()) : name_(std::move(name)), reuse_key_(std::move(reuse_key)) {}
  StreamInfo(Str name, Str reuse_key, const List<Int> &indices, bool required = true, bool is_valid = false,
             Int stream_id = -1, GENTASK_LINE)
      : StreamInfo(std::move(name), std::move(reuse_key)) {
    SetDependValueInputIndices(indices, line);
    required_ = required;
    is_valid_ = is_valid;
    stream_id_ = Signed(stream_id, 64, "the stream id", line);
  }
  explicit StreamInfo(const gert::StreamInfo &info)
      : name_(info.name.GetString()), reuse_key_(info.reuse_key.GetString()), indices_(info.depend_value_input_indices),
        required_(info.required), is_valid_(info.is_valid), stream_id_(info.stream_id) {}
  gert::StreamInfo Request() const {
    gert::StreamInfo info;
    info.name = name_.CStr();
    info.reuse_key = reuse_key_.CStr();
    info.depend_value_input_indices = indices_;
    info.required = required_;
    return info;
  }

  Str GetName() const { return name_; }
  Str GetReuseKey() const { return reuse_key_; }
  List<Int> GetDependValueInputIndices() const { return ToInts(indices_.data(), indices_.size()); }
  bool GetRequired() const { return required_; }
  bool IsValid() const { return is_valid_; }
  Int GetStreamId() const { return stream_id_; }

  void SetName(const Str &name) { name_ = name; }
  void SetReuseKey(const Str &reuse_key) { reuse_key_ = reuse_key; }
  void SetDependValueInputIndices(const List<Int> &indices, GENTASK_LINE) {
    indices_ = ToInt64s(indices, "an input index", line);
  }
  void SetRequired(bool required) { required_ = required; }

 private:
  Str name_;
  Str reuse_key_;
  std::vector<int64_t> indices_;
  bool required_ = true;
  bool is_valid_ = false;
  int64_t stream_id_ = -1;
};

class SyncResInfo {
 public:
  SyncResInfo() : info_() {}
  explicit SyncResInfo(gert::SyncResType type, const Str &name = Str(), const Str &reuse_key = Str(),
                       bool required = true, bool is_valid = false, Int sync_res_id = -1, GENTASK_LINE) {
    SetType(type);
    SetName(name);
    SetReuseKey(reuse_key);
    SetRequired(required);
    info_.is_valid = is_valid;
    info_.sync_res_id = static_cast<int32_t>(Signed(sync_res_id, 32, "the resource id", line));
  }
  explicit SyncResInfo(const gert::SyncResInfo &info) : info_(info) {}
  gert::SyncResInfo Request() const { return info_; }

  gert::SyncResType GetType() const { return info_.type; }
  Str GetName() const { return info_.name.GetString(); }
  Str GetReuseKey() const { return info_.reuse_key.GetString(); }
  bool GetRequired() const { return info_.required; }
  bool IsValid() const { return info_.is_valid; }
  Int GetSyncResId() const { return info_.sync_res_id; }

  void SetType(gert::SyncResType type) { info_.type = type; }
  void SetName(const Str &name) { info_.name = name.CStr(); }
  void SetReuseKey(const Str &reuse_key) { info_.reuse_key = reuse_key.CStr(); }
  void SetRequired(bool required) { info_.required = required; }

 private:
  gert::SyncResInfo info_;
};

inline std::vector<std::string> ToStrings(const List<Str> &texts) {
  std::vector<std::string> all;
  for (const Str &text : texts.Items()) {
    all.push_back(text.Bytes());
  }
  return all;
}

class Context {
 public:
  Context() = default;
  Context(const gert::ExeResGenerationContext *context, const Definition &definition)
      : context_(context), definition_(&definition) {}
  const gert::ExeResGenerationContext *Get() const { return context_; }

  Str GetNodeName() const { return context_->GetNodeName(); }
  Str GetNodeType() const { return context_->GetNodeType(); }
  Int GetOpId() const { return context_->GetOpId(); }
  Int GetStreamId() const { return context_->GetStreamId(); }
  gert::ExecuteMode GetExecuteMode() const { return context_->GetExecuteMode(); }
  List<Str> GetGroups() const { return definition_->groups; }

  Str GetSocVersion(GENTASK_LINE) const { return Str(Platform(line).options.GetSocVersion()); }
  Str GetShortSocVersion(GENTASK_LINE) const { return Platform(line).Version("Short_SoC_version", line); }
  Str GetNpuArch(GENTASK_LINE) const { return Platform(line).Version("NpuArch", line); }
  Optional<Str> Getenv(const Str &name) const {
    // The C library would read "A=B" as a variable A whose value starts with "B=".
    const char *value = name.Contains("=") ? nullptr : std::getenv(name.CStr());
    return value == nullptr ? None : Optional<Str>(value);
  }

  List<StreamInfo> GetAttachedStreamInfos() const { return Answers<StreamInfo>(context_->GetAttachedStreamInfos()); }
  void SetAttachedStreamInfos(const List<StreamInfo> &infos, GENTASK_LINE) const {
    std::vector<gert::StreamInfo> requests = Requests<gert::StreamInfo>(infos);
    CheckStatus(context_->SetAttachedStreamInfos(requests), "GE needs at least one stream, and a name for each", line);
  }
  List<SyncResInfo> GetSyncResInfos() const { return Answers<SyncResInfo>(context_->GetSyncResInfos()); }
  void SetSyncResInfos(const List<SyncResInfo> &infos, GENTASK_LINE) const {
    std::vector<gert::SyncResInfo> requests = Requests<gert::SyncResInfo>(infos);
    CheckStatus(context_->SetSyncResInfos(requests), "GE needs at least one resource, and a name for each", line);
  }
  List<Int> GetWorkspaceBytes() const {
    const std::vector<int64_t> sizes = context_->GetWorkspaceBytes();
    return ToInts(sizes.data(), sizes.size());
  }
  void SetWorkspaceBytes(const List<Int> &sizes, GENTASK_LINE) const {
    if (Truthy(sizes) && Min(sizes) < -1) {
      Throw(line, "a workspace size is negative");
    }
    context_->SetWorkspaceBytes(ToInt64s(sizes, "a workspace size", line));
  }

  RuntimeAttrs GetAttrs() const { return RuntimeAttrs(context_->GetAttrs(), definition_); }
  Optional<Str> GetStrAttrVal(const Str &name) const {
    ge::AscendString value;
    return context_->GetStrAttrVal(name.CStr(), value) ? Optional<Str>(value.GetString()) : None;
  }
  Optional<Int> GetIntAttrVal(const Str &name) const {
    int64_t value = 0;
    return context_->GetIntAttrVal(name.CStr(), value) ? Optional<Int>(value) : None;
  }
  void SetStrAttrVal(const Str &name, const Str &value, GENTASK_LINE) const {
    CheckSet(context_->SetStrAttrVal(name.CStr(), value.CStr()), name, line);
  }
  void SetIntAttrVal(const Str &name, Int value, GENTASK_LINE) const {
    CheckSet(context_->SetIntAttrVal(name.CStr(), Signed(value, 64, "the attribute's value", line)), name, line);
  }
  void SetListStr(const Str &name, const List<Str> &values, GENTASK_LINE) const {
    CheckSet(context_->SetListStr(name.Bytes(), ToStrings(values)) == ge::GRAPH_SUCCESS, name, line);
  }

  ComputeNodeInfo GetComputeNodeInfo(GENTASK_LINE) const {
    return ViewOf<ComputeNodeInfo>(context_->GetComputeNodeInfo()).Value(line);
  }
  Int GetComputeNodeInputNum() const { return context_->GetComputeNodeInputNum(); }
  Int GetComputeNodeOutputNum() const { return context_->GetComputeNodeOutputNum(); }
  Optional<AnchorInstanceInfo> GetIrInputInstanceInfo(Int ir_index) const {
    return ViewOf<AnchorInstanceInfo>(context_->GetIrInputInstanceInfo(Position(ir_index)));
  }
  Optional<AnchorInstanceInfo> GetIrOutputInstanceInfo(Int ir_index) const {
    return ViewOf<AnchorInstanceInfo>(context_->GetIrOutputInstanceInfo(Position(ir_index)));
  }
  bool IsConstInput(const Str &name) const { return context_->IsConstInput(name.CStr()); }
  Optional<StorageShape> GetInputShape(Int index) const {
    return ViewOf<StorageShape>(context_->GetInputShape(static_cast<int64_t>(Position(index))));
  }
  Optional<StorageShape> GetOutputShape(Int index) const {
    return ViewOf<StorageShape>(context_->GetOutputShape(static_cast<int64_t>(Position(index))));
  }
  Optional<TensorDesc> GetInputDesc(Int index) const { return ViewOf<TensorDesc>(context_->GetInputDesc(Position(index))); }
  Optional<TensorDesc> GetOutputDesc(Int index) const {
    return ViewOf<TensorDesc>(context_->GetOutputDesc(Position(index)));
  }
  Optional<TensorDesc> GetRequiredInputDesc(Int ir_index) const { return GetDynamicInputDesc(ir_index, 0); }
  Optional<TensorDesc> GetOptionalInputDesc(Int ir_index) const { return GetDynamicInputDesc(ir_index, 0); }
  Optional<TensorDesc> GetDynamicInputDesc(Int ir_index, Int relative_index) const {
    return ViewOf<TensorDesc>(context_->GetDynamicInputDesc(Position(ir_index), Position(relative_index)));
  }

 private:
  struct Platform {
    explicit Platform(int line) {
      if (fe::PlatformInfoManager::Instance().GetPlatformInfoWithOutSocVersion(infos, options) != 0) {
        Throw(line, "the platform cannot be read");
      }
    }
    Str Version(const char *key, int line) {
      std::string value;
      if (!infos.GetPlatformResWithLock("version", key, value)) {
        Throw(line, std::string("the platform has no ") + key);
      }
      return Str(std::move(value));
    }
    fe::PlatFormInfos infos;
    fe::OptionalInfos options;
  };

  template <typename Ours, typename Theirs>
  static List<Ours> Answers(const std::vector<Theirs> &infos) {
    List<Ours> list;
    for (const Theirs &info : infos) {
      list.Append(Ours(info));
    }
    return list;
  }
  template <typename Theirs, typename Ours>
  static std::vector<Theirs> Requests(const List<Ours> &infos) {
    std::vector<Theirs> requests;
    for (const Ours &info : infos.Items()) {
      requests.push_back(info.Request());
    }
    return requests;
  }
  static void CheckSet(bool done, const Str &name, int line) {
    if (!done) {
      Throw(line, "GE cannot set the attribute " + name.Bytes());
    }
  }

  const gert::ExeResGenerationContext *context_ = nullptr;
  const Definition *definition_ = nullptr;
};

// ---- Tasks ----

typedef std::vector<uint8_t> TaskBytes;

// One field of a serialized message. GE has no getter for a task's type, so it is read here.
struct WireField {
  const uint8_t *begin;
  const uint8_t *end;
  uint64_t number;

  WireField operator[](uint64_t wanted) const {
    WireField found{nullptr, nullptr, 0};
    for (const uint8_t *at = begin; at != end;) {
      const uint64_t tag = Varint(at);
      const uint64_t wire_type = tag & 7;
      const uint64_t value = wire_type == 0 || wire_type == 2 ? Varint(at) : 0;
      const uint64_t size = wire_type == 2 ? value : wire_type == 1 ? 8 : wire_type == 5 ? 4 : 0;
      const uint8_t *next = at + std::min<uint64_t>(size, static_cast<uint64_t>(end - at));
      found = tag >> 3 == wanted ? WireField{at, next, value} : found;
      at = next;
    }
    return found;
  }
  uint64_t Varint(const uint8_t *&at) const {
    uint64_t value = 0;
    for (unsigned shift = 0; at != end && shift < 64; shift += 7) {
      value |= static_cast<uint64_t>(*at & 0x7F) << shift;
      if ((*at++ & 0x80) == 0) {
        break;
      }
    }
    return value;
  }
};

// A shared ge::KernelLaunchInfo. An incoming one is loaded only once the callback looks at it.
class Task {
 public:
  Task() = default;
  Task(Context context, TaskBytes bytes) : state_(State{context, nullptr, std::move(bytes), nullptr}) {}

  static Task LoadFromData(Context context, const TaskBytes &bytes, GENTASK_LINE) {
    const Task task(context, bytes);
    task.Info(line);
    return task;
  }
  static Task CreateAicpuKfcTask(Context context, const Str &so_name, const Str &kernel_name) {
    return Task(context, "aicpu_kfc",
                ge::KernelLaunchInfo::CreateAicpuKfcTask(context.Get(), so_name.CStr(), kernel_name.CStr()));
  }
  static Task CreateHcomRecordTask(Context context, const Str &group_name = "group") {
    return Task(context, "hcom_record", ge::KernelLaunchInfo::CreateHcomRecordTask(context.Get(), group_name.CStr()));
  }
  static Task CreateHcomWaitTask(Context context, const Str &group_name = "group") {
    return Task(context, "hcom_wait", ge::KernelLaunchInfo::CreateHcomWaitTask(context.Get(), group_name.CStr()));
  }
  // These two are templates so that the header also compiles with CANN 8.5.0, which lacks them.
  template <typename Ge = ge::KernelLaunchInfo>
  static Task CreateCcuTask(Context context, const List<Str> &groups) {
    return Task(context, "ccu", Ge::CreateCcuTask(context.Get(), ToStrings(groups)));
  }
  template <typename Ge = ge::KernelLaunchInfo>
  static Task CreateFusionTask(Context context, const List<Task> &sub_tasks, GENTASK_LINE) {
    std::vector<Ge> infos;
    infos.reserve(sub_tasks.Items().size());
    for (const Task &task : sub_tasks.Items()) {
      if (!task.CanBeFused()) {
        Throw(line, "a task of kind " + task.GetKind().Bytes() + " cannot be fused");
      }
      infos.push_back(task.Info(line));
    }
    return Task(context, "fusion", Ge::CreateFusionTask(context.Get(), infos));
  }

  Str GetKind() const {
    if (state_->kind != nullptr) {
      return state_->kind;
    }
    const uint64_t type = Wire()[kTypeField].number;
    const bool is_server = type == 0 && Wire()[kKernelField][1][1].number == kKfcKernelType;
    return is_server ? Str("aicpu_kfc") : KindOfType(type) ? Str(KindOfType(type)) : Concat("type_", Int(type));
  }
  Int GetStreamId(GENTASK_LINE) const { return Info(line).GetStreamId(); }
  Int GetBlockDim(GENTASK_LINE) const { return Info(line).GetBlockDim(); }
  Optional<Str> GetArgsFormat(GENTASK_LINE) const {
    const char *text = Info(line).GetArgsFormat();
    return text == nullptr ? None : Optional<Str>(text);
  }
  Str GetSoName(GENTASK_LINE) const { return Info(line).GetSoName(); }
  Str GetKernelName(GENTASK_LINE) const { return Info(line).GetKernelName(); }

  void SetStreamId(Int stream_id, GENTASK_LINE) const {
    Info(line).SetStreamId(static_cast<uint32_t>(Unsigned(stream_id, 32, "the stream id", line)));
  }
  void SetBlockDim(Int block_dim, GENTASK_LINE) const {
    CheckStatus(Info(line).SetBlockDim(static_cast<uint32_t>(Unsigned(block_dim, 32, "the block dim", line))),
                "this kind of task has no block dim", line);
  }
  void SetArgsFormat(const Optional<Str> &text, GENTASK_LINE) const {
    CheckStatus(Info(line).SetArgsFormat(text.HasValue() ? (*text).CStr() : nullptr),
                "the task cannot take this args format", line);
  }

  TaskBytes Serialize() const { return state_->info ? state_->info->Serialize() : state_->bytes; }
  Task Copy() const { return Task(state_->context, Serialize()); }
  ge::KernelLaunchInfo &Info(GENTASK_LINE) const {
    if (!state_->info) {
      state_->info.reset(
          new ge::KernelLaunchInfo(ge::KernelLaunchInfo::LoadFromData(state_->context.Get(), state_->bytes)));
      if (state_->info->GetSoName() == nullptr) {
        Throw(line, "the bytes are not a TaskDef");
      }
    }
    return *state_->info;
  }

  friend bool operator==(const Task &a, const Task &b) { return a.state_.Get() == b.state_.Get(); }
  friend bool operator!=(const Task &a, const Task &b) { return !(a == b); }

 private:
  enum : uint64_t { kTypeField = 2, kKernelField = 20, kFusionField = 53, kKfcKernelType = 10 };
  struct State {
    Context context;
    const char *kind;  // of a task that the callback made; any other has `bytes`
    TaskBytes bytes;
    std::unique_ptr<ge::KernelLaunchInfo> info;
  };

  Task(Context context, const char *kind, ge::KernelLaunchInfo info) : Task(context, TaskBytes()) {
    state_->kind = kind;
    state_->info.reset(new ge::KernelLaunchInfo(std::move(info)));
  }
  WireField Wire() const { return WireField{state_->bytes.data(), state_->bytes.data() + state_->bytes.size(), 0}; }
  bool CanBeFused() const {
    const Str kind = GetKind();
    const bool has_group = state_->kind != nullptr || Wire()[kFusionField][4][2][3].begin != nullptr;
    return kind.StartsWith("aicore") || (kind == "ccu" && has_group);
  }

  Shared<State> state_;
};

inline void LoadTasks(Context context, const std::vector<TaskBytes> &bytes, const List<Task> &tasks) {
  tasks.Clear();
  tasks.Items().reserve(bytes.size() + 3);  // a server brings a wait and a record
  for (const TaskBytes &task : bytes) {
    tasks.Append(Task(context, task));
  }
}

inline std::vector<TaskBytes> SerializeTasks(const List<Task> &tasks) {
  std::vector<TaskBytes> bytes;
  bytes.reserve(tasks.Items().size());
  for (const Task &task : tasks.Items()) {
    bytes.push_back(task.Serialize());
  }
  return bytes;
}

// ---- The incoming node as a case, for `gentask cases` to take from a debug log ----

class CaseLog {
 public:
  CaseLog(Context context, const Definition &definition) : context_(context), definition_(definition) {}

  // `tasks` is null in CalcOpParam.
  __attribute__((cold)) void Write(const std::vector<TaskBytes> *tasks) const {
    Json node, env, all;
    node.Add("name", Quote(context_.GetNodeName()));
    node.Add("id", Text(context_.GetOpId()));
    node.Add("soc", Quote(context_.GetSocVersion()));
    node.Add("dynamic_graph", Boolean(context_.GetExecuteMode() == gert::ExecuteMode::kDynamicExecute));
    node.Add("workspaces", Numbers(context_.GetWorkspaceBytes()));
    node.Add("attrs", Attrs());
    AddTensors(node);
    if (tasks != nullptr) {
      AddStreamsAndTasks(node, *tasks);
    }
    for (const char *name : definition_.variables) {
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
    void Add(const char *key, const std::string &value) { Add(Quote(key) + ":" + value); }
    std::string Array() const { return "[" + text + "]"; }
    std::string Object() const { return "{" + text + "}"; }
    std::string text;
  };

  static std::string Hex(uint8_t byte) { return Digits(byte, "0123456789abcdef", "", 2).Bytes(); }
  static std::string Boolean(bool value) { return value ? "true" : "false"; }
  static std::string Quote(const Str &text) {
    std::string quoted = "\"";
    for (const char byte : text.Bytes()) {
      const bool is_plain = static_cast<uint8_t>(byte) >= ' ' && byte != '"' && byte != '\\';
      quoted += is_plain ? std::string(1, byte) : "\\u00" + Hex(static_cast<uint8_t>(byte));
    }
    return quoted + "\"";
  }
  static std::string Numbers(const List<Int> &numbers) {
    Json json;
    for (const Int &number : numbers.Items()) {
      json.Add(Text(number));
    }
    return json.Array();
  }

  std::string AttrByName(const char *name) const {
    const Optional<Int> number = context_.GetIntAttrVal(name);
    const Optional<Str> text = context_.GetStrAttrVal(name);
    return number.HasValue() ? Text(*number) : text.HasValue() ? Quote(*text) : "null";
  }
  // Only the types that a translated callback can read.
  std::string Attrs() const {
    const RuntimeAttrs attrs = context_.GetAttrs();
    Json json;
    for (size_t index = 0; index < definition_.attrs.size(); ++index) {
      const char *name = definition_.attrs.begin()[index].name;
      const std::string type = definition_.attrs.begin()[index].type;
      if (type == "Int" || type == "String") {
        json.Add(name, AttrByName(name));
      } else if (type == "Bool" && attrs.GetBool(index).HasValue()) {
        json.Add(name, Boolean(*attrs.GetBool(index)));
      } else if (type == "ListInt" && attrs.GetListInt(index).HasValue()) {
        json.Add(name, Numbers(*attrs.GetListInt(index)));
      } else if (type == "ListListInt" && index < attrs.GetAttrNum()) {
        const gert::ContinuousVectorVector &lists = *context_.Get()->GetAttrs()->GetListListInt(index);
        Json rows;
        for (size_t row = 0; row < lists.GetSize(); ++row) {
          rows.Add(Numbers(RowOf(lists, row)));
        }
        json.Add(name, rows.Array());
      }
    }
    for (const char *name : definition_.other_attrs) {
      json.Add(name, AttrByName(name));
    }
    return json.Object();
  }

  struct Tensors {
    Json counts[2], shapes, dtypes, formats, constants;
    List<Str> described;
  };
  void AddPort(Tensors &tensors, bool is_input, size_t ir_index) const {
    const char *name = (is_input ? definition_.inputs : definition_.outputs).begin()[ir_index];
    const AnchorInstanceInfo port =
        (is_input ? context_.GetIrInputInstanceInfo(ir_index) : context_.GetIrOutputInstanceInfo(ir_index)).Value();
    const size_t first = Position(port.GetInstanceStart()), count = Position(port.GetInstanceNum());
    tensors.counts[is_input ? 0 : 1].Add(name, std::to_string(count));
    if (count == 0 || tensors.described.Contains(Str(name))) {  // an output may have an input's name
      return;
    }
    tensors.described.Append(name);
    const TensorDesc desc = (is_input ? context_.GetInputDesc(first) : context_.GetOutputDesc(first)).Value();
    tensors.dtypes.Add(name, std::to_string(static_cast<int>(desc.GetDataType())));
    tensors.formats.Add(name, std::to_string(static_cast<int>(desc.GetStorageFormat()) & 0xFF));  // less the sub-format
    Json shapes;
    for (size_t index = first; index < first + count; ++index) {
      const Optional<StorageShape> shape = is_input ? context_.GetInputShape(index) : context_.GetOutputShape(index);
      shapes.Add(shape.HasValue() ? Numbers((*shape).GetStorageShape().GetDims()) : "[]");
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

// ---- Entry points ----

inline Str PythonLine(const Definition &definition, int line) {
  int nearest = 0;
  Str place;
  for (const Definition::PythonFile &file : definition.lines) {
    for (const Definition::Mark &mark : file.marks) {
      if (nearest < mark.line && mark.line <= line) {
        nearest = mark.line;
        place = Concat(file.name, ":", Int(mark.python_line));
      }
    }
  }
  return place;
}

// Runs `body`. No exception may leave a callback, as GE would not catch it.
template <typename Body>
ge::graphStatus Enter(const gert::ExeResGenerationContext *raw, const Definition &definition,
                      const std::vector<TaskBytes> *tasks, Body body) {
  if (raw == nullptr) {
    LogError("the context is null");
    return ge::GRAPH_FAILED;
  }
  const Context context(raw, definition);
  try {
    if (CheckLogLevel(OP, DLOG_DEBUG) == 1) {
      try {
        CaseLog(context, definition).Write(tasks);
      } catch (const Failure &failure) {  // the log level must not change the result
        LogDebug(Concat("the node cannot be logged as a case: ", Str(failure.reason)));
      }
    }
    body(context);
    return ge::GRAPH_SUCCESS;
  } catch (const Failure &failure) {
    LogError(Concat("[", context.GetNodeName(), "] ", PythonLine(definition, failure.line), ": ", Str(failure.reason)));
    return failure.status;
  } catch (const std::exception &error) {
    LogError(Concat("[", context.GetNodeName(), "] ", error.what()));
    return ge::GRAPH_FAILED;
  }
}

inline ge::graphStatus RunCalcOpParam(const gert::ExeResGenerationContext *raw, const Definition &definition,
                                      void (*callback)(Context)) {
  return Enter(raw, definition, nullptr, callback);
}

// After a failure, `bytes` is as it came.
inline ge::graphStatus RunGenerateTask(const gert::ExeResGenerationContext *raw, const Definition &definition,
                                       std::vector<TaskBytes> &bytes, void (*callback)(Context, List<Task>)) {
  return Enter(raw, definition, &bytes, [&](Context context) {
    const List<Task> tasks;
    LoadTasks(context, bytes, tasks);
    callback(context, tasks);
    bytes = SerializeTasks(tasks);
  });
}

}  // namespace support_31848391
}  // namespace gentask

#endif  // GENTASK_SUPPORT_H
// Generated by gentask; do not edit. Checksum: e93dfb534b590805
