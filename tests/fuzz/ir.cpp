// The IR's text. What is read and verified must print as text that reads back the same.

#include "base/diagnostics.h"
#include "fuzz/target.h"
#include "ir/text.h"
#include "ir/verify.h"

void ombre::test::fuzz(const std::string& input) {
  ir::Module module;
  try {
    module = ir::parse(input);
    ir::verify(module);
  } catch (const InternalError&) {
    return;
  }
  const std::string printed = ir::print(module);
  if (ir::print(ir::parse(printed)) != printed) throw std::logic_error("this reads back as other IR:\n" + printed);
}
