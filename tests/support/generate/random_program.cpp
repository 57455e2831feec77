#include "support/generate/random_program.h"

#include <algorithm>
#include <cctype>

#include "support/generate/grammar.h"

namespace ombre::generate {
namespace {

void append(const Node& node, std::string& out) {
  auto child = node.children.begin();
  for (size_t at = 0; at < node.pattern.size(); ++at) {
    if (node.pattern[at] == '$') {
      append(*child++, out);
      ++at;
    } else {
      out += node.pattern[at];
    }
  }
}

bool mentions(std::string_view text, std::string_view name) {
  const auto isLetter = [&](size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1))
    if (!isLetter(at - 1) && !isLetter(at + name.size())) return true;
  return false;
}

/// Drops blank lines, and indents between lines that start with a brace.
std::string indented(std::string_view text) {
  std::string out;
  size_t depth = 0;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.empty()) continue;
    if (line[0] == '}') --depth;
    out.append(4 * depth, ' ').append(line) += '\n';
    if (line == "{") ++depth;
  }
  return out;
}

bool canReplace(const Node& part, const Node& whole) {
  return part.sort == whole.sort || (whole.sort == 'f' && part.sort == 'k') || (whole.sort == 'k' && part.sort == 'f');
}

/// The nearest descendants that could stand where `whole` does.
void collectStandIns(const Node& within, const Node& whole, std::vector<Node>& found) {
  for (const Node& child : within.children) {
    if (canReplace(child, whole)) {
      found.push_back(child);
    } else {
      collectStandIns(child, whole, found);
    }
  }
}

class Shrinker {
 public:
  Shrinker(RandomProgram& program, const std::function<bool(const RandomProgram&)>& fails)
      : program_(program), fails_(fails), text_(render(program)) {}

  /// Statements go first, since they take the most with them.
  void run() {
    for (std::string before; before != text_;) {
      before = text_;
      for (const bool statementsOnly : {true, false})
        for (size_t i = program_.definitions.size(); i-- > 0;) visit(program_.definitions[i].text, statementsOnly);
    }
  }

 private:
  void visit(Node& node, bool statementsOnly) {
    while (node.sort != 0 && (node.sort == ';' || !statementsOnly) && simplify(node)) {
    }
    for (size_t i = node.children.size(); i-- > 0;) visit(node.children[i], statementsOnly);
  }

  bool simplify(Node& node) {
    std::vector<Node> candidates;
    if (const std::string_view simplest = sortOf(node.sort).simplest; node.pattern != simplest)
      candidates.push_back({std::string(simplest), {}, node.sort});
    collectStandIns(node, node, candidates);
    for (Node& candidate : candidates) {
      std::swap(node, candidate);
      std::string text = render(program_);
      if (text != text_ && fails_(program_)) {
        text_ = std::move(text);
        return true;
      }
      std::swap(node, candidate);
    }
    return false;
  }

  RandomProgram& program_;
  const std::function<bool(const RandomProgram&)>& fails_;
  std::string text_;
};

}  // namespace

std::string render(const RandomProgram& program) {
  std::string text;
  for (size_t i = program.definitions.size(); i-- > 0;) {
    if (!text.empty() && !mentions(text, program.definitions[i].name)) continue;
    std::string own;
    append(program.definitions[i].text, own);
    text.insert(0, indented(own) + (text.empty() ? "" : "\n"));
  }
  for (size_t i = prelude().size(); i-- > 0;) {
    const std::string own = indented(prelude()[i].text);
    if (mentions(text, prelude()[i].name) && !text.starts_with(own)) text.insert(0, own);
  }
  return text;
}

RandomProgram shrink(RandomProgram program, const std::function<bool(const RandomProgram&)>& fails) {
  Shrinker(program, fails).run();
  return program;
}

}  // namespace ombre::generate
