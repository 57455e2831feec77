#include "front/lower/lower.h"

#include "base/limits.h"
#include "front/lower/module.h"

namespace ombre::lower {

std::optional<Lowered> compile(syntax::Reader& reader, std::span<const syntax::File* const> files,
                               const Request& request, Diagnostics& diagnostics) {
  sema::SemanticModel model(reader, diagnostics);
  std::optional<Lowered> lowered;
  try {
    model.attempt([&] {
      model.check(files);
      if (model.hasErrors()) return;
      Conformers conformers(model, request.conformances);
      uint32_t rounds = 0;
      do {
        if (++rounds > limits::kTypeDepth)
          sema::fail({}, "ever more types are put into interface values; a generic may be wrapping itself");
        lowered = ModuleLowering(model, conformers).run(request);
      } while (conformers.settle());
    });
  } catch (const sema::Unsupported& reached) {
    model.report(reached.message);
  }
  return model.hasErrors() ? std::nullopt : std::move(lowered);
}

}  // namespace ombre::lower
