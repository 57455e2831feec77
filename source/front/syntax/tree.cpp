#include "front/syntax/tree.h"

namespace ombre::syntax {
namespace {

constexpr std::string_view kOperatorPrefix = "operator";

/// In the order of Operator. Without its `=`, each is the name of the plain operator.
// clang-format off
constexpr std::string_view kAssigningNames[] = {
    "operator+=", "operator-=", "operator*=", "operator/=", "operator%=", "operator<<=", "operator>>=", "operator&=",
    "operator|=", "operator^=", "operator&&=", "operator||=", "operator===", "operator!==", "operator<=", "operator<==",
    "operator>=", "operator>==", "operator,=", "operator+=", "operator-=", "operator!=", "operator~=", "operator*=",
    "operator&=", "operator++=", "operator--=", "operator++=", "operator--=", "operator=",
};
// clang-format on
static_assert(std::size(kAssigningNames) == static_cast<size_t>(Operator::None) + 1);

}  // namespace

std::string_view functionName(Operator op, bool assigning) {
  const std::string_view name = kAssigningNames[static_cast<size_t>(op)];
  return name.substr(0, name.size() - (assigning ? 0 : 1));
}

std::string_view spelling(Operator op) { return functionName(op).substr(kOperatorPrefix.size()); }

}  // namespace ombre::syntax
