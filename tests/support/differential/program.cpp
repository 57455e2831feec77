#include "support/differential/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "support/differential/productions.h"

namespace ombre::differential {
namespace {

using generate::Node;

constexpr int kChecksPerProgram = 4;
constexpr int kDepth = 3;

constexpr std::string_view kPrelude = R"(import library;
[[vk::binding(0)]] RWStructuredBuffer<uint2> result;
[[vk::binding(1)]] StructuredBuffer<int> input;
[[vk::binding(2)]] ByteAddressBuffer bytes;
[[vk::binding(3)]] ConstantBuffer<uint4> block;
struct Pushed { uint* memory; }
[[vk::push_constant]] Pushed pushed;
#ifdef LAYOUT_BY_FLAG  // slangc then ignores a pointer's own.
#define POINTED(L) DefaultDataLayout
#else
#define POINTED(L) L
#endif
static uint cursor;
static uint last;
void record(uint tag, uint word) { result[min(cursor++, last)] = uint2(tag, word); }
interface IShown { void show(); }
void put<T : IShown>(T x) { x.show(); }
#define SHOWN(T, tag, word) extension T : IShown { void show() { record(tag, word); } }
SHOWN(bool, 1, uint(this))
SHOWN(int8_t, 8, uint(this))
SHOWN(uint8_t, 9, uint(this))
SHOWN(int16_t, 16, uint(this))
SHOWN(uint16_t, 17, uint(this))
SHOWN(int, 32, uint(this))
SHOWN(uint, 33, this)
SHOWN(int64_t, 64, uint(this) + 31 * uint(this >> 32))
SHOWN(uint64_t, 65, uint(this) + 31 * uint(this >> 32))
SHOWN(half, 116, this == 0 ? 0 : asuint(float(this)))
SHOWN(float, 132, this == 0 ? 0 : asuint(this))
SHOWN(double, 164, this == 0 ? 0 : uint(bit_cast<uint64_t>(this) >> 32))
// The ends of a row tell where it is, and how far apart its parts are.
#define ENDS(N) void show() { this[0].show(); this[N - 1].show(); }
extension<T : IShown, let N : int> vector<T, N> : IShown { ENDS(N) }
extension<T : IShown, let N : int> Array<T, N> : IShown { ENDS(N) }
extension<T : IShown, let R : int, let C : int> matrix<T, R, C> : IShown { ENDS(R) }
)";

/// With no `random`, each choice is the simplest.
Node grow(std::string_view pattern, char sort, int depth, std::mt19937_64* random) {
  Node node{std::string(pattern), {}, sort};
  for (size_t at = pattern.find('$'); at != std::string_view::npos; at = pattern.find('$', at + 1)) {
    const Piece& piece = pieceOf(pattern[at + 1]);
    const bool branches = random != nullptr && depth > 0 && !piece.branches.empty() && (*random)() % 4 != 0;
    const std::vector<std::string_view>& choices = branches ? piece.branches : piece.leaves;
    const std::string_view choice = choices[random != nullptr ? (*random)() % choices.size() : 0];
    node.children.push_back(grow(choice, piece.sort,
                                 branches                 ? depth - 1
                                 : piece.branches.empty() ? depth
                                                          : 0,
                                 random));
  }
  return node;
}

std::string spelt(const Node& node) {
  std::string text;
  size_t from = 0;
  for (const Node& child : node.children) {
    const size_t hole = node.pattern.find('$', from);
    text += node.pattern.substr(from, hole - from) + spelt(child);
    from = hole + 2;
  }
  return text + node.pattern.substr(from);
}

void addDescendants(const Node& node, char sort, std::vector<Node>& found) {
  for (const Node& child : node.children) {
    if (child.sort == sort) {
      found.push_back(child);
    } else {
      addDescendants(child, sort, found);
    }
  }
}

/// `node` is a part of `whole`.
void addSimplifications(Check& whole, Node& node, std::vector<Check>& found) {
  std::vector<Node> standIns;
  if (node.sort != 0 && node.pattern != pieceOf(node.sort).leaves[0]) {
    standIns.push_back(grow(pieceOf(node.sort).leaves[0], node.sort, 0, nullptr));
    addDescendants(node, node.sort, standIns);
  }
  for (Node& each : standIns) {
    std::swap(node, each);
    found.push_back(whole);
    std::swap(node, each);
  }
  for (Node& child : node.children) addSimplifications(whole, child, found);
}

}  // namespace

std::vector<Check> generateProgram(uint64_t seed) {
  std::vector<const Topic*> lots;
  for (const Topic& each : topics()) lots.insert(lots.end(), each.weight, &each);
  std::mt19937_64 random(seed);
  std::vector<Check> checks;
  for (int i = 0; i < kChecksPerProgram; ++i) {
    const Topic& topic = *lots[random() % lots.size()];
    checks.push_back({topic.name, grow(topic.pattern, 0, kDepth, &random)});
  }
  return checks;
}

std::vector<Check> simplifications(const Check& check) {
  std::vector<Check> found;
  Check copy = check;
  addSimplifications(copy, copy.text, found);
  return found;
}

std::string textOf(const Check& check) { return spelt(check.text); }

Files render(std::span<const Check> checks) {
  Files files{std::string(kPrelude), "module library;\n"};
  std::string calls;
  for (size_t i = 0; i < checks.size(); ++i) {
    const auto add = [&](std::string& file, std::string_view text) {
      file += fmt::format("#line 1 \"check{0}.slang\"\nnamespace c{0} {{\n{1}\n}}\n#line default\n", i, text);
    };
    const std::string text = textOf(checks[i]);
    const size_t split = text.find('@');
    if (split != std::string::npos) add(files.library, text.substr(0, split));
    add(files.main, text.substr(split + 1));
    calls +=
        fmt::format("  cursor = {}; last = {}; c{}.run();\n", i * kScalarsPerCheck, (i + 1) * kScalarsPerCheck - 1, i);
  }
  files.main += fmt::format("[shader(\"compute\")] [numthreads(1, 1, 1)] void main() {{\n{}}}\n", calls);
  return files;
}

}  // namespace ombre::differential
