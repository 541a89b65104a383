// A callback that goes wrong in the way that its node's name asks for.
#include <unistd.h>

#include <stdexcept>

#include "base/dlog_pub.h"
#include "graph/arg_desc_info.h"
#include "graph/kernel_launch_info.h"
#include "register/op_impl_registry.h"
#include "runtime/rt_external_base.h"

using ge::KernelLaunchInfo;
using Tasks = std::vector<std::vector<uint8_t>>;

static const gert::ExeResGenerationContext *g_first_context;

static ge::Status Remember(gert::ExeResGenerationContext *context) {
  g_first_context = context;
  if (std::string(context->GetNodeName()) == "refuses_early") return 7;
  return ge::SUCCESS;
}

static ge::Status Misbehave(const gert::ExeResGenerationContext *context, Tasks &tasks) {
  const std::string name = context->GetNodeName();
  KernelLaunchInfo core = KernelLaunchInfo::LoadFromData(context, tasks.back());
  volatile int large = 2147483647;
  if (name == "keeps_serialized_text") {
    const auto args = ge::ArgsFormatSerializer::Deserialize("{t}");
    const char *text = ge::ArgsFormatSerializer::Serialize(args).GetString();
    core.SetArgsFormat(text);
  }
  if (name == "keeps_outgrown_format") {
    const char *text = core.GetArgsFormat();
    core.SetArgsFormat(std::string(200, 'x').c_str());
    return text[0];
  }
  if (name == "keeps_format_of_a_copy") return *[&] { return KernelLaunchInfo(core).GetArgsFormat(); }();
  if (name == "keeps_format_over_setters") {
    const char *text = core.GetArgsFormat();
    core.SetStreamId(3);
    core.SetBlockDim(3);
    const KernelLaunchInfo moved(std::move(core));
    return text[0] != '{';
  }
  if (name == "keeps_shared_text") {
    const ge::AscendString kept("abc");
    const char *text = ge::AscendString(kept).GetString();
    return text[0] != 'a';
  }
  if (name == "keeps_task") {
    const std::vector<uint8_t> &last = tasks.back();
    tasks.insert(tasks.begin(), core.Serialize());
    return last.size();
  }
  if (name == "keeps_context") return g_first_context->GetOpId();
  if (name == "reads_wrong_type") return *context->GetAttrs()->GetInt(0);
  if (name == "indexes") return tasks[5].size();
  if (name == "overflows") return large + 1;
  if (name == "leaks") (void)new KernelLaunchInfo(core);
  if (name == "caches") static const std::vector<int> *const cache = new std::vector<int>(9);
  if (name == "throws") throw std::runtime_error("no luck");
  if (name == "exits") _exit(0);
  if (name == "crashes") return *reinterpret_cast<volatile int *>(64);
  while (name == "hangs") continue;
  while (name == "hangs_calling") context->GetWorkspaceBytes();
  if (name == "breaks_text") core.SetArgsFormat("\xff");
  if (name == "breaks_task") tasks.back() = {0xff};
  if (name == "empties") tasks.clear();
  if (name == "prints") printf("hello from C++\n");
  if (name == "asks_too_much") return rtGetSocSpec("SoCInfo", "l2_size", nullptr, 0);
  if (name == "refuses") {
    dlog_debug(OP, "%s", std::string(2000, 'd').c_str());
    dlog_info(OP, "looking");
    dlog_warn(OP, "this looks bad");
    dlog_error(OP, "it is: %d", 42);
    return ge::GRAPH_PARAM_INVALID;
  }
  return ge::SUCCESS;
}

IMPL_OP(Misdeeds).CalcOpParam(Remember).GenerateTask(Misbehave);
