#include "front/sema/overloads.h"

#include <algorithm>

#include "front/sema/constants.h"
#include "front/sema/conversions.h"
#include "front/sema/packs.h"
#include "front/sema/shortlist.h"
#include "front/sema/types.h"

namespace ombre::sema {
namespace {

bool hasDefaultValue(const Parameter& parameter) {
  const syntax::Decl* source = parameter.decl != nullptr ? parameter.decl->syntax : nullptr;
  return source != nullptr && source->to<syntax::VariableDecl>().value != nullptr;
}

/// The parameters for which a call spells arguments.
std::span<const Parameter> spelledParameters(const Match& match) {
  const std::span<const Parameter> all = match.signature.parameters;
  const bool throws = !all.empty() && all.back().decl != nullptr && all.back().decl == match.ref.decl->error;
  return all.subspan(match.firstParameter, all.size() - match.firstParameter - (throws ? 1 : 0));
}

/// The vector or matrix on whose components an elementwise function would work.
Type commonShape(const SemanticModel& model, const Exprs& arguments) {
  Type shape = nullptr;
  for (const Expr* each : arguments) {
    Type type = each->type;
    while (model.isCore(type, "DifferentialPair")) type = type->element();
    const bool isWider = shape == nullptr || (shape->is(TypeKind::Vector) && shape->args[1]->bits == 1);
    if (isShaped(type) && isWider) shape = type;
  }
  return shape;
}

bool arrange(Context& context, Match& match, const Exprs& arguments) {
  const std::span<const Parameter> parameters = spelledParameters(match);
  const auto packs = static_cast<size_t>(std::ranges::count_if(parameters, isPack, &Parameter::type));
  const size_t singles = parameters.size() - packs;
  if (packs == 0) {
    match.arguments = arguments;
    return arguments.size() <= singles && std::ranges::all_of(parameters.subspan(arguments.size()), hasDefaultValue);
  }
  if (arguments.size() < singles || (arguments.size() - singles) % packs != 0) return false;
  std::span<Expr* const> rest = arguments;
  for (const Parameter& each : parameters) {
    const size_t count = isPack(each.type) ? (arguments.size() - singles) / packs : 1;
    match.arguments.push_back(isPack(each.type)
                                  ? gather(context, rest.first(count), count > 0 ? rest[0]->loc : context.decl()->loc)
                                  : rest[0]);
    rest = rest.subspan(count);
  }
  return true;
}

Cost argumentCost(Context& context, Expr* argument, const Parameter& parameter) {
  if (parameter.passing == ir::Passing::In || parameter.passing == ir::Passing::ConstRef)
    return costOf(context, argument, parameter.type);
  const Type type = context.reduce(parameter.type);
  if (argument->type == type) return cost::kExact;
  if (type->is(TypeKind::Struct) && context.conforms(argument->type, type)) return cost::kUpcast;
  // What is copied in and out again may be converted both ways.
  const bool converts = parameter.writes() && (context.isNumeric(type) || isInterface(type)) &&
                        (isInterface(type) || context.conversionCost(type, argument->type) < cost::kImpossible);
  return converts && (context.isNumeric(argument->type) || isInterface(type))
             ? context.conversionCost(argument->type, type)
             : cost::kImpossible;
}

/// How many interfaces lie between a type and one that it conforms to.
Cost inheritanceSteps(Context& context, Type type, Type bound) {
  const Decl* decl = context.model().declOf(type);
  if (decl == nullptr || decl->isBuiltIn() || type == bound) return 0;
  Types level = context.substitute(decl->bases, type->args);
  for (Cost steps = 0; !level.empty(); ++steps) {
    if (std::ranges::count(level, bound) > 0) return steps;
    Types above;
    for (const Type each : level) {
      for (const Type base : each->decl != nullptr ? context.substitute(each->decl->bases, each->args) : each->args)
        if (std::ranges::count(above, base) == 0) above.push_back(base);
    }
    level = std::move(above);
  }
  return 0;
}

/// The less that a generic asks of its arguments, the more it costs.
Cost genericCostOf(Context& context, const DeclRef& ref) {
  const std::vector<Constraint>& constraints = ref.decl->constraints;
  Cost total = cost::kExact;
  for (Decl* each : ref.decl->generics) {
    const bool isFree = each->is(DeclKind::TypeParameter) &&
                        std::ranges::count(constraints, context.types().parameter(each), &Constraint::subject) == 0;
    if (each->syntax == nullptr) total += cost::kToUnsizedArray;
    if (each->isPack || isFree) total += each->isPack ? cost::kPack : cost::kUnconstrainedGeneric;
  }
  for (const Constraint& each : constraints) {
    if (each.kind != Constraint::Kind::Conforms) continue;
    const Type subject = context.substitute(each.subject, ref.args);
    const Type bound = context.substitute(each.bound, ref.args);
    total += each.optional && !context.conforms(subject, bound)
                 ? cost::kUnmetOptionalConstraint
                 : inheritanceSteps(context, subject, bound) * cost::kInheritedInterface;
  }
  return total;
}

Match matchCandidate(Context& context, const Candidate& candidate, const Meaning& callee, const Exprs& arguments,
                     bool explain = false) {
  Decl* decl = candidate.ref.decl;
  Match match{&candidate, {decl}};
  const auto reject = [&](const auto& why) {
    if (explain) match.problem = why();
    return std::move(match);
  };
  if (!decl->isCallable()) return reject([] { return "it is not a function"; });
  match.shape = decl->marked("__elementwise") ? commonShape(context.model(), arguments) : nullptr;
  // The shape's size may be one of the caller's generic parameters, which must not be taken for the callee's.
  const auto signatureWith = [&](Type shape) { return context.derivedSignature(decl, callee.modes, shape); };
  Type anyShape = nullptr;
  if (match.shape != nullptr)
    anyShape = context.types().make(match.shape->kind, Types(match.shape->args.size(), context.types().integer(1)));
  match.signature = signatureWith(anyShape);
  match.firstParameter = match.signature.hasThis && callee.receiver != nullptr ? 1 : 0;
  if (!arrange(context, match, arguments)) {
    return reject([&] {
      if (match.signature.hasThis && match.firstParameter == 0 && callee.modes.empty())
        return std::string("it is a method, and needs a value to be called on");
      const size_t count = spelledParameters(match).size();
      return fmt::format("it takes {} argument{}, not {}", count, count == 1 ? "" : "s", arguments.size());
    });
  }

  Bindings bindings(candidate.ref.args, decl->arity());
  if (callee.genericArguments && !bindExplicit(context, decl, *callee.genericArguments, bindings))
    return reject([] { return "the generic arguments do not fit it"; });
  if (decl->arity() > 0) {
    for (size_t i = 0; i < match.arguments.size(); ++i) {
      // What is passed by reference cannot be widened.
      const Parameter& parameter = match.signature.parameters[match.firstParameter + i];
      const bool isPlace = parameter.passing == ir::Passing::Ref || parameter.passing == ir::Passing::InOut;
      if (isPlace && parameter.type->is(TypeKind::Parameter))
        context.infer(parameter.type, match.arguments[i]->type, bindings, true);
      inferFromArgument(context, parameter.type, match.arguments[i], bindings);
    }
    if (!context.complete(decl, bindings))
      return reject([] { return "its generic arguments do not follow from these; write them in `<...>`"; });
  }
  match.ref.args = std::move(bindings.args);
  if (const std::optional<Constraint> broken = context.brokenConstraint(match.ref))
    return reject([&] { return spell(*broken); });
  match.signature = context.substitute(std::move(match.signature), match.ref.args);
  if (match.shape != nullptr) match.signature = context.resize(std::move(match.signature), match.shape);

  Cost total = cost::kExact;
  for (size_t i = 0; i < match.arguments.size(); ++i) {
    const Parameter& parameter = match.signature.parameters[match.firstParameter + i];
    const Cost each = argumentCost(context, match.arguments[i], parameter);
    if (each >= cost::kImpossible) {
      return reject([&] {
        return fmt::format("argument {} is `{}`, where `{}` is needed", i + 1, spell(match.arguments[i]->type),
                           spell(parameter.type));
      });
    }
    total += each;
  }
  match.cost = std::min(total, cost::kImpossible - 1);
  if (callee.candidates.size() > 1) match.genericCost = bindings.widening + genericCostOf(context, match.ref);
  return match;
}

/// Whether whatever `a` can be called with, `b` can too.
bool isAsSpecific(Context& context, const Match& a, const Match& b) {
  Context inside(context.model(), a.ref.decl);
  Decl* around = a.ref.decl->parent;
  Candidate other{{b.ref.decl, b.ref.decl->parent == around ? context.model().ownArguments(around, true) : Types()}};
  if (b.ref.decl->parent->is(DeclKind::Extension) && around->isContainer()) {
    const std::optional<Types> args = inside.extend(b.ref.decl->parent, context.model().selfType(around));
    if (!args) return false;
    other.ref.args = *args;
  }
  const Signature own = context.derivedSignature(a.ref.decl, {}, a.shape);
  Exprs parameters;
  for (const Parameter& each : std::span(own.parameters)
                                   .subspan(a.firstParameter)
                                   .first(std::min(a.arguments.size(), own.parameters.size() - a.firstParameter)))
    parameters.push_back(inside.make(ExprKind::Zero, each.type, a.ref.decl->loc));

  Meaning callee{.receiver = b.firstParameter > 0 ? inside.make(ExprKind::Zero, context.voidType(), {}) : nullptr};
  if (a.ref.decl->generics.size() == b.ref.decl->generics.size() &&
      matchCandidate(inside, other, callee, parameters).cost != cost::kExact) {
    const Types args = context.model().ownArguments(a.ref.decl);
    callee.genericArguments = Types(args.begin() + a.ref.decl->firstGeneric, args.end());
  }
  return matchCandidate(inside, other, callee, parameters).cost == cost::kExact;
}

int compareMatches(Context& context, const Match& a, const Match& b) {
  // The library's generics are not written as slangc's are, so their parameters are not counted against the user's.
  const bool areComparable = !a.ref.decl->isBuiltIn() && !b.ref.decl->isBuiltIn();
  const bool areMembers = a.candidate->owner != nullptr && b.candidate->owner != nullptr;
  const auto key = [&](const Match& match) {
    const size_t generics = match.ref.decl->generics.size();
    const uint32_t rank = match.candidate->rank;
    return std::tuple((match.cost + match.genericCost) / cost::kStep, areMembers ? rank : 0,
                      areComparable ? generics : 0, rank, generics > 0, match.cost,
                      spelledParameters(match).size() - match.arguments.size());
  };
  if (key(a) != key(b)) return key(a) < key(b) ? -1 : 1;
  if (context.model().definitionOf(a.ref.decl) == context.model().definitionOf(b.ref.decl)) return -1;
  const auto rankOf = [&](Decl* decl) {
    const syntax::Attribute* given = decl->attribute("OverloadRank");
    return given != nullptr && given->arguments.size() == 1 ? integerWithin(context.model(), decl, *given->arguments[0])
                                                            : 0;
  };
  if (rankOf(a.ref.decl) != rankOf(b.ref.decl)) return rankOf(a.ref.decl) > rankOf(b.ref.decl) ? -1 : 1;
  if (a.ref.decl->arity() > 0 || b.ref.decl->arity() > 0) {
    const bool aFitsB = isAsSpecific(context, a, b);
    if (aFitsB != isAsSpecific(context, b, a)) return aFitsB ? -1 : 1;
    const auto demands = [](const Decl* decl) {
      return std::pair(-std::ssize(decl->generics), decl->constraints.size() + decl->parent->constraints.size());
    };
    if (demands(a.ref.decl) != demands(b.ref.decl)) return demands(a.ref.decl) > demands(b.ref.decl) ? -1 : 1;
  }
  if ((a.shape == nullptr) != (b.shape == nullptr)) return a.shape == nullptr ? -1 : 1;
  // The library's overloads that tie do the same thing, and so do the requirements that one member satisfies.
  return a.ref.decl->isBuiltIn() || a.ref.decl->isRequirement() ? -1 : 0;
}

bool hasSupportedHeader(Context& context, Decl* function) {
  if (function->header == Progress::NotBegun)
    context.model().attemptIfSupported([&] { context.model().resolve(function); });
  return function->header != Progress::Unsupported;
}

}  // namespace

void inferFromArgument(Context& context, Type pattern, const Expr* argument, Bindings& bindings) {
  if (!argument->is(ExprKind::Braces)) return context.infer(pattern, argument->type, bindings);
  if (!pattern->is(TypeKind::Array) && !pattern->is(TypeKind::Vector)) return;
  for (const Expr* each : argument->operands) inferFromArgument(context, pattern->element(), each, bindings);
  context.infer(pattern->args[1], context.types().integer(std::ssize(argument->operands)), bindings);
}

std::optional<Match> bestMatch(Context& context, const Meaning& callee, const Exprs& arguments) {
  std::optional<Match> best;
  const Decl* rival = nullptr;
  for (const Candidate& candidate : callee.candidates) {
    if (callee.modes.empty() && cannotTake(context, *candidate.ref.decl, callee.receiver != nullptr, arguments))
      continue;
    // No argument can fit a parameter whose type is not supported.
    if (callee.candidates.size() > 1 && !hasSupportedHeader(context, candidate.ref.decl)) continue;
    Match each = matchCandidate(context, candidate, callee, arguments);
    if (each.cost >= cost::kImpossible) continue;
    const int order = best ? compareMatches(context, *best, each) : 1;
    if (order == 0) rival = candidate.ref.decl;
    if (order <= 0) continue;
    best = std::move(each);
    rival = nullptr;
  }
  if (rival == nullptr) return best;
  Message message{callee.loc,
                  fmt::format("two overloads of `{}` fit this call equally well; cast an argument", callee.name)};
  throw Refusal(std::move(message.note(best->ref.decl->loc, "one is here").note(rival->loc, "and one is here")));
}

void failToMatch(Context& context, const Meaning& callee, const Exprs& arguments) {
  const auto describe = [&](const Candidate& each) {
    return spell(callee.name, context.derivedSignature(each.ref.decl, callee.modes));
  };
  if (callee.candidates.size() == 1) {
    const Candidate& only = callee.candidates[0];
    Message message{callee.loc, fmt::format("this call does not fit `{}`: {}", describe(only),
                                            matchCandidate(context, only, callee, arguments, true).problem)};
    if (!only.ref.decl->isBuiltIn()) message.note(only.ref.decl->loc, "it is declared here");
    throw Refusal(std::move(message));
  }
  Types types;
  for (const Expr* each : arguments) types.push_back(each->type);
  Message message{callee.loc, fmt::format("no overload of `{}` takes ({})", callee.name, spell(types))};
  for (const Candidate& each :
       std::span(callee.candidates).first(std::min(callee.candidates.size(), kMostCandidatesShown))) {
    message.note(
        each.ref.decl->isBuiltIn() ? SourceLoc() : each.ref.decl->loc,
        fmt::format("not `{}`: {}", describe(each), matchCandidate(context, each, callee, arguments, true).problem));
  }
  throw Refusal(std::move(message));
}

}  // namespace ombre::sema
