#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace ombre {

/// The bytes of a file, or nothing if there is no file at `path`. It stops soon after it has more than `limit` of
/// them. Throws std::system_error if the file cannot be read.
std::optional<std::string> readFile(const std::string& path, size_t limit = SIZE_MAX);

/// Replaces a file whole, or throws std::system_error and leaves it as it was.
void writeFileWhole(const std::string& path, std::string_view bytes);

}  // namespace ombre
