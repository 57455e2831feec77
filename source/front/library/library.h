#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "front/library/index.h"
#include "front/syntax/reader.h"

namespace ombre::library {

/// The declarations of shaders/core, which are preprocessed and indexed at build time and parsed when first asked for.
class Library {
 public:
  explicit Library(syntax::Reader& reader) : reader_(reader) {}

  /// The top-level declarations called `name`, such as "dot" or "operator+", in the order of their files.
  syntax::List<syntax::Decl> find(std::string_view name);
  /// The extensions that have a member called `name`, or list an interface of that name among their bases.
  syntax::List<syntax::Decl> extensionsWith(std::string_view name);
  /// The built-in module of that name, from shaders/core/modules, or null.
  const syntax::File* module(std::string_view name);
  /// Every name that `find` knows, for suggestions.
  static std::vector<std::string_view> names();

 private:
  const syntax::File& parse(uint32_t piece);
  syntax::List<syntax::Decl> declarations(Shelf shelf, std::string_view name);

  syntax::Reader& reader_;
  std::unordered_map<uint32_t, const syntax::File*> pieces_;
  std::unordered_map<const Entry*, std::vector<const syntax::Decl*>> lists_;  // By a name's first entry.
};

}  // namespace ombre::library
