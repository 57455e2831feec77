#include "analysis/gradcheck/options.h"

#include <fmt/format.h>

#include <cmath>

#include "runtime/arrays/literal.h"

namespace ombre::gradcheck {

InputRule parseFixed(const std::string& text) {
  const auto [name, value] = arrays::parseAssignment(text);
  if (value == "thread") return {.name = name, .threadId = ir::Op::DispatchThreadId};
  const arrays::Array array = arrays::readValue(value);
  InputRule rule{.name = name, .values = array.toDoubles(), .shape = array.shape};
  if (rule.values.empty()) throw Error(Error::Kind::Usage, fmt::format("'{}' gives no value", text));
  return rule;
}

InputRule parseRange(const std::string& text) {
  const bool named = text.find('=') != std::string::npos;
  const auto [name, bounds] = named ? arrays::parseAssignment(text) : arrays::Assignment{"", text};
  if (const size_t colon = bounds.find(':'); colon != std::string::npos) {
    const std::vector<double> low = arrays::parseLiteral(bounds.substr(0, colon)).toDoubles();
    const std::vector<double> high = arrays::parseLiteral(bounds.substr(colon + 1)).toDoubles();
    if (low.size() == 1 && high.size() == 1 && low[0] <= high[0] && std::isfinite(high[0] - low[0]))
      return {.name = name, .low = low[0], .high = high[0]};
  }
  throw Error(Error::Kind::Usage, fmt::format("'{}' is not a range; write NAME=LOW:HIGH, the lower bound first", text));
}

}  // namespace ombre::gradcheck
