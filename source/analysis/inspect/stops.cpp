#include "analysis/inspect/stops.h"

#include <algorithm>
#include <cmath>

#include "analysis/watch/places.h"

namespace ombre::inspect {
namespace {

using Crossings = std::span<const Crossing>;
using Derivative = std::optional<ir::Scalar> Reading::*;

bool isLarger(ir::Scalar a, ir::Scalar b) { return !(std::abs(a.asFloat()) <= std::abs(b.asFloat())); }

/// Nothing if they are all zero.
std::optional<ir::Scalar> largestOf(Crossings crossings, Derivative which) {
  std::optional<ir::Scalar> largest;
  for (const Crossing& each : crossings) {
    const std::optional<ir::Scalar>& derivative = each.reading->*which;
    if (derivative && isLarger(*derivative, largest.value_or(ir::Scalar{}))) largest = derivative;
  }
  return largest;
}

/// Takes the crossings at the front that pass a test.
Crossings takeWhile(Crossings& crossings, const auto& test) {
  const Crossings taken(crossings.begin(), std::ranges::find_if_not(crossings, test));
  crossings = crossings.subspan(taken.size());
  return taken;
}

class StopFinder {
 public:
  explicit StopFinder(const Location& at) : at_(at) {}

  /// One run of an operation.
  void examine(Crossings operands, Crossings outcomes) {
    const std::optional<ir::Scalar> tangent = largestOf(operands, &Reading::tangent);
    if (tangent && !largestOf(outcomes, &Reading::tangent)) add(outcomes[0], {}, true, *tangent);

    const std::optional<ir::Scalar> adjoint = largestOf(outcomes, &Reading::adjoint);
    if (!adjoint) return;
    if (outcomes[0].site->name == ir::info(ir::Op::Detach).text) return add(outcomes[0], {}, false, *adjoint);
    std::vector<uint32_t> starved;
    bool passesSome = false;
    while (!operands.empty()) {
      const uint32_t position = operands[0].site->position;
      const Crossings argument = takeWhile(operands, [&](const Crossing& it) { return it.site->position == position; });
      if (std::ranges::none_of(argument, [](const Crossing& it) { return it.site->dependsOnInput; })) continue;
      largestOf(argument, &Reading::adjoint) ? void(passesSome = true) : starved.push_back(position);
    }
    for (const uint32_t position : starved)
      add(outcomes[0], passesSome ? std::optional(position) : std::nullopt, false, *adjoint);
  }

  std::vector<Stop> stops;

 private:
  /// The IR has one operation for `detach`, for `no_diff`, and for a use of what is declared `no_diff`.
  std::string causeOf(const std::string& operation) const {
    if (operation != ir::info(ir::Op::Detach).text) return watch::withoutGenericArguments(operation);
    return std::string_view(at_.lineText).substr(at_.byte).starts_with(operation) ? operation : "no_diff";
  }

  void add(const Crossing& outcome, std::optional<uint32_t> argument, bool isTangent, ir::Scalar lost) {
    const std::string cause = causeOf(outcome.site->name);
    const auto known = std::ranges::find_if(stops, [&](const Stop& stop) {
      return stop.cause == cause && stop.argument == argument && stop.isTangent == isTangent;
    });
    Stop& stop = known == stops.end() ? stops.emplace_back(Stop{cause, argument, isTangent, at_, lost}) : *known;
    if (isLarger(lost, stop.largest)) stop.largest = lost;
    const Iterations& iterations = outcome.reading->iterations;
    if (!iterations.empty() && (stop.iterations.empty() || stop.iterations.back() != iterations))
      stop.iterations.push_back(iterations);
  }

  const Location& at_;
};

}  // namespace

std::vector<Stop> findStops(Crossings crossings, const Location& at) {
  StopFinder finder(at);
  while (!crossings.empty()) {
    const Crossing first = crossings[0];
    const auto take = [&](ir::Site::Kind kind) {
      return takeWhile(crossings, [&](const Crossing& it) {
        return it.site->kind == kind && it.site->name == first.site->name &&
               it.reading->iterations == first.reading->iterations;
      });
    };
    const Crossings operands = take(ir::Site::Kind::Operand), outcomes = take(ir::Site::Kind::Outcome);
    if (!outcomes.empty()) finder.examine(operands, outcomes);
  }
  return std::move(finder.stops);
}

}  // namespace ombre::inspect
