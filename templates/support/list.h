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
  T operator[](Int index) const { return Items()[Position(index.Get())]; }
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
  List Repeat(Int times) const {
    List all;
    for (int64_t left = Signed(times, 64, "the count"); left > 0 && !Items().empty(); --left) {
      all.Extend(*this);
    }
    return all;
  }
  // For `a, b = items`.
  List OfLength(size_t size) const {
    if (Items().size() != size) {
      Throw(kValueError, "cannot unpack " + Len().Decimal() + " values into " + std::to_string(size));
    }
    return *this;
  }

  template <typename Key>
  Int Count(const Key &key) const {
    size_t count = 0;
    for (const T item : *this) {
      count += item == key ? 1U : 0U;
    }
    return count;
  }
  template <typename Key>
  bool Contains(const Key &key) const {
    return Count(key) != 0;
  }
  template <typename Key>
  Int Index(const Key &key) const {
    for (size_t index = 0; index < Items().size(); ++index) {
      if (T(Items()[index]) == key) {
        return index;
      }
    }
    Throw(kValueError, "the value is not there");
  }

  void Set(Int index, const T &item) const { Items()[Position(index.Get())] = item; }
  void Append(const T &item) const { Items().push_back(item); }
  void Insert(Int index, T item) const {
    const size_t position = Clamp(Signed(index, 64, "the index"), Items().size());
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
  T Pop(Int index = -1) const {
    const size_t position = Position(index.Get());
    const T item = Items()[position];
    Items().erase(At(position));
    return item;
  }
  template <typename Key>
  void Remove(const Key &key) const {
    Pop(Index(key));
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
  size_t Position(Wide index) const {
    const Wide size = Items().size();
    if (index < -size || index >= size) {
      Throw(kIndexError,
            "index " + Int::Checked(index).Decimal() + " is out of range for " + Len().Decimal() + " items");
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
  T At(const Probe &key) const {
    return values_[keys_.Index(key)];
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
  explicit Lazy(std::function<bool(T &)> next) : next_(std::move(next)), place_(CurrentPlace()) {}
  bool Next(T &item) const {
    const Running running(place_);  // a loop's steps are outside the expression that made it
    return next_(item);
  }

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
  Place place_;
};

inline Lazy<Int> Range(Int start, Int stop, Int step = 1) {
  if (step == 0) {
    Throw(kValueError, "the step of a range is zero");
  }
  Wide next = start.Get();
  return Lazy<Int>([=](Int &item) mutable -> bool {
    if (step > 0 ? next >= stop.Get() : next <= stop.Get()) {
      return false;
    }
    item = Int::Checked(next);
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
Lazy<std::tuple<A, B>> Zip(const As<A> &as, const Bs<B> &bs, bool strict = false) {
  const Lazy<A> first = Each(as);
  const Lazy<B> second = Each(bs);
  return Lazy<std::tuple<A, B>>([=](std::tuple<A, B> &pair) -> bool {
    const bool has_first = first.Next(std::get<0>(pair));
    const bool has_second = (has_first || strict) && second.Next(std::get<1>(pair));
    if (strict && has_first != has_second) {
      Throw(kValueError, "the arguments of zip differ in length");
    }
    return has_first && has_second;
  });
}

template <template <typename> class Items, typename T>
Lazy<std::tuple<Int, T>> Enumerate(const Items<T> &items, Int start = 0) {
  const Lazy<T> source = Each(items);
  Wide next = start.Get();
  return Lazy<std::tuple<Int, T>>([=](std::tuple<Int, T> &pair) mutable -> bool {
    if (!source.Next(std::get<1>(pair))) {
      return false;
    }
    std::get<0>(pair) = Int::Checked(next++);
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
List<T> Sorted(const List<T> &items) {
  const List<T> list = items.Copy();
  list.Sort();
  return list;
}

template <typename T>
T Min(const List<T> &items) {
  return items[Int(std::min_element(items.Items().begin(), items.Items().end()) - items.Items().begin())];
}

template <typename T>
T Max(const List<T> &items) {
  return items[Int(std::max_element(items.Items().begin(), items.Items().end()) - items.Items().begin())];
}

inline Int Min(Int a, Int b) { return b < a ? b : a; }
inline Int Max(Int a, Int b) { return b > a ? b : a; }

inline Int Sum(const List<Int> &items, Int start = 0) {
  Wide total = start.Get();
  for (const Int item : items) {
    total += item.Get();
  }
  return Int::Checked(total);
}
