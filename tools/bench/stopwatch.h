#pragma once

#include <chrono>
#include <functional>

namespace ombre::bench {

using Action = std::function<void()>;

inline double millisecondsOf(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace ombre::bench
