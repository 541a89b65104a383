// The shared code of recipes. To change this file, edit the Python and run `gentask generate`.

#include "gentask_recipes.h"

namespace gentask {
namespace recipes {

constexpr char kPythonFile[] = "recipes.py";
const LoggedNames kLoggedNames(/*attrs=*/{"tvm_blockdim"}, /*variables=*/{});

const KfcServer kArch3510Server = KfcServer(/*so_name=*/"libmc2_server.so", /*kernel_name=*/"Mc2ServerKernel");
const KfcServer kKfcServer = KfcServer(/*so_name=*/"libccl_kernel.so", /*kernel_name=*/"RunAicpuKfcSrvLaunch");

void request_stream(Context context, const Str &name, const Str &reuse_key) {
  PY_LINE(22, context.SetAttachedStreamInfos(List<StreamInfo>{StreamInfo(name, reuse_key)}));
}

void request_kfc_stream(Context context) {
  request_stream(context, "aicpu kfc server", "kfc_stream");
}

void request_ccu_stream(Context context) {
  request_stream(context, "ccu server", "ccu_stream");
}

static Str hccl_contexts(Context context) {
  if (!Truthy(context.GetGroups())) {
    PY_LINE(91, Fail("the operator has no HCCL group"));
  }
  List<Str> items;
  for (const Int number : Range(context.GetGroups().Len())) {
    items.Append(Concat("{hi.hcom", number, "*}"));
  }
  return Str("").Join(items);
}

// A kernel takes its contexts ahead of the tensors, but after an FFTS address.
static Str format_with_contexts(Context context, Task kernel) {
  const Str text = kernel.GetArgsFormat().Or("");
  if (PY_LINE(98, !Truthy(ArgsFormatSerializer::Deserialize(text)))) {
    PY_LINE(99, Fail("the kernel has no args format to put the HCCL contexts in"));
  }
  if (text.Contains("{hi.")) {
    PY_LINE(101, Fail(Concat("the kernel has its HCCL contexts already: ", text)));
  }
  const Int position = PY_LINE(102, text.StartsWith("{ffts_addr") ? text.Find("}") + 1 : Int(0));
  return text.Slice(None, position) + hccl_contexts(context) + text.Slice(position, None);
}

void insert_contexts(Context context, List<Task> tasks) {
  Task kernel = PY_LINE(37, tasks[-1]);
  PY_LINE(38, kernel.SetArgsFormat(format_with_contexts(context, kernel)));
  if (tasks.Len() > 1 && kernel.GetKind() == "type_40") {
    Task task = PY_LINE(40, tasks[-2]);
    PY_LINE(40, task.SetArgsFormat(format_with_contexts(context, tasks[-2])));
  }
}

// Put the server first, on the attached stream, until the main stream reaches this node.
static void start_server(Context context, List<Task> tasks, Task server, bool synchronize) {
  List<StreamInfo> streams = context.GetAttachedStreamInfos();
  if (PY_LINE(121, !Truthy(streams) || !streams[0].IsValid())) {
    PY_LINE(122, Fail("the server has no stream; request one in calc_op_param"));
  }
  PY_LINE(123, server.SetStreamId(streams[0].GetStreamId()));
  tasks.Insert(0, server);
  if (synchronize) {
    Task wait = PY_LINE(126, Task::CreateHcomWaitTask(context, context.GetGroups()[0]));
    PY_LINE(127, wait.SetStreamId(server.GetStreamId()));
    Task record = PY_LINE(128, Task::CreateHcomRecordTask(context, context.GetGroups()[0]));
    PY_LINE(129, record.SetStreamId(context.GetStreamId()));
    tasks.Insert(0, wait);
    tasks.Insert(2, record);
  }
}

// A server that takes `args`, which load as `words` words, between contexts and tiling.
static Task create_server(Context context, const Str &args, Int words) {
  const Int groups = context.GetGroups().Len();
  const HcclCommParamDesc desc = PY_LINE(109,
      HcclCommParamDesc(/*version=*/1, groups, /*has_ffts=*/0, 1 + groups + words, /*is_dyn=*/0));
  const KfcServer code = context.GetNpuArch() == "3510" ? kArch3510Server : kKfcServer;
  Task server = Task::CreateAicpuKfcTask(context, code.so_name, code.kernel_name);
  PY_LINE(112, server.SetArgsFormat(Concat("{#", Pack(desc), "}", hccl_contexts(context), args, "{t}")));
  return server;
}

void add_kfc_server(Context context, List<Task> tasks, bool repeat_first_input, bool synchronize) {
  const ComputeNodeInfo info = context.GetComputeNodeInfo();
  Str tensors = "";
  Int words = PY_LINE(53, info.GetOutputsNum() + context.GetWorkspaceBytes().Len());
  for (const Int port : Range(info.GetIrInputsNum())) {
    const Int source = repeat_first_input ? Int(0) : port;
    tensors += Concat("{i", source, "*}");
    const Optional<AnchorInstanceInfo> instances = info.GetInputInstanceInfo(source);
    if (!instances.HasValue()) {
      PY_LINE(58, Fail("assertion failed: instances is not None"));
    }
    // an absent input loads a null word
    PY_LINE(59, words += Max(instances->GetInstanceNum(), 1));
  }
  for (const Int port : Range(info.GetIrOutputsNum())) {
    tensors += Concat("{o", port, "*}");
  }
  insert_contexts(context, tasks);
  start_server(context, tasks, create_server(context, tensors + "{ws*}", words), synchronize);
}

void add_moe_server(Context context, List<Task> tasks, Int block_dim) {
  insert_contexts(context, tasks);
  Task server = create_server(context, "", 0);
  PY_LINE(70, server.SetBlockDim(block_dim));
  start_server(context, tasks, server, /*synchronize=*/true);
}

void fuse_with_ccu(Context context, List<Task> tasks) {
  Task kernel = PY_LINE(76, tasks[-1]);
  const Str args_format = format_with_contexts(context, kernel);
  const Optional<Int> block_dim = context.GetIntAttrVal("tvm_blockdim");
  if (!block_dim.HasValue() || *block_dim <= 0) {
    PY_LINE(80, Fail(Concat("a fusion task needs a positive tvm_blockdim, not ", block_dim)));
  }
  PY_LINE(81, kernel.SetBlockDim(*block_dim));
  Task ccu = PY_LINE(82, Task::CreateCcuTask(context, List<Str>{context.GetGroups()[0]}));
  Task fusion = PY_LINE(83, Task::CreateFusionTask(context, List<Task>{ccu, kernel}));
  PY_LINE(84, fusion.SetArgsFormat(args_format));
  PY_LINE(85, fusion.SetStreamId(context.GetStreamId()));
  PY_LINE(86, tasks.SetItem(-1, fusion));
}

}  // namespace recipes
}  // namespace gentask
