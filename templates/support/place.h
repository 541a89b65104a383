// ---- Places in Python ----

// A line of a Python file.
struct Place {
  const char *file;
  int line;
};

// The Python line whose translation this thread is running. A failure reports it.
inline Place &CurrentPlace() {
  static thread_local Place place = {"", 0};
  return place;
}

// Sets the current place, and restores the previous one when it is destroyed.
class PlaceScope {
 public:
  explicit PlaceScope(Place place) noexcept : outer_(CurrentPlace()) {
    CurrentPlace() = place;
  }
  ~PlaceScope() {
    CurrentPlace() = outer_;
  }

 private:
  Place outer_;
};
