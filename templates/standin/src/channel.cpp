// Encodes and exchanges the messages that channel.h describes.
#include "channel.h"

#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <map>

#include "host.h"

extern "C" size_t __sanitizer_get_current_allocated_bytes();

namespace gentask_standin {
namespace {
// A socket. Its number must be known before main, as static initializers may call GE.
const int kChannel = STDIN_FILENO;

pthread_mutex_t g_channel_mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t g_answers_mutex = PTHREAD_MUTEX_INITIALIZER;
size_t g_answer_bytes = 0;

// <mutex> alone would take longer to compile than the rest of this file.
struct Lock {
  explicit Lock(pthread_mutex_t &mutex) : held(mutex) { pthread_mutex_lock(&held); }
  ~Lock() { pthread_mutex_unlock(&held); }
  pthread_mutex_t &held;
};

template <typename Transfer, typename Byte>
void Repeat(Transfer transfer, Byte *data, size_t size) {
  while (size > 0) {
    const ssize_t count = transfer(kChannel, data, size);
    if (count > 0) {
      data += count;
      size -= static_cast<size_t>(count);
    } else if (count == 0 || errno != EINTR) {
      _exit(0);  // Python has gone
    }
  }
}

void Send(const Fields &message) {
  Fields frame;
  frame.List(message);
  Repeat(write, frame.bytes().data(), frame.bytes().size());
}

std::string ReceiveBytes() {
  uint32_t size = 0;
  Repeat(read, reinterpret_cast<char *>(&size), sizeof size);
  std::string bytes(size, '\0');
  Repeat(read, &bytes[0], size);
  return bytes;
}

std::string Exchange(const Fields &request) {
  const Lock lock(g_channel_mutex);
  Send(request);
  return ReceiveBytes();
}

template <typename Make>
const std::string &Kept(const std::string &key, Make make) {
  static std::map<std::string, std::string> answers;
  const Lock lock(g_answers_mutex);
  const auto found = answers.find(key);
  if (found != answers.end()) return found->second;
  const size_t before = __sanitizer_get_current_allocated_bytes();
  // Copy the bytes. Otherwise the key would share the caller's buffer, which is not counted here.
  std::string &answer = answers[std::string(key.data(), key.size())];
  answer = make();
  g_answer_bytes += __sanitizer_get_current_allocated_bytes() - before;
  return answer;
}
}  // namespace

Fields &Fields::Bytes(const void *data, size_t size) {
  const uint32_t length = static_cast<uint32_t>(size);
  bytes_.append(reinterpret_cast<const char *>(&length), sizeof length);
  bytes_.append(static_cast<const char *>(data), size);
  return *this;
}

Fields &Fields::Text(const char *text) { return Bytes(text, strlen(text)); }
Fields &Fields::Text(const std::string &text) { return Bytes(text.data(), text.size()); }
Fields &Fields::Int(int64_t number) { return Text(std::to_string(number)); }
Fields &Fields::Word(uint64_t number) { return Text(std::to_string(number)); }
Fields &Fields::List(const Fields &items) { return Text(items.bytes_); }
Fields &Fields::Nullable(const char *text) { return List(text ? Fields(text) : Fields()); }

Fields &Fields::Ints(const std::vector<int64_t> &numbers) {
  Fields items;
  for (const int64_t number : numbers) items.Int(number);
  return List(items);
}

Fields &Fields::Texts(const std::vector<std::string> &texts) {
  Fields items;
  for (const std::string &text : texts) items.Text(text);
  return List(items);
}

std::string Reader::Text() {
  uint32_t size = 0;
  memcpy(&size, bytes_.data() + position_, sizeof size);
  position_ += sizeof size + size;
  return std::string(bytes_.data() + position_ - size, size);
}

int64_t Reader::Int() { return strtoll(Text().c_str(), nullptr, 10); }
uint64_t Reader::Word() { return strtoull(Text().c_str(), nullptr, 10); }
Reader Reader::List() { return Reader(Text()); }

std::vector<int64_t> Reader::Ints() {
  std::vector<int64_t> numbers;
  for (Reader items = List(); items.More();) numbers.push_back(items.Int());
  return numbers;
}

void Tell(const Fields &request) {
  const Lock lock(g_channel_mutex);
  Send(request);
}

Reader Ask(const Fields &request) {
  TellCallers();
  return Reader(Exchange(request));
}

Reader Receive() { return Reader(ReceiveBytes()); }

const std::string &AskOnce(const Fields &request) {
  return Kept(request.bytes(), [&] { return Exchange(request); });
}

const std::string &AskAndKeep(const Fields &request) {
  const std::string answer = Exchange(request);
  return Kept("=" + answer, [&] { return std::string(answer.data(), answer.size()); });
}

size_t HeapBytes() { return __sanitizer_get_current_allocated_bytes() - g_answer_bytes; }
}  // namespace gentask_standin
