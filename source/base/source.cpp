#include "base/source.h"

#include <algorithm>

namespace ombre {

const SourceFile& SourceMap::add(std::string path, std::string text) {
  const SourceLoc start(end_);
  end_ += static_cast<uint32_t>(text.size()) + 1;
  indices_.emplace_back();
  return files_.emplace_back(SourceFile{std::move(path), std::move(text), start});
}

void SourceMap::Index::fill(std::string_view text) {
  lineStarts.push_back(0);
  for (uint32_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n') lineStarts.push_back(at + 1);
    if ((text[at] & 0xC0) == 0x80) continuations.push_back(at);
  }
  lineStarts.push_back(static_cast<uint32_t>(text.size() + 1));
}

std::optional<size_t> SourceMap::fileOf(SourceLoc loc) const {
  if (!loc || loc.index >= end_) return std::nullopt;
  return std::ranges::upper_bound(files_, loc, {}, &SourceFile::start) - files_.begin() - 1;
}

bool SourceMap::isUsers(SourceLoc loc) const {
  const std::optional<size_t> which = fileOf(loc);
  return which && !files_[*which].isBuiltIn();
}

Position SourceMap::locate(SourceLoc loc) const {
  const std::optional<size_t> which = fileOf(loc);
  if (!which) return {};
  const SourceFile* file = &files_[*which];
  Index& index = indices_[*which];
  if (index.lineStarts.empty()) index.fill(file->text);
  const uint32_t offset = loc.index - file->start.index;
  const auto next = std::ranges::upper_bound(index.lineStarts, offset);
  const uint32_t start = next[-1];
  const auto continuations =
      std::ranges::lower_bound(index.continuations, offset) - std::ranges::lower_bound(index.continuations, start);
  return {file, static_cast<uint32_t>(next - index.lineStarts.begin()),
          static_cast<uint32_t>(offset - start - continuations + 1),
          std::string_view(file->text).substr(start, *next - 1 - start)};
}

void SourceMap::renumber(SourceLoc directive, uint32_t line, std::string path) {
  renumberings_[directive] = {std::move(path), line};
}

std::pair<std::string_view, uint32_t> SourceMap::presumed(SourceLoc loc) const {
  const Position at = locate(loc);
  if (at.file == nullptr) return {};
  const SourceLoc lineStart = at.file->at(at.lineText.data() - at.file->text.data());
  const auto next = renumberings_.lower_bound(lineStart);
  if (next == renumberings_.begin() || std::prev(next)->first < at.file->start) return {at.file->path, at.line};
  const auto& [directive, given] = *std::prev(next);
  return {given.path, given.line + (at.line - locate(directive).line - 1)};
}

void SourceMap::addWarningRule(SourceLoc begin, SourceLoc end, std::string warning, WarningAction action) {
  warningRules_.push_back({begin, end, std::move(warning), action});
}

WarningAction SourceMap::actionFor(std::string_view warning, SourceLoc loc) const {
  const auto found = std::find_if(warningRules_.rbegin(), warningRules_.rend(), [&](const WarningRule& each) {
    return each.begin <= loc && loc < each.end && each.warning == warning;
  });
  return found != warningRules_.rend() ? found->action : WarningAction::Default;
}

}  // namespace ombre
