#pragma once

#include <cmath>
#include <nlohmann/json.hpp>
#include <string>

namespace ombre {

using Json = nlohmann::ordered_json;

/// JSON has no NaN or infinity, so those are strings.
inline Json jsonNumber(double number) {
  if (std::isfinite(number)) return number;
  if (std::isnan(number)) return "nan";
  return number < 0 ? "-inf" : "inf";
}

/// Users' text may not be UTF-8, and is mended.
inline std::string jsonText(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace ombre
