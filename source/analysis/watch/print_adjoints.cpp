#include "analysis/watch/print_adjoints.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/watch/places.h"
#include "analysis/watch/watch_runs.h"
#include "middle/opt/passes.h"

namespace ombre::watch {
namespace {

using ir::Value;

constexpr size_t kScalarsPerLine = 8;

bool isAmong(const ir::Function& function, std::span<const std::string> names) {
  return std::ranges::any_of(names, [&](const std::string& name) { return answersTo(function, name); });
}

/// A call of printf in the making.
struct PrintCall {
  std::string format;
  std::vector<Value> operands;

  void addText(std::string_view text) {
    for (const char each : text) format.append(each == '%' ? 2 : 1, each);
  }
  void add(std::string_view conversion, Value operand) {
    format += conversion;
    operands.push_back(operand);
  }
};

class AdjointPrinter : public WatchRuns {
 public:
  AdjointPrinter(Mapping& mapping, const SourceMap& sources, std::span<const std::string> functions, bool keepWatches)
      : WatchRuns(mapping, keepWatches), module_(b.module()), sources_(sources), functions_(functions) {}

 private:
  using What = ir::Watched::What;

  What whatOf(Value watch) const { return ir::Watched::unpack(old[watch].imm).what; }
  const ir::Site& siteOf(Value watch) const { return module_.sites[ir::Watched::unpack(old[watch].imm).site]; }
  ir::Values iterationsOf(Value watch) const { return old.operands(watch).subspan(1 + indexCount(siteOf(watch))); }

  bool wants(Value watch) const override {
    const ir::Site::Kind kind = siteOf(watch).kind;
    if (kind == ir::Site::Kind::Printed) return whatOf(watch) != What::Value;
    return kind < ir::Site::Kind::Printed && whatOf(watch) == What::Adjoint &&
           isAmong(module_[module_.frames[old[watch].origin.frame].function], functions_);
  }

  bool shareLine(Value first, Value second) const {
    const auto identity = [&](Value watch) {
      return std::tuple(old[watch].origin.loc, old[watch].origin.frame, whatOf(watch), siteOf(watch).name);
    };
    return identity(first) == identity(second) && std::ranges::equal(iterationsOf(first), iterationsOf(second));
  }

  void take(ir::Values run) override {
    while (!run.empty()) {
      const auto end = std::ranges::find_if_not(run, [&](Value each) { return shareLine(run[0], each); });
      std::vector<Value> scalars(run.begin(), end);
      run = run.subspan(scalars.size());
      if (whatOf(scalars[0]) == What::Adjoint) std::ranges::reverse(scalars);
      for (size_t first = 0; first < scalars.size(); first += kScalarsPerLine)
        printLine(ir::Values(scalars).subspan(first, std::min(kScalarsPerLine, scalars.size() - first)));
    }
  }

  void printLine(ir::Values watches) {
    b.origin = old[watches[0]].origin;
    const Position at = sources_.locate(b.origin.loc);
    PrintCall call;
    if (at.file != nullptr) call.addText(fmt::format("{}:{}: ", at.file->path, at.line));
    call.addText(whatOf(watches[0]) == What::Adjoint ? "adjoint of " : "tangent of ");
    for (const Value watch : watches) {
      if (watch != watches[0]) call.addText(", ");
      addScalar(call, watch);
    }
    const ir::Values iterations = iterationsOf(watches[0]);
    for (size_t i = 0; i < iterations.size(); ++i) call.add(i == 0 ? " in iteration %u" : ".%u", map(iterations[i]));
    module_.strings.push_back(call.format + "\n");
    b.emit(ir::Op::Print, ir::kVoid, call.operands, module_.strings.size() - 1);
  }

  void addScalar(PrintCall& call, Value watch) {
    call.addText(siteOf(watch).name);
    const Value* index = old.operands(watch).data() + 1;
    for (const char each : siteOf(watch).path) {
      if (each == ']' && call.format.ends_with('[')) call.add("%u", map(*index++));
      call.format += each;
    }
    call.add(old.type(watch) == ir::kF64 ? " = %.15lg" : " = %.7g", map(old.operand(watch, 0)));
  }

  ir::Module& module_;
  const SourceMap& sources_;
  std::span<const std::string> functions_;
};

}  // namespace

flatten::Watching alsoWatching(flatten::Watching watching, const ir::Module& module, const SourceMap& sources,
                               std::span<const std::string> functions) {
  if (functions.empty()) return watching;
  for (const std::string& name : functions) requireFunction(module, sources, name);
  const auto includes = [&sources, functions, others = std::move(watching.includes)](const ir::Function& function) {
    return (others && others(function)) || (isHandwritten(function, sources) && isAmong(function, functions));
  };
  return {includes, true};
}

ir::Body printAdjoints(ir::Module& module, const ir::Body& body, const SourceMap& sources,
                       std::span<const std::string> functions, bool keepWatches) {
  ir::Body printing = ir::rewriteWith<AdjointPrinter>(module, body, sources, functions, keepWatches);
  opt::removeDeadCode(module, printing);
  return printing;
}

}  // namespace ombre::watch
