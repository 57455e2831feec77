#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace ombre {

/// The candidate that `word` is most likely a misspelling of, if any is near enough.
std::optional<std::string_view> nearest(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace ombre
