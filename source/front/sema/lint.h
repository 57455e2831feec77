#pragma once

#include "front/sema/model.h"

namespace ombre::sema {

/// Reports the mistakes in a user's declaration that nothing else would stumble on, and that would go unnoticed.
class Linter {
 public:
  explicit Linter(SemanticModel& model) : model_(model) {}

  /// Takes each declaration once, after it has been checked.
  void visit(Decl* decl);

 private:
  void findSecondBody(Decl* function);
  void findFieldsWithoutDerivatives(Decl* container);

  SemanticModel& model_;
  std::map<std::tuple<const Module*, const Decl*, std::string_view, Types>, const Decl*> bodies_;
};

}  // namespace ombre::sema
