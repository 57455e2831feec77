#include <fmt/format.h>

#include "base/files.h"
#include "rig.h"
#include "section.h"

namespace ombre::bench {
namespace {

/// A program of any size N. It defines `float loss(float x, int which)`. In its text, what stands between a pair of
/// backquotes is repeated for each `{i}` from 1 to N, where `{before}` is one less.
struct Shape {
  const char* name;
  int size;
  std::string_view text;
};

constexpr int kGrowth = 10;

constexpr Shape kShapes[] = {
    {"1,000 chained statements", 1000, R"(
[Differentiable] float loss(float x, int which) {{
  float v0 = x;
  `float v{i} = sin(v{before}) * x + v{before} / {i}.5;`
  return v{N};
}})"},
    {"100 functions", 100, R"(
`[Differentiable] float f{i}(float a, float b) {{ return a > b ? sin(a) * b : a * a + b / {i}.5; }}`
[Differentiable] float loss(float x, int which) {{
  float y = which;
  `y = f{i}(y, x);`
  return y;
}})"},
    {"100 nested calls", 100, R"(
[Differentiable] float f0(float x) {{ return x * x; }}
`[Differentiable] float f{i}(float x) {{ return sin(f{before}(x + {i}.5)) * x; }}`
[Differentiable] float loss(float x, int which) {{ return f{N}(x); }})"},
    {"100 fields", 100, R"(
struct Wide : IDifferentiable {{ float m0; `float m{i};` }}
[Differentiable] Wide spread(float x) {{ Wide w; w.m0 = x; `w.m{i} = sin(x + {i}.5);` return w; }}
[Differentiable] float gather(Wide w) {{ float sum = 0; `sum += w.m{before} * w.m{i};` return sum; }}
[Differentiable] float loss(float x, int which) {{ return gather(spread(x)); }})"},
    {"1,000 array elements", 1000, R"(
[Differentiable] float loss(float x, int which) {{
  float a[{N}] = {{ `x * {i}.5,` }};
  for (int i = 1; i < {N}; i++) a[i] = sin(a[i - 1] * a[(i + which) % {N}]);
  return a[which];
}})"},
    {"100 else-ifs", 100, R"(
[Differentiable] float loss(float x, int which) {{
  float y = x;
  `if (which == {i}) y = sin(x + {i}.5) * x; else`
  y *= x;
  return y * y;
}})"},
    {"100 overloads", 100, R"(
`struct Tag{i} {{ int value; }} [Differentiable] float f(Tag{i} tag, float x) {{ return sin(x + {i}.5) * tag.value; }}`
[Differentiable] float loss(float x, int which) {{
  `Tag{i} tag{i} = {{ which }}; x = f(tag{i}, x);`
  return x;
}})"},
};

constexpr const char* kGradientKernel = R"(
RWStructuredBuffer<float> data;
[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID) {
  var x = diffPair(data[id.x]);
  bwd_diff(loss)(x, int(id.x), 1.0);
  data[id.x] = x.d;
}
)";

std::string expand(std::string_view text, int size) {
  std::string program;
  for (bool repeated = false; !text.empty(); repeated = !repeated) {
    const std::string_view part = text.substr(0, text.find('`'));
    for (int i = 1; i <= (repeated ? size : 1); ++i) {
      program +=
          fmt::format(fmt::runtime(part), fmt::arg("N", size), fmt::arg("i", i), fmt::arg("before", i - 1)) + '\n';
    }
    text.remove_prefix(std::min(part.size() + 1, text.size()));
  }
  return program + kGradientKernel;
}

Figures measureShape(const Rig& rig, const Shape& shape) {
  Figures figures;
  std::vector<Command> commands;
  for (const int size : {shape.size, kGrowth * shape.size}) {
    const std::string name = size == shape.size ? "small" : "large";
    const std::string source = rig.scratch(name + ".slang");
    const std::string module = rig.scratch(name + ".spv");
    writeFileWhole(source, expand(shape.text, size));
    commands.push_back(compileCommand(kOmbrec, source, "gradient", module));
    figures[name + "_memory_mb"] = rig.peakMegabytes(commands.back());
    figures[name + "_module_kb"] = std::filesystem::file_size(module) / 1024.0;
  }
  const std::vector<double> times = rig.fastest(commands);
  figures.insert({{"small_compile_ms", times[0]}, {"large_compile_ms", times[1]}});
  return figures;
}

}  // namespace

Section scalingSection() {
  Section section{.name = "scaling", .rowTitle = "Program"};
  section.tables = {{{"Compile, ms", "small_compile_ms"},
                     {"At 10x", "large_compile_ms"},
                     {"Growth", "large_compile_ms", "small_compile_ms"},
                     {"Module, KB", "small_module_kb"},
                     {"At 10x", "large_module_kb"},
                     {"Growth", "large_module_kb", "small_module_kb"},
                     {"Memory, MB", "small_memory_mb"},
                     {"At 10x", "large_memory_mb"}}};
  for (const Shape& shape : kShapes) {
    section.rows.push_back({shape.name, [&shape](const Rig& rig) { return measureShape(rig, shape); }});
  }
  return section;
}

}  // namespace ombre::bench
