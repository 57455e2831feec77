#include <doctest/doctest.h>

#include "base/limits.h"
#include "project.h"

namespace ombre::syntax {
namespace {

using doctest::Contains;
using namespace std::string_literals;

TEST_CASE("a file reads the same however it was saved") {
  const std::string clean = Project().tokens("#define A 1 \\\n+ 2\nint a = A;\n");
  for (const char* saved : {"\xEF\xBB\xBF#define A 1 \\\n+ 2\nint a = A;\n", "#define A 1 \\\r\n+ 2\r\nint a = A;\r\n",
                            "#define A 1 \\\r+ 2\rint a = A;\r", "#define\tA\t1\t\\ \n+ 2\nint\ta = A;",
                            "#define A 1 \\\n+ 2 // größe\nint /* 世界 \xE9 */ a = A; // end"})
    CHECK(Project().tokens(saved) == clean);
}

TEST_CASE("columns count characters, after any mark and line ending") {
  CHECK(messagesOf("\xEF\xBB\xBFint a = ;") == Contains("1:9 "));
  CHECK(messagesOf("int a;\r\n/* 世界 */ int größe = ;") == Contains("2:22 "));
}

TEST_CASE("UTF-16 with a byte-order mark is read, in either order") {
  CHECK(Project().tokens("\xFF\xFE/\0/\0\r\0\n\0\xF6\0 \0\"\0\x3D\xD8\x00\xDE\"\0"s) == Project().tokens("ö \"😀\""));
  CHECK(Project().tokens("\xFE\xFF\0i\0n\x4E\x16"s) == Project().tokens("in世"));
}

TEST_CASE("an encoding that is not read is named") {
  for (const std::string& bytes : {"\xFF\xFEi\0n\0t"s, "\xFE\xFF\0i\xDC\0\0n"s, "i\0n\0t\0"s, "\0i\0n\0t"s})
    CHECK(messagesOf(bytes) == "1:1 this file is encoded as UTF-16; save it as UTF-8\n");
  for (const std::string& bytes : {"\xFF\xFE\0\0i\0\0\0"s, "i\0\0\0n\0\0\0"s})
    CHECK(messagesOf(bytes) == Contains("UTF-32"));
  CHECK(messagesOf("\x03\x02\x23\x07\0\x05\x01\0"s) == Contains("binary data"));
  CHECK(messagesOf("// \x8B\x40\x94\x5C\r\nint a;") == Contains("Shift-JIS"));
  CHECK(messagesOf("// \xA9 1999\n// 世界\\\nstill a comment") == "");
}

TEST_CASE("characters that cannot be code are explained") {
  CHECK(messagesOf("int a = \xE2\x80\x9Cx;") == Contains("typographic"));
  CHECK(messagesOf("int\xC2\xA0"
                   "a;") == Contains("typographic"));
  CHECK(messagesOf("int a = @;") == Contains("1:9 '@' has no meaning"));
  CHECK(messagesOf("int a; /* open") == Contains("1:8 this comment never ends"));
  CHECK(messagesOf("int a = \"open;\n") == Contains("1:9 this string never ends"));
}

TEST_CASE("a file past the size limit is refused by name") {
  CHECK(messagesOf(std::string(limits::kSourceBytes + 1, ' ')) == Contains("bytes of source"));
}

}  // namespace
}  // namespace ombre::syntax
