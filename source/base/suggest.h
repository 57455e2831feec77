#pragma once

#include <span>
#include <string>
#include <string_view>

namespace ombre {

/// The end of a message about an unknown `word`: "; did you mean 'x'?", with the candidate that it is most likely a
/// misspelling of in place of the braces of `quoted`. If none is near enough, it is `otherwise`.
std::string didYouMean(std::string_view word, std::span<const std::string_view> candidates,
                       std::string_view quoted = "'{}'", std::string_view otherwise = {});

}  // namespace ombre
