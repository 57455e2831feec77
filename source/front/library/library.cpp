#include "front/library/library.h"

#include <algorithm>

namespace ombre::library {
namespace {

#include "library/index.inc"  // kText, kPieces and kEntries

std::string_view textOf(Slice slice) { return {&kText[slice.offset], slice.size}; }

std::span<const Entry> entriesFor(Shelf shelf, std::string_view name) {
  const auto key = [](const Entry& entry) { return std::pair(entry.shelf, textOf(entry.name)); };
  const Entry* first = std::partition_point(std::begin(kEntries), std::end(kEntries),
                                            [&](const Entry& entry) { return key(entry) < std::pair(shelf, name); });
  return {first, std::find_if(first, std::end(kEntries),
                              [&](const Entry& entry) { return key(entry) != std::pair(shelf, name); })};
}

}  // namespace

syntax::List<syntax::Decl> Library::find(std::string_view name) { return declarations(Shelf::Declarations, name); }

syntax::List<syntax::Decl> Library::extensionsWith(std::string_view name) {
  return declarations(Shelf::Extensions, name);
}

const syntax::File* Library::module(std::string_view name) {
  const std::span<const Entry> entries = entriesFor(Shelf::Modules, name);
  return entries.empty() ? nullptr : &parse(entries[0].piece);
}

std::vector<std::string_view> Library::names() {
  std::vector<std::string_view> all;
  for (const Entry& entry : kEntries)
    if (entry.shelf == Shelf::Declarations && (all.empty() || all.back() != textOf(entry.name)))
      all.push_back(textOf(entry.name));
  return all;
}

syntax::List<syntax::Decl> Library::declarations(Shelf shelf, std::string_view name) {
  const std::span<const Entry> entries = entriesFor(shelf, name);
  if (entries.empty()) return {};
  std::vector<const syntax::Decl*>& decls = lists_[entries.data()];
  if (decls.empty())
    for (const Entry& entry : entries) decls.push_back(parse(entry.piece).decls.front());
  return decls;
}

const syntax::File& Library::parse(uint32_t piece) {
  const syntax::File*& file = pieces_[piece];
  if (file == nullptr)
    file = &reader_.parseBuiltIn(std::string(textOf(kPieces[piece].path)), std::string(textOf(kPieces[piece].text)));
  return *file;
}

}  // namespace ombre::library
