#include "front/sema/rules.h"

#include <algorithm>

#include "front/sema/calls.h"
#include "front/sema/names.h"
#include "front/sema/overloads.h"
#include "front/sema/places.h"
#include "front/sema/requirements.h"

namespace ombre::sema {
namespace {

struct RuleSpelling {
  Rule rule;
  std::string_view onFunction;
  std::string_view onRule;
  std::string_view inWords;
};

constexpr RuleSpelling kRuleSpellings[] = {
    {Rule::Forward, "ForwardDerivative", "ForwardDerivativeOf", "forward derivative"},
    {Rule::Backward, "BackwardDerivative", "BackwardDerivativeOf", "backward derivative"},
    {Rule::Substitute, "PrimalSubstitute", "PrimalSubstituteOf", "substitute"},
};

const syntax::Expr& onlyArgument(const syntax::Attribute& attribute) {
  if (attribute.arguments.size() != 1) fail(attribute.loc, "[{}] takes the name of one function", attribute.name);
  return *attribute.arguments[0];
}

Signature ruleSignature(Solver& solver, Decl* function, Rule rule) {
  const Mode mode = rule == Rule::Forward ? Mode::Forward : Mode::Backward;
  return solver.derivedSignature(function, {&mode, rule == Rule::Substitute ? 0U : 1U});
}

[[noreturn]] void failToFit(Solver& solver, Decl* function, const RuleSpelling& spelling, SourceLoc loc) {
  fail(loc, "this does not fit as the {} of `{}`, which must be `{}`", spelling.inWords, nameOf(*function),
       spell("", ruleSignature(solver, function, spelling.rule)));
}

void refuseRequirement(const Decl* function, SourceLoc loc) {
  if (function->isRequirement() && function->syntax->to<syntax::FunctionDecl>().body == nullptr)
    fail(loc, "a requirement has no rule of its own; give the rule to each function that meets it");
}

/// How a user's function fits as a rule.
struct Fit {
  Decl* rule = nullptr;  // Null if it does not.
  bool isExact = false;  // No argument is converted.
};

Expr* callRule(Context& context, Meaning rule, Exprs parameters, bool& isExact) {
  const Signature& wanted = context.function.decl->signature;
  std::optional<Match> found = bestMatch(context, rule, parameters);
  context.function.decl->skipsThis = false;
  if (wanted.hasThis && !found) {
    // A rule that is a method, or has no parameter for `this`, gives it no derivative.
    const bool isPaired = parameters[0]->type != context.decl()->parent->self->type;
    rule.receiver = isPaired ? fieldOf(context, parameters[0], "p") : parameters[0];
    context.function.decl->skipsThis = isPaired;
    parameters.erase(parameters.begin());
    found = bestMatch(context, rule, parameters);
  }
  if (!found || (!wanted.result->is(ir::kVoid) &&
                 context.conversionCost(found->signature.result, wanted.result) >= cost::kImpossible))
    return nullptr;
  // With a default, or a float for an integer, the parameters are likely to be in the wrong places.
  if (found->signature.parameters.size() > found->firstParameter + found->arguments.size()) return nullptr;
  const size_t count = std::min(parameters.size(), found->arguments.size());
  isExact = true;
  for (size_t i = 0; i < count; ++i) {
    const bool mustWrite = wanted.parameters[wanted.parameters.size() - parameters.size() + i].writes();
    const Parameter& actual = found->signature.parameters[found->firstParameter + i];
    if (mustWrite && actual.passing == ir::Passing::In) return nullptr;
    if (context.isFloat(scalarOf(parameters[i]->type)) && context.isInteger(scalarOf(actual.type))) return nullptr;
    isExact = isExact && context.reduce(parameters[i]->type) == context.reduce(actual.type);
  }
  return applyMatch(context, *found, rule);
}

Fit makeRule(Context& context, Rule rule, SourceLoc loc, Callback<Meaning(Context&)> name) {
  Decl* function = context.decl();
  refuseRequirement(function, loc);
  Decl* called = nullptr;
  bool isExact = false;
  const auto forward = [&](Context& inside, const Exprs& parameters) -> Expr* {
    Meaning callee = name(inside);
    if (callee.candidates.empty() || !callee.candidates[0].ref.decl->is(DeclKind::Function))
      fail(callee.loc, "this is not a function");
    Expr* call = callRule(inside, callee, parameters, isExact);
    if (call == nullptr && !callee.genericArguments && !function->generics.empty()) {
      const Types args = context.model().ownArguments(function);
      callee.genericArguments = Types(args.begin() + function->firstGeneric, args.end());
      call = callRule(inside, callee, parameters, isExact);
    }
    if (call != nullptr) called = call->ref.decl;
    return call;
  };
  Decl* made = makeForwarder(context, function, kRuleSpellings[static_cast<size_t>(rule)].onFunction, loc,
                             ruleSignature(context, function, rule), forward);
  if (made == nullptr || called == nullptr) return {made};
  made->differentiable = made->differentiatesBody = called->differentiable;
  made->calls = context.model().definitionOf(called);
  return {made, isExact};
}

/// A user's rule may replace that of a built-in, whichever of them is read first.
void setRule(Decl* function, const RuleSpelling& spelling, Decl* rule) {
  Decl*& slot = function->rule(spelling.rule);
  Decl*& ofLibrary = function->libraryRules[static_cast<size_t>(spelling.rule)];
  const bool hasUsersRule = slot != ofLibrary;
  if (function->isBuiltIn() && (rule->calls == nullptr || rule->calls->isBuiltIn())) {
    ofLibrary = rule;
    if (hasUsersRule) return;
  } else if (hasUsersRule && slot->calls != rule->calls) {
    fail(rule->loc, "`{}` has another {} already; keep one", nameOf(*function), spelling.inWords);
  }
  slot = rule;
}

/// The overloads that a `[...DerivativeOf]` attribute names.
Decls functionsNamed(Context& context, const Meaning& named) {
  const auto isFixed = [](const Types& args) { return !std::ranges::all_of(args, &TypeNode::generic); };
  Decls functions;
  const Decl* instance = nullptr;
  for (const Candidate& each : named.type != nullptr ? context.members(named.type, "__init") : named.candidates) {
    if (!each.ref.decl->is(DeclKind::Function) || each.ref.decl == context.decl()) continue;
    if (isFixed(each.ref.args) || (named.genericArguments && isFixed(*named.genericArguments)))
      instance = each.ref.decl;
    else
      functions.push_back(context.model().resolve(each.ref.decl));
  }
  if (functions.empty() && instance != nullptr) {
    refuseRequirement(instance, named.loc);
    fail(named.loc,
         "a rule is for every instance of `{}`; make the rule generic, or give this one a function of its own",
         nameOf(*instance));
  }
  if (functions.empty()) fail(named.loc, "this is not a function");
  return functions;
}

/// The function of `context`, as a rule of another.
Fit fitTo(Context& context, Decl* function, Rule which, SourceLoc loc) {
  Decl* rule = context.decl();
  const auto name = [&](Context& inside) {
    Meaning self{.loc = loc, .name = rule->name};
    if (rule->parent->isContainer() && function->parent->isContainer())
      self.candidates =
          Solver(context.model(), inside.decl()).members(context.model().selfType(function->parent), rule->name);
    std::erase_if(self.candidates, [&](const Candidate& each) { return each.ref.decl != rule; });
    if (self.candidates.empty()) self.candidates.push_back({{rule}});
    return self;
  };
  Context ofFunction(context.model(), function);
  return makeRule(ofFunction, which, loc, name);
}

}  // namespace

void checkRules(Context& context) {
  for (const RuleSpelling& spelling : kRuleSpellings) {
    const syntax::Attribute* attribute = context.decl()->attribute(spelling.onFunction);
    if (attribute == nullptr) continue;
    context.model().attempt([&] {
      const syntax::Expr& name = onlyArgument(*attribute);
      Decl* rule =
          makeRule(context, spelling.rule, name.loc, [&](Context& inside) { return meaningOf(inside, name); }).rule;
      if (rule == nullptr) failToFit(context, context.decl(), spelling, name.loc);
      setRule(context.model().definitionOf(context.decl()), spelling, rule);
    });
  }
}

void attachAsRule(Context& context) {
  Decl* rule = context.decl();
  if (Decl* definition = context.model().definitionOf(rule); definition != rule) {
    definition->differentiable = rule->differentiable = definition->differentiable || rule->differentiable;
    definition->differentiatesBody |= rule->differentiatesBody;
  }
  for (const RuleSpelling& spelling : kRuleSpellings) {
    const syntax::Attribute* attribute = rule->attribute(spelling.onRule);
    if (attribute == nullptr) continue;
    context.model().resolve(rule);
    const Meaning named = meaningOf(context, onlyArgument(*attribute));
    const Decls functions = functionsNamed(context, named);
    Decls fits;  // Each is declared within its function.
    for (Decl* function : functions) {
      const Fit fit = fitTo(context, function, spelling.rule, named.loc);
      if (fit.rule == nullptr) continue;
      if (fit.isExact) fits.clear();
      fits.push_back(fit.rule);
      if (fit.isExact) break;
    }
    if (fits.empty()) failToFit(context, functions.front(), spelling, named.loc);
    Decl* function = fits[0]->parent;
    Decl* definition = context.model().definitionOf(function);
    if (context.model().definitionOf(fits.back()->parent) != definition)
      fail(named.loc, "this fits several functions called `{}`; give it the very types of one", function->name);
    setRule(definition, spelling, fits[0]);
    definition->differentiable = function->differentiable = true;
  }
}

}  // namespace ombre::sema
