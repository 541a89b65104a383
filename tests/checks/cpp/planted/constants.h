constexpr int64_t kMostRanks = 384;
constexpr int64_t kRanksPerServer = 8;
static const char *const kLayered = "hierarchy";
enum class Quantization : int64_t { kNone = 0, kStatic = 11, kPerToken = 23 };
