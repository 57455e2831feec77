#include "front/library/library.h"

#include <doctest/doctest.h>

namespace ombre::library {
namespace {

struct Fixture {
  SourceMap sources;
  Diagnostics diagnostics;
  syntax::Reader reader{sources, diagnostics, {}};
  Library library{reader};
};

TEST_CASE_FIXTURE(Fixture, "only what is asked for is parsed, and only once") {
  CHECK(library.find("noSuchFunction").empty());
  CHECK(sources.files().empty());
  const syntax::List<syntax::Decl> overloads = library.find("dot");
  CHECK(overloads.size() == 2);
  CHECK(library.find("dot").data() == overloads.data());
  CHECK(sources.files().size() == overloads.size());
  CHECK(reader.filesRead().empty());
}

TEST_CASE_FIXTURE(Fixture, "every declaration parses alone, under its own name") {
  for (const std::string_view name : Library::names())
    for (const syntax::Decl* decl : library.find(name)) CHECK(decl->name == name);
  CHECK(diagnostics.messages().empty());
}

TEST_CASE_FIXTURE(Fixture, "an extension is one node under each of its members and bases") {
  REQUIRE(library.extensionsWith("increment").size() == 1);
  CHECK(library.extensionsWith("increment")[0] == library.extensionsWith("decrement")[0]);
  CHECK(library.extensionsWith("ITexelElement").size() == 2);
}

TEST_CASE_FIXTURE(Fixture, "a built-in module is a file apart") {
  CHECK(library.module("ombre") != nullptr);
  CHECK(library.module("maths") == nullptr);
  CHECK(library.find("DiffBuffer").empty());
}

}  // namespace
}  // namespace ombre::library
