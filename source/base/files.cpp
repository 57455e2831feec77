#include "base/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

namespace ombre {
namespace {

constexpr mode_t kAnyoneMayWrite = 0666;  // Before the umask.

[[noreturn]] void failTo(std::string_view verb, const std::string& path) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), fmt::format("cannot {} `{}`", verb, path));
}

class OpenFile {
 public:
  OpenFile(const std::string& path, int flags) : handle_(open(path.c_str(), flags | O_CLOEXEC, kAnyoneMayWrite)) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() {
    if (handle_ >= 0) close(handle_);
  }

  int handle() const { return handle_; }

  /// Whether all went well.
  bool writeAndClose(std::string_view bytes) {
    while (handle_ >= 0 && !bytes.empty()) {
      const ssize_t count = write(handle_, bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR) return false;
      if (count > 0) bytes.remove_prefix(count);
    }
    return handle_ >= 0 && close(std::exchange(handle_, -1)) == 0;
  }

 private:
  int handle_;
};

/// While this lives, an interrupt waits, and so leaves no temporary file behind.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// Either way is atomic. Renaming over a file makes ext4 wait for the disk, for longer than a compilation takes.
bool putInPlace(const char* from, const char* to) {
  return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_EXCHANGE) == 0 || rename(from, to) == 0;
}

}  // namespace

std::optional<std::string> readFile(const std::string& path, size_t limit) {
  constexpr size_t kPage = 4096;
  const OpenFile file(path, O_RDONLY);
  if (file.handle() < 0 && (errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG)) return std::nullopt;
  struct stat status {};
  if (file.handle() < 0 || fstat(file.handle(), &status) != 0) failTo("read", path);
  if (S_ISDIR(status.st_mode)) return std::nullopt;
  std::string bytes(std::min<size_t>(status.st_size, limit) + kPage, '\0');
  size_t size = 0;
  while (size <= limit) {
    if (size == bytes.size()) bytes.resize(2 * size);
    const ssize_t count = read(file.handle(), &bytes[size], bytes.size() - size);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) failTo("read", path);
    if (count > 0) size += count;
  }
  bytes.resize(size);
  return bytes;
}

void writeFileWhole(const std::string& path, std::string_view bytes) {
  struct stat status {};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) {  // A pipe or a device has nothing to lose, and must not be replaced.
    if (!OpenFile(path, O_WRONLY).writeAndClose(bytes)) failTo("write", path);
    return;
  }
  const std::filesystem::path target = exists ? std::filesystem::canonical(path) : std::filesystem::path(path);
  const std::string temporary = target.parent_path() / fmt::format(".ombre-{}.tmp", gettid());
  const HeldSignals held;
  unlink(temporary.c_str());
  OpenFile file(temporary, O_WRONLY | O_CREAT | O_EXCL);
  if (exists) fchmod(file.handle(), status.st_mode);
  const bool isDone = file.writeAndClose(bytes) && putInPlace(temporary.c_str(), target.c_str());
  const int cause = errno;
  unlink(temporary.c_str());
  errno = cause;
  if (!isDone) failTo("write", path);
}

}  // namespace ombre
