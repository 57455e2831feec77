#include "front/syntax/reader.h"

#include <algorithm>

#include "front/syntax/parser.h"

namespace ombre::syntax {

Reader::Reader(SourceMap& sources, Diagnostics& diagnostics, Options options)
    : diagnostics_(diagnostics),
      files_(sources, diagnostics, std::move(options.load), std::move(options.includePaths)),
      defines_(std::move(options.defines)),
      dialect_(options.dialect) {}

const File& Reader::parse(std::string path, std::string text) {
  return parse(files_.add(std::move(path), std::move(text)));
}

const File& Reader::parse(const SourceFile& source) {
  const File*& tree = trees_[&source];
  if (tree == nullptr) {
    Preprocessed text = syntax::preprocess(source, defines_, files_, diagnostics_, arena_);
    const List<Decl> decls = Parser(std::move(text.tokens), diagnostics_, arena_).wholeFile();
    tree = &arena_.keep(File{&source, decls, text.languageVersion != 0 ? text.languageVersion : dialect_.version});
  }
  return *tree;
}

const File* Reader::import(const ImportDecl& decl, const File& from) {
  std::string name(decl.name);
  if (!name.ends_with(".slang")) name += ".slang";
  std::string hyphenated = name;
  std::ranges::replace(hyphenated, '_', '-');
  // The declaration may stand in a file that `from` includes, in another folder.
  for (const SourceFile* base : {files_.sources().locate(decl.loc).file, from.source})
    for (const std::string& spelling : {name, hyphenated})
      if (const SourceFile* source = files_.find(spelling, *base)) return &parse(*source);
  return nullptr;
}

const File& Reader::parseBuiltIn(std::string path, std::string text) {
  const SourceFile& source = files_.sources().add(std::move(path), std::move(text));
  return arena_.keep(File{&source, Parser(lex(source.text, source.start), diagnostics_, arena_).wholeFile()});
}

std::string Reader::preprocess(std::string path, std::string text) {
  const SourceFile& source = files_.add(std::move(path), std::move(text));
  return spell(syntax::preprocess(source, defines_, files_, diagnostics_, arena_).tokens) + '\n';
}

}  // namespace ombre::syntax
