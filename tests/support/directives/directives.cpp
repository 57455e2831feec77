#include "support/directives/directives.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <iterator>
#include <random>
#include <sstream>

#include "runtime/arrays/literal.h"

namespace ombre::directives {
namespace {

constexpr std::string_view kMark = "//! ";

/// The words of one directive.
class Directive {
 public:
  explicit Directive(const std::string& text) : in_(text) {}

  std::string word() {
    std::string next;
    if (!(in_ >> next)) throw std::runtime_error("the directive ends too soon");
    return next;
  }
  double number() { return std::stod(word()); }
  uint32_t count() {
    const std::string text = word();
    uint32_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || *end != '\0') throw std::runtime_error(fmt::format("'{}' is not a count", text));
    return value;
  }
  bool atEnd() { return (in_ >> std::ws).peek() == EOF; }
  Directives::Words words() { return {std::istream_iterator<std::string>(in_), {}}; }
  /// All that follows the space after the last word.
  std::string rest() {
    std::string text;
    std::getline(in_.ignore(), text);
    return text;
  }
  void skip(const std::string& wanted) {
    if (word() != wanted) throw std::runtime_error(fmt::format("expected '{}'", wanted));
  }

  /// `NAME` or `NAME:TYPE`.
  std::pair<std::string, std::optional<ScalarType>> typedName() {
    const std::string both = word();
    const size_t colon = both.find(':');
    if (colon == std::string::npos) return {both, std::nullopt};
    for (int i = 0; i <= static_cast<int>(ScalarType::Float64); ++i) {
      const auto type = static_cast<ScalarType>(i);
      if (arrays::nameOf(type) == both.substr(colon + 1)) return {both.substr(0, colon), type};
    }
    throw std::runtime_error("there is no scalar type " + both.substr(colon + 1));
  }

  /// `= 1 2 3`, `zeros N` or `uniform N LOW HIGH`.
  arrays::Array contents(ScalarType type, const std::string& seed) {
    const std::string how = word();
    if (how == "zeros") return arrays::Array::zeros(type, {count()});
    if (how == "uniform") return drawn(type, seed);
    if (how != "=") throw std::runtime_error("expected '=', 'zeros' or 'uniform'");
    const arrays::Array literal = arrays::parseLiteral(rest());
    arrays::Array array = arrays::Array::zeros(type, literal.shape);
    for (size_t i = 0; i < array.count(); ++i) array.set(i, literal[i]);
    return array;
  }

 private:
  arrays::Array drawn(ScalarType type, const std::string& seed) {
    arrays::Array array = arrays::Array::zeros(type, {count()});
    std::seed_seq seeds(seed.begin(), seed.end());
    std::mt19937 engine(seeds);
    const double low = number();
    const double high = number();
    if (!(low <= high) || !std::isfinite(high - low))
      throw std::runtime_error("the bounds must be finite, the lower first");
    std::uniform_real_distribution<double> draw(low, high);
    for (size_t i = 0; i < array.count(); ++i)
      array.set(i, arrays::isFloat(type) ? draw(engine) : std::floor(draw(engine)));
    return array;
  }

  std::istringstream in_;
};

void readGroups(Directive& directive, Directives& into) {
  for (uint32_t* axis : {&into.groups.x, &into.groups.y, &into.groups.z})
    *axis = directive.atEnd() ? 1 : directive.count();
}

void readBuffer(Directive& directive, Directives& into) {
  const auto [name, type] = directive.typedName();
  into.buffers.push_back({name, directive.contents(type.value_or(ScalarType::Float32), name)});
}

void readTexture(Directive& directive, Directives& into) {
  const auto [name, type] = directive.typedName();
  TextureDescription texture{.scalar = type.value_or(ScalarType::Float32)};
  texture.size = {directive.count(), directive.count(), directive.count()};
  texture.levels = directive.count();
  into.textures.push_back({name, {texture, directive.contents(texture.scalar, name)}});
}

void readSampler(Directive& directive, Directives& into) {
  const std::string name = directive.word();
  into.samplers.push_back({name, SamplerDescription::parse(directive.rest())});
}

void readValue(Directive& directive, Directives& into) {
  const std::string name = directive.word();
  directive.skip("=");
  into.values.push_back({name, arrays::parseLiteral(directive.rest())});
}

void readExpectation(Directive& directive, Directives& into, int line) {
  const auto [name, type] = directive.typedName();
  directive.skip("=");
  into.expectations.push_back({name, type, directive.words(), line});
}

void readDirective(Directive directive, int line, bool afterCode, Directives& into) {
  const std::string kind = directive.word();
  const auto append = [&](Directives::Words& words) {
    std::ranges::move(directive.words(), std::back_inserter(words));
  };
  if (kind == "groups") return readGroups(directive, into);
  if (kind == "buffer") return readBuffer(directive, into);
  if (kind == "texture") return readTexture(directive, into);
  if (kind == "sampler") return readSampler(directive, into);
  if (kind == "set") return readValue(directive, into);
  if (kind == "expect") return readExpectation(directive, into, line);
  if (kind == "flags") return append(into.flags);
  if (kind == "compare") return append(into.compare);
  if (kind == "push") return append(into.push);
  if (kind == "uniforms") return append(into.uniforms);
  if (kind == "error" || kind == "warning") {
    std::string text = directive.rest();
    text.erase(text.find_last_not_of(' ') + 1);
    into.messages.push_back({kind == "error" ? Severity::Error : Severity::Warning, afterCode ? line : 0U, text});
  } else if (kind == "print") {
    into.printed = into.printed.value_or("") + directive.rest() + "\n";
  } else if (kind == "tolerance") {
    into.relativeTolerance = directive.number();
    into.absoluteTolerance = directive.number();
  } else if (kind == "compiles") {
    into.compileOnly = true;
  } else {
    throw std::runtime_error(fmt::format("there is no directive '{}'", kind));
  }
}

}  // namespace

Directives Directives::read(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  Directives directives;
  std::string text;
  for (int line = 1; std::getline(file, text); ++line) {
    if (text.ends_with('\r')) text.pop_back();
    const bool afterCode = text.find(kMark) != text.find_first_not_of(" \t\xEF\xBB\xBF");
    for (size_t at = text.find(kMark); at != std::string::npos;) {
      const size_t start = at + kMark.size();
      at = text.find(kMark, start);
      try {
        readDirective(Directive(text.substr(start, at - start)), line, afterCode, directives);
      } catch (const std::exception& error) {
        throw std::runtime_error(fmt::format("{}:{}: {}", path, line, error.what()));
      }
    }
  }
  return directives;
}

}  // namespace ombre::directives
