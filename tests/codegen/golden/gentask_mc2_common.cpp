// The shared code of mc2_common. To change this file, edit the Python and run `gentask generate`.

#include "gentask_mc2_common.h"

namespace gentask {
namespace mc2_common {

constexpr char kPythonFile[] = "mc2_common.py";
const LoggedNames kLoggedNames(/*attrs=*/{"_aicpu_blockdim"}, /*variables=*/{"ASCEND_MC2_DEBUG_MODE"});

const Str kA5Arch = "3510";
const List<Str> kSocsWithoutNotify = {"Ascend310P", "Ascend310P1", "Ascend310P3"};
const Str kA2 = "Ascend910B";
constexpr Int kDefaultServerBlockDim = 6;

bool is_a5(Context context) {
  return context.GetNpuArch() == kA5Arch;
}

bool uses_ccu(Context context) {
  if (!is_a5(context)) {
    return false;
  }
  const Optional<Str> mode = context.GetStrAttrVal("comm_mode");
  if (!(mode == "ai_cpu" || mode == "ccu")) {
    PY_LINE(24, Fail(Concat("comm_mode must be 'ai_cpu' or 'ccu', not ", Quoted(mode))));
  }
  return mode == "ccu";
}

void request_stream_by_mode(Context context) {
  if (uses_ccu(context)) {
    recipes::request_ccu_stream(context);
  } else {
    recipes::request_kfc_stream(context);
  }
}

void request_stream_on_a5(Context context) {
  if (!is_a5(context)) {
    PY_LINE(39, Fail(Concat(context.GetNodeType(), " does not run on ", context.GetSocVersion())));
  }
  request_stream_by_mode(context);
}

void add_matmul_server(Context context, List<Task> tasks) {
  recipes::add_kfc_server(context, tasks, /*repeat_first_input=*/true, /*synchronize=*/true);
}

void add_matmul_server_or_ccu(Context context, List<Task> tasks) {
  if (uses_ccu(context)) {
    recipes::fuse_with_ccu(context, tasks);
  } else {
    add_matmul_server(context, tasks);
  }
}

void add_all_reduce_server(Context context, List<Task> tasks) {
  const bool synchronize = !kSocsWithoutNotify.Contains(context.GetSocVersion());
  recipes::add_kfc_server(context, tasks, /*repeat_first_input=*/true, synchronize);
}

void add_moe_server(Context context, List<Task> tasks, Int block_dim) {
  if (Atoi(context.Getenv("ASCEND_MC2_DEBUG_MODE")) == 1) {
    recipes::insert_contexts(context, tasks);
  } else {
    recipes::add_moe_server(context, tasks, block_dim);
  }
}

void add_moe_server_or_ccu(Context context, List<Task> tasks) {
  if (uses_ccu(context)) {
    recipes::fuse_with_ccu(context, tasks);
  } else {
    add_moe_server(context, tasks, /*block_dim=*/0);
  }
}

void distribute(Context context, List<Task> tasks) {
  if (context.GetShortSocVersion() != kA2) {
    recipes::insert_contexts(context, tasks);
    return;
  }
  Optional<Int> block_dim = context.GetIntAttrVal("_aicpu_blockdim");
  if (!block_dim.HasValue() || *block_dim <= 0) {
    block_dim = kDefaultServerBlockDim;
  }
  add_moe_server(context, tasks, *block_dim);
}

Str algorithm(Context context) {
  if (!is_a5(context)) {
    return "mte";
  }
  return context.GetStrAttrVal("comm_alg").Or("mte");
}

void distribute_by_algorithm(Context context, List<Task> tasks, const List<Str> &in_kernel) {
  const Str name = algorithm(context);
  if (name == "ccu") {
    recipes::fuse_with_ccu(context, tasks);
  } else if (in_kernel.Contains(name)) {
    distribute(context, tasks);
  } else {
    PY_LINE(102, Fail(Concat(context.GetNodeType(), " has no comm_alg ", Quoted(name))));
  }
}

void request_quant_stream(Context context) {
  if (is_a5(context)) {
    recipes::request_stream(context, "mte server", "mte_stream");
  } else {
    recipes::request_kfc_stream(context);
  }
}

void insert_contexts_or_ccu(Context context, List<Task> tasks) {
  if (is_a5(context)) {
    recipes::insert_contexts(context, tasks);
  } else {
    recipes::fuse_with_ccu(context, tasks);
  }
}

}  // namespace mc2_common
}  // namespace gentask
