#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ombre {

/// Ombre's strings are UTF-8. On Windows, a path that is made straight from one would take it for a code page's.
inline std::filesystem::path toPath(std::string_view text) { return std::u8string(text.begin(), text.end()); }
/// With forward slashes.
inline std::string fromPath(const std::filesystem::path& path) {
  const std::u8string text = path.generic_u8string();
  return {text.begin(), text.end()};
}

/// The bytes of a file, or nothing if there is no file at `path`. It stops soon after it has more than `limit` of
/// them. Throws std::system_error if the file cannot be read.
std::optional<std::string> readFile(const std::string& path, size_t limit = SIZE_MAX);
std::string readStandardInput(size_t limit);

struct FileContents {
  std::string path;
  std::string bytes;
};

/// Replaces each file whole. If there is no room for one, it throws std::system_error and leaves all as they were.
void writeFilesWhole(std::span<const FileContents> files);
void writeFileWhole(const std::string& path, std::string_view bytes);

}  // namespace ombre
