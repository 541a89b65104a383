// ---- Iterators, generators and ranges ----

// A Python iterator, which makes its items one at a time. A copy of a Lazy shares its position.
template <typename T>
class Lazy {
 public:
  Lazy() = default;
  // `next` stores the next item, or returns false at the end.
  explicit Lazy(std::function<bool(T &)> next)
      : next_(std::make_shared<std::function<bool(T &)>>(std::move(next))), place_(CurrentPlace()) {}
  bool Advance(T &item) const {
    const PlaceScope scope(place_);  // a failure reports the line that created the iterator
    if (*next_ && (*next_)(item)) {
      return true;
    }
    *next_ = nullptr;  // as in Python, it stays finished even if its list grows
    return false;
  }
  T Next() const {
    T item{};
    if (!Advance(item)) {
      Throw(kStopIteration, "next() found no item");
    }
    return item;
  }

  struct Cursor {
    Lazy source;
    T item;
    bool has_item;
    T operator*() const { return item; }
    void operator++() { has_item = source.Advance(item); }
    bool operator!=(const Cursor &) const { return has_item; }
  };
  Cursor begin() const {
    Cursor cursor{*this, T(), false};
    ++cursor;
    return cursor;
  }
  Cursor end() const { return Cursor{Lazy(), T(), false}; }

 private:
  std::shared_ptr<std::function<bool(T &)>> next_;
  Place place_{};
};

// One run of a generator's body, up to its next `yield`. The body switches on `resume_at` to continue where it stopped.
template <typename T>
struct GeneratorStep {
  int resume_at;
  T &item;
  int &stopped_at;

  void Yield(const T &value, int number) const {
    item = value;
    stopped_at = number;
  }
};

// A Python generator. `body` holds its variables, and runs once for each item.
template <typename T, typename Body>
Lazy<T> Generate(Body body) {
  enum { kFinished = -1, kRunning = -2 };
  int state = 0;  // the number of the last `yield`, or one of the two values above
  return Lazy<T>([=](T &item) mutable -> bool {
    if (state == kRunning) {
      Throw(kBeyondCpp, "a generator is resumed while it runs, or after it has failed");
    }
    int stopped_at = kFinished;
    const GeneratorStep<T> generator{state, item, stopped_at};
    state = kRunning;
    try {
      body(generator);
    } catch (const Failure &failure) {
      if (failure.Is(kStopIteration)) {
        Throw(kBeyondCpp, failure.reason);
      }
      throw;
    }
    state = stopped_at;
    return state != kFinished;
  });
}

// A Python range.
class Range {
 public:
  explicit Range(Int stop = 0) : start_(0), stop_(stop.Get()), step_(1) {}
  Range(Int start, Int stop, Int step = 1) : start_(start.Get()), stop_(stop.Get()), step_(step.Get()) {
    if (step == 0) {
      Throw(kValueError, "the step of a range is zero");
    }
  }

  struct Cursor {
    Wide next;
    Wide step;
    Int operator*() const { return Int::Checked(next); }
    void operator++() { next += step; }
    bool operator!=(const Cursor &end) const { return step > 0 ? next < end.next : next > end.next; }
  };
  Cursor begin() const { return Cursor{start_, step_}; }
  Cursor end() const { return Cursor{stop_, step_}; }

  Int Len() const {
    if (Size() > INT64_MAX) {
      Throw(kOverflowError, "the range is too long for len()");
    }
    return Int::Checked(Size());
  }
  Int operator[](Int index) const {
    if (index.Get() < -Size() || index.Get() >= Size()) {
      Throw(kIndexError, "the index is outside the range");
    }
    return Int::Checked(start_ + (index.Get() < 0 ? index.Get() + Size() : index.Get()) * step_);
  }
  bool Contains(const Optional<Int> &value) const {
    const Wide distance = (*value).Get() - start_;
    return value.HasValue() && distance % step_ == 0 && distance / step_ >= 0 && distance / step_ < Size();
  }
  Range Backwards() const {
    Range range;
    range.start_ = start_ + (Size() - 1) * step_;
    range.stop_ = start_ - step_;
    range.step_ = -step_;
    return range;
  }
  friend bool Truthy(const Range &range) { return range.Size() > 0; }

 private:
  Wide Size() const {
    const Wide span = step_ > 0 ? stop_ - start_ : start_ - stop_;
    return span > 0 ? (span - 1) / (step_ > 0 ? step_ : -step_) + 1 : 0;
  }

  Wide start_;
  Wide stop_;
  Wide step_;
};

template <typename Items>
using ItemOf = decltype(*std::declval<Items>().begin());

template <typename T>
Lazy<T> Iter(const Lazy<T> &items) {
  return items;
}

template <typename Items>
Lazy<ItemOf<Items>> Iter(const Items &items) {
  auto cursor = items.begin();
  const auto end = items.end();
  return Lazy<ItemOf<Items>>([=](ItemOf<Items> &item) mutable -> bool {
    if (!(cursor != end)) {
      return false;
    }
    item = *cursor;
    ++cursor;
    return true;
  });
}

inline Lazy<Int> Reversed(const Range &range) { return Iter(range.Backwards()); }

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

template <typename As, typename Bs, typename Pair = std::tuple<ItemOf<As>, ItemOf<Bs>>>
Lazy<Pair> Zip(const As &as, const Bs &bs, bool strict = false) {
  const auto first = Iter(as);
  const auto second = Iter(bs);
  return Lazy<Pair>([=](Pair &pair) -> bool {
    const bool has_first = first.Advance(std::get<0>(pair));
    const bool has_second = (has_first || strict) && second.Advance(std::get<1>(pair));
    if (strict && has_first != has_second) {
      Throw(kValueError, "the arguments of zip differ in length");
    }
    return has_first && has_second;
  });
}

template <typename Items, typename Pair = std::tuple<Int, ItemOf<Items>>>
Lazy<Pair> Enumerate(const Items &items, Int start = 0) {
  const auto source = Iter(items);
  Wide next = start.Get();
  return Lazy<Pair>([=](Pair &pair) mutable -> bool {
    if (!source.Advance(std::get<1>(pair))) {
      return false;
    }
    std::get<0>(pair) = Int::Checked(next++);
    return true;
  });
}

template <typename Items>
List<ItemOf<Items>> ToList(const Items &items) {
  List<ItemOf<Items>> list;
  for (const auto &item : items) {
    list.Append(item);
  }
  return list;
}
