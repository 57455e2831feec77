// Walks the table of Slang's attributes, modifiers, pragmas and flags.

#include "front/syntax/vocabulary.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/files.h"
#include "ombrec/flags.h"
#include "support/workspace.h"

namespace ombre::test {
namespace {

using syntax::Word;

/// A shader with one word where that may stand, or with none.
std::string shaderWith(const Word* word) {
  const auto on = [&](syntax::Bearer bearer) -> std::string {
    if (word == nullptr) return "";
    if (word->form == Word::Form::Modifier) return bearer == syntax::kVariable ? std::string(word->name) : "";
    return (word->bearers & -word->bearers) == bearer ? word->spelling() : "";
  };
  return fmt::format(R"(
      {} struct Scale {{ float by; }}
      {} RWStructuredBuffer<Scale> scales;
      {} void halve(uint count) {{ {} for (uint i = 0; i < count; i++) {} if (i != 2) scales[i].by /= 2; }}
      [numthreads(1, 1, 1)] void main(uint count : SV_DispatchThreadID) {{ halve(count); }})",
                     on(syntax::kType), on(syntax::kVariable), on(syntax::kFunction), on(syntax::kLoop),
                     on(syntax::kBranch));
}

ombrec::Command commandWith(const Word& flag) {
  std::vector<std::string> arguments{"a.slang", fmt::format("-{}", flag.name)};
  arguments.resize(arguments.size() + flag.values, "1");
  return ombrec::parseCommand(std::move(arguments));
}

std::vector<Word> wordsThatAre(Word::Treatment treatment, bool flags) {
  std::vector<Word> words;
  std::ranges::copy_if(syntax::vocabulary(), std::back_inserter(words), [&](const Word& each) {
    return each.treatment == treatment && (each.form == Word::Form::Flag) == flags;
  });
  return words;
}

TEST_CASE("each word of the vocabulary is listed once") {
  for (const Word& each : syntax::vocabulary())
    CHECK_MESSAGE(syntax::findWord(each.form, each.name) == &each, each.name);
}

TEST_CASE("a hint leaves the module as it was, and draws no message") {
  const std::vector<uint32_t> plain = compile({{"a.slang", shaderWith(nullptr)}}).spirv;
  REQUIRE(!plain.empty());
  for (const Word& each : wordsThatAre(Word::Treatment::Hint, false)) {
    const Compilation hinted = compile({{"a.slang", shaderWith(&each)}});
    CHECK_MESSAGE(hinted.spirv == plain, each.name);
    CHECK(render(hinted.diagnostics) == "");
  }
  for (const Word& each : wordsThatAre(Word::Treatment::Hint, true)) {
    const ombrec::Command command = commandWith(each);
    CHECK_MESSAGE(command.sources.size() == 1, each.name);
    CHECK_MESSAGE(compile({{"a.slang", shaderWith(nullptr)}}, command.options).spirv == plain, each.name);
  }
}

TEST_CASE("a refusal names the word and gives a reason") {
  for (const Word& each : wordsThatAre(Word::Treatment::Refused, false)) {
    const Compilation refused = compile({{"a.slang", shaderWith(&each)}});
    REQUIRE_MESSAGE(refused.diagnostics.size() == 1, each.name);
    CHECK((!refused.ok() && !each.reason.empty()));
    CHECK(refused.diagnostics[0].message == each.refusal());
  }
  for (const Word& each : wordsThatAre(Word::Treatment::Refused, true))
    CHECK_THROWS_WITH(commandWith(each), each.refusal().c_str());
}

TEST_CASE("each implemented word is read by the compiler") {
  for (const Word& each : wordsThatAre(Word::Treatment::Implemented, true))
    CHECK_MESSAGE(std::ranges::count(ombrec::flags(), each.name, &ombrec::Flag::name) == 1, each.name);

  std::string code;
  for (const auto& file : std::filesystem::recursive_directory_iterator(OMBRE_FRONT_END))
    if (file.is_regular_file() && file.path().stem() != "vocabulary")
      code += readFile(file.path(), SIZE_MAX / 2).value_or("");
  for (const Word& each : wordsThatAre(Word::Treatment::Implemented, false))
    CHECK_MESSAGE(code.find(fmt::format("\"{}\"", each.name)) != std::string::npos, each.name);
}

TEST_CASE("volatile, [MaximallyReconverges] and [WaveSize] reach the output") {
  const Workspace folder;
  folder.write("a.slang", R"(
      volatile RWStructuredBuffer<uint> flags;
      groupshared volatile uint ready;
      [numthreads(64, 1, 1)] [MaximallyReconverges] [WaveSize(32)] void main() { while (flags[0] + ready == 0) {} })");
  folder.replay(
      R"($ ombrec a.slang -target spirv-asm -validate-ir | grep -oE 'Max.*KHR|%[a-z]+ Volatile|SPV_KHR_max[a-z_]+' | sort
%flags Volatile
%ready Volatile
MaximallyReconvergesKHR
SPV_KHR_maximal_reconvergence
$ ombrec a.slang -target hlsl | grep -A1 WaveSize
[WaveSize(32)]
[numthreads(64, 1, 1)]
$ ombrec a.slang -target glsl | grep maximal
#extension GL_EXT_maximal_reconvergence : require
void main() [[maximally_reconverges]]
)");
}

TEST_CASE("a profile picks the version of SPIR-V, and a capability or the code may raise it") {
  const Workspace folder;
  folder.write("a.slang", R"(
      RWStructuredBuffer<uint8_t> bytes[];
      [numthreads(8, 1, 1)] void main(uint i : SV_DispatchThreadID, uniform half* halves)
      {
          bytes[NonUniformResourceIndex(i)][i] = uint8_t(halves[SUM(i)]);
      })");
  const auto versionWith = [&](std::string_view flags) {
    const Workspace::Outcome done =
        folder.run(fmt::format("ombrec a.slang -entry main -validate-ir -o a.spv {}", flags));
    REQUIRE_MESSAGE(done.status == 0, done.err);
    return fmt::format("1.{}{}", int{folder.read("a.spv")[5]}, done.err.empty() ? "" : " with a warning");
  };
  CHECK(versionWith("-DSUM=") == "1.5");
  CHECK(versionWith("-DSUM= -profile spirv_1_0") == "1.0");
  CHECK(versionWith("-DSUM= -profile glsl_460") == "1.3");
  CHECK(versionWith("-DSUM= -profile sm_6_6") == "1.4");
  CHECK(versionWith("-DSUM= -profile spirv_1_3+spirv_1_4") == "1.4");
  CHECK(versionWith("-DSUM= -capability spirv_1_4") == "1.5");
  CHECK(versionWith("-DSUM= -capability spirv_1_6") == "1.6");
  CHECK(versionWith("-DSUM=WaveActiveSum -profile spirv_1_0") == "1.3 with a warning");
}

TEST_CASE("#line renames the places in messages, and #pragma warning holds across includes") {
  const Workspace folder;
  folder.write("quiet.h", "#pragma warning(disable : 31000)\n");
  folder.write("a.slang", R"(#include "quiet.h"
[Quiet] void f() {}
#pragma warning(error : unknown-attribute)
#line 100 "made.py"
[Loud] void g() { static_assert(__LINE__ == 100, ""); }
#line default
[Loud] void h() {}
)");
  folder.replay(R"($ ombrec a.slang 2>&1 | grep -o '^.*error'
made.py:100:2: error
a.slang:7:2: error
)");
}

TEST_CASE("embedded code is a C array of the same bytes") {
  const Workspace folder;
  folder.write("a.slang", "RWStructuredBuffer<int> o; [numthreads(1, 1, 1)] void main() { o[0] = 1; }");
  folder.replay(R"($ ombrec a.slang -o a.spv && ombrec a.slang -o a.spv -source-embed-style u32 -source-embed-name code
$ head -3 a.spv.h | cut -c1-27
const uint32_t code[] =
{
    0x07230203, 0x00010500,
$ ombrec a.slang -target glsl -source-embed-style default | head -2
const char data[] =
    "#version 460\n"
)");
  CHECK(folder.read("a.spv.h").ends_with(
      fmt::format("const size_t code_sizeInBytes = {};\n", folder.read("a.spv").size())));
}

}  // namespace
}  // namespace ombre::test
