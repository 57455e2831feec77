#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/generate/writer.h"

namespace ombre::generate {
namespace {

constexpr int kFeatureChance = 18;
constexpr int kMostCalledTrips = 600;
constexpr uint32_t kNeedsThreads = kAddingRules | kDiffBuffers | kWrittenPairs | kWaves | kShared | kScatters;
constexpr uint32_t kPureFeatures = kRules | kWaves | kLargeArrays | kNested;
constexpr std::array<std::string_view, 8> kPassings{"", "", "", "", "inout ", "inout ", "out ", "no_diff "};
constexpr std::array<std::string_view, 5> kPreferences{"", "", "", " [PreferRecompute]", " [PreferCheckpoint]"};

}  // namespace

RandomProgram generate(uint64_t seed) { return Writer(seed).program(); }

RandomProgram Writer::program() {
  uint32_t features = 0;
  for (int bit = 0; bit < kFeatureCount; ++bit) features |= chance(kFeatureChance) ? 1 << bit : 0;
  if ((features & kNeedsThreads) != 0) {
    program_.threads = (features & kPartialWaves) != 0 ? between(2, 15) : 4 * between(1, 4);
  } else if (chance(30)) {
    program_.threads = 5;
  }
  if ((features & (kWaves | kShared)) != 0) features |= kTogether;
  if (program_.threads % 4 == 0) features |= kWholeQuads;
  program_.isCareless = (features & kCareless) != 0;
  boundedLoops_ = (features & (kOverwrites | kWrittenPairs | kCareless)) != 0 || chance(15);
  program_.withValue = chance(25);
  program_.floatAtomics = (features & kAddingRules) != 0 || chance(70);

  for (int count = (features & kNested) != 0 ? between(1, 2) : between(0, 2); count > 0; --count) {
    const bool pure = (features & kNested) != 0 || ((features & kRules) != 0 && chance(60));
    const uint32_t allowed = pure ? kPureFeatures : chance(50) ? UINT32_MAX : UINT32_MAX & ~kTogether;
    const Function function = define(fresh("g"), features & allowed, pure, between(2, 5));
    functions_.push_back(function);
    if (pure && (features & kRules) != 0) addRuleFor(function);
  }
  define("f", features, false, between(4, 12));
  program_.asOnGpu = chance(50);
  return std::move(program_);
}

Writer::Function Writer::define(std::string name, uint32_t features, bool pure, int statements) {
  Function function{std::move(name), {}, features, pure};
  here_ = {features, {{"lane", 'i', false}, {"n", 'i', false, true}}, {}, 1, 0, pure};
  if (!has(kTogether)) here_.exits = {"return $f;"};
  budget_ = statements;
  mostTrips_ = 1;

  std::string header = fmt::format("[Differentiable]{}\nfloat {}(", oneOf(kPreferences), function.name);
  std::vector<Variable> unset;
  for (int count = between(1, 3); count > 0; --count) {
    const bool isFirst = function.parameters.empty();
    char sort = pure || isFirst ? oneOf(std::string_view("ffpv")) : variableSort().letter;
    // The oracle can shift no input that has a differential of its own.
    if (sort == 'i' || sort == 'b' || sort == 'h' || (function.name == "f" && sortOf(sort).needs == kOwnDifferentials))
      sort = 'f';
    std::string_view passing = isFirst ? "" : oneOf(kPassings);
    if (passing == "no_diff " && !has(kNoDiff)) passing = "";
    const Parameter& parameter = function.parameters.emplace_back(Parameter{fresh("x"), sort, passing});
    header += fmt::format("{}{} {}, ", passing, sortOf(sort).name, parameter.name);
    (passing == "out " ? unset : here_.variables).push_back({parameter.name, sort, passing != "no_diff "});
  }

  Node text{header + "int n, int lane)\n{\n"};
  const auto add = [&](Node line) {
    text.pattern += "$;\n";
    text.children.push_back(std::move(line));
  };
  if (has(kShared) && function.name == "f") add({"share(lane, $f);", {place('f', false).value()}, ';'});
  for (const Variable& out : unset) {
    add(fill(fmt::format("{} = ${};", out.name, out.sort)));
    here_.variables.push_back(out);
  }
  for (int count = between(1, 2); count > 0; --count) add(declaration(variableSort()));
  add(block(statements));
  add({"return $f;", {total()}});
  text.pattern += "}";
  program_.definitions.push_back({function.name, std::move(text)});
  function.trips = mostTrips_;
  return function;
}

/// An expression to which most variables matter.
Node Writer::total() {
  Node sum = fill("$f", 'f');
  for (const Variable& variable : std::vector(here_.variables)) {
    for (int terms = variable.sort == 'f' ? 1 : 2; terms > 0 && variable.sort != 'i' && variable.sort != 'b'; --terms) {
      Node term = variable.sort == 'o'   ? Node{fmt::format("sine({})", variable.name)}
                  : variable.sort == 'q' ? Node{fmt::format("level({})", variable.name)}
                                         : partOf(variable.name, variable.sort, 'f');
      term.sort = 'f';
      sum = {chance(25) ? "($f) * cos($f)" : "$f + $f", {std::move(sum), std::move(term)}, 'f'};
    }
  }
  return sum;
}

/// A twin of the function, whose custom rule asks for the function's own derivative.
void Writer::addRuleFor(const Function& function) {
  const bool forward = chance(50);
  std::string plain;
  std::string paired;
  std::string names;
  for (const Parameter& parameter : function.parameters) {
    const std::string_view type = sortOf(parameter.sort).name;
    plain += fmt::format("{}{} {}, ", parameter.passing, type, parameter.name);
    names += parameter.name + ", ";
    paired +=
        !forward && parameter.passing == "out "
            ? fmt::format("{} {}, ", type, parameter.name)
            : fmt::format("{}DifferentialPair<{}> {}, ", forward ? parameter.passing : "inout ", type, parameter.name);
  }
  constexpr std::string_view kTwin =
      "[Differentiable] [{4}Derivative({0}Rule)]\nfloat {0}Ruled({1}int n, int lane) {{ return {0}({3}n, lane); }}\n";
  constexpr std::string_view kForward =
      "[Differentiable] DifferentialPair<float> {0}Rule({2}int n, int lane) {{ return fwd_diff({0})({3}n, lane); }}";
  constexpr std::string_view kBackward =
      "[Differentiable] void {0}Rule({2}int n, int lane, float d) {{ bwd_diff({0})({3}n, lane, d); }}";
  Function twin = function;
  twin.name += "Ruled";
  const std::string pattern = std::string(kTwin).append(forward ? kForward : kBackward);
  program_.definitions.push_back(
      {twin.name,
       {fmt::format(fmt::runtime(pattern), function.name, plain, paired, names, forward ? "Forward" : "Backward")}});
  functions_.push_back(std::move(twin));
}

const Writer::Function* Writer::callee(bool pure) {
  if (functions_.empty()) return nullptr;
  const Function& function = oneOf(functions_);
  const int trips = here_.trips * function.trips;
  if ((pure && !function.pure) || !has(function.features & kTogether) || trips > kMostCalledTrips) return nullptr;
  mostTrips_ = std::max(mostTrips_, trips);
  return &function;
}

Node Writer::counts(const Function& function) {
  return fill((function.features & kTogether) != 0 ? "$u % 9, lane" : "$i % 9, lane");
}

std::optional<Node> Writer::call() {
  const Function* function = callee(here_.pure);
  if (function == nullptr) return std::nullopt;
  Node call{function->name + "("};
  const std::vector<Variable> variables = here_.variables;
  for (const Parameter& parameter : function->parameters) {
    std::optional<Node> argument = parameter.isWritten() ? place(parameter.sort, true) : expression(parameter.sort, 1);
    if (!argument) break;
    // No variable is passed by reference twice.
    const std::string root = argument->pattern.substr(0, argument->pattern.find_first_of(".["));
    for (Variable& variable : here_.variables) variable.writable &= !parameter.isWritten() || variable.name != root;
    call.pattern += "$x, ";
    call.children.push_back(std::move(*argument));
  }
  here_.variables = variables;
  if (call.children.size() != function->parameters.size()) return std::nullopt;
  call.pattern += "$x)";
  call.children.push_back(counts(*function));
  std::optional<Node> target = place('f', true);
  if (!target || chance(15)) return Node{"$x;", {std::move(call)}, ';'};
  return Node{"$F += sin($x);", {std::move(*target), std::move(call)}, ';'};
}

std::optional<Node> Writer::derivativeCall() {
  const Function* function = callee(true);
  if (function == nullptr || here_.trips * function->trips > 40) return std::nullopt;
  const bool forward = here_.pure || chance(40);
  Node node{"{\n", {}, ';'};
  const auto add = [&](Node line) {
    node.pattern += "$;\n";
    node.children.push_back(std::move(line));
  };
  std::string arguments, primals;
  std::vector<Variable> derivatives;
  for (const Parameter& parameter : function->parameters) {
    const std::string name = fresh("t");
    const bool isSeed = !forward && parameter.passing == "out ";
    add(tryFill(fmt::format(fmt::runtime(isSeed ? "var {0} = ${1};" : "var {0} = diffPair(${1}, ${1});"), name,
                            parameter.sort),
                0, 1)
            .value());
    arguments += name + ", ";
    primals += name + ".p, ";
    if (forward ? parameter.isWritten() : !isSeed) derivatives.push_back({name + ".d", parameter.sort});
  }
  const Node sameCounts = counts(*function);
  // The optimiser looks for a call beside its own derivative.
  if (std::ranges::none_of(function->parameters, &Parameter::isWritten) && chance(60)) {
    derivatives.push_back({fresh("t")});
    add({fmt::format("let {} = {}({}$x);", derivatives.back().name, function->name, primals), {sameCounts}});
  }
  if (forward) {
    const std::string name = fresh("t");
    add({fmt::format("let {} = fwd_diff({})({}$x);", name, function->name, arguments), {sameCounts}});
    derivatives.push_back({name + ".d"});
    if (chance(30)) derivatives.push_back({name + ".p"});
  } else {
    add({fmt::format("bwd_diff({})({}$x, $f);", function->name, arguments), {sameCounts, fill("$f")}});
  }
  for (const Variable& derivative : derivatives)
    add({"$F += squash($f);", {place('f', true).value(), partOf(derivative.name, derivative.sort, 'f')}, ';'});
  node.pattern += "}";
  return node;
}

}  // namespace ombre::generate
