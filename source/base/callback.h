#pragma once

#include <type_traits>
#include <utility>

namespace ombre {

template <class Signature>
class Callback;

/// A borrowed callable for a parameter, as C++26's std::function_ref: it never allocates.
template <class Result, class... Arguments>
class Callback<Result(Arguments...)> {
 public:
  template <class F>
  requires std::is_invocable_r_v<Result, const F&, Arguments...> Callback(
      const F& callable)  // NOLINT(google-explicit-constructor)
      : callable_(&callable), call_([](const void* erased, Arguments... arguments) -> Result {
          return static_cast<Result>((*static_cast<const F*>(erased))(std::forward<Arguments>(arguments)...));
        }) {}

  Result operator()(Arguments... arguments) const { return call_(callable_, std::forward<Arguments>(arguments)...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace ombre
