// The GenTask callbacks of AllGatherMatmul. To change this file, edit the Python and run `gentask generate`.

#include "gentask_recipes.h"

namespace gentask {
namespace {

constexpr char kPythonFile[] = "all_gather_matmul.py";

constexpr Int kWordsBeforeTensors = 2;

// The AI CPU task that gathers x1 while the kernel multiplies.
Task create_server(Context context) {
  Str so_name = "libccl_kernel.so";
  Str kernel_name = "RunAicpuKfcSrvLaunch";
  if (context.GetNpuArch() == "3510") {
    so_name = "libmc2_server.so";
    kernel_name = "Mc2ServerKernel";
  }

  const ComputeNodeInfo info = context.GetComputeNodeInfo();
  const Int tensors = PY_LINE(34, info.GetIrInputsNum() + info.GetIrOutputsNum());
  const Int tiling_off = PY_LINE(35, kWordsBeforeTensors + tensors + context.GetWorkspaceBytes().Len());
  const recipes::HcclCommParamDesc desc = PY_LINE(36,
      recipes::HcclCommParamDesc(/*version=*/1, /*group_num=*/1, /*has_ffts=*/0, tiling_off, /*is_dyn=*/0));
  Arg word(ge::ArgDescType::kCustomValue);
  PY_LINE(38, word.SetCustomValue(Pack(desc)));

  List<Arg> args = {word, Arg::CreateHiddenInput(ge::HiddenInputSubType::kHcom)};
  for (GENTASK_UNUSED const Int item : Range(info.GetIrInputsNum())) {
    // as the vendor's callback does
    args.Append(Arg(ge::ArgDescType::kIrInput, 0));
  }
  for (const Int index : Range(info.GetIrOutputsNum())) {
    PY_LINE(44, args.Append(Arg(ge::ArgDescType::kIrOutput, index)));
  }
  args.Append(Arg(ge::ArgDescType::kWorkspace));
  args.Append(Arg(ge::ArgDescType::kTiling));

  Task server = Task::CreateAicpuKfcTask(context, so_name, kernel_name);
  PY_LINE(49, server.SetArgsFormat(ArgsFormatSerializer::Serialize(args)));
  return server;
}

// The kernel takes its HCCL context ahead of the tensors, but after an FFTS address.
void insert_context(Task core) {
  const Str text = core.GetArgsFormat().Or("");
  List<Arg> args = PY_LINE(56, ArgsFormatSerializer::Deserialize(text));
  const Int position = text.StartsWith("{ffts_addr}") ? 1 : 0;
  PY_LINE(58, args.Insert(position, Arg::CreateHiddenInput(ge::HiddenInputSubType::kHcom)));
  PY_LINE(59, core.SetArgsFormat(ArgsFormatSerializer::Serialize(args)));
}

// The server needs a stream of its own, to run beside the kernel.
void request_stream(Context context) {
  PY_LINE(65, context.SetAttachedStreamInfos(List<StreamInfo>{StreamInfo("aicpu kfc server", "kfc_stream")}));
}

// Put the server ahead of the kernel, held back until the main stream reaches this node.
void add_server(Context context, List<Task> tasks) {
  PY_LINE(71, insert_context(tasks[-1]));

  const StreamInfo attached = PY_LINE(73, context.GetAttachedStreamInfos()[0]);
  if (!attached.IsValid()) {
    PY_LINE(75, Fail("GE assigned no stream to the server"));
  }
  Task wait = Task::CreateHcomWaitTask(context);
  PY_LINE(77, wait.SetStreamId(attached.GetStreamId()));
  Task server = create_server(context);
  PY_LINE(79, server.SetStreamId(attached.GetStreamId()));
  Task record = Task::CreateHcomRecordTask(context);
  PY_LINE(81, record.SetStreamId(context.GetStreamId()));

  tasks.Insert(0, wait);
  tasks.Insert(1, server);
  tasks.Insert(2, record);
}

const Definition kDefinition = {
    /*inputs=*/{"x1", "x2", "bias"}, /*outputs=*/{"y", "gather_out"},
    /*attrs=*/{Attr("group", "String"), Attr("is_trans_a", "Bool"), Attr("is_trans_b", "Bool"),
        Attr("gather_index", "Int"), Attr("comm_turn", "Int"), Attr("rank_size", "Int"),
        Attr("is_gather_out", "Bool")}, /*groups=*/{"group"}};

IMPL_OP(AllGatherMatmul)
    .CalcOpParam(CalcOpParam<&kDefinition, request_stream>)
    .GenerateTask(GenerateTask<&kDefinition, add_server>);

}  // namespace
}  // namespace gentask
