#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "support/generate/writer.h"

namespace ombre::generate {
namespace {

constexpr int kDeepest = 4;
constexpr int kMostTrips = 400;

/// {0} is the counter, and {1} the label and attribute. The hole is a bound on how often the loop starts its body.
struct LoopForm {
  std::string_view before;
  std::string_view after;
  bool counted = true;  // The bound alone decides.
};
constexpr std::array<LoopForm, 7> kLoopForms{{
    {"{1}for (int {0} = 0; {0} < $i; {0}++)\n{{\n", "}}"},
    {"{1}for (int {0} = 0; {0} < $i; {0}++)\n{{\n", "}}"},
    {"{1}for (int {0} = $i - 1; {0} >= 0; {0}--)\n{{\n", "}}"},
    {"{1}for (int {0} = 1; {0} <= $i; {0} += 2)\n{{\n", "}}"},
    {"{1}for (int {0} = 0;; {0}++)\n{{\nif ({0} + 1 >= $i) break;\n", "}}", false},
    {"int {0} = 0;\n{1}while ({0}++ < $i)\n{{\n", "}}", false},
    {"int {0} = 0, {0}End = $i;\n{1}do\n{{\n", "}} while (++{0} < {0}End);", false},
}};

}  // namespace

Node Writer::block(int statements) {
  Node node{"", {}, ';'};
  while (static_cast<int>(node.children.size()) < statements && (budget_ > 0 || node.children.empty())) {
    if (std::optional<Node> next = statement()) {
      --budget_;
      node.pattern += "$;\n";
      node.children.push_back(std::move(*next));
    }
  }
  return node;
}

Node Writer::nested(const Context& inside) {
  Context outside = std::exchange(here_, inside);
  ++here_.depth;
  mostTrips_ = std::max(mostTrips_, here_.trips);
  Node node = block(between(1, 3));
  here_ = std::move(outside);
  return node;
}

Writer::Context Writer::divergent() const {
  Context inside = here_;
  inside.features &= ~kTogether;
  return inside;
}

std::optional<Node> Writer::statement() {
  const bool canNest = budget_ > 1 && here_.depth < kDeepest;
  const int drawn = between(0, 99);
  if (drawn < 10) return declaration(variableSort());
  if (drawn < 14) return copy();
  if (drawn < 24) return exit();
  if (drawn < 33) return call();
  if (drawn < 43) return has(kNested) ? derivativeCall() : std::nullopt;
  if (drawn < 53) return canNest ? std::optional(branch()) : std::nullopt;
  if (drawn < 55) return canNest ? std::optional(choice()) : std::nullopt;
  if (drawn < 72) return canNest ? loop() : std::nullopt;
  return hole(';', here_.trips > 30 ? 1 : 2);
}

Node Writer::declaration(const Sort& sort) {
  const std::string name = fresh(std::string(1, sort.letter));
  Node node = fill(fmt::format("{} {} = ${};", sort.name, name, sort.letter), ';');
  here_.variables.push_back({name, sort.letter});
  return node;
}

/// Assigns a whole array, struct or matrix.
std::optional<Node> Writer::copy() {
  const Variable target = oneOf(here_.variables);
  if (!target.writable || target.sort == 'f' || target.sort == 'i') return std::nullopt;
  if (target.sort == 'p' || target.sort == 'v') return fill(fmt::format("{0}.xy = {0}.yx;", target.name), ';');
  return tryFill(fmt::format("{} = ${};", target.name, target.sort), ';', 0);
}

std::optional<Node> Writer::exit() {
  if (here_.exits.empty()) return std::nullopt;
  const std::string way = oneOf(here_.exits);
  Node condition = fill("$b");
  if (!chance(30)) return Node{"if ($b) $x", {std::move(condition), fill(way)}, ';'};
  return Node{"if ($b)\n{\n$;\n$x\n}", {std::move(condition), nested(divergent()), fill(way)}, ';'};
}

Node Writer::branch() {
  const bool together = has(kTogether) && chance(40);
  const Context inside = together ? here_ : divergent();
  Node node{"if ($b)\n{\n$;\n}", {fill(together ? "$u % 2 == 0" : "$b"), nested(inside)}, ';'};
  if (chance(50)) {
    node.pattern += "\nelse\n{\n$;\n}";
    node.children.push_back(nested(inside));
  }
  return node;
}

Node Writer::choice() {
  return {"switch ($i % 4)\n{\ncase 0:\n{\n$;\n}\nbreak;\ncase 1:\n{\n$;\n}\ndefault:\n{\n$;\n}\n}",
          {fill("$i"), nested(divergent()), nested(divergent()), nested(divergent())},
          ';'};
}

std::string Writer::loopAttribute(int limit, bool isConstant) {
  const int drawn = between(0, 99);
  if (isConstant && limit <= 4 && drawn < 20) return "[ForceUnroll] ";
  if (boundedLoops_ || drawn < 55) return fmt::format("[MaxIters({})] ", chance(70) ? limit : limit + between(1, 40));
  return drawn < 70 ? fmt::format("[MaxIters({})] ", between(1, limit)) : "";
}

std::optional<Node> Writer::loop() {
  const int limit = has(kLongLoops) && chance(50) ? between(17, 150) : between(2, 6);
  if (here_.trips * limit > kMostTrips) return std::nullopt;
  const bool together = has(kTogether) && chance(60);
  const bool isConstant = chance(35);
  const char count = together ? 'u' : 'i';
  std::string bound =
      limit > 6 ? fmt::format("({} - ${} % 9)", limit, count) : fmt::format("((${} + 2) % {})", count, limit + 1);
  if (isConstant) bound = std::to_string(limit);

  const LoopForm& form = oneOf(kLoopForms);
  const std::string counter = fresh("i");
  Context inside = together ? here_ : divergent();
  inside.trips *= limit;
  inside.variables.push_back({counter, 'i', false, together});
  std::erase_if(inside.exits, [](const std::string& way) { return way == "break;" || way == "continue;"; });
  std::string prefix;
  if (!together) {
    inside.exits.insert(inside.exits.end(), {"break;", "continue;"});
    if (chance(25)) {
      prefix = counter + "Loop: ";
      inside.exits.push_back(fmt::format("break {}Loop;", counter));
    }
  }
  prefix += loopAttribute(limit, isConstant && form.counted);
  return Node{
      fmt::format(fmt::runtime(form.before), counter, prefix) + "$;\n" + fmt::format(fmt::runtime(form.after), counter),
      {tryFill(bound, 'i', 1).value(), nested(inside)},
      ';'};
}

}  // namespace ombre::generate
