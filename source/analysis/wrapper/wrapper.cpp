#include "analysis/wrapper/wrapper.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostics.h"

namespace ombre::wrapper {
namespace {

constexpr uint32_t kFirstBinding = 100;

/// Whether some leaf of a type is a resource, or is not one.
bool hasLeaf(const ir::Types& types, ir::TypeId type, bool resource) {
  if (!types.isAggregate(type)) return type != ir::kVoid && (types[type].kind == ir::Kind::Resource) == resource;
  const uint32_t distinct = types[type].kind == ir::Kind::Struct ? types.partCount(type) : 1;
  for (uint32_t i = 0; i < distinct; ++i)
    if (hasLeaf(types, types.part(type, i), resource)) return true;
  return false;
}

bool holdsData(const ir::Types& types, ir::TypeId type) { return hasLeaf(types, type, false); }

}  // namespace

bool holdsResource(const ir::Types& types, ir::TypeId type) { return hasLeaf(types, type, true); }

ir::GlobalId addBuffer(ir::Module& module, std::string name, ir::TypeId element, bool writable) {
  const ir::Resource how{ir::ResourceKind::StructuredBuffer, writable, ir::Packing::Scalar};
  return module.globals.add({std::move(name), module.types.resource(how, element)});
}

ir::Value elementOf(ir::SourceBuilder& builder, ir::GlobalId buffer, ir::Value index) {
  return builder.access(builder.contents(builder.load(builder.global(buffer))), index);
}

Wrapper::Wrapper(ir::Module& module, ir::FunctionId function, const WrapperOptions& options)
    : module_(module), function_(function), options_(options), parameters_(module[function].parameters) {
  ir::Types& types = module.types;
  argumentDerivatives.type = types.addStruct({"ArgumentDerivatives"});
  resultDerivatives.type = types.addStruct({"ResultDerivatives"});
  arguments.type = types.addStruct({"Arguments", {}, argumentDerivatives.type});
  results.type = types.addStruct({"Results", {}, resultDerivatives.type});

  const ir::Function& callee = module[function];
  parameters_.push_back(
      {"result", callee.result, ir::Passing::Out, callee.differentiableResult, callee.loc, callee.resultSaysNoDiff});
  for (const ir::Parameter& parameter : parameters_) fields_.push_back(place(parameter));

  const auto isTaken = [&](uint32_t binding) {
    return std::ranges::any_of(module.globals, [&](const ir::Global& it) { return it.placement.binding == binding; });
  };
  uint32_t binding = kFirstBinding;
  for (const auto& [record, name] : {std::pair(&arguments, kArgumentsName),
                                     {&resultDerivatives, "__resultDerivatives"},
                                     {&argumentDerivatives, "__argumentDerivatives"},
                                     {&results, "__results"}}) {
    while (isTaken(binding)) ++binding;
    if (holdsData(types, record->type)) {
      record->buffer = addBuffer(module, name, record->type, record != &arguments);
      module.globals[record->buffer].placement.binding = binding;
    }
    ++binding;
  }
}

Wrapper::Fields Wrapper::place(const ir::Parameter& parameter) {
  Fields fields;
  const bool pointerLike = parameter.differentiable && module_.types.isPointerLike(parameter.type);
  if (parameter.passing != ir::Passing::Out) {
    fields.argument = addField(arguments, parameter.name, parameter.type);
    addResources(parameter.name, parameter.type);
    if (pointerLike) {
      const ir::TypeId differential = module_.types.differential(parameter.type);
      fields.companion = addField(arguments, parameter.name + ".d", differential);
      addResources(parameter.name + ".d", differential);
    } else {
      fields.argumentDerivative = addDerivative(arguments, fields.argument, parameter);
    }
  }
  if (parameter.isWritten()) {
    fields.result = addField(results, parameter.name, parameter.type);
    if (!pointerLike) fields.resultDerivative = addDerivative(results, fields.result, parameter);
  }
  return fields;
}

std::optional<uint32_t> Wrapper::addField(const Record& record, const std::string& name, ir::TypeId type) {
  if (!holdsData(module_.types, type)) return std::nullopt;
  std::vector<ir::Field>& fields = module_.types.structOf(record.type).fields;
  fields.push_back({name, plainPart(type)});
  return fields.size() - 1;
}

std::optional<uint32_t> Wrapper::addDerivative(const Record& record, std::optional<uint32_t> primal,
                                               const ir::Parameter& parameter) {
  if (!primal) return std::nullopt;
  module_.types.structOf(record.type).fields[*primal].saysNoDiff = parameter.saysNoDiff;
  if (!parameter.differentiable) return std::nullopt;
  const ir::TypeId differential = module_.types.differential(parameter.type);
  if (holdsResource(module_.types, differential)) {
    throw Refusal(parameter.loc, fmt::format("the derivative of '{}' holds a resource, so it cannot be passed in a "
                                             "buffer; call the function from one that takes plain data",
                                             parameter.name));
  }
  ir::Struct& whole = module_.types.structOf(record.type);
  return whole.fields[*primal].derivative = addField({whole.differential}, parameter.name, differential);
}

/// A type that holds some data, without its resources.
ir::TypeId Wrapper::plainPart(ir::TypeId type) {
  ir::Types& types = module_.types;
  if (!holdsResource(types, type)) return type;
  if (types[type].kind == ir::Kind::Array) return types.array(plainPart(types[type].element), types[type].count);
  if (const auto known = plainParts_.find(type); known != plainParts_.end()) return known->second;
  ir::Struct plain = types.structOf(type);
  std::erase_if(plain.fields, [&](const ir::Field& field) { return !holdsData(types, field.type); });
  for (ir::Field& field : plain.fields) field.type = plainPart(field.type);
  return plainParts_[type] = types.addStruct(std::move(plain));
}

void Wrapper::addResources(const std::string& path, ir::TypeId type) {
  const ir::Types& types = module_.types;
  if (types[type].kind == ir::Kind::Resource) {
    resources.push_back({path, module_.globals.add({fmt::format("__resource{}", resources.size()), type})});
    return;
  }
  for (uint32_t i = 0; holdsResource(types, type) && i < types.partCount(type); ++i)
    addResources(path + types.partName(type, i), types.part(type, i));
}

/// Writes a kernel, or the call within one.
class WrapperKernel {
 public:
  WrapperKernel(const Wrapper& wrapper, Mode mode, ir::SourceBuilder& builder)
      : wrapper_(wrapper), mode_(mode), types_(builder.types()), b_(builder) {}

  void write() {
    const WrapperOptions& options = wrapper_.options_;
    b_.origin.loc = wrapper_.module_[wrapper_.function_].loc;
    if (options.initialiser) b_.call(options.initialiser);
    const ir::Value size = b_.u32(uint64_t{options.groupSize[0]} * options.groupSize[1] * options.groupSize[2]);
    const ir::Value first = b_.binary(ir::Op::Mul, b_.along(ir::Op::GroupId, 0), size);
    call(recordsAt(b_.binary(ir::Op::Add, first, b_.append(ir::Op::GroupIndex, ir::kU32, {}))));
    b_.close();
  }

  void call(const Wrapper::Addresses& records) {
    records_ = records;
    const size_t count = wrapper_.parameters_.size() - 1;
    std::vector<ir::Value> given;
    for (size_t i = 0; i < count + (backward() ? 1 : 0); ++i)
      given.push_back(operand(wrapper_.parameters_[i], wrapper_.fields_[i]));
    std::vector<ir::Value> operands = given;
    std::erase(operands, ir::Value());

    const ir::Parameter& result = wrapper_.parameters_.back();
    ir::TypeId type = mode_ == Mode::Backward ? ir::kVoid : result.type;
    if (mode_ == Mode::Forward && result.differentiable) type = pairOf(type);
    const ir::Op derivative = backward() ? ir::Op::CallBackward : ir::Op::CallForward;
    const uint64_t flag = mode_ == Mode::Backward ? ir::kRunsBody : backward() ? ir::kGivesValue : 0;
    const ir::Value returned =
        b_.append(mode_ == Mode::Primal ? ir::Op::Call : derivative, type, operands, wrapper_.function_.index | flag);

    if (mode_ != Mode::Backward && wrapper_.fields_.back().result) keep(result, wrapper_.fields_.back(), returned);
    for (size_t i = 0; i < count; ++i) {
      const Wrapper::Fields& fields = wrapper_.fields_[i];
      if (!backward() && fields.result) keep(wrapper_.parameters_[i], fields, b_.load(given[i]));
      if (backward() && fields.argumentDerivative)
        b_.store(b_.access(records_.argumentDerivatives, *fields.argumentDerivative), b_.extract(b_.load(given[i]), 1));
    }
  }

 private:
  using Field = std::optional<uint32_t>;

  Wrapper::Addresses recordsAt(ir::Value index) {
    const auto at = [&](const Wrapper::Record& it) {
      return it.buffer ? elementOf(b_, it.buffer, index) : ir::Value();
    };
    return {at(wrapper_.arguments), at(wrapper_.results), at(wrapper_.argumentDerivatives),
            at(wrapper_.resultDerivatives)};
  }
  ir::Value readOrZero(ir::Value record, Field field, ir::TypeId type) {
    return field ? b_.load(b_.access(record, *field)) : b_.zero(type);
  }

  /// Puts the next resources back among the plain part of a value.
  ir::Value withResources(ir::TypeId type, ir::Value plain) {
    if (!holdsResource(types_, type)) return plain ? plain : b_.zero(type);
    if (types_[type].kind == ir::Kind::Resource) return b_.load(b_.global(wrapper_.resources[nextResource_++].global));
    std::vector<ir::Value> parts;
    for (uint32_t i = 0, plainIndex = 0; i < types_.partCount(type); ++i) {
      const ir::TypeId its = types_.part(type, i);
      parts.push_back(withResources(its, holdsData(types_, its) ? b_.extract(plain, plainIndex++) : ir::Value()));
    }
    return b_.append(ir::Op::Construct, type, parts);
  }

  void storePlainPart(ir::Value address, ir::Value value) {
    const ir::TypeId type = b_.type(value);
    if (!holdsResource(types_, type)) return b_.store(address, value);
    for (uint32_t i = 0, plainIndex = 0; i < types_.partCount(type); ++i)
      if (holdsData(types_, types_.part(type, i)))
        storePlainPart(b_.access(address, plainIndex++), b_.extract(value, i));
  }

  ir::Value argument(Field field, ir::TypeId type) {
    return withResources(type, field ? b_.load(b_.access(records_.arguments, *field)) : ir::Value());
  }
  ir::TypeId pairOf(ir::TypeId type) {
    return types_.addStruct({"Pair", {{"p", type}, {"d", types_.differential(type)}}});
  }

  bool backward() const { return mode_ == Mode::Backward || mode_ == Mode::ValueAndBackward; }

  /// What the call takes for a parameter, if anything: see ir::Parameter.
  ir::Value operand(const ir::Parameter& parameter, const Wrapper::Fields& fields) {
    const ir::TypeId type = parameter.type;
    const ir::TypeId differential = parameter.differentiable ? types_.differential(type) : ir::TypeId();
    const bool pointerLike = differential && types_.isPointerLike(type);
    if (parameter.passing == ir::Passing::Out) {
      if (!backward()) return b_.var(differential && mode_ == Mode::Forward ? pairOf(type) : type);
      if (!differential || pointerLike) return {};
      return readOrZero(records_.resultDerivatives, fields.resultDerivative, differential);
    }
    ir::Value value = argument(fields.argument, type);
    bool byReference = parameter.passing != ir::Passing::In;
    if (backward()) byReference = differential ? !pointerLike : byReference && parameter.passing != ir::Passing::InOut;
    ir::Value derivative = pointerLike ? argument(fields.companion, differential) : ir::Value();
    if (differential && mode_ != Mode::Primal) {
      if (!derivative) {
        derivative = backward() ? readOrZero(records_.resultDerivatives, fields.resultDerivative, differential)
                                : readOrZero(records_.argumentDerivatives, fields.argumentDerivative, differential);
      }
      value = b_.append(ir::Op::Construct, pairOf(type), {value, derivative});
    }
    return byReference ? b_.varWith(value) : value;
  }

  void keep(const ir::Parameter& parameter, const Wrapper::Fields& fields, ir::Value value) {
    if (mode_ == Mode::Forward && parameter.differentiable) {
      if (fields.resultDerivative)
        b_.store(b_.access(records_.resultDerivatives, *fields.resultDerivative), b_.extract(value, 1));
      value = b_.extract(value, 0);
    }
    storePlainPart(b_.access(records_.results, *fields.result), value);
  }

  const Wrapper& wrapper_;
  Mode mode_;
  ir::Types& types_;
  ir::SourceBuilder& b_;
  Wrapper::Addresses records_;
  size_t nextResource_ = 0;
};

void Wrapper::call(ir::SourceBuilder& builder, Mode mode, const Addresses& records) const {
  WrapperKernel(*this, mode, builder).call(records);
}

ir::EntryPoint Wrapper::addKernelTo(ir::Module& module, Mode mode) const {
  ir::Function kernel{"probe", module_[function_].loc};
  ir::SourceBuilder builder(module, kernel.body);
  WrapperKernel(*this, mode, builder).write();
  return {module_[function_].name, module.add(std::move(kernel)), options_.groupSize};
}

}  // namespace ombre::wrapper
