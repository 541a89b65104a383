// ---- Lists ----

// The position for `insert` or a slice. A negative index counts from the end, and the result is within 0..size.
inline size_t Clamp(Int index, size_t size) {
  const Wide position = index < 0 ? index.Get() + size : index.Get();
  return position < 0 ? 0 : position > size ? size : static_cast<size_t>(position);
}

inline int64_t AsIndex(Int number) {
  if (number > INT64_MAX) {
    Throw(kOverflowError, "an index or a count does not fit 63 bits");
  }
  return static_cast<int64_t>(number.Get());
}

// A Python list, or a tuple whose items have one type. A copy of a List refers to the same items.
template <typename T>
class List {
 public:
  List() : items_(std::make_shared<std::vector<T>>()) {}
  List(std::initializer_list<T> items) : items_(std::make_shared<std::vector<T>>(items)) {}

  // As in Python, the size is read on each step, so a loop may change the list.
  struct Cursor {
    List list;
    size_t index;
    T operator*() const { return list.Items()[index]; }
    void operator++() { ++index; }
    bool operator!=(const Cursor &) const { return index < list.Items().size(); }
  };
  Cursor begin() const { return Cursor{*this, 0}; }
  Cursor end() const { return begin(); }

  std::vector<T> &Items() const { return *items_; }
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
  List Repeat(Int times) const {
    List all;
    for (int64_t left = AsIndex(times); left > 0 && !Items().empty(); --left) {
      all.Extend(*this);
    }
    return all;
  }
  // Checks the length for `a, b = items`.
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
      count += item == key ? 1 : 0;
    }
    return count;
  }
  template <typename Key>
  bool Contains(const Key &key) const {
    for (const T item : *this) {
      if (item == key) {
        return true;
      }
    }
    return false;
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

  void SetItem(Int index, const T &item) const { Items()[Position(index.Get())] = item; }
  void Append(const T &item) const { Items().push_back(item); }
  void Insert(Int index, T item) const {
    const size_t position = Clamp(AsIndex(index), Items().size());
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
    const size_t position = Position(AsIndex(index));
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

  std::shared_ptr<std::vector<T>> items_;
};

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
T Min(const List<T> &items) {
  if (!Truthy(items)) {
    Throw(kValueError, "there are no items to choose from");
  }
  return items[Int(std::min_element(items.Items().begin(), items.Items().end()) - items.Items().begin())];
}

template <typename T>
T Max(const List<T> &items) {
  if (!Truthy(items)) {
    Throw(kValueError, "there are no items to choose from");
  }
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
