#pragma once

#include "front/sema/model.h"

// Attributes and modifiers, held against syntax/vocabulary.h.
namespace ombre::sema {

/// Warn of each attribute that means nothing where it stands.
void checkAttributes(SemanticModel& model, const Decl& decl);
void checkAttributes(SemanticModel& model, const syntax::Stmt& statement);
/// Refuses a declaration that an entry point has reached, if it or a parameter of its has a word that is not supported.
void requireSupported(const Decl& decl);

}  // namespace ombre::sema
