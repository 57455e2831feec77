#include <doctest/doctest.h>

#include <string>

#include "front/sema/model.h"

namespace {

using namespace ombre;

struct Checked {
  SourceMap sources;
  Diagnostics diagnostics;
  syntax::Reader reader{sources, diagnostics, {}};
  sema::SemanticModel model{reader, diagnostics};

  std::string messages() const {
    std::string all;
    for (const Message& each : diagnostics.messages())
      all += fmt::format("{}\n  in {}\n", each.text, sources.locate(each.loc).lineText);
    return all;
  }
};

}  // namespace

TEST_CASE("every declaration of the library passes the checker, though a compilation looks at only a few") {
  Checked checked;
  std::set<sema::Decl*> extensions;
  for (const std::string_view name : library::Library::names()) {
    for (sema::Decl* each : checked.model.core(name)) {
      if (each->marked("__unsupported")) continue;
      checked.model.checkAll(each);
      // An extension is found by the interfaces that it adds, or by their members.
      for (const auto& [member, decls] : each->names)
        for (sema::Decl* extension : checked.model.extensionsWith(member)) extensions.insert(extension);
    }
    for (sema::Decl* extension : checked.model.extensionsWith(name)) extensions.insert(extension);
  }
  for (sema::Decl* each : extensions) checked.model.checkAll(each);
  CHECK(extensions.size() > 20);
  CHECK(checked.messages() == "");
}

TEST_CASE("a shader that names nothing of the library has none of it parsed") {
  Checked checked;
  const syntax::File* file = &checked.reader.parse("a.slang", "float3 f(float3 v, int n) { return v.zyx * n + 1; }");
  checked.model.check({&file, 1});
  CHECK(checked.messages() == "");
  CHECK(checked.sources.files().size() == 1);
}
