#include "back/spirv/print_strings.h"

#include <algorithm>

#include "base/diagnostics.h"

namespace ombre::spirv {
namespace {

/// As a format that prints it. A string's value is its hash.
std::string textOf(const ir::Module& module, const ir::Inst& string) {
  const auto isIt = [&](const auto& it) { return string.op == ir::Op::Const && it.second == string.imm; };
  if (std::ranges::count_if(module.stringHashes, isIt) != 1)
    throw Refusal({}, "`%s` takes a string that is known at compile time; branch around each printf");
  std::string text;
  for (const char each : std::ranges::find_if(module.stringHashes, isIt)->first) text.append(each == '%' ? 2 : 1, each);
  return text;
}

}  // namespace

Printed withStringsWrittenIn(const ir::Module& module, const ir::Body& body, ir::Value print) {
  Printed printed;
  std::string_view rest = module.strings[body[print].imm];
  for (const ir::Value operand : body.operands(print)) {
    size_t at = rest.find('%');
    while (at != std::string_view::npos && rest.substr(at).starts_with("%%")) at = rest.find('%', at + 2);
    const bool isString = at != std::string_view::npos && rest.substr(at).starts_with("%s");
    const size_t passed = at == std::string_view::npos ? rest.size() : at + 1;
    printed.format += rest.substr(0, isString ? at : passed);
    rest.remove_prefix(passed + (isString ? 1 : 0));
    if (isString)
      printed.format += textOf(module, body[operand]);
    else
      printed.numbers.push_back(operand);
  }
  printed.format += rest;
  return printed;
}

}  // namespace ombre::spirv
