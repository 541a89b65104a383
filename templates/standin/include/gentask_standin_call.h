// A call of a member of gentask's ge.Context, by its Python name. checks/cpp/context_calls.py reads
// the arguments by that member's annotations, so a new call needs one line in the stand-in's header.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graph/ascend_string.h"
#include "graph/error_codes.h"

namespace gentask_standin {
class Call {
 public:
  explicit Call(const char *member);
  Call &With(int64_t number);  // or a bool, or an enum's number
  Call &With(const char *text);
  Call &With(const std::vector<int64_t> &numbers);
  Call &With(const std::vector<std::string> &texts);

  // Each of these makes the call.
  ge::graphStatus Status() const;  // success, or the status of a GenTaskError
  int64_t Int() const;
  std::vector<int64_t> Ints() const;
  // False if the result is None. As in GE, a number then stays as it is, and text becomes empty.
  bool Into(int64_t &number) const;
  bool Into(ge::AscendString &text) const;

 private:
  std::string request_;
};
}  // namespace gentask_standin
