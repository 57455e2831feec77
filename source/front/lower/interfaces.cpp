#include <algorithm>
#include <functional>

#include "front/lower/body.h"
#include "front/sema/requirements.h"

namespace ombre::lower {
namespace {

using sema::TypeKind;

bool mentionsParameter(Type type, uint32_t index) {
  if (type->is(TypeKind::Parameter)) return type->decl->index == index;
  return type->generic && std::ranges::any_of(type->args, [&](Type each) { return mentionsParameter(each, index); });
}

bool isParameter(Type type, uint32_t index) { return type->is(TypeKind::Parameter) && type->decl->index == index; }

/// A generic argument that an interface value decides, and the parameter that brings that value, if one does.
struct Decider {
  uint32_t argument = 0;
  std::optional<size_t> parameter;
};

std::optional<Decider> findDecider(const Instance& callee) {
  const Decl& decl = *callee.ref.decl;
  const std::vector<sema::Parameter>& parameters = decl.signature.parameters;
  const auto find = [&](const auto& test) -> std::optional<size_t> {
    const auto found = std::ranges::find_if(parameters, test, &sema::Parameter::type);
    return found != parameters.end() ? std::optional(found - parameters.begin()) : std::nullopt;
  };
  if (!callee.modes.empty())
    return callee.isDispatched() ? std::optional(Decider{decl.owner()->arity()}) : std::nullopt;
  if (callee.isDispatched()) {
    const uint32_t self = decl.owner()->arity();
    return Decider{self, find([&](Type type) { return isParameter(type, self); })};
  }
  // A generic function is called for the type inside, unless several arguments might hold different ones.
  for (const Decl* owner : {&decl, static_cast<const Decl*>(decl.owner())}) {
    for (const sema::Constraint& each : owner == &decl || owner->is(sema::DeclKind::Extension)
                                            ? owner->constraints
                                            : std::vector<sema::Constraint>()) {
      if (each.kind != sema::Constraint::Kind::Conforms || !each.subject->is(TypeKind::Parameter)) continue;
      const uint32_t index = each.subject->decl->index;
      const auto uses = std::ranges::count_if(
          parameters, [&](Type type) { return mentionsParameter(type, index); }, &sema::Parameter::type);
      const std::optional<size_t> parameter = find([&](Type type) { return isParameter(type, index); });
      const bool isLibrarys = decl.isBuiltIn();
      if (dynamicRoot(callee.ref.args[index]) != nullptr && uses == 1 && parameter && !isLibrarys)
        return Decider{index, parameter};
    }
  }
  return {};
}

}  // namespace

ir::Value BodyLowering::wrap(ir::Value value, Type from, Type to) {
  const Type root = dynamicRoot(to);
  const ir::TypeId made = types_(to);
  Type held = from;
  if (to != root) {
    const std::vector<Case> cases = types_.cases(to);
    const auto found = std::ranges::find(cases, from, &Case::type);
    if (opening_.root != root && found == cases.end()) return b_.zero(made);
    held = opening_.root == root ? opening_.held : found->held;
  }
  const std::optional<uint32_t> tag = owner_.conformers.tagOf(root, held);
  if (!tag) return b_.zero(made);
  return build(made, [&](uint32_t i) {
    if (i == 0) return b_.u32(*tag);
    return i == *tag + 1 ? value : b_.zero(b_.types().part(made, i));
  });
}

ir::Value BodyLowering::forCases(ir::Value dynamic, Type type, Type result,
                                 Callback<ir::Value(const Case&, ir::Value)> each) {
  const std::vector<Case> cases = types_.cases(type);
  const Place outcome = temporary(result);
  const ir::Value tag = extract(dynamic, 0);
  const std::function<void(size_t)> from = [&](size_t i) {
    const auto run = [&] { store(outcome, each(cases[i], extract(dynamic, i + 1))); };
    if (i + 1 == cases.size()) return run();
    branch(emit(ir::Op::Eq, ir::kBool, {tag, b_.u32(i)}), run, [&] { from(i + 1); });
  };
  if (!cases.empty()) from(0);
  return load(outcome);
}

bool BodyLowering::opensTo(Type associated, Type concrete) {
  const Type root = opening_.root;
  return root != nullptr && associated != root && dynamicRoot(associated) == root &&
         solver_.open(associated, root, opening_.held) == concrete;
}

ir::Value BodyLowering::unwrap(ir::Value value, Type from, Type to) {
  const bool isOpened = opensTo(from, to);
  if (!isOpened && dynamicRoot(to) != nullptr) {
    return forCases(value, from, to, [&](const Case& each, ir::Value held) {
      return isInterface(to) && solver_.conforms(each.type, to) ? recast(held, each.type, to) : b_.zero(types_(to));
    });
  }
  const std::vector<Case> cases = types_.cases(from);
  const auto found =
      isOpened ? std::ranges::find(cases, opening_.held, &Case::held) : std::ranges::find(cases, to, &Case::type);
  return found != cases.end() ? extract(value, found - cases.begin() + 1) : b_.zero(types_(to));
}

ir::Value BodyLowering::recastParts(ir::Value value, Type from, Type to) {
  const ir::TypeId made = types_(to);
  if (!b_.types().isAggregate(made) || b_.types().partCount(made) != b_.types().partCount(b_.type(value)))
    sema::fail(b_.origin.loc, "`{}` cannot be passed as `{}`", spell(from), spell(to));
  if (from->is(TypeKind::Array))
    return build(made, [&](uint32_t i) { return recast(extract(value, i), from->element(), to->element()); });
  const sema::Types sources = solver_.fieldTypes(from);
  const sema::Types targets = solver_.fieldTypes(to);
  return build(made, [&](uint32_t i) { return recast(extract(value, i), sources[i], targets[i]); });
}

ir::Value BodyLowering::recast(ir::Value value, Type from, Type to) {
  if (from == to || to->is(ir::kVoid)) return value;
  if (dynamicRoot(from) != nullptr && !opensTo(to, from)) return unwrap(value, from, to);
  if (dynamicRoot(to) != nullptr) return wrap(value, from, to);
  const ir::TypeId made = types_(to);
  if (b_.type(value) == made) return value;
  if (solver_.isNumeric(from) && solver_.isNumeric(to)) return convert(value, made);
  if (asOnePair(from) == to || asOnePair(to) == from) return transpose(value, made);
  if (from->kind == to->kind && from->decl == to->decl) return recastParts(value, from, to);
  return load(invoke({{sema::castFunction(model_, from, to, b_.origin.loc)}}, {{from, value}}));
}

ir::Value BodyLowering::holds(const Place& place, Type wanted) {
  if (dynamicRoot(place.type) == nullptr) return b_.boolean(solver_.conforms(place.type, wanted));
  return forCases(load(place), place.type, model_.types.scalar(ir::kBool), [&](const Case& each, ir::Value held) {
    return holds({each.type, held}, wanted);
  });
}

ir::Value BodyLowering::fromId(Type interface, ir::Value id, const Words& words) {
  if (!isInterface(interface)) sema::fail(b_.origin.loc, "`{}` is not an interface", spell(interface));
  owner_.conformers.admitNamed(interface, b_.origin.loc);
  const ir::TypeId made = types_(interface);
  const std::vector<Case> cases = types_.cases(interface);
  // Each type reads the words its own way, and the id says which reading counts.
  return build(made, [&](uint32_t field) {
    if (field > 0)
      return owner_.conformers.isNamed(interface, cases[field - 1].type) ? fromWords(words, cases[field - 1].type)
                                                                         : b_.zero(b_.types().part(made, field));
    ir::Value tag;
    for (size_t i = cases.size(); i-- > 0;) {
      if (!owner_.conformers.isNamed(interface, cases[i].type)) continue;
      const ir::Value isIt =
          emit(ir::Op::Eq, ir::kBool, {id, b_.u32(owner_.conformers.idOf(interface, cases[i].type))});
      tag = tag ? emit(ir::Op::Select, ir::kU32, {isIt, b_.u32(i), tag}) : b_.u32(i);
    }
    return tag ? tag : b_.u32(0);
  });
}

ir::Value BodyLowering::fromStored(ir::Value value, Type type) {
  if (b_.type(value) == types_(type)) return value;
  if (isInterface(type)) {
    Words words;
    for (uint32_t i = 2; i < b_.types().partCount(b_.type(value)); ++i) words.push_back(extract(value, i));
    return fromId(type, extract(extract(value, 1), 0), words);
  }
  const sema::Types fields = type->is(TypeKind::Array) ? sema::Types() : solver_.fieldTypes(type);
  return build(types_(type),
               [&](uint32_t i) { return fromStored(extract(value, i), fields.empty() ? type->element() : fields[i]); });
}

ir::Value BodyLowering::toStored(ir::Value value, Type type) {
  const ir::TypeId made = types_.stored(type);
  if (b_.type(value) == made) return value;
  if (!isInterface(type)) {
    const sema::Types fields = type->is(TypeKind::Array) ? sema::Types() : solver_.fieldTypes(type);
    return build(made,
                 [&](uint32_t i) { return toStored(extract(value, i), fields.empty() ? type->element() : fields[i]); });
  }
  const ir::Value result = b_.var(made);
  forCases(value, type, model_.types.scalar(ir::kVoid), [&](const Case& each, ir::Value held) {
    const Words words = toWords(held, each.type);
    const ir::Value id = b_.u32(owner_.conformers.idOf(type, each.type));
    const ir::Value stored = build(made, [&](uint32_t i) {
      if (i < 2) return fromScalars(b_.types().part(made, i), {&id, i});
      return i - 2 < words.size() ? words[i - 2] : b_.u32(0);
    });
    b_.store(result, stored);
    return ir::Value();
  });
  return b_.load(result);
}

std::optional<Place> BodyLowering::dispatch(const Instance& callee, const Places& arguments, const Place* subject) {
  if (std::ranges::none_of(callee.ref.args, sema::dynamicRoot)) return {};
  const std::optional<Decider> decider = findDecider(callee);
  const Type open = decider ? callee.ref.args[decider->argument] : nullptr;
  const Type root = decider ? dynamicRoot(open) : nullptr;
  if (root == nullptr) return {};
  const Place* source = decider->parameter ? &arguments[*decider->parameter] : subject;
  for (const Place& each : arguments)
    if (source == nullptr && dynamicRoot(each.type) == root) source = &each;
  if (source == nullptr) {
    sema::fail(b_.origin.loc, "nothing here says which type's `{}` is meant; call it through a value of `{}`",
               callee.ref.decl->name, spell(root));
  }

  const Type result = owner_.signature(callee).result;
  const bool isWritten =
      decider->parameter && callee.ref.decl->signature.parameters[*decider->parameter].passing != ir::Passing::In;
  const auto callFor = [&](const Case& each, ir::Value held) {
    // An argument may have been passed as an interface that it conforms to: it is then its own type that counts.
    const bool isOwnType = decider->parameter && isInterface(open);
    const sema::Override opened(opening_, {root, isOwnType ? each.type : each.held});
    Instance instance = callee;
    for (Type& argument : instance.ref.args) argument = solver_.open(argument, root, opening_.held);
    if (isInterface(open)) instance.ref.args[decider->argument] = opening_.held;
    Places given = arguments;
    if (decider->parameter && held && !isWritten) given[*decider->parameter] = {each.type, held};
    return loadAs(invoke(std::move(instance), given), result);
  };
  if (dynamicRoot(source->type) == nullptr) return Place{result, callFor({source->type, source->type}, {})};
  return Place{result, forCases(load(*source), source->type, result, callFor)};
}

}  // namespace ombre::lower
