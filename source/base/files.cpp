#include "base/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <deque>
#include <filesystem>
#include <system_error>
#include <utility>

namespace ombre {
namespace {

namespace fs = std::filesystem;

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

/// The file that a path leads to through links, which need not exist yet. A pipe, a device or a descriptor that is
/// already open, such as /dev/stdout, gives none: it has nothing to lose, and must not be replaced.
std::optional<fs::path> fileToReplace(const std::string& path) {
  std::error_code error;
  const fs::file_type type = fs::status(path, error).type();
  if (type != fs::file_type::regular && type != fs::file_type::not_found) return std::nullopt;
  fs::path target = path;
  while (fs::is_symlink(target, error)) {
    const fs::path folder = fs::canonical(fs::absolute(target).parent_path());
    if (folder.native().starts_with("/proc/")) return std::nullopt;
    target = folder / fs::read_symlink(target);
  }
  return target;
}

/// A file's new contents, which wait beside it.
class Replacement {
 public:
  Replacement(const FileContents& file, fs::path target, size_t number)
      : file_(file),
        target_(std::move(target)),
        temporary_(target_.parent_path() / fmt::format(".ombre-{}-{}.tmp", gettid(), number)) {}
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() { unlink(temporary_.c_str()); }

  void write() const {
    unlink(temporary_.c_str());
    OpenFile file(temporary_, O_WRONLY | O_CREAT | O_EXCL);
    struct stat old {};
    if (file.handle() >= 0 && stat(target_.c_str(), &old) == 0) fchmod(file.handle(), old.st_mode);
    if (!file.writeAndClose(file_.bytes)) failTo("write", file_.path);
  }

  /// Either way is atomic. Renaming over a file makes ext4 wait for the disk, for longer than a compilation takes.
  void putInPlace() const {
    const char* const from = temporary_.c_str();
    if (renameat2(AT_FDCWD, from, AT_FDCWD, target_.c_str(), RENAME_EXCHANGE) != 0 &&
        rename(from, target_.c_str()) != 0)
      failTo("write", file_.path);
  }

 private:
  const FileContents& file_;
  fs::path target_;
  fs::path temporary_;
};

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

void writeFilesWhole(std::span<const FileContents> files) {
  std::optional<HeldSignals> held;
  std::deque<Replacement> replacements;
  for (const FileContents& each : files) {
    if (std::optional<fs::path> target = fileToReplace(each.path)) {
      replacements.emplace_back(each, std::move(*target), replacements.size());
    } else if (!OpenFile(each.path, O_WRONLY | O_APPEND).writeAndClose(each.bytes)) {
      failTo("write", each.path);
    }
  }
  held.emplace();  // Only now, since a pipe may have kept us waiting. It outlives the temporary files.
  for (const Replacement& each : replacements) each.write();
  for (const Replacement& each : replacements) each.putInPlace();
}

void writeFileWhole(const std::string& path, std::string_view bytes) {
  writeFilesWhole(std::array{FileContents{path, std::string(bytes)}});
}

}  // namespace ombre
