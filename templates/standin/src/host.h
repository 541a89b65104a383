// What host.cpp and watch/recorder.cpp offer to the rest of the stand-in.
#pragma once

#include <cstdint>

namespace gentask_standin {
extern int32_t g_log_level;  // lines below it are dropped

// These do nothing unless the program is linked with watch/recorder.cpp.
void EndRecording();
void TellCallers();  // tells Python which of the user's calls led here
// `frame` is that of the stand-in's function which compares on behalf of its caller.
void ComparedForUser(const void *frame, int64_t left, int64_t right);
}  // namespace gentask_standin
