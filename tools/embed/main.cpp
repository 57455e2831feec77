// embed OUTPUT FILE...: a step of the build. Preprocesses and parses the built-in library, and writes it as the C++
// tables that source/front/library/index.h describes.

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "base/files.h"
#include "front/library/index.h"
#include "front/syntax/reader.h"

namespace ombre::library {
namespace {

using syntax::Decl;

/// `I` for `I<T>`.
std::string_view headName(const syntax::Expr& type) {
  if (const auto* generic = type.as<syntax::GenericExpr>()) return headName(*generic->base);
  const auto* name = type.as<syntax::NameExpr>();
  return name != nullptr ? name->name : "";
}

class Indexer {
 public:
  void add(const std::string& file) {
    const std::filesystem::path path = file;
    const std::string text = readFile(file).value();
    reader_.parse(file, text);  // So that errors name the lines of the file itself.
    if (!diagnostics_.messages().empty()) return;
    const std::string expanded = reader_.preprocess(file, text);
    const std::string label = fmt::format("<built-in {}>", path.stem().string());
    if (path.parent_path().filename() == "modules")
      entries_.emplace(Shelf::Modules, path.stem().string(), addPiece(label, expanded));
    else
      split(reader_.parseBuiltIn(label, expanded));
  }

  bool reportMessages() const {
    for (const Message& message : diagnostics_.messages()) {
      const Position at = sources_.locate(message.loc);
      fmt::print(stderr, "{}:{}:{}: error: {}\n", at.file->path, at.line, at.column, message.text);
    }
    return !diagnostics_.messages().empty();
  }

  std::string tables() {
    std::string entries;
    for (const auto& [shelf, name, piece] : entries_)
      entries += fmt::format("{{Shelf{{{}}}, {}, {}}},\n", static_cast<int>(shelf), slice(name), piece);
    return fmt::format(
        "constexpr char kText[] = R\"slang({})slang\";\n"
        "constexpr Piece kPieces[] = {{\n{}}};\n"
        "constexpr Entry kEntries[] = {{\n{}}};\n",
        text_, pieces_, entries);
  }

 private:
  void split(const syntax::File& file) {
    const SourceFile& source = *file.source;
    size_t begin = 0;
    for (const Decl* decl : file.decls) {
      const size_t end = decl->end.index - source.start.index;
      if (source.text[end - 1] == ',') diagnostics_.error(decl->loc, "declare one name at a time");
      begin = source.text.find_first_not_of("; \n", begin);
      enter(*decl, addPiece(source.path, source.text.substr(begin, end - begin)));
      begin = end;
    }
  }

  void enter(const Decl& decl, uint32_t piece) {
    if (const auto* extension = decl.as<syntax::ExtensionDecl>()) {
      for (const Decl* member : extension->members) entries_.emplace(Shelf::Extensions, member->name, piece);
      for (const syntax::Expr* base : extension->bases) entries_.emplace(Shelf::Extensions, headName(*base), piece);
    } else {
      entries_.emplace(Shelf::Declarations, decl.name, piece);
    }
  }

  uint32_t addPiece(const std::string& path, const std::string& text) {
    pieces_ += fmt::format("{{{}, {}}},\n", slice(path), slice(text));
    return pieceCount_++;
  }

  std::string slice(const std::string& text) {
    const auto [known, isNew] = offsets_.emplace(text, text_.size());
    if (isNew) text_ += text + '\n';
    return fmt::format("{{{}, {}}}", known->second, text.size());
  }

  SourceMap sources_;
  Diagnostics diagnostics_;
  syntax::Reader reader_{sources_, diagnostics_, {.load = [](const std::string& path) { return readFile(path); }}};
  std::string text_;
  std::map<std::string, size_t> offsets_;
  std::string pieces_;
  uint32_t pieceCount_ = 0;
  std::set<std::tuple<Shelf, std::string, uint32_t>> entries_;
};

}  // namespace
}  // namespace ombre::library

int main(int argc, char** argv) try {
  const std::span arguments(argv, argc);
  if (arguments.size() < 3) throw std::invalid_argument("give an output and the library's files");
  ombre::library::Indexer indexer;
  for (const char* path : arguments.subspan(2)) indexer.add(path);
  if (indexer.reportMessages()) return 1;
  ombre::writeFileWhole(arguments[1], indexer.tables());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "embed: %s\n", error.what());
  return 1;
}
