#include "analysis/gradcheck/trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "analysis/oracle/arithmetic.h"

namespace ombre::gradcheck {
namespace {

constexpr uint32_t kNoisyRuns = 12;
constexpr double kNoiseMargin = 8;
/// A sample whose rounding errors pass the tolerance this many times over can hide a wrong rule, and is left out.
constexpr double kWorstConditioning = 50;
constexpr uint32_t kValuesShown = 16;

double defaultTolerance(ir::TypeId narrowest, bool nested) {
  if (narrowest == ir::kF64) return nested ? 1e-5 : 1e-7;
  return narrowest == ir::kF16 ? 1e-2 : 1e-4;
}

/// Whether the true figure is too near either end of a float's range for the device to be held to it.
bool isOutOfRange(const Mismatch& mismatch, ir::TypeId type) {
  const double largest = type == ir::kF16 ? 0x1p12 : type == ir::kF32 ? 0x1p110 : 0x1p1000;
  const double expected = std::abs(mismatch.expected.value);
  const double found = std::abs(mismatch.found.value);
  return std::max(expected, found) * largest < 1 || (expected > largest && !std::isfinite(found));
}

double numberIn(const oracle::Cell& cell) {
  if (ir::isFloat(cell.value.type)) return cell.value.asFloat();
  return ir::isSigned(cell.value.type) ? static_cast<double>(cell.value.asSigned())
                                       : static_cast<double>(cell.value.bits);
}

double numberAt(const oracle::State& state, Place place) { return numberIn(cellAt(state, place)); }

void setNumber(oracle::State& state, Place place, double value) {
  ir::Scalar& scalar = cellAt(state, place).value;
  scalar = ir::Scalar::ofFloat(scalar.type, value);
}

std::string textOf(const oracle::Cell& cell) {
  const double number = numberIn(cell);
  return cell.value.type == ir::kF32 ? fmt::format("{}", static_cast<float>(number)) : fmt::format("{}", number);
}

Subset allOf(const std::vector<Port>& ports) {
  Subset all(ports.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::array<Subset, 2> halves(const Subset& whole) {
  const auto middle = whole.begin() + static_cast<ptrdiff_t>(whole.size() / 2);
  return {Subset(whole.begin(), middle), Subset(middle, whole.end())};
}

}  // namespace

double Trial::Comparison::excess() const {
  const double gap = std::abs(found.value - expected.value);
  if (gap == 0) return 0;
  return std::isfinite(gap) ? gap / allowed : INFINITY;
}

std::optional<Finding> Trial::prepare() {
  if (!oracle_.trouble) {
    if (oracle_.outputs.empty()) return Finding{Finding::Kind::NoOutputs};
    if (oracle_.inputs.empty()) return Finding{Finding::Kind::NoInputs};
    truth_ = oracle_.survey();
  }
  if (oracle_.trouble) return Finding{.kind = Finding::Kind::Troubled, .trouble = *oracle_.trouble};

  narrowest_ = truth_.outcome.narrowestFloat;
  for (const auto* ports : {&oracle_.inputs, &oracle_.outputs})
    for (const Port& port : *ports)
      narrowest_ = std::min(narrowest_, cellAt(sample_.state, port.derivative).value.type);
  tolerance_ = options_.relativeTolerance.value_or(defaultTolerance(narrowest_, subject_.used.nests));
  rounding_ =
      std::max(16 * oracle::unitRoundoff(narrowest_), (subject_.used.nests ? 0x1p-38 : 0x1p-49) / oracle_.step());
  return std::nullopt;
}

Finding Trial::judge(Runners& runners) {
  const Question whole{oracle_.directions, allOf(oracle_.outputs)};
  Answers answers;
  for (auto& [method, runner] : runners) answers[method] = ask(runner, method, whole);
  std::vector<Comparison> all = compare(whole, answers, truth_);
  if (std::optional<Finding> excused = excuse(whole, answers, all)) return *excused;
  // A wrong value explains wrong derivatives, and the oracle says more than the other mode does.
  const auto rank = [](const Comparison& it) {
    return std::tuple(it.excess() > 1, it.value.has_value(), it.expected.method == Method::Differences, it.excess());
  };
  Mismatch mismatch = narrow(runners, std::ranges::max(all, {}, rank));
  if (isOutOfRange(mismatch, narrowest_)) return {Finding::Kind::IllConditioned};
  return {.kind = Finding::Kind::Disagrees, .mismatch = std::move(mismatch)};
}

oracle::State Trial::ask(Runner& runner, Method method, const Question& question) const {
  oracle::State state = sample_.state;
  for (const auto* ports : {&oracle_.inputs, &oracle_.outputs})
    for (const Port& port : *ports) setNumber(state, port.derivative, 0);
  if (method == Method::Forward) {
    for (const Subset& direction : question.directions) {
      for (const uint32_t input : direction)
        if (const Port& port = oracle_.inputs[input]; port.forward) setNumber(state, port.derivative, port.weight);
    }
  } else {
    for (const uint32_t output : question.outputs)
      setNumber(state, oracle_.outputs[output].derivative, oracle_.outputs[output].weight);
  }
  runner.run(state);
  return state;
}

std::vector<Trial::Comparison> Trial::compare(const Question& question, const Answers& answers,
                                              const Differences& truth) const {
  std::vector<Comparison> all;
  Comparison modes{{Method::Backward}, {Method::Forward}};
  const auto isForward = [&](uint32_t output) { return oracle_.outputs[output].forward; };
  for (const auto& [method, answer] : answers) {
    if (method == Method::Forward) {
      for (const uint32_t output : question.outputs) {
        if (!isForward(output)) continue;
        const Comparison& it = all.emplace_back(compareForward(question, output, answer, truth));
        modes.expected.value += it.found.value;
        modes.allowed += it.allowed;
      }
    } else {
      for (uint32_t direction = 0; direction < question.directions.size(); ++direction) {
        const Comparison& it = all.emplace_back(compareBackward(question, direction, method, answer, truth));
        if (method == Method::Backward && oracle_.inputs[question.directions[direction][0]].forward)
          modes.found.value += it.found.value;
      }
    }
    compareValues(method, answer, truth, all);
  }
  if (answers.contains(Method::Forward) && answers.contains(Method::Backward) &&
      std::ranges::all_of(question.outputs, isForward))
    all.push_back(modes);
  return all;
}

Trial::Comparison Trial::compareForward(const Question& question, uint32_t output, const oracle::State& answer,
                                        const Differences& truth) const {
  const Port& port = oracle_.outputs[output];
  Comparison it{.found = {Method::Forward, port.weight * numberAt(answer, port.derivative)}, .output = output};
  for (size_t direction = 0; direction < question.directions.size(); ++direction) {
    if (!oracle_.inputs[question.directions[direction][0]].forward) continue;
    const oracle::Slope slope = truth.slopes[direction][output];
    it.expected.value += port.weight * slope.value;
    it.allowed += tolerance_ * std::abs(slope.value) + slope.doubt;
  }
  it.allowed += options_.absoluteTolerance + rounding_ * (std::abs(numberAt(truth.after, port.value)) + truth.steepest);
  return it;
}

Trial::Comparison Trial::compareBackward(const Question& question, uint32_t direction, Method method,
                                         const oracle::State& answer, const Differences& truth) const {
  Comparison it{.found = {method}, .direction = direction};
  for (const uint32_t input : question.directions[direction]) {
    const double term = oracle_.inputs[input].weight * numberAt(answer, oracle_.inputs[input].derivative);
    it.found.value += term;
    if (question.directions[direction].size() > 1) it.allowed += std::min(tolerance_, 1e-2) * std::abs(term);
  }
  double largest = 0;
  for (const uint32_t output : question.outputs) {
    const oracle::Slope slope = truth.slopes[direction][output];
    it.expected.value += oracle_.outputs[output].weight * slope.value;
    it.allowed += tolerance_ * std::abs(slope.value) + slope.doubt;
    largest = std::max(largest, std::abs(numberAt(truth.after, oracle_.outputs[output].value)));
  }
  it.allowed += options_.absoluteTolerance + rounding_ * (largest + truth.steepest);
  return it;
}

void Trial::compareValues(Method method, const oracle::State& answer, const Differences& truth,
                          std::vector<Comparison>& into) const {
  const Wrapper& wrapper = subject_.wrapper;
  const uint32_t width = subject_.shapes.size(wrapper.results.type);
  const ir::TypeId returned = subject_.module[subject_.function].result;
  const bool keepsValue = method == Method::Forward || options_.withValue;
  uint32_t firstGiven = method == Method::Forward ? 0 : width;
  if (method == Method::Backward && keepsValue && !wrapper::holdsResource(subject_.module.types, returned))
    firstGiven -= subject_.shapes.size(returned);

  for (MemoryId id(0); method != Method::Reference && id.index < answer.memories.size(); ++id.index) {
    const bool isResults = id == sample_.memoryOf(wrapper.results);
    const std::vector<uint8_t>& uses = truth.after.memories[id].uses;
    for (uint32_t cell = 0; (isResults || options_.effects) && cell < uses.size(); ++cell) {
      if ((uses[cell] & (oracle::kWritten | oracle::kHoldsDerivative)) != oracle::kWritten) continue;
      const Place place{id, cell};
      const ir::TypeId type = cellAt(truth.after, place).value.type;
      if (!(options_.effects ? ir::isScalar(type) : ir::isFloat(type)) || (isResults && cell % width < firstGiven))
        continue;
      const bool takenBack = !keepsValue && (uses[cell] & oracle::kTakenBack) != 0;
      const double expected = numberAt(takenBack ? sample_.state : truth.after, place);
      const double allowed = options_.absoluteTolerance + tolerance_ * std::abs(expected) + rounding_ * truth.steepest;
      into.push_back({{method, std::isfinite(expected) ? numberAt(answer, place) : 0},
                      {Method::Differences, std::isfinite(expected) ? expected : 0},
                      ir::isFloat(type) ? allowed : 0,
                      {},
                      {},
                      place});
    }
  }
}

/// Widens each comparison by what rounding can do to it. Gives nothing if one still fails.
std::optional<Finding> Trial::excuse(const Question& question, const Answers& answers,
                                     std::vector<Comparison>& all) const {
  const std::vector<Comparison> strict = all;
  double scale = truth_.steepest;
  for (const Port& port : oracle_.outputs) scale = std::max(scale, std::abs(numberAt(truth_.after, port.value)));
  double noise = 0;
  for (uint32_t run = 0; std::ranges::any_of(all, [](const Comparison& it) { return it.excess() > 1; }); ++run) {
    if (run == kNoisyRuns) return std::nullopt;
    const Differences noisy = oracle_.differences(question.directions, run);
    if (noisy.outcome.trouble) return Finding{.kind = Finding::Kind::Troubled, .trouble = *noisy.outcome.trouble};
    if (noisy.outcome.decisions != truth_.outcome.decisions)
      return Finding{.kind = Finding::Kind::Troubled,
                     .trouble = {oracle::Trouble::Kind::Kink, "rounding decides a branch"}};
    const std::vector<Comparison> moved = compare(question, answers, noisy);
    double forwardSpread = 0;
    for (size_t i = 0; i < all.size(); ++i) {
      double spread = kNoiseMargin * std::abs(moved[i].expected.value - strict[i].expected.value);
      if (!strict[i].value) forwardSpread += spread;
      if (strict[i].expected.method == Method::Forward) spread = forwardSpread;
      all[i].allowed = std::max(all[i].allowed, strict[i].allowed + spread);
      if (strict[i].excess() > 1) noise = std::max(noise, std::abs(strict[i].found.value - strict[i].expected.value));
    }
  }
  if (noise > kWorstConditioning * tolerance_ * scale) return Finding{Finding::Kind::IllConditioned};
  return Finding{Finding::Kind::Agrees, truth_.steepest == 0};
}

Mismatch Trial::narrow(Runners& runners, const Comparison& worst) const {
  if (worst.value) return describe(*worst.value, {}, worst);
  const auto measure = [&](const Subset& inputs, const Subset& outputs) {
    const Question question{{inputs}, outputs};
    const Differences truth = oracle_.differences(question.directions);
    if (truth.outcome.trouble) return Comparison{worst.found, {worst.expected.method, worst.found.value}};
    Answers answers;
    for (const Method method : {worst.found.method, worst.expected.method})
      if (method != Method::Differences) answers[method] = ask(runners.at(method), method, question);
    const std::vector<Comparison> all = compare(question, answers, truth);
    return worst.expected.method == Method::Differences ? all.front() : all.back();
  };
  Subset inputs = worst.direction ? oracle_.directions[*worst.direction] : allOf(oracle_.inputs);
  if (!worst.direction) std::erase_if(inputs, [&](uint32_t input) { return !oracle_.inputs[input].forward; });
  Subset outputs = worst.output ? Subset{*worst.output} : allOf(oracle_.outputs);
  if (inputs.empty()) return describe(oracle_.outputs[outputs[0]].derivative, {}, worst);
  while (inputs.size() > 1) {
    inputs = std::ranges::max(halves(inputs), {}, [&](const Subset& half) { return measure(half, outputs).excess(); });
  }
  while (outputs.size() > 1) {
    outputs = std::ranges::max(halves(outputs), {}, [&](const Subset& half) { return measure(inputs, half).excess(); });
  }
  Comparison partial = measure(inputs, outputs);
  const Port& input = oracle_.inputs[inputs[0]];
  const Port& output = oracle_.outputs[outputs[0]];
  for (Figure* figure : {&partial.found, &partial.expected})
    figure->value = figure->value / (input.weight * output.weight) + 0.0;
  return describe(output.value, input.value, partial);
}

Mismatch Trial::describe(Place output, std::optional<Place> input, const Comparison& comparison) const {
  Mismatch mismatch{sample_.nameOf(subject_, output),
                    input ? sample_.nameOf(subject_, *input) : "",
                    comparison.found,
                    comparison.expected,
                    {},
                    sample_.seed};
  const Wrapper& wrapper = subject_.wrapper;
  const MemoryId arguments = sample_.memoryOf(wrapper.arguments);
  uint32_t thread = 0;
  for (const Place place : {output, input.value_or(output)}) {
    const Region& region = sample_.regions[place.memory];
    if (region.kind == Region::Kind::Records) thread = place.cell / subject_.shapes.size(region.element);
  }
  uint32_t cell = thread * subject_.shapes.size(wrapper.arguments.type);
  for (const ir::Field& field : subject_.module.types.structOf(wrapper.arguments.type).fields) {
    std::vector<std::string> values;
    for (const ir::TypeId leaf : subject_.shapes.leaves(field.type)) {
      const oracle::Cell& value = cellAt(sample_.state, {arguments, cell++});
      if (ir::isScalar(leaf) && values.size() <= kValuesShown)
        values.push_back(values.size() < kValuesShown ? textOf(value) : "...");
    }
    if (!values.empty()) mismatch.arguments.push_back({field.name, fmt::format("{}", fmt::join(values, ","))});
  }
  return mismatch;
}

}  // namespace ombre::gradcheck
