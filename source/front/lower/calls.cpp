#include <algorithm>

#include "front/lower/body.h"
#include "front/sema/attributes.h"
#include "front/sema/places.h"

namespace ombre::lower {
namespace {

/// False for addresses in different variables, or behind different constant indices.
bool mayOverlap(const ir::Body& body, ir::Value first, ir::Value second) {
  const auto stepsTo = [&](ir::Value address) {
    std::vector<ir::Value> steps;
    for (; body.op(address) == ir::Op::Access; address = body.operand(address, 0))
      steps.insert(steps.begin(), body.operand(address, 1));
    steps.insert(steps.begin(), address);
    return steps;
  };
  const std::vector<ir::Value> a = stepsTo(first), b = stepsTo(second);
  const auto bothAre = [&](ir::Op op, size_t i) { return body.op(a[i]) == op && body.op(b[i]) == op; };
  if (bothAre(ir::Op::Global, 0) ? body[a[0]].imm != body[b[0]].imm : a[0] != b[0]) return false;
  for (size_t i = 1; i < std::min(a.size(), b.size()); ++i)
    if (bothAre(ir::Op::Const, i) && body[a[i]].imm != body[b[i]].imm) return false;
  return true;
}

}  // namespace

Place BodyLowering::call(const Expr& expr, bool opaque) {
  Instance callee{.ref = {expr.ref.decl, solver_.substitute(expr.ref.args, args_, element_)},
                  .modes = expr.modes,
                  .shape = expr.shape != nullptr
                               ? model_.types.withScalar(closed(expr.shape), model_.types.scalar(ir::kBool))
                               : nullptr,
                  .direct = expr.direct,
                  .opaque = opaque};
  const std::optional<Place> subject = expr.subject != nullptr ? std::optional(evaluate(*expr.subject)) : std::nullopt;
  const sema::Signature& declared = expr.modes.empty() ? expr.ref.decl->signature : owner_.signature(callee);
  Places arguments;
  Copies copies;
  for (const Expr* each : expr.operands) {
    const ir::Passing passing = declared.parameters[arguments.size()].passing;
    const bool byValue = passing == ir::Passing::In;
    Place& argument = arguments.emplace_back();
    if (!byValue && each->is(sema::ExprKind::Construct) && each->assignable && each->type->is(sema::TypeKind::Pack)) {
      argument = {.type = closed(each->type), .kind = Place::Kind::Gather};
      for (const Expr* element : each->operands) argument.operands.push_back(evaluate(*element));
    } else {
      argument = evaluate(*each);
      if (byValue && argument.kind != Place::Kind::Value) argument = loaded(argument);
      // The copy is made before the later arguments are evaluated.
      if (passing == ir::Passing::InOut && each != expr.operands.back() && isCopiedIn(each)) {
        const Place copy = temporary(argument.type);
        store(copy, load(argument));
        copies.emplace_back(std::exchange(argument, copy), copy);
      }
    }
  }
  Place result = invoke(std::move(callee), arguments, subject ? &*subject : nullptr);
  copyBack(copies);
  return result;
}

Place BodyLowering::invoke(Instance callee, const Places& arguments, const Place* subject) {
  // A derivative is that of a function that dispatches, unless only the caller has the value that decides.
  if (callee.modes.empty() || subject != nullptr) {
    if (std::optional<Place> result = dispatch(callee, arguments, subject)) return std::move(*result);
  }
  callee = owner_.resolve(std::move(callee));
  const Decl& decl = *callee.ref.decl;
  if (decl.isBuiltIn() && decl_->isBuiltIn() && decl_ != &decl) callee.inLibrary = decl.rules != decl.libraryRules;
  const bool takesShapes =
      callee.shape == nullptr || ir::isArithmetic(ir::opNamed(decl.intrinsic).value_or(ir::Op::Const));
  const bool isInline = !decl.intrinsic.empty() && callee.modes.empty() && !callee.hasRules() && takesShapes;
  if (!isInline) return emitCall(std::move(callee), arguments);
  Place result = intrinsic(callee, arguments);
  if (result.kind == Place::Kind::Value && (!decl.differentiable || callee.opaque))
    result.detached = {.cut = callee.opaque ? ir::Cut::Stated : ir::Cut::Operation};
  return result;
}

void BodyLowering::refine(Instance& callee, const Places& arguments) {
  const sema::Signature& signature = owner_.signature(callee);
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!canRefine(callee, signature.parameters[i]) || dynamicRoot(arguments[i].type) != nullptr) continue;
    callee.refined.resize(arguments.size());
    callee.refined[i] = arguments[i].type;
  }
}

/// Whether an `out` or `inout` argument may overlap another in a variable of the thread's own. slangc copies those.
bool BodyLowering::sharesVariable(const Places& arguments, const sema::Signature& signature, size_t index) {
  const auto writtenPlace = [&](size_t i) {
    const ir::Passing passing = signature.parameters[i].passing;
    const bool isWritten = passing == ir::Passing::Out || passing == ir::Passing::InOut;
    const bool isOwn = isWritten && arguments[i].kind == Place::Kind::Address &&
                       b_.types()[b_.type(arguments[i].value)].space < ir::Space::Shared;
    return isOwn ? arguments[i].value : ir::Value();
  };
  const ir::Value place = writtenPlace(index);
  for (size_t i = 0; place && i < arguments.size(); ++i)
    if (i != index && writtenPlace(i) && mayOverlap(b_.body(), place, writtenPlace(i))) return true;
  return false;
}

ir::Value BodyLowering::pass(const Place& argument, const sema::Parameter& parameter, Copies& copies, bool mustCopy) {
  if (parameter.passing == ir::Passing::In) return loadAs(argument, parameter.type);
  const bool isInPlace = argument.kind == Place::Kind::Address && !argument.stored && !mustCopy;
  if (isInPlace && types_(argument.type) == types_(parameter.type)) {
    // A callee would keep the derivatives that it writes, and some places must not.
    const bool isVariable = b_.types()[b_.type(argument.value)].space <= ir::Space::Shared;
    if (!isVariable || !argument.detached || !types_.mayHaveDerivative(types_(argument.type))) return argument.value;
    if (!isDifferentiated_ && argument.detached->cut != ir::Cut::Stated) return argument.value;
    if (!argument.refusesDerivative || !isDifferentiated_ || parameter.passing == ir::Passing::Ref)
      return b_.append(ir::Op::Detach, b_.type(argument.value), {argument.value}, argument.detached->pack());
  }
  const Place copy = temporary(parameter.type);
  const bool hasNothingToRead = parameter.passing == ir::Passing::Out &&
                                (argument.kind == Place::Kind::Accessor || argument.type != parameter.type);
  if (!hasNothingToRead) store(copy, loadAs(argument, parameter.type));
  if (parameter.passing != ir::Passing::ConstRef) copies.emplace_back(argument, copy);
  return copy.value;
}

void BodyLowering::copyBack(const Copies& copies) {
  for (const auto& [argument, copy] : copies)
    if (argument.kind != Place::Kind::Value) store(argument, loadAs(copy, argument.type));
}

Place BodyLowering::emitCall(Instance callee, const Places& arguments) {
  if (!callee.modes.empty() && !callee.opaque) return callDerivative(std::move(callee), arguments);
  const Decl& decl = *callee.ref.decl;
  if (decl.body == nullptr) sema::requireSupported(decl);
  if (decl.is(sema::DeclKind::Function) && decl.body == nullptr && decl.intrinsic.empty() && !callee.isDispatched())
    sema::fail(b_.origin.loc, "`{}` is declared, but has no body; give it one", nameOf(decl));
  refine(callee, arguments);
  const sema::Signature& signature = owner_.signature(callee);
  std::vector<ir::Value> operands;
  Copies copies;
  for (const Place& each : arguments) {
    const size_t index = operands.size();
    operands.push_back(pass(each, signature.parameters[index], copies, sharesVariable(arguments, signature, index)));
  }
  const ir::FunctionId function = owner_.function(std::move(callee), b_.origin.loc);
  const ir::Value result = b_.append(ir::Op::Call, b_.module()[function].result, operands, function.index);
  copyBack(copies);
  if (decl.returnsPlace) return {signature.result, result, Place::Kind::Address};
  return {signature.result, signature.result->is(ir::kVoid) ? ir::Value() : result};
}

Place BodyLowering::onComponents(const Instance& callee, const Places& arguments) {
  Instance onScalars = callee;
  onScalars.shape = nullptr;
  Place result = temporary(owner_.signature(callee).result);
  const bool isMatrix = callee.shape->is(sema::TypeKind::Matrix);
  for (uint32_t row = 0; row < callee.shape->args[1]->bits; ++row) {
    for (uint32_t column = 0; column < (isMatrix ? callee.shape->args[2]->bits : 1); ++column) {
      const auto at = [&](const Place& whole) {
        if (!isShaped(whole.type)) return whole;
        const Type scalar = whole.type->element();
        if (!isMatrix) return part(whole, b_.u32(row), scalar);
        return part(part(whole, b_.u32(row), model_.types.make(sema::TypeKind::Vector, {scalar, whole.type->args[2]})),
                    b_.u32(column), scalar);
      };
      Places components;
      for (const Place& each : arguments) components.push_back(at(each));
      const ir::Value each = load(invoke(onScalars, components));
      if (each) store(at(result), each);
    }
  }
  return result;
}

}  // namespace ombre::lower
