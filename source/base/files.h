#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ombre {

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
