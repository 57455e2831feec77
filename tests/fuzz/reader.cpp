// The preprocessor and the parser. Every file that the input includes or imports is the input again.

#include "front/syntax/reader.h"

#include <stdexcept>

#include "fuzz/target.h"

void ombre::test::fuzz(const std::string& input) {
  SourceMap sources;
  Diagnostics diagnostics;
  syntax::Reader reader(sources, diagnostics, {.load = [&](const std::string&) { return input; }});
  try {
    const syntax::File& file = reader.parse("main.slang", input);
    for (const syntax::Decl* decl : file.decls)
      if (const auto* import = decl->as<syntax::ImportDecl>()) reader.import(*import, file);
    reader.preprocess("main.slang", input);
  } catch (const Refusal& refusal) {
    diagnostics.add(refusal.message);
  }
  for (const Message& message : diagnostics.messages())
    if (sources.locate(message.loc).file == nullptr) throw std::logic_error("a message has no place: " + message.text);
}
