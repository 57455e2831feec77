#include "analysis/inspect/subject.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/oracle/shapes.h"
#include "analysis/wrapper/wrapper.h"
#include "ir/reach.h"
#include "runtime/arrays/literal.h"

namespace ombre::inspect {
namespace {

using ir::Value;

Error usageError(const std::string& text) { return {Error::Kind::Usage, text}; }

/// Writes a kernel that makes a wrapper's call. Each thing that the call takes is a uniform under the name that the
/// user knows it by, and each that it gives has a buffer.
class CallerKernel {
 public:
  CallerKernel(Subject& subject, ir::Module& module, ir::Body& body)
      : subject_(subject), module_(module), b_(module, body) {}

  void write(ir::FunctionId initialiser, const Request& request) {
    const wrapper::Wrapper wrapper(module_, subject_.function, {});
    for (const wrapper::Wrapper::StandIn& resource : wrapper.resources) claimName(resource.global, resource.path);
    b_.origin.loc = module_[subject_.function].loc;
    if (initialiser) b_.call(initialiser);
    const wrapper::Wrapper::Addresses records{b_.var(wrapper.arguments.type), b_.var(wrapper.results.type),
                                              b_.var(wrapper.argumentDerivatives.type),
                                              b_.var(wrapper.resultDerivatives.type)};
    takeUniforms(records.arguments, "");
    if (subject_.derivative == Sweep::Reverse) {
      takeSeeds(records.resultDerivatives, "adjoint", request.adjoints);
      wrapper.call(b_, wrapper::Mode::ValueAndBackward, records);
      giveBuffers(records.argumentDerivatives, "the gradient of {}");
    } else if (subject_.derivative == Sweep::Forward) {
      takeSeeds(records.argumentDerivatives, "tangent", request.tangents);
      wrapper.call(b_, wrapper::Mode::Forward, records);
      giveBuffers(records.resultDerivatives, "the tangent of {}");
    } else {
      wrapper.call(b_, wrapper::Mode::Primal, records);
    }
    // A pullback gives back the returned value alone.
    const size_t results = fieldsOf(records.results).size();
    const size_t returned = module_[subject_.function].result == ir::kVoid ? 0 : 1;
    giveBuffers(records.results, "{}",
                subject_.derivative == Sweep::Reverse ? results - std::min(results, returned) : 0);
    b_.close();
  }

 private:
  const std::vector<ir::Field>& fieldsOf(Value record) const { return b_.types().structOf(b_.pointee(record)).fields; }

  /// As in the function, a parameter hides a global.
  void claimName(ir::GlobalId id, const std::string& name) {
    for (ir::Global& other : module_.globals)
      if (other.name == name) other.name = "::" + name;
    module_.globals[id].name = name;
  }

  void takeUniforms(Value record, const std::string& prefix) {
    for (size_t i = 0; i < fieldsOf(record).size(); ++i) {
      const ir::GlobalId uniform = module_.globals.add({{}, fieldsOf(record)[i].type});
      claimName(uniform, prefix + fieldsOf(record)[i].name);
      b_.store(b_.access(record, i), b_.load(b_.global(uniform)));
    }
  }

  void takeSeeds(Value record, std::string_view kind, std::span<const std::string> given) {
    const std::string prefix = fmt::format("{} of ", kind);
    takeUniforms(record, prefix);
    std::vector<std::string> names;
    for (const ir::Field& field : fieldsOf(record)) {
      const std::vector<int> numbers(oracle::Shapes(b_.types()).size(field.type), given.empty() ? 1 : 0);
      if (!numbers.empty())
        subject_.assignments.push_back(fmt::format("{}{}={}", prefix, field.name, fmt::join(numbers, ",")));
      names.push_back(field.name);
    }
    for (const std::string& text : given) {
      const bool isBare = text.find('=') == std::string::npos && names.size() == 1;
      const auto [name, value] = isBare ? arrays::Assignment{names[0], text} : arrays::parseAssignment(text);
      if (std::ranges::count(names, name.substr(0, name.find_first_of(".["))) == 0) {
        throw usageError(names.empty()
                             ? fmt::format("nothing of this function takes any {}", kind)
                             : fmt::format("'{}' takes no {}; give one to {}", name, kind, fmt::join(names, " or ")));
      }
      subject_.assignments.push_back(fmt::format("{}{}={}", prefix, name, value));
    }
  }

  void giveBuffers(Value record, fmt::format_string<const std::string&> label, size_t first = 0) {
    for (size_t i = first; i < fieldsOf(record).size(); ++i) {
      const ir::Field& field = fieldsOf(record)[i];
      subject_.outputs.push_back("__" + fmt::format(label, field.name));
      const Value output =
          wrapper::elementOf(b_, wrapper::addBuffer(module_, subject_.outputs.back(), field.type), b_.u32(0));
      b_.store(output, b_.load(b_.access(record, i)));
    }
  }

  Subject& subject_;
  ir::Module& module_;
  ir::SourceBuilder b_;
};

/// In a file that marks no entry point, a function that is dispatched is taken for one.
wrapper::Project readSubject(const Request& request, const std::string& entry) {
  CompileOptions options = request.compile;
  if (!entry.empty()) options.entryPoints = {entry};
  wrapper::Project project = wrapper::Project::matching({request.source}, options, {request.function});
  const lower::Lowered& lowered = project.lowered();
  const bool couldBeEntry =
      std::ranges::all_of(lowered.functions, [&](ir::FunctionId id) { return lowered.module[id].result == ir::kVoid; });
  if (request.dispatches && lowered.module.entryPoints.empty() && couldBeEntry)
    return readSubject(request, request.function);
  if (lowered.functions.size() == 1) return project;
  std::vector<std::string> names;
  for (const ir::FunctionId id : lowered.functions) names.push_back(project.nameOf(id));
  throw usageError(fmt::format("'{}' may be '{}'; name one", request.function, fmt::join(names, "' or '")));
}

}  // namespace

Subject::Subject(const Request& request)
    : assignments(request.arguments),
      project_(readSubject(request, request.entry)),
      module_(project_.lowered().module) {
  function = project_.lowered().functions[0];
  const bool differentiable = module()[function].hasDerivative();
  isDispatch =
      request.dispatches || (!differentiable && std::ranges::count(project_.lowered().entryFunctions, function) > 0);
  if (!isDispatch && differentiable) derivative = request.forward ? Sweep::Forward : Sweep::Reverse;
  if (derivative == Sweep::Primal && (request.forward || !request.adjoints.empty())) {
    throw usageError(isDispatch
                         ? "a dispatch takes the derivatives that its source asks for, so it has no use for seeds"
                         : fmt::format("'{}' is not differentiable; mark it [Differentiable]", request.function));
  }
  isDispatch ? chooseEntryPoint(request) : addCaller(request);
}

void Subject::chooseEntryPoint(const Request& request) {
  std::vector<ir::EntryPoint>& entries = module_.entryPoints;
  std::erase_if(entries, [&](const ir::EntryPoint& entry) {
    return std::ranges::count(ir::reach(module(), entry.function, ir::Follow::Rules).functions, function) == 0;
  });
  if (entries.empty())
    throw usageError(fmt::format("{} '{}'",
                                 request.entry.empty() ? "no entry point calls" : "that entry point does not call",
                                 request.function));
  if (entries.size() > 1) {
    throw usageError(fmt::format("both '{}' and '{}' call '{}'; choose one with --entry", entries[0].name,
                                 entries[1].name, request.function));
  }
}

void Subject::addCaller(const Request& request) {
  ir::Function kernel{"inspect", module_[function].loc};
  CallerKernel(*this, module_, kernel.body).write(project_.lowered().initialiser, request);
  module_.entryPoints = {{module_[function].name, module_.add(std::move(kernel))}};
}

}  // namespace ombre::inspect
