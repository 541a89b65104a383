// The shared code of recipes. To change this file, edit the Python and run `gentask generate`.

#ifndef GENTASK_RECIPES_H
#define GENTASK_RECIPES_H

#include "gentask_support.h"

#pragma GCC visibility push(hidden)
namespace gentask {
namespace recipes {

// Word 0 of a KFC server's arguments, which tells it where the other words are.
//
// After the `version`, `group_num` counts the HCCL contexts, `has_ffts` tells of an FFTS address,
// `tiling_off` is the number of the tiling word, and `is_dyn` has a bit for each dynamic input.
struct HcclCommParamDesc {
  uint64_t version : 4;
  uint64_t group_num : 4;
  uint64_t has_ffts : 1;
  uint64_t tiling_off : 7;
  uint64_t is_dyn : 48;

  HcclCommParamDesc() = default;
  explicit HcclCommParamDesc(Int new_version, Int new_group_num, Int new_has_ffts, Int new_tiling_off, Int new_is_dyn)
      : HcclCommParamDesc() {
    version = Unsigned(new_version, 4, "HcclCommParamDesc.version") & 0xfU;
    group_num = Unsigned(new_group_num, 4, "HcclCommParamDesc.group_num") & 0xfU;
    has_ffts = Unsigned(new_has_ffts, 1, "HcclCommParamDesc.has_ffts") & 0x1U;
    tiling_off = Unsigned(new_tiling_off, 7, "HcclCommParamDesc.tiling_off") & 0x7fU;
    is_dyn = Unsigned(new_is_dyn, 48, "HcclCommParamDesc.is_dyn") & 0xffffffffffffU;
  }
};

// Where the code of an AI CPU communication server is.
struct KfcServer : Compared<KfcServer, Str, Str> {
  KfcServer() = default;
  explicit KfcServer(Str new_so_name, Str new_kernel_name) : so_name(new_so_name), kernel_name(new_kernel_name) {}
  template <typename Tuple> Tuple Fields() const { return Tuple(so_name, kernel_name); }

  Str so_name;
  Str kernel_name;
};

// Ask for the one attached stream that HCCL contexts need.
void request_stream(Context context, const Str &name, const Str &reuse_key);
// Ask for the stream that the AI CPU servers of all operators share.
void request_kfc_stream(Context context);
// Ask for the stream that the CCU tasks of all operators share.
void request_ccu_stream(Context context);
// Give the kernel the HCCL context of each group; a split kernel, in both of its tasks.
void insert_contexts(Context context, List<Task> tasks);
// Insert the contexts, and add a server that gets the node's tensors and workspaces.
void add_kfc_server(Context context, List<Task> tasks, bool repeat_first_input, bool synchronize);
// Insert the contexts, and add a server that gets only those and the tiling data.
void add_moe_server(Context context, List<Task> tasks, Int block_dim);
// Replace the kernel with one launch of it and a CCU task. Needs CANN 9.0.0.
void fuse_with_ccu(Context context, List<Task> tasks);

}  // namespace recipes
}  // namespace gentask
#pragma GCC visibility pop

#endif  // GENTASK_RECIPES_H
