#include "analysis/gradcheck/sample.h"

#include <fmt/format.h>

#include <numeric>

#include <algorithm>

#include "analysis/gradcheck/random.h"
#include "base/limits.h"
#include "ombre/error.h"

namespace ombre::gradcheck {
namespace {

using oracle::Address;
using oracle::Cell;

constexpr int kPointerDepth = 3;
constexpr size_t kShortestSide = 16;   // Of a texture that is drawn.
constexpr size_t kLongestSide = 4095;  // Any device allows it in one dimension.

/// Samples take turns among these, so that some fall within a narrow domain.
struct DefaultRange {
  double low;
  double high;
  double highestInteger;
};
constexpr std::array<DefaultRange, 3> kDefaultRanges{{{-2, 2, 8}, {0.05, 1, 3}, {-1, 1, 3}}};

std::string leafName(const Region& region, const std::string& path) {
  return region.kind == Region::Kind::Records ? path.substr(1) : region.name + path;
}

bool covers(const std::string& name, const std::string& leaf) {
  return leaf.starts_with(name) && (leaf.size() == name.size() || leaf[name.size()] == '.' || leaf[name.size()] == '[');
}

size_t productOf(const std::vector<size_t>& sides) {
  return std::accumulate(sides.begin(), sides.end(), size_t{1}, std::multiplies());
}

/// Adds to a sample the globals that it lacks, and whatever they lead to.
class Drawing {
 public:
  Drawing(Sampler& sampler, const Subject& subject, Sample& sample)
      : sampler_(sampler), subject_(subject), types_(subject.module.types), sample_(sample) {}

  void run() {
    sample_.state.globals.resize(subject_.module.globals.size());
    const Wrapper& wrapper = subject_.wrapper;
    for (const Wrapper::Record* each :
         {&wrapper.arguments, &wrapper.results, &wrapper.argumentDerivatives, &wrapper.resultDerivatives}) {
      if (!each->buffer) continue;
      const Region region{"", each->type, Region::Kind::Records};
      const MemoryId records = each == &wrapper.arguments ? add(region, 0) : addZeros(region);
      bind(each->buffer, records);
    }
    for (const SharedStandIn& each : subject_.shared) {
      for (const ir::GlobalId buffer : {each.values, each.gradients}) {
        if (!buffer) continue;
        const ir::TypeId element = types_[subject_.module.globals[buffer].type].element;
        bind(buffer, add({subject_.module.globals[each.variable].name, element, Region::Kind::Shared}, 0));
      }
    }
    for (ir::GlobalId id(0); id.index < sample_.state.globals.size(); ++id.index) {
      if (subject_.takes(id) && !sample_.state.globals[id])
        sample_.state.globals[id] = add({nameOf(id), subject_.module.globals[id].type}, 0);
    }
    for (const GradientPair& pair : sampler_.pairs) join(pair);
  }

 private:
  /// How one leaf of each element is drawn.
  struct Source {
    const InputRule* rule = nullptr;
    uint32_t ordinal = 0;  // Among the element's leaves that have this rule.
    bool uniform = false;
    Cell shared;  // A pointer or handle: every element gets the same one.
  };

  std::string nameOf(ir::GlobalId id) const {
    const std::vector<Wrapper::StandIn>& resources = subject_.wrapper.resources;
    const auto found = std::ranges::find(resources, id, &Wrapper::StandIn::global);
    return found == resources.end() ? subject_.module.globals[id].name : found->path;
  }

  /// A differentiable pointer's differential gets the pointer's own numbers, so that an offset fits both buffers.
  std::string drawnAs(std::string name) const {
    for (const ir::Field& field : types_.structOf(subject_.wrapper.arguments.type).fields)
      if (field.name.ends_with(".d") && covers(field.name, name)) return name.erase(field.name.size() - 2, 2);
    return name;
  }

  void bind(ir::GlobalId buffer, MemoryId contents) {
    const ir::TypeId handle = subject_.module.globals[buffer].type;
    sample_.state.globals[buffer] = keep({"", handle}, {Address{contents}.as(handle)});
  }

  MemoryId keep(Region region, oracle::Cells cells, std::vector<size_t> sides = {}) {
    sample_.regions.add(std::move(region));
    return sample_.state.memories.add({.cells = std::move(cells), .sides = std::move(sides)});
  }

  MemoryId addZeros(const Region& region) {
    oracle::Cells cells;
    for (uint32_t thread = 0; thread < subject_.threads(); ++thread)
      for (const ir::TypeId leaf : subject_.shapes.leaves(region.element)) cells.push_back({{leaf, 0}});
    return keep(region, std::move(cells));
  }

  /// A pair's gradients need as many floats as its values have.
  void join(const GradientPair& pair) {
    const MemoryId values = sample_.bufferNamed(pair.values);
    const MemoryId gradients = sample_.bufferNamed(pair.gradients);
    if (values) sampler_.namesMatched.insert(pair.values);
    if (gradients) sampler_.namesMatched.insert(pair.gradients);
    if (!values || !gradients) return;
    sample_.state.memories[values].paired = true;
    oracle::Cells& cells = sample_.state.memories[gradients].cells;
    while (!cells.empty() && cells.size() < sample_.state.memories[values].cells.size()) {
      for (uint32_t leaf = 0; leaf < subject_.shapes.size(sample_.regions[gradients].element); ++leaf)
        cells.push_back(cells[leaf]);
    }
  }

  Cell target(const std::string& name, ir::TypeId type, int depth) {
    const ir::Type& it = types_[type];
    Region region{name, it.element, Region::Kind::Buffer};
    if (it.kind == ir::Kind::Resource) {
      region.sides = oracle::sideCount(it.resource);
      if (it.resource.kind >= ir::ResourceKind::Texture && region.sides == 0) return {{type, 0}};
      if (it.resource.isBlock()) region.kind = Region::Kind::Single;
      if (it.resource.kind == ir::ResourceKind::ByteAddressBuffer) region.element = ir::kF32;
    } else if (depth++ == kPointerDepth) {
      return {{type, 0}};
    }
    return Address{add(region, depth)}.as(type);
  }

  const InputRule* ruleFor(const std::string& leaf, ir::TypeId type) {
    const InputRule* best = nullptr;
    for (const InputRule& rule : sampler_.rules) {
      if (rule.name.empty() ? !ir::isFloat(type) : !covers(rule.name, leaf)) continue;
      sampler_.namesMatched.insert(rule.name);
      if (best == nullptr || rule.name.size() >= best->name.size()) best = &rule;
    }
    return best;
  }

  size_t lengthOf(const Region& region, const std::map<const InputRule*, uint32_t>& widths) const {
    size_t length = region.kind == Region::Kind::Records ? subject_.threads() : 1;
    if (region.kind == Region::Kind::Shared) length = subject_.groups;
    bool given = false;
    for (const auto& [rule, width] : widths) {
      const size_t count = rule == nullptr ? 0 : rule->values.size();
      if (count <= 1) continue;
      if (region.kind == Region::Kind::Buffer && count % width == 0) {
        length = std::max(length, count / width);
        given = true;
      } else if (count != width && count != width * length) {
        throw Error(Error::Kind::Usage,
                    fmt::format("'{}' takes {}{} values, but has been given {}", rule->name,
                                region.kind == Region::Kind::Buffer ? "a multiple of " : "", width, count));
      }
    }
    if (given || region.kind != Region::Kind::Buffer) return length;
    const size_t most = limits::kInterpretedScalars / std::max(subject_.shapes.size(region.element), 1U);
    return std::min<size_t>(sampler_.bufferLength, most);
  }

  /// Those of the array that is given for a texture, or else as many texels as a buffer has elements.
  std::vector<size_t> sidesOf(const Region& region, const std::map<const InputRule*, uint32_t>& widths) const {
    if (region.sides == 0) return {};
    const size_t length = lengthOf(region, widths);
    for (const auto& [rule, width] : widths) {
      if (rule == nullptr || rule->values.size() <= width) continue;
      std::vector<size_t> sides = rule->shape;
      sides.resize(region.sides);
      std::ranges::reverse(sides);
      if (region.sides == 1) return {length};
      if (productOf(sides) == length) return sides;
      throw Error(Error::Kind::Usage, fmt::format("'{}' is a texture; give it a .npy file with {} axes in front of the "
                                                  "channels",
                                                  rule->name, region.sides));
    }
    // An odd side puts the middle of the texture in the middle of a texel.
    const auto side = static_cast<size_t>(std::round(std::pow(static_cast<double>(length), 1.0 / region.sides)));
    return std::vector<size_t>(region.sides, std::clamp(side, kShortestSide, kLongestSide) | 1);
  }

  MemoryId add(const Region& region, int depth) {
    const std::vector<ir::TypeId>& leaves = subject_.shapes.leaves(region.element);
    std::vector<Source> sources(leaves.size());
    std::vector<uint64_t> keys(leaves.size());
    std::map<const InputRule*, uint32_t> widths;
    for (uint32_t leaf = 0; leaf < leaves.size(); ++leaf) {
      const std::string name = leafName(region, subject_.shapes.path(region.element, leaf));
      Source& source = sources[leaf];
      keys[leaf] = mix(sample_.seed, drawnAs(name));
      if (!ir::isScalar(leaves[leaf])) {
        source.shared = target(name, leaves[leaf], depth);
        continue;
      }
      source.rule = ruleFor(name, leaves[leaf]);
      source.ordinal = widths[source.rule]++;
      source.uniform = region.kind == Region::Kind::Records &&
                       (sampler_.uniformParameters.contains(name.substr(0, name.find_first_of(".["))) ||
                        (sampler_.uniformIntegers && !ir::isFloat(leaves[leaf])));
    }
    std::vector<size_t> sides = sidesOf(region, widths);
    const size_t length = sides.empty() ? lengthOf(region, widths) : productOf(sides);
    oracle::Cells cells;
    for (size_t element = 0; element < length; ++element) {
      for (uint32_t leaf = 0; leaf < leaves.size(); ++leaf) {
        const Source& source = sources[leaf];
        if (!ir::isScalar(leaves[leaf])) {
          cells.push_back(source.shared);
        } else if (source.rule != nullptr && !source.rule->values.empty()) {
          const std::vector<double>& values = source.rule->values;
          cells.push_back(
              cellOf(leaves[leaf], values[(element * widths[source.rule] + source.ordinal) % values.size()]));
        } else {
          cells.push_back(cellOf(leaves[leaf], drawn(source, leaves[leaf], element, keys[leaf])));
        }
      }
    }
    return keep(region, std::move(cells), std::move(sides));
  }

  double drawn(const Source& source, ir::TypeId type, size_t element, uint64_t key) const {
    if (source.rule != nullptr && source.rule->threadId) {
      const auto thread = static_cast<uint32_t>(element);
      return oracle::threadId(*source.rule->threadId, source.ordinal % 3, subject_.primal.groupSize,
                              thread / subject_.groupThreads(), thread % subject_.groupThreads());
    }
    auto [low, high, highestInteger] = kDefaultRanges[sample_.seed % kDefaultRanges.size()];
    if (!ir::isFloat(type)) std::tie(low, high) = std::pair(0.0, type == ir::kBool ? 1 : highestInteger);
    if (source.rule != nullptr) std::tie(low, high) = std::pair(source.rule->low, source.rule->high);
    const double fraction = fractionOf(mix(key, source.uniform ? 0 : element));
    if (ir::isFloat(type)) return low + fraction * (high - low);
    return std::ceil(low) + std::floor(fraction * (std::floor(high) - std::ceil(low) + 1));
  }

  Sampler& sampler_;
  const Subject& subject_;
  const ir::Types& types_;
  Sample& sample_;
};

}  // namespace

Cell cellOf(ir::TypeId type, double value) {
  if (ir::isFloat(type)) return {ir::Scalar::ofFloat(type, value)};
  const ir::Scalar given = Cell::ofFloat(ir::kF64, value).value;
  const std::optional<ir::Scalar> whole = ir::evaluate(ir::Op::Convert, type, {&given, 1});
  if (!whole || value != std::floor(value))
    throw Error(Error::Kind::Usage, fmt::format("{} does not fit the integer input that it is meant for", value));
  return {*whole};
}

MemoryId Sample::memoryOf(const Wrapper::Record& record) const {
  return record.buffer ? Address::of(cellAt(state, {state.globals[record.buffer]})).memory : MemoryId();
}

MemoryId Sample::bufferNamed(std::string_view name) const {
  const auto found = std::ranges::find_if(
      regions, [&](const Region& it) { return it.kind == Region::Kind::Buffer && it.name == name; });
  return found == regions.end() ? MemoryId() : MemoryId(found - regions.begin());
}

std::string Sample::nameOf(const Subject& subject, Place place) const {
  const Region& region = regions[place.memory];
  const uint32_t width = subject.shapes.size(region.element);
  const std::string path = subject.shapes.path(region.element, place.cell % width);
  if (region.kind == Region::Kind::Buffer) return fmt::format("{}[{}]{}", region.name, place.cell / width, path);
  const bool amongThreads = region.kind == Region::Kind::Records && subject.threads() > 1;
  return leafName(region, path) + (amongThreads ? fmt::format(" in thread {}", place.cell / width) : "");
}

Sample Sampler::draw(const Subject& subject, uint64_t seed) {
  Sample sample{seed};
  Drawing(*this, subject, sample).run();
  return sample;
}

std::optional<Sample> Sampler::repeat(const Subject& callee, const Sample& outer, size_t commonGlobals,
                                      std::span<const oracle::Cells> arguments) {
  Sample sample = outer;
  sample.state.globals.resize(commonGlobals);
  Sampler plain{.bufferLength = bufferLength};
  Drawing(plain, callee, sample).run();

  oracle::Cells records;
  oracle::Cells handles;
  for (const oracle::Cells& leaves : arguments) {
    handles.clear();
    auto next = leaves.begin();
    for (const ir::Parameter& parameter : callee.module[callee.function].parameters) {
      for (const ir::TypeId leaf : callee.shapes.leaves(parameter.type)) {
        const Cell& cell = *next++;
        if (parameter.passing == ir::Passing::Out) continue;
        const MemoryId target = ir::isScalar(leaf) ? MemoryId() : Address::of(cell).memory;
        if (target && target.index >= outer.regions.size()) return std::nullopt;
        const bool isHandle = callee.module.types[leaf].kind == ir::Kind::Resource;
        (isHandle ? handles : records).push_back(ir::isFloat(leaf) ? cellOf(leaf, cell.value.asFloat()) : cell);
      }
    }
  }
  const std::vector<Wrapper::StandIn>& resources = callee.wrapper.resources;
  if (handles.size() != resources.size()) return std::nullopt;
  if (records.size() != size_t{callee.shapes.size(callee.wrapper.arguments.type)} * callee.threads())
    return std::nullopt;
  for (size_t i = 0; i < handles.size(); ++i)
    cellAt(sample.state, {sample.state.globals[resources[i].global]}) = handles[i];
  if (!records.empty()) sample.state.memories[sample.memoryOf(callee.wrapper.arguments)].cells = std::move(records);
  return sample;
}

}  // namespace ombre::gradcheck
