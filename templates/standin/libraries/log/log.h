// Stand-in for the log macros of CANN's operator library. Each names a node, a type or a context.
#pragma once

#include <sstream>
#include <string>

#include "base/err_msg.h"
#include "register/op_impl_registry.h"

namespace Ops {
namespace Base {
inline std::string GetOpInfo(const std::string &name) { return name; }
inline std::string GetOpInfo(const char *name) { return name == nullptr ? "nil" : name; }
inline std::string GetOpInfo(const gert::ExtendedKernelContext *context) {
  return context == nullptr ? "nil" : GetOpInfo(context->GetNodeName());
}

inline std::string ToString(const gert::Shape &shape) {
  std::string text;
  for (size_t i = 0; i < shape.GetDimNum(); ++i) text += (i ? ", " : "") + std::to_string(shape[i]);
  return "[" + text + "]";
}
inline std::string ToString(ge::DataType type) { return std::to_string(type); }
inline std::string ToString(ge::Format format) { return std::to_string(format); }
}  // namespace Base
}  // namespace Ops

#define GENTASK_OP_LOG(level, op, format, ...) \
  Dlog(OP, level, "[%s] " format, Ops::Base::GetOpInfo(op).c_str(), ##__VA_ARGS__)
#define D_OP_LOGD(...) GENTASK_OP_LOG(DLOG_DEBUG, __VA_ARGS__)
#define D_OP_LOGI(...) GENTASK_OP_LOG(DLOG_INFO, __VA_ARGS__)
#define D_OP_LOGW(...) GENTASK_OP_LOG(DLOG_WARN, __VA_ARGS__)
#define D_OP_LOGE(...) GENTASK_OP_LOG(DLOG_ERROR, __VA_ARGS__)
#define OP_LOGD D_OP_LOGD
#define OP_LOGI D_OP_LOGI
#define OP_LOGW D_OP_LOGW
#define OP_LOGE D_OP_LOGE
#define OP_LOGE_WITHOUT_REPORT D_OP_LOGE

#ifndef unlikely
#define unlikely(condition) (condition)
#define likely(condition) (condition)
#endif
#define OP_CHECK_IF(condition, report, leave) \
  do {                                        \
    if (condition) {                          \
      report;                                 \
      leave;                                  \
    }                                         \
  } while (0)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
  OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)
