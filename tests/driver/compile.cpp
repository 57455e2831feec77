#include <doctest/doctest.h>

#include <future>
#include <map>

#include "base/limits.h"
#include "driver/driver.h"
#include "ir/text.h"

namespace ombre {
namespace {

const std::string kKernel = R"(
RWStructuredBuffer<float> data;
[shader("compute")] [numthreads(1, 1, 1)] void run() { data[0] = VALUE; }
)";

Compilation compileWith(const std::string& value, CompileOptions options = {}) {
  options.macros.push_back({"VALUE", value});
  return compile({{"kernel.slang", kKernel}}, options);
}

}  // namespace

TEST_CASE("a caller's reader supplies every file") {
  const std::map<std::string, std::string> files = {
      {"app/main.slang", "import shapes;\n#define VALUE area(2)\n" + kKernel},
      {"lib/shapes.slang", "float area(float side) { return side * side; }"},
  };
  const FileReader reader = [&](const std::string& path) {
    return files.contains(path) ? std::optional(files.at(path)) : std::nullopt;
  };
  const Compilation done = compile({{"app/main.slang"}}, {.includePaths = {"lib"}, .readFile = reader});
  CHECK(done.ok());
  CHECK(done.files == std::vector<std::string>{"app/main.slang", "lib/shapes.slang"});
  CHECK(render(compile({{"absent.slang"}}, {.readFile = reader}).diagnostics) ==
        "error: there is no file `absent.slang`\n");
}

TEST_CASE("an error has its place, and there is no module") {
  const Compilation done = compile({{"bad.slang", "void f() {\n\t/* é */ missing(); }"}});
  CHECK_FALSE(done.ok());
  REQUIRE(done.diagnostics.size() == 1);
  Diagnostic error = done.diagnostics[0];
  error.message = "what";
  CHECK(render({error}) == "bad.slang:2:10: error: what\n    2 |     /* é */ missing(); }\n      |             ^\n");
}

TEST_CASE("only the part of a long line around the caret is shown, without control characters") {
  const std::string line = std::string(5000, 'a') + "\x1B" + "b" + std::string(5000, 'c');
  CHECK(render({{Severity::Warning, "what", "name", "long.slang", 1, 5002, line}}) ==
        "long.slang:1:5002: warning: what [-Wname]\n    1 | ..." + std::string(59, 'a') + " b" + std::string(120, 'c') +
            "...\n      | " + std::string(63, ' ') + "^\n");
}

TEST_CASE("warnings can be turned off or made errors") {
  const auto warned = [](WarningOptions warnings) {
    return compile({{"warn.slang", "#warning careful\n#define VALUE 1\n" + kKernel}},
                   {.warnings = std::move(warnings)});
  };
  CHECK(warned({}).ok());
  CHECK(warned({}).diagnostics.size() == 1);
  CHECK(warned({.disabled = {"user-warning"}, .asErrors = {"all"}}).diagnostics.empty());
  CHECK_FALSE(warned({.asErrors = {"user-warning"}}).ok());
}

TEST_CASE("a call and its derivatives share their loops") {
  const auto sinesIn = [](const std::string& body) {
    const std::string source = R"(
      RWStructuredBuffer<float> data;
      [Differentiable] float f(float2 p) { for (int i = 0; i < int(p.y); i++) p.x = sin(p.x) * p.y; return p.x; }
      [numthreads(1, 1, 1)] void run() { float2 p = float2(data[0], data[1]); )" +
                               body + "}";
    const std::string all = compile({{"kernel.slang", source}}, {.dumpIr = true}).ir;
    const size_t end = all.find("// After zero-safe multiplication");
    REQUIRE(end != std::string::npos);
    size_t sines = 0;
    for (size_t at = all.find("= sin ", all.rfind("// After", end - 1)); at < end; at = all.find("= sin ", at + 1))
      ++sines;
    return sines;
  };
  const std::string tangent = "data[2] = fwd_diff(f)(diffPair(p, float2(1, 0))).d;";
  CHECK(sinesIn("data[3] = f(p);" + tangent) == 1);
  CHECK(sinesIn("for (int k = 0; k < 2; k++) data[k] = fwd_diff(f)(diffPair(p, float2(k, 1 - k))).d;") == 1);
  CHECK(sinesIn("data[3] = f(2 * p);" + tangent) == 2);
}

TEST_CASE("a fault of ours is called one") {
  ir::Module module = ir::parse("fn @main() {\n  %0: f32 = add 1.0, 2\n}\nentry @main 1 1 1\n");
  SourceMap sources;
  module.functions[0].loc = sources.add("a.slang", "void main() {}").at(5);
  const std::string text = render(driver::generate(std::move(module), sources, {.verify = true}).diagnostics);
  CHECK(text.starts_with("a.slang:1:6: error: internal error: invalid IR"));
  CHECK(text.find("a fault in Ombre") != std::string::npos);
}

TEST_CASE("threads compile at once, and the deepest source that is allowed fits any of their stacks") {
  std::string nested;
  for (uint32_t i = 0; i < limits::kNesting / 2 - 8; ++i) nested += "sin(";
  nested += "data[1]" + std::string(nested.size() / 4, ')');
  std::vector<std::future<Compilation>> jobs(4);
  for (auto& job : jobs) job = std::async(std::launch::async, [&] { return compileWith(nested); });
  const Compilation alone = compileWith(nested);
  CHECK(alone.ok());
  for (auto& job : jobs) CHECK(job.get().spirv == alone.spirv);
}

}  // namespace ombre
