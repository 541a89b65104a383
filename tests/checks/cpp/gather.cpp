// examples/all_gather_matmul.py, by hand.
#include "base/dlog_pub.h"
#include "graph/arg_desc_info.h"
#include "graph/kernel_launch_info.h"
#include "register/op_impl_registry.h"
#include "runtime/rt_external_base.h"

using ge::ArgDescInfo;
using ge::ArgDescType;
using ge::KernelLaunchInfo;

static ge::Status RequestStream(gert::ExeResGenerationContext *context) {
  std::vector<gert::StreamInfo> streams(1);
  streams[0].name = "aicpu kfc server";
  streams[0].reuse_key = "kfc_stream";
  return context->SetAttachedStreamInfos(streams);
}

static KernelLaunchInfo CreateServer(const gert::ExeResGenerationContext *context) {
  char arch[8];
  rtGetSocSpec("version", "NpuArch", arch, sizeof arch);
  const bool is_new = strcmp(arch, "3510") == 0;
  const size_t inputs = context->GetComputeNodeInfo()->GetIrInputsNum();
  const size_t outputs = context->GetComputeNodeInfo()->GetIrOutputsNum();
  const size_t tiling = 2 + inputs + outputs + context->GetWorkspaceBytes().size();
  if (tiling > 127) return KernelLaunchInfo::LoadFromData(nullptr, {});

  std::vector<ArgDescInfo> args{ArgDescInfo::CreateCustomValue(17 + (tiling << 9)),
                                ArgDescInfo::CreateHiddenInput(ge::HiddenInputSubType::kHcom)};
  args.insert(args.end(), inputs, ArgDescInfo(ArgDescType::kIrInput, 0));
  for (size_t index = 0; index < outputs; ++index) args.emplace_back(ArgDescType::kIrOutput, index);
  args.emplace_back(ArgDescType::kWorkspace);
  args.emplace_back(ArgDescType::kTiling);
  KernelLaunchInfo server = KernelLaunchInfo::CreateAicpuKfcTask(
      context, is_new ? "libmc2_server.so" : "libccl_kernel.so",
      is_new ? "Mc2ServerKernel" : "RunAicpuKfcSrvLaunch");
  const auto format = ge::ArgsFormatSerializer::Serialize(args);
  server.SetArgsFormat(format.GetString());
  return server;
}

static ge::Status AddServer(const gert::ExeResGenerationContext *context,
                            std::vector<std::vector<uint8_t>> &tasks) {
  const gert::StreamInfo attached = context->GetAttachedStreamInfos()[0];
  if (!attached.is_valid || context->GetStreamId() < 0) {
    dlog_error(OP, "%s lacks a stream", context->GetNodeName());
    return ge::FAILED;
  }
  KernelLaunchInfo core = KernelLaunchInfo::LoadFromData(context, tasks.back());
  std::string text = core.GetArgsFormat();
  if (!text.empty() && ge::ArgsFormatSerializer::Deserialize(text.c_str()).empty()) {
    return ge::FAILED;
  }
  text.insert(text.find("{ffts_addr}") == 0 ? 11 : 0, "{hi.hcom0*}");
  core.SetArgsFormat(text.c_str());
  tasks.back() = core.Serialize();

  KernelLaunchInfo wait = KernelLaunchInfo::CreateHcomWaitTask(context);
  KernelLaunchInfo server = CreateServer(context);
  KernelLaunchInfo record = KernelLaunchInfo::CreateHcomRecordTask(context);
  if (server.GetArgsFormat() == nullptr) return ge::FAILED;
  wait.SetStreamId(attached.stream_id);
  server.SetStreamId(attached.stream_id);
  record.SetStreamId(context->GetStreamId());
  tasks.insert(tasks.begin(), {wait.Serialize(), server.Serialize(), record.Serialize()});
  return ge::SUCCESS;
}

IMPL_OP(AllGatherMatmul).CalcOpParam(RequestStream).GenerateTask(AddServer);
