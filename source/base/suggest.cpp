#include "base/suggest.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <optional>
#include <vector>

namespace ombre {
namespace {

constexpr size_t kLongestMisspelling = 100;

bool sameLetter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

/// How many letters must be added, dropped, changed or swapped with the next. Case is free.
size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  std::vector<size_t> twoAbove = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    twoAbove.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (sameLetter(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], twoAbove[j - 2] + 1);
    }
  }
  return row.back();
}

std::optional<std::string_view> nearest(std::string_view word, std::span<const std::string_view> candidates) {
  std::optional<std::string_view> best;
  if (word.size() > kLongestMisspelling) return best;
  size_t bound = word.size() / 3 + 1;
  for (const std::string_view each : candidates) {
    if (each == word || std::max(each.size(), word.size()) - std::min(each.size(), word.size()) >= bound) continue;
    if (const size_t distance = editDistance(word, each); distance < bound) {
      best = each;
      bound = distance;
    }
  }
  return best;
}

}  // namespace

std::string didYouMean(std::string_view word, std::span<const std::string_view> candidates, std::string_view quoted,
                       std::string_view otherwise) {
  const std::optional<std::string_view> meant = nearest(word, candidates);
  return meant ? fmt::format("; did you mean {}?", fmt::format(fmt::runtime(quoted), *meant)) : std::string(otherwise);
}

}  // namespace ombre
