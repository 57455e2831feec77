#pragma once

#include "check/program.h"

namespace ombre::check {

/// Reports the mistakes in a user's declaration that nothing else would stumble on, and that would go unnoticed.
class Linter {
 public:
  explicit Linter(Program& program) : program_(program) {}

  /// Takes each declaration once, after it has been checked.
  void visit(Decl* decl);

 private:
  void findMisspeltAttributes(const Decl& decl);
  void findSecondBody(Decl* function);
  void findFieldsWithoutDerivatives(Decl* container);

  Program& program_;
  std::map<std::tuple<const Module*, const Decl*, std::string_view, Types>, const Decl*> bodies_;
};

}  // namespace ombre::check
