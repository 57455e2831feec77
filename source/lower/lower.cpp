#include "lower/lower.h"

#include "base/limits.h"
#include "lower/module.h"

namespace ombre::lower {

std::optional<Lowered> compile(syntax::Reader& reader, std::span<const syntax::File* const> files,
                               const Request& request, Diagnostics& diagnostics) {
  check::Program program(reader, diagnostics);
  std::optional<Lowered> lowered;
  program.attempt([&] {
    program.check(files);
    if (program.hasErrors()) return;
    Conformers conformers(program, request.conformances);
    uint32_t rounds = 0;
    do {
      if (++rounds > limits::kTypeDepth)
        check::fail({}, "ever more types are put into interface values; a generic may be wrapping itself");
      lowered = ModuleLowering(program, conformers).run(request);
    } while (conformers.settle());
  });
  return program.hasErrors() ? std::nullopt : std::move(lowered);
}

}  // namespace ombre::lower
