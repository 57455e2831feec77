#include <fmt/format.h>

#include <algorithm>

#include "support/generate/writer.h"

namespace ombre::generate {
namespace {

bool leadsTo(char from, char to) {
  return from == to ||
         std::ranges::any_of(sortOf(from).parts, [&](const Part& part) { return leadsTo(part.sort, to); });
}

}  // namespace

template <class T>
const T& Writer::pick(std::span<const T> choices) {
  int total = 0;
  for (const T& each : choices) total += has(each.needs) ? each.weight : 0;
  int drawn = between(0, total - 1);
  return *std::ranges::find_if(choices, [&](const T& each) { return has(each.needs) && (drawn -= each.weight) < 0; });
}

const Sort& Writer::variableSort() { return pick(sorts()); }

std::optional<Node> Writer::tryFill(std::string_view pattern, char sort, int depth) {
  Node node{std::string(pattern), {}, sort};
  for (size_t at = pattern.find('$'); at != std::string_view::npos; at = pattern.find('$', at + 2)) {
    std::optional<Node> child = hole(pattern[at + 1], depth);
    if (!child) return std::nullopt;
    node.children.push_back(std::move(*child));
  }
  return node;
}

std::optional<Node> Writer::hole(char letter, int depth) {
  if (letter >= 'A' && letter <= 'Z') return place(static_cast<char>(letter - 'A' + 'a'), true);
  switch (letter) {
    case ';': return tryFill(pick(std::span(sortOf(';').productions)).pattern, ';', depth);
    case 'c': return constant('f');
    case 'u': return uniformInteger();
    case 't': return Node{std::to_string(program_.threads)};
    default: return expression(letter, depth);
  }
}

Node Writer::expression(char sort, int depth) {
  const bool isLeaf = sort == 'i' ? depth <= 0 || chance(70) : sort == 'b' ? chance(10) : depth <= 0 || chance(25);
  if (isLeaf && sort != 'k') {
    std::optional<Node> found = chance(sort == 'i' ? 80 : 94) ? place(sort, false) : std::nullopt;
    if (found) {
      found->sort = sort;
      return *found;
    }
    if (sort == 'f' || sort == 'i') return constant(sort);
  }
  const std::vector<Production>& productions = sortOf(sort).productions;
  const Production& production = depth <= -1 ? productions[0] : pick(std::span(productions));
  return tryFill(production.pattern, sort, sort == 'k' ? depth : depth - 1).value();
}

Node Writer::constant(char sort) {
  if (sort == 'i') return {std::to_string(between(0, 4)), {}, sort};
  const double value = chance(25) ? between(0, 2) : between(-15, 15) / 10.0;
  return {fmt::format(fmt::runtime(value < 0 ? "({:.1f})" : "{:.1f}"), value), {}, sort};
}

Node Writer::uniformInteger() {
  std::vector<Variable> candidates = here_.variables;
  std::erase_if(candidates, [](const Variable& it) { return !it.uniform; });
  return candidates.empty() ? constant('i') : Node{oneOf(candidates).name, {}, 'i'};
}

Node Writer::index(int count) {
  if (indexing_ || chance(25)) return {std::to_string(between(0, count - 1))};
  indexing_ = true;
  Node node = tryFill(fmt::format("$i % {}", count), 'i', 1).value();
  indexing_ = false;
  return node;
}

std::optional<Node> Writer::place(char sort, bool writable) {
  std::vector<Variable> candidates = here_.variables;
  std::erase_if(candidates, [&](const Variable& it) { return !leadsTo(it.sort, sort) || (writable && !it.writable); });
  if (candidates.empty()) return std::nullopt;
  // Ints are mostly indices, and the newest are the counters of the loops around.
  const auto newest = std::ranges::find(candidates.rbegin(), candidates.rend(), 'i', &Variable::sort);
  const Variable& root = sort == 'i' && newest != candidates.rend() && chance(55) ? *newest : oneOf(candidates);
  return partOf(root.name, root.sort, sort);
}

Node Writer::partOf(const std::string& name, char from, char to) {
  Node node{name};
  while (from != to) {
    const Part& part = oneOf(sortOf(from).parts);
    if (!leadsTo(part.sort, to)) continue;
    node.pattern += part.accessor;
    if (part.count != 0) node.children.push_back(index(part.count));
    from = part.sort;
  }
  return node;
}

}  // namespace ombre::generate
