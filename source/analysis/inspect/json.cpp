#include "analysis/inspect/json.h"

#include <fmt/format.h>

#include <cmath>

#include "base/json.h"

namespace ombre::inspect {
namespace {

constexpr std::array kSweepNames{"primal", "forward", "reverse"};

/// A float keeps only the digits that tell it from its neighbours.
Json jsonOf(ir::Scalar scalar) {
  if (scalar.type == ir::kBool) return scalar.bits != 0;
  if (!ir::isFloat(scalar.type)) return ir::isSigned(scalar.type) ? Json(scalar.asSigned()) : Json(scalar.bits);
  const double number = scalar.asFloat();
  if (scalar.type != ir::kF32 || !std::isfinite(number)) return jsonNumber(number);
  return Json::parse(fmt::format("{}", static_cast<float>(number)));
}

Json jsonOf(const Location& at) {
  return at.file.empty() ? Json() : Json{{"file", at.file}, {"line", at.line}, {"column", at.column}};
}

Json jsonOf(const Stop& stop) {
  Json json{{"cause", stop.cause},
            {"at", jsonOf(stop.at)},
            {stop.isTangent ? "tangent" : "adjoint", jsonOf(stop.largest)},
            {"iterations", stop.iterations}};
  if (stop.argument) json["argument"] = *stop.argument;
  return json;
}

Json jsonOf(const Series& series, const Reading& reading) {
  Json json{{"name", series.name + reading.path},
            {"line", series.at.line},
            {"iteration", reading.iterations},
            {"value", jsonOf(reading.value)}};
  if (reading.tangent) json["tangent"] = jsonOf(*reading.tangent);
  if (reading.adjoint) json["adjoint"] = jsonOf(*reading.adjoint);
  return json;
}

Json jsonOf(const Call& call) {
  Json variables = Json::array(), stops = Json::array();
  for (const Series& series : call.series)
    for (const Reading& reading : series.readings) variables.push_back(jsonOf(series, reading));
  for (const Stop& stop : call.stops) stops.push_back(jsonOf(stop));
  return {{"function", call.function},
          {"at", jsonOf(call.begin)},
          {"rule", call.isRule},
          {"caller", call.caller.empty() ? Json() : Json(call.caller)},
          {"calledAt", jsonOf(call.calledAt)},
          {"variables", std::move(variables)},
          {"stops", std::move(stops)}};
}

Json jsonOf(const Trail& trail) {
  Json operands = Json::array(), stack = Json::array();
  for (const ir::Scalar operand : trail.operands) operands.push_back(jsonOf(operand));
  for (const Trail::Frame& frame : trail.stack)
    stack.push_back(
        {{"function", frame.function}, {"role", frame.role.empty() ? "call" : frame.role}, {"at", jsonOf(frame.at)}});
  const Json reaches{{"name", trail.destination},
                     {"at", jsonOf(trail.destinationAt)},
                     {"value", jsonOf(trail.arrivesAs)},
                     {"output", trail.escapes}};
  return {{"thread", trail.thread},
          {"threads", trail.threads},
          {"sweep", kSweepNames.at(static_cast<size_t>(trail.sweep))},
          {"operation", trail.operation},
          {"operands", operands},
          {"result", jsonOf(trail.result)},
          {"stack", stack},
          {"reaches", reaches}};
}

}  // namespace

std::string toJson(const Inspection& inspection) {
  Json calls = Json::array();
  for (const Call& call : inspection.calls) calls.push_back(jsonOf(call));
  const Json json{
      {"function", inspection.function},
      {"mode", inspection.isDispatch ? "dispatch" : kSweepNames.at(static_cast<size_t>(inspection.derivative))},
      {"thread", inspection.thread ? Json(*inspection.thread) : Json()},
      {"calls", std::move(calls)},
      {"dropped", inspection.dropped},
      {"printed", inspection.printed.text},
      {"firstNonFinite", inspection.trail ? jsonOf(*inspection.trail) : Json()}};
  return jsonText(json);
}

}  // namespace ombre::inspect
