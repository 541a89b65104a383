// Sends a Call to checks/cpp/context_calls.py, and reads the reply.
#include "channel.h"
#include "gentask_standin_call.h"

namespace gentask_standin {
namespace {
// The status, then the result unless it is None.
Reader Reply(const std::string &request) { return Ask(Fields("call_context").Text(request)); }

Reader Result(const std::string &request) {
  Reader reply = Reply(request);
  reply.Int();
  return reply;
}

Call &Extended(Call &call, std::string &request, const Fields &argument) {
  request += argument.bytes();
  return call;
}
}  // namespace

Call::Call(const char *member) : request_(Fields(member).bytes()) {}
Call &Call::With(int64_t number) { return Extended(*this, request_, Fields().Int(number)); }
Call &Call::With(const char *text) { return Extended(*this, request_, Fields(text)); }
Call &Call::With(const std::vector<int64_t> &numbers) {
  return Extended(*this, request_, Fields().Ints(numbers));
}
Call &Call::With(const std::vector<std::string> &texts) {
  return Extended(*this, request_, Fields().Texts(texts));
}

ge::graphStatus Call::Status() const { return static_cast<ge::graphStatus>(Reply(request_).Int()); }
int64_t Call::Int() const { return Result(request_).Int(); }
std::vector<int64_t> Call::Ints() const { return Result(request_).Ints(); }

bool Call::Into(int64_t &number) const {
  Reader found = Result(request_);
  if (!found.More()) return false;
  number = found.Int();
  return true;
}

bool Call::Into(ge::AscendString &text) const {
  Reader found = Result(request_);
  const bool is_present = found.More();
  text = is_present ? found.Text().c_str() : "";
  return is_present;
}
}  // namespace gentask_standin
