// The registry, and the loop that calls one callback for each request.
#include <unistd.h>

#include "host.h"
#include "node.h"
#include "register/op_impl_registry.h"

extern "C" int __lsan_do_recoverable_leak_check();

namespace gentask_standin {
namespace {
struct Callback {
  gert::OpImplRegisterV2::OpCalcParamKernelFunc calc_op_param;
  gert::OpImplRegisterV2::OpGenTaskKernelFunc generate_task;
};

std::vector<Callback> &Callbacks() {
  static std::vector<Callback> callbacks;
  return callbacks;
}

// Python knows a callback by its position among these.
void Register(const ge::AscendString &op_type, const char *role, Callback callback) {
  if (op_type.GetLength() == 0) return;
  if (callback.calc_op_param == nullptr && callback.generate_task == nullptr) return;
  Callbacks().push_back(callback);
  const uintptr_t address = reinterpret_cast<uintptr_t>(callback.calc_op_param) |
                            reinterpret_cast<uintptr_t>(callback.generate_task);
  Tell(Fields("register").Text(op_type.GetString()).Text(role).Word(address));
}

void Serve(Reader request) {
  const Callback callback = Callbacks()[request.Word()];
  g_log_level = static_cast<int32_t>(request.Int());
  alarm(static_cast<unsigned>(request.Int()));  // ends a hang even if Python has gone
  const std::unique_ptr<Node> node(new Node(request.List()));
  std::vector<std::vector<uint8_t>> tasks;
  tasks.reserve(request.Word());  // no spare room, so that an insertion moves the tasks
  while (request.More()) {
    const std::string bytes = request.Text();
    const uint8_t *data = reinterpret_cast<const uint8_t *>(bytes.data());
    tasks.push_back(std::vector<uint8_t>(data, data + bytes.size()));
  }
  Fields reply("returned");
  reply.Int(callback.calc_op_param ? callback.calc_op_param(node.get())
                                   : callback.generate_task(node.get(), tasks));
  for (const std::vector<uint8_t> &task : tasks) reply.Bytes(task.data(), task.size());
  Tell(reply);
}

void ExitIfLeaking() {
#ifdef __linux__
  if (__lsan_do_recoverable_leak_check() != 0) _exit(1);
#endif
}
}  // namespace
}  // namespace gentask_standin

namespace gert {
OpImplRegisterV2 &OpImplRegisterV2::CalcOpParam(OpCalcParamKernelFunc callback) {
  gentask_standin::Register(op_type_, "CalcOpParam", {callback, nullptr});
  return *this;
}

OpImplRegisterV2 &OpImplRegisterV2::GenerateTask(OpGenTaskKernelFunc callback) {
  gentask_standin::Register(op_type_, "GenerateTask", {nullptr, callback});
  return *this;
}
}  // namespace gert

int main() {
  using namespace gentask_standin;
  for (;;) {
    alarm(0);
    EndRecording();
    Tell(Fields("ready"));
    const size_t before = HeapBytes();
    Serve(Receive());
    if (HeapBytes() != before) ExitIfLeaking();  // the leak check is slow, so it is rare
  }
}
