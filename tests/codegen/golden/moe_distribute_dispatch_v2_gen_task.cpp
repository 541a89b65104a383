// The GenTask callbacks of MoeDistributeDispatchV2. To change this file, edit the Python and run `gentask generate`.

#include "gentask_mc2_common.h"
#include "gentask_recipes.h"

namespace gentask {
namespace {

const List<Str> kInKernel = {"mte", "fullmesh_v1", "fullmesh_v2"};

void request_stream(Context context) {
  if (mc2_common::algorithm(context) == "ccu") {
    recipes::request_ccu_stream(context);
  } else {
    recipes::request_kfc_stream(context);
  }
}

void generate_task(Context context, List<Task> tasks) {
  mc2_common::distribute_by_algorithm(context, tasks, kInKernel);
}

const Definition kDefinition = {
    /*inputs=*/{"x", "expert_ids", "scales", "x_active_mask", "expert_scales", "elastic_info", "performance_info"},
        /*outputs=*/{"expand_x", "dynamic_scales", "assist_info_for_combine", "expert_token_nums", "ep_recv_count",
        "tp_recv_count", "expand_scales"},
    /*attrs=*/{Attr("group_ep", "String"), Attr("ep_world_size", "Int"), Attr("ep_rank_id", "Int"),
        Attr("moe_expert_num", "Int"), Attr("group_tp", "String"), Attr("tp_world_size", "Int"),
        Attr("tp_rank_id", "Int"), Attr("expert_shard_type", "Int"), Attr("shared_expert_num", "Int"),
        Attr("shared_expert_rank_num", "Int"), Attr("quant_mode", "Int"), Attr("global_bs", "Int"),
        Attr("expert_token_nums_type", "Int"), Attr("comm_alg", "String"), Attr("zero_expert_num", "Int"),
        Attr("copy_expert_num", "Int"), Attr("const_expert_num", "Int"), Attr("y_dtype", "Int")},
        /*groups=*/{"group_ep", "group_tp"}};

IMPL_OP(MoeDistributeDispatchV2)
    .CalcOpParam(CalcOpParam<&kDefinition, request_stream>)
    .GenerateTask(GenerateTask<&kDefinition, generate_task>);

}  // namespace
}  // namespace gentask
