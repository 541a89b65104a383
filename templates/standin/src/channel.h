// The connection to the Python model. checks/cpp/wire.py is its other end.
//
// A message is a list of fields, each a 32-bit length and that many bytes. A number is written in
// decimal, and a nested list is one field. An optional value is a list of none or one.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gentask_standin {
class Fields {
 public:
  Fields() = default;
  explicit Fields(const char *first) { Text(first); }

  Fields &Text(const char *text);
  Fields &Text(const std::string &text);
  Fields &Bytes(const void *data, size_t size);
  Fields &Int(int64_t number);
  Fields &Word(uint64_t number);
  Fields &List(const Fields &items);
  Fields &Ints(const std::vector<int64_t> &numbers);
  Fields &Texts(const std::vector<std::string> &texts);
  Fields &Nullable(const char *text);

  const std::string &bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

class Reader {
 public:
  explicit Reader(const std::string &bytes) : bytes_(bytes) {}

  bool More() const { return position_ < bytes_.size(); }
  std::string Text();
  int64_t Int();
  uint64_t Word();
  Reader List();
  std::vector<int64_t> Ints();

 private:
  std::string bytes_;
  size_t position_ = 0;
};

// The first field of a request names a function of checks/cpp/services.py.
void Tell(const Fields &request);
Reader Ask(const Fields &request);
// For a request whose answer never changes. It is asked once, and kept for the whole process.
const std::string &AskOnce(const Fields &request);
// For a request whose answer may change. Each answer lives as long as the process does.
const std::string &AskAndKeep(const Fields &request);
Reader Receive();

// The heap in use, less the answers that are kept.
size_t HeapBytes();
}  // namespace gentask_standin
