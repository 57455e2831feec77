#include "base/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <deque>
#include <memory>
#include <system_error>
#include <utility>

#include "base/system.h"

namespace ombre {
namespace {

namespace fs = std::filesystem;
using system::Access;

[[noreturn]] void failTo(std::string_view verb, const std::string& path, int cause = errno) {
  throw std::system_error(cause, std::generic_category(), fmt::format("cannot {} `{}`", verb, path));
}

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

void writeAndClose(OpenFile file, const FileContents& contents) {
  const std::string& bytes = contents.bytes;
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fclose(file.release()) != 0)
    failTo("write", contents.path);
}

/// Nothing if reading fails.
std::optional<std::string> readAll(std::FILE* file, size_t limit) {
  constexpr size_t kFirstSize = 16 << 10;
  std::string bytes;
  while (bytes.size() <= limit && std::feof(file) == 0) {
    const size_t size = bytes.size();
    bytes.resize(size + std::min(std::max(size, kFirstSize) - 1, limit - size) + 1);
    bytes.resize(size + std::fread(&bytes[size], 1, bytes.size() - size, file));
    if (std::ferror(file) != 0 && errno != EINTR) return std::nullopt;
    if (std::ferror(file) != 0) std::clearerr(file);
  }
  return bytes;
}

/// The file that a path leads to through links, which need not exist yet. A pipe, a device or a descriptor that is
/// already open, such as /dev/stdout, gives none: it has nothing to lose, and must not be replaced.
std::optional<fs::path> fileToReplace(const std::string& path) {
  std::error_code error;
  fs::path target = toPath(path);
  const fs::file_type type = fs::status(target, error).type();
  if (type != fs::file_type::regular && type != fs::file_type::not_found) return std::nullopt;
  while (fs::is_symlink(target, error)) {
    const fs::path folder = fs::canonical(fs::absolute(target).parent_path());
    if (system::holdsDescriptors(folder)) return std::nullopt;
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
        temporary_(target_.parent_path() / fmt::format(".ombre-{}-{}.tmp", system::threadId(), number)) {}
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() { discard(); }

  void write() const {
    discard();
    OpenFile file(system::openFile(temporary_, Access::CreateNew));
    if (!file) failTo("write", file_.path);
    std::error_code missing;
    if (const fs::file_status old = fs::status(target_, missing); !missing)
      fs::permissions(temporary_, old.permissions(), missing);
    writeAndClose(std::move(file), file_);
  }

  void putInPlace() const {
    if (!system::replaceFile(temporary_, target_)) failTo("write", file_.path);
  }

 private:
  void discard() const {
    std::error_code missing;
    fs::remove(temporary_, missing);
  }

  const FileContents& file_;
  fs::path target_;
  fs::path temporary_;
};

}  // namespace

std::optional<std::string> readFile(const std::string& path, size_t limit) {
  const OpenFile file(system::openFile(toPath(path), Access::Read));
  if (!file && (errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG)) return std::nullopt;
  std::optional<std::string> bytes = file ? readAll(file.get(), limit) : std::nullopt;
  const int cause = errno;
  if (std::error_code ignored; !bytes && !fs::is_directory(toPath(path), ignored)) failTo("read", path, cause);
  return bytes;
}

std::string readStandardInput(size_t limit) {
  std::optional<std::string> bytes = readAll(stdin, limit);
  if (!bytes) failTo("read", "-");
  return std::move(*bytes);
}

void writeFilesWhole(std::span<const FileContents> files) {
  std::vector<std::pair<const FileContents*, fs::path>> targets;
  for (const FileContents& each : files) {
    if (std::optional<fs::path> target = fileToReplace(each.path)) {
      targets.emplace_back(&each, std::move(*target));
    } else {
      writeAndClose(OpenFile(system::openFile(toPath(each.path), Access::Append)), each);
    }
  }
  // Only now, since a pipe may have kept us waiting. An interrupt would leave temporary files behind.
  system::runUninterrupted([&] {
    std::deque<Replacement> replacements;
    for (const auto& [file, target] : targets) replacements.emplace_back(*file, target, replacements.size()).write();
    for (const Replacement& each : replacements) each.putInPlace();
  });
}

void writeFileWhole(const std::string& path, std::string_view bytes) {
  writeFilesWhole(std::array{FileContents{path, std::string(bytes)}});
}

}  // namespace ombre
