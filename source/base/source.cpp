#include "base/source.h"

#include <algorithm>

namespace ombre {

const SourceFile& SourceMap::add(std::string path, std::string text) {
  const SourceLoc start(end_);
  end_ += static_cast<uint32_t>(text.size()) + 1;
  lineStarts_.emplace_back();
  return files_.emplace_back(SourceFile{std::move(path), std::move(text), start});
}

Position SourceMap::locate(SourceLoc loc) const {
  if (!loc || loc.index >= end_) return {};
  const auto file = std::prev(std::upper_bound(files_.begin(), files_.end(), loc,
                                               [](SourceLoc at, const SourceFile& each) { return at < each.start; }));
  const std::string_view text = file->text;
  std::vector<uint32_t>& starts = lineStarts_[file - files_.begin()];
  if (starts.empty()) {
    starts.push_back(0);
    for (size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1))
      starts.push_back(static_cast<uint32_t>(at + 1));
  }
  const uint32_t offset = loc.index - file->start.index;
  const auto next = std::upper_bound(starts.begin(), starts.end(), offset);
  const std::string_view rest = text.substr(next[-1]);
  const std::string_view before = rest.substr(0, offset - next[-1]);
  const auto characters = std::count_if(before.begin(), before.end(), [](char c) { return (c & 0xC0) != 0x80; });
  return {&*file, static_cast<uint32_t>(next - starts.begin()), static_cast<uint32_t>(characters + 1),
          rest.substr(0, rest.find_first_of("\r\n"))};
}

}  // namespace ombre
