// ---- Places in Python ----

// A line of a Python file.
struct Place {
  const char *file;
  int line;
};

// The place whose code this thread is running.
inline Place &CurrentPlace() {
  static thread_local Place place = {"", 0};
  return place;
}

// Makes a place the current one for as long as it lives.
class Running {
 public:
  explicit Running(Place place) noexcept : outer_(CurrentPlace()) {
    CurrentPlace() = place;
  }
  ~Running() {
    CurrentPlace() = outer_;
  }

 private:
  Place outer_;
};
