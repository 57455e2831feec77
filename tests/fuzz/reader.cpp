// Any bytes, through the preprocessor and the parser. Every file that they include or import is the same bytes again.

#include "syntax/reader.h"

#include <stdexcept>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT(readability-identifier-naming)
  const std::string text(data, data + size);
  ombre::SourceMap sources;
  ombre::Diagnostics diagnostics;
  ombre::syntax::Reader reader(sources, diagnostics, {.load = [&](const std::string&) { return text; }});
  try {
    const ombre::syntax::File& file = reader.parse("main.slang", text);
    for (const ombre::syntax::Decl* decl : file.decls)
      if (const auto* import = decl->as<ombre::syntax::ImportDecl>()) reader.import(*import, file);
    reader.preprocess("main.slang", text);
  } catch (const ombre::Refusal& refusal) {
    diagnostics.add(refusal.message);
  }
  for (const ombre::Message& message : diagnostics.messages())
    if (sources.locate(message.loc).file == nullptr) throw std::logic_error("a message has no place: " + message.text);
  return 0;
}
