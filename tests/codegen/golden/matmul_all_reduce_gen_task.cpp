// The GenTask callbacks of MatmulAllReduce. To change this file, edit the Python and run `gentask generate`.

#include "gentask_mc2_common.h"
#include "gentask_recipes.h"

namespace gentask {
namespace {

void request_stream(Context context) {
  if (mc2_common::is_a5(context) && context.GetStrAttrVal("comm_mode") == "ccu") {
    recipes::request_ccu_stream(context);
  } else {
    recipes::request_kfc_stream(context);
  }
}

void generate_task(Context context, List<Task> tasks) {
  if (mc2_common::uses_ccu(context)) {
    recipes::fuse_with_ccu(context, tasks);
  } else {
    mc2_common::add_all_reduce_server(context, tasks);
  }
}

const Definition kDefinition = {
    /*inputs=*/{"x1", "x2", "bias", "x3", "antiquant_scale", "antiquant_offset", "dequant_scale", "pertoken_scale",
        "comm_quant_scale_1", "comm_quant_scale_2"}, /*outputs=*/{"y"},
    /*attrs=*/{Attr("group", "String"), Attr("reduce_op", "String"), Attr("is_trans_a", "Bool"),
        Attr("is_trans_b", "Bool"), Attr("comm_turn", "Int"), Attr("antiquant_group_size", "Int"),
        Attr("group_size", "Int"), Attr("y_dtype", "Int"), Attr("comm_quant_mode", "Int"),
        Attr("comm_mode", "String")}, /*groups=*/{"group"}};

IMPL_OP(MatmulAllReduce)
    .CalcOpParam(CalcOpParam<&kDefinition, request_stream>)
    .GenerateTask(GenerateTask<&kDefinition, generate_task>);

}  // namespace
}  // namespace gentask
