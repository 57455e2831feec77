#include "analysis/gradcheck/differences.h"

#include <algorithm>

#include "analysis/gradcheck/random.h"

namespace ombre::gradcheck {
namespace {

using oracle::Trouble;

/// Up to this many inputs get a direction each. Beyond it they share, and a failure is then traced by halving.
constexpr size_t kDirections = 24;
constexpr size_t kDirectionsWhenNested = 4;

/// A step is this fraction of its input, or of `leastScale`. The second is for inputs near a kink or a singularity.
struct Stride {
  double step;
  double stepWhenNested;  // Inner differences are noisy.
  double leastScale;
};
constexpr std::array<Stride, 2> kStrides{{{0x1p-17, 0x1p-11, 0x1p-3}, {0x1p-21, 0x1p-14, 0x1p-100}}};

/// A signed number between a half and one that even a 16-bit float holds exactly.
double weightOf(uint64_t key) { return static_cast<double>(33 + key % 32) / ((key >> 32 & 1) != 0 ? 64 : -64); }

bool isSettled(const Differences& found, double step, std::span<const Port> outputs) {
  for (const std::vector<oracle::Slope>& row : found.slopes) {
    for (size_t output = 0; output < row.size(); ++output) {
      const double size = std::max(std::abs(cellAt(found.after, outputs[output].value).value.asFloat()), 1.0);
      if (row[output].doubt > 1e-4 * found.steepest + 1e-12 * size / step) return false;
    }
  }
  return true;
}

}  // namespace

Oracle::Oracle(const Subject& subject, const Sample& sample, std::span<const GradientPair> pairs, uint32_t subgroupSize)
    : subject_(subject),
      sample_(sample),
      options_{.groups = subject.groups, .subgroupSize = subgroupSize, .differentiated = true} {
  oracle::State after = sample.state;
  trouble = oracle::dispatch(subject.module, subject.primal, after, options_).trouble;
  if (trouble) return;
  addRecordPorts(subject.wrapper.arguments, subject.wrapper.argumentDerivatives, inputs);
  addRecordPorts(subject.wrapper.results, subject.wrapper.resultDerivatives, outputs);
  addBufferPorts(after, pairs);
  std::erase_if(outputs, [&](const Port& port) { return cellAt(after, port.value).isUnset(); });
  partInputs();
}

void Oracle::addRecordPorts(const Wrapper::Record& values, const Wrapper::Record& derivatives,
                            std::vector<Port>& ports) const {
  for (uint32_t thread = 0; derivatives.buffer && thread < subject_.threads(); ++thread) {
    for (const oracle::Link link : subject_.shapes.links(values.type)) {
      ports.push_back(
          {{sample_.memoryOf(values), thread * subject_.shapes.size(values.type) + link.primal},
           {sample_.memoryOf(derivatives), thread * subject_.shapes.size(derivatives.type) + link.derivative}});
    }
  }
}

void Oracle::addBufferPorts(const oracle::State& after, std::span<const GradientPair> pairs) {
  const auto isFloat = [&](Place place) { return ir::isFloat(cellAt(after, place).value.type); };
  const auto holdsDerivative = [](uint8_t use) { return (use & oracle::kHoldsDerivative) != 0; };
  Table<MemoryId, bool> paired(after.memories.size());
  for (MemoryId id(0); id.index < after.memories.size(); ++id.index) {
    const std::vector<uint8_t>& uses = after.memories[id].uses;
    paired[id] = std::ranges::any_of(uses, holdsDerivative);
    for (uint32_t cell = 0; paired[id] && cell < uses.size(); ++cell) {
      const Place place{id, cell};
      const bool used = holdsDerivative(uses[cell]);
      if (isFloat(place)) inputs.push_back({place, place, 0, used, used});
      if (used && (uses[cell] & oracle::kWritten) != 0) outputs.push_back({place, place});
    }
  }
  for (const GradientPair& pair : pairs) {
    const MemoryId values = sample_.bufferNamed(pair.values);
    const MemoryId gradients = sample_.bufferNamed(pair.gradients);
    if (!values || !gradients || paired[gradients]) continue;
    const std::vector<uint8_t>& uses = after.memories[values].uses;
    for (uint32_t cell = 0; cell < uses.size(); ++cell) {
      const Port port{{values, cell}, {gradients, cell}, 0, (uses[cell] & oracle::kRead) != 0, false};
      if (!isFloat(port.value) || !isFloat(port.derivative)) continue;
      const bool isOutput = (uses[cell] & oracle::kWrittenByRule) != 0;
      if (isOutput) outputs.push_back(port);
      if (port.read || !isOutput) inputs.push_back(port);
    }
  }
}

/// No direction mixes inputs that were read with others, or those that forward mode can reach with others.
void Oracle::partInputs() {
  std::array<Subset, 3> kinds;
  for (uint32_t i = 0; i < inputs.size(); ++i) kinds.at(inputs[i].forward ? 0 : inputs[i].read ? 1 : 2).push_back(i);
  for (const Subset& kind : {kinds[0], kinds[1]}) {
    const size_t first = directions.size();
    const size_t count = std::min(kind.size(), subject_.used.nests ? kDirectionsWhenNested : kDirections);
    directions.resize(first + count);
    for (size_t i = 0; i < kind.size(); ++i) directions[first + i % count].push_back(kind[i]);
  }
  if (!kinds[2].empty()) directions.push_back(std::move(kinds[2]));
}

void Oracle::weigh(double leastScale) {
  for (size_t i = 0; i < outputs.size(); ++i) outputs[i].weight = weightOf(mix(mix(sample_.seed, "seed"), i));
  for (size_t i = 0; i < inputs.size(); ++i) {
    Port& port = inputs[i];
    const ir::Scalar value = cellAt(sample_.state, port.value).value;
    const bool isGradient = port.value.memory == port.derivative.memory;
    const double least = value.type == ir::kF16 ? std::max(leastScale, 0x1p-12) : leastScale;
    const double scale = isGradient || value.asFloat() == 0 ? 0x1p-3 : std::max(std::abs(value.asFloat()), least);
    port.weight =
        std::ldexp(weightOf(mix(mix(sample_.seed, "tangent"), i)), std::isfinite(scale) ? std::ilogb(scale) : 0);
  }
}

Differences Oracle::survey() {
  Differences found;
  for (const Stride& stride : kStrides) {
    step_ = subject_.used.nests ? stride.stepWhenNested : stride.step;
    weigh(stride.leastScale);
    found = differences(directions);
    if (!found.outcome.trouble && !isSettled(found, step_, outputs))
      found.outcome.trouble = {Trouble::Kind::Kink, "the input is too near a singularity"};
    if (!found.outcome.trouble) break;
  }
  trouble = found.outcome.trouble;
  return found;
}

Differences Oracle::differences(std::span<const Subset> along, std::optional<uint32_t> noiseSeed) const {
  oracle::Options options = options_;
  options.worlds = oracle::worldCount(along.size());
  options.noiseSeed = noiseSeed;
  Differences found{.after = sample_.state};
  for (size_t direction = 0; direction < along.size(); ++direction) {
    for (const uint32_t input : along[direction]) {
      if (!inputs[input].read) continue;
      std::vector<double> shifts(options.worlds);
      for (size_t point = 0; point < oracle::kStencil.size(); ++point)
        shifts[oracle::worldOf(direction, point)] = oracle::kStencil[point] * step_ * inputs[input].weight;
      cellAt(found.after, inputs[input].value).setShifts(std::move(shifts));
    }
  }
  found.outcome = oracle::dispatch(subject_.module, subject_.primal, found.after, options);
  for (size_t direction = 0; direction < along.size() && !found.outcome.trouble; ++direction) {
    std::vector<oracle::Slope>& row = found.slopes.emplace_back();
    for (const Port& output : outputs) {
      const oracle::Cell& cell = cellAt(found.after, output.value);
      const oracle::Slope slope = oracle::slope(cell, direction);
      row.push_back({slope.value / step_, slope.doubt / step_});
      found.steepest = std::max(found.steepest, std::abs(row.back().value));
      if (!std::isfinite(cell.value.asFloat()) || !std::isfinite(row.back().value))
        found.outcome.trouble = {Trouble::Kind::Domain, "a result is not a finite number"};
    }
  }
  return found;
}

std::vector<oracle::Call> Oracle::calls(uint32_t perSite) const {
  oracle::Options options = options_;
  options.watched = subject_.module.substituted(subject_.function, /*isReverse=*/true);
  options.callsKept = perSite;
  oracle::State state = sample_.state;
  return oracle::dispatch(subject_.module, subject_.primal, state, options).calls;
}

}  // namespace ombre::gradcheck
