// Reads all that a context offers, and leaves it on the node for a Python twin to match.
#include <sstream>

#include "platform/platform_info.h"
#include "register/op_impl_registry.h"

using Context = gert::ExeResGenerationContext;

static const char *const kModeAtStart = getenv("MODE");

template <typename T>
static void Print(std::ostream &out, const void *data, size_t size) {
  for (size_t index = 0; index < size; ++index) out << static_cast<const T *>(data)[index] << ',';
  out << ' ';
}

static void Print(std::ostream &out, const gert::CompileTimeTensorDesc *desc,
                  const gert::StorageShape *shapes) {
  const gert::Shape &shape = shapes->GetStorageShape();
  out << desc->GetDataType() << ' ' << desc->GetStorageFormat() << ' ' << shape.GetShapeSize() << ' ';
  Print<int64_t>(out, &shape[0], shape.GetDimNum());
}

static ge::Status Request(Context *context) {
  std::vector<gert::StreamInfo> streams;
  if (context->SetAttachedStreamInfos(streams) != ge::GRAPH_FAILED) return 1;
  streams = {{"a", "key", {0, 2}, false, true, 99}, {"b"}};
  std::vector<gert::SyncResInfo> syncs = {{gert::SyncResType::SYNC_RES_NOTIFY, "n", "k"}};
  std::vector<int64_t> sizes = context->GetWorkspaceBytes();
  sizes.push_back(int64_t{1} << 40);
  context->SetWorkspaceBytes(sizes);
  context->SetIntAttrVal("_lowest", INT64_MIN);
  context->SetListStr("_names", {"x", "", "名"});
  return context->SetAttachedStreamInfos(streams) | context->SetSyncResInfos(syncs);
}

static ge::Status Describe(const Context *context, std::vector<std::vector<uint8_t>> &) {
  std::ostringstream out;
  out << context->GetNodeName() << ' ' << context->GetNodeType() << ' ' << context->GetOpId() << ' '
      << context->GetStreamId() << ' ' << static_cast<int>(context->GetExecuteMode()) << ' '
      << context->IsConstInput("xs1") << ' ';
  for (size_t index = 0; const auto *port = context->GetIrInputInstanceInfo(index); ++index) {
    out << port->GetInstanceStart() << '+' << port->GetInstanceNum() << ' '
        << (context->GetDynamicInputDesc(index, 1) != nullptr) << ' ';
  }
  for (size_t index = 0; context->GetInputShape(index); ++index) {
    Print(out, context->GetInputDesc(index), context->GetInputShape(index));
  }
  Print(out, context->GetOutputDesc(0), context->GetOutputShape(0));
  for (const auto &info : context->GetAttachedStreamInfos()) {
    out << info.name.GetString() << info.is_valid << info.stream_id << info.required << ' ';
  }
  for (const auto &info : context->GetSyncResInfos()) {
    out << info.sync_res_id << ' ';
  }

  const gert::RuntimeAttrs &attrs = *context->GetAttrs();
  out << attrs.GetAttrNum() << ' ';
  if (attrs.GetInt(0) != nullptr) {
    out << *attrs.GetInt(0) << ' ' << *attrs.GetFloat(1) << ' ' << *attrs.GetBool(2) << ' '
        << attrs.GetStr(3) << ' ';
    Print<int64_t>(out, attrs.GetListInt(4)->GetData(), attrs.GetListInt(4)->GetSize());
    for (size_t index = 0; index < attrs.GetListListFloat(5)->GetSize(); ++index) {
      const gert::ContinuousVector *row = attrs.GetListListFloat(5)->Get(index);
      Print<float>(out, row->GetData(), row->GetSize());
    }
  }
  int64_t count = -5;
  ge::AscendString text("stale");
  out << context->GetIntAttrVal("count", count) << count << ' '
      << context->GetStrAttrVal("count", text) << text.GetString() << ' ';

  fe::PlatFormInfos platform;
  fe::OptionalInfos options;
  std::string family;
  fe::PlatformInfoManager::Instance().GetPlatformInfoWithOutSocVersion(platform, options);
  platform.GetPlatformResWithLock("version", "Short_SoC_version", family);
  static const std::string soc = options.GetSocVersion();
  out << soc << ' ' << family << ' ' << (kModeAtStart ? kModeAtStart : "unset") << ' '
      << (std::getenv("PATH") != nullptr);
  return !context->SetStrAttrVal("_seen", out.str().c_str());
}

IMPL_OP(Tour).CalcOpParam(Request).GenerateTask(Describe);
