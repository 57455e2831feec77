#include "analysis/gradcheck/check.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/gradcheck/reference.h"
#include "analysis/gradcheck/trial.h"
#include "base/diagnostics.h"

namespace ombre::gradcheck {
namespace {

using oracle::Trouble;

constexpr uint32_t kDefaultCooperatingThreads = 32;
constexpr uint32_t kLongestBuffer = 1U << 18;
constexpr uint32_t kMostThreads = 1U << 12;
constexpr uint32_t kCallsTriedPerSite = 64;
constexpr uint32_t kEndlessSamples = 2;
constexpr std::string_view kPairAdvice =
    "if rules keep one buffer's gradients in another, name the two with --gradient VALUES=GRADIENTS";

std::string_view labelOf(Trouble::Kind kind) {
  switch (kind) {
    case Trouble::Kind::Kink: return "on a kink";
    case Trouble::Kind::Race: return "with a race";
    case Trouble::Kind::TooManySteps: return "too long to run";
    case Trouble::Kind::Unsupported: return "beyond the interpreter";
    default: return "outside the domain";
  }
}

std::string_view adviceFor(Trouble::Kind kind) {
  if (kind == Trouble::Kind::Unsupported) return "";
  if (kind == Trouble::Kind::Race) return "; set the group's size with --threads, and its ids with --at NAME=thread";
  return "; choose its inputs with --range or --at";
}

/// A subject, and its kernels once they are needed.
struct Rig {
  Rig(const ir::Module& module, ir::FunctionId id, const wrapper::WrapperOptions& options, uint32_t groups,
      bool exposesShared)
      : subject(module, id, options, groups, exposesShared) {}

  Subject subject;
  bool built = false;
  Runners runners;
  std::string refusal;  // Why a mode has no kernel.
  std::string losses;   // The warnings of lost derivatives.
};

/// The check of one function.
class FunctionCheck {
 public:
  FunctionCheck(const wrapper::Project& project, const Device& device, const CheckOptions& options,
                const Reference* reference, ir::FunctionId id)
      : project_(project),
        module_(project.lowered().module),
        device_(device),
        options_(options),
        reference_(reference),
        id_(id) {
    report_.function = project.nameOf(id);
    sampler_.rules = options.inputs;
    sampler_.pairs = options.pairs;
    for (const InputRule& rule : options.inputs)
      sampler_.bufferLength = std::max(sampler_.bufferLength, static_cast<uint32_t>(rule.values.size()));
  }

  Report run() {
    try {
      specialise();
      arrange();
      for (uint32_t i = 0; i < options_.samples && sample(options_.seed + i);) ++i;
    } catch (const Refusal& refusal) {
      report_.reason = refusal.what() + at({refusal.message.loc});
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::Usage || error.kind() == Error::Kind::DeviceLost) throw;
      report_.reason = error.what();
    }
    if (report_.reason.empty())
      report_.reason = report_.samples == 0 ? "no sample was usable: " + firstTrouble_ : rig_->refusal;
    // A derivative that is lost on a way that no sample took is lost all the same.
    if (rig_) report_.lostDerivatives = rig_->losses;
    if (report_.reason.empty() && !report_.lostDerivatives.empty())
      report_.reason = "its samples agree, but:\n" + rig_->losses.substr(0, rig_->losses.size() - 1);
    report_.verdict = report_.reason.empty() ? Verdict::Right : Verdict::Unchecked;
    if (!report_.trail.empty()) report_.verdict = Verdict::Wrong;
    if (hasNothingToCheck())
      report_ = {.function = report_.function,
                 .verdict = Verdict::Skipped,
                 .reason = "nothing that it gives depends on a differentiable input"};
    report_.namesUsed = sampler_.namesMatched;
    return report_;
  }

 private:
  /// The first of these places that is the user's own.
  std::string at(const std::vector<SourceLoc>& trace) const {
    const auto found = std::ranges::find_if(trace, [&](SourceLoc loc) { return project_.sources().isUsers(loc); });
    return found == trace.end() ? "" : " at " + project_.where(*found);
  }

  /// A backward rule may add to a buffer or take from one, so a function that reaches one always has a gradient.
  bool hasNothingToCheck() const {
    const auto hasRule = [&](ir::FunctionId id) { return static_cast<bool>(rig_->subject.module[id].backwardRule); };
    return samplesWithoutPorts_ == options_.samples && std::ranges::none_of(rig_->subject.used.functions, hasRule);
  }

  /// A specialisation constant keeps its default, unless it is given a value.
  void specialise() {
    for (ir::Global& global : module_.globals) {
      for (const InputRule& rule : options_.inputs) {
        if (global.kind != ir::GlobalKind::SpecConstant || rule.name != global.name || rule.values.size() != 1)
          continue;
        global.initial = cellOf(global.type, rule.values[0]).value.bits;
        sampler_.namesMatched.insert(rule.name);
      }
    }
  }

  /// Decides how many threads call the function, and what tells them apart.
  void arrange() {
    const lower::Lowered& lowered = project_.lowered();
    wrapper_.initialiser = lowered.initialiser;
    sampler_.uniformIntegers = ir::reach(module_, id_, ir::Follow::Rules).cooperates;
    if (sampler_.uniformIntegers) wrapper_.groupSize = {kDefaultCooperatingThreads, 1, 1};
    for (size_t i = lowered.entryFunctions.size(); i-- > 0;) {
      const ir::EntryPoint& entry = module_.entryPoints[i];
      if (lowered.entryFunctions[i] == id_) {
        adopt(entry);
        break;
      }
      if (sampler_.uniformIntegers &&
          std::ranges::count(ir::reach(module_, entry.function, ir::Follow::Rules).functions, id_) > 0)
        wrapper_.groupSize = entry.groupSize;
    }
    if (options_.threads) wrapper_.groupSize = {*options_.threads, 1, 1};
    if (reference_ != nullptr) wrapper_.groupSize = reference_->groupSize();
    if (uint64_t{wrapper_.groupSize[0]} * wrapper_.groupSize[1] * wrapper_.groupSize[2] * options_.groups >
        kMostThreads)
      throw Error(Error::Kind::Usage, fmt::format("a check can run {} threads at most", kMostThreads));
    rig_ = std::make_unique<Rig>(module_, id_, wrapper_, options_.groups, false);
  }

  void adopt(const ir::EntryPoint& entry) {
    wrapper_.groupSize = entry.groupSize;
    for (const ir::EntryParameter& parameter : entry.parameters) {
      if (parameter.global) sampler_.uniformParameters.insert(parameter.name);
      const ir::SystemValue* id =
          ir::findSystemValue(ir::Semantic::parse(parameter.semantic).name, entry.stage, ir::Direction::In);
      if (id != nullptr && id->op)
        sampler_.rules.insert(sampler_.rules.begin(), {.name = parameter.name, .threadId = id->op});
    }
  }

  std::optional<Trouble> troubleAt(uint64_t seed) {
    const Sample drawn = sampler_.draw(rig_->subject, seed);
    return Oracle(rig_->subject, drawn, {}, device_.info().subgroupSize).trouble;
  }

  /// Changes what the user has left open so that the function can run. Says whether it changed anything.
  bool adapt(const Finding& finding, uint64_t seed) {
    const Trouble::Kind kind = finding.trouble.kind;
    if ((finding.lacksPorts() || kind == Trouble::Kind::UnsetShared) && sampler_.uniformIntegers &&
        !std::exchange(exposesShared_, true)) {
      rig_ = std::make_unique<Rig>(module_, id_, wrapper_, options_.groups, true);
      return true;
    }
    const auto persists = [&] {
      const std::optional<Trouble> trouble = troubleAt(seed);
      return trouble && trouble->kind == kind;
    };
    if (kind == Trouble::Kind::PastBuffer && canGrow_) {
      const uint32_t before = sampler_.bufferLength;
      while (sampler_.bufferLength < kLongestBuffer) {
        sampler_.bufferLength = std::min(sampler_.bufferLength * 4, kLongestBuffer);
        if (!persists()) return true;
      }
      sampler_.bufferLength = before;
      canGrow_ = false;
    }
    if (kind == Trouble::Kind::Race && !std::exchange(triedThreadIds_, true)) {
      for (const ir::Parameter& parameter : module_[id_].parameters) {
        if (!ir::isInteger(module_.types.scalarOf(parameter.type))) continue;
        sampler_.rules.insert(sampler_.rules.begin(), {.name = parameter.name, .threadId = ir::Op::DispatchThreadId});
        if (!persists()) return true;
        sampler_.rules.erase(sampler_.rules.begin());
      }
    }
    return false;
  }

  void build(Rig& rig, const Reference* reference) const {
    if (std::exchange(rig.built, true)) return;
    const auto add = [&](Method method, wrapper::Mode mode) {
      const ir::EntryPoint entry = rig.subject.wrapper.addKernel(mode);
      const Compilation kernel = project_.build(rig.subject.module, entry);
      if (!kernel.ok()) {
        rig.refusal = fmt::format("its {} derivative does not compile:\n{}",
                                  mode == wrapper::Mode::Forward ? "forward" : "backward", render(kernel.diagnostics));
        rig.refusal.pop_back();
        return;
      }
      std::vector<Diagnostic> losses = kernel.diagnostics;
      std::erase_if(losses, [](const Diagnostic& each) { return each.name != "lost-derivative"; });
      if (!losses.empty()) rig.losses = render(losses);
      rig.runners.try_emplace(method, device_, rig.subject, kernel);
      if (reference != nullptr && method == Method::Backward)
        rig.runners.try_emplace(Method::Reference, device_, rig.subject, reference->replacing(kernel));
    };
    if (options_.forward) add(Method::Forward, wrapper::Mode::Forward);
    if (options_.backward)
      add(Method::Backward, options_.withValue ? wrapper::Mode::ValueAndBackward : wrapper::Mode::Backward);
  }

  /// Says whether to go on to the next.
  bool sample(uint64_t seed) {
    const Sample drawn = sampler_.draw(rig_->subject, seed);
    Trial trial(rig_->subject, drawn, options_, device_.info().subgroupSize);
    std::optional<Finding> finding = trial.prepare();
    if (finding && adapt(*finding, seed)) return sample(seed);
    if (!finding) {
      build(*rig_, reference_);
      if (rig_->runners.empty()) throw Error(Error::Kind::Unsupported, rig_->refusal);
      finding = trial.judge(rig_->runners);
    }
    if (finding->kind == Finding::Kind::Disagrees) blame(id_, {}, drawn, trial, finding->mismatch);
    return count(*finding);
  }

  bool count(const Finding& finding) {
    const auto leaveOut = [&](std::string_view label, std::string why) {
      if (firstTrouble_.empty()) firstTrouble_ = std::move(why);
      return ++report_.leftOut[std::string(label)];
    };
    samplesWithoutPorts_ += finding.lacksPorts() ? 1 : 0;
    switch (finding.kind) {
      case Finding::Kind::Agrees:
        ++report_.samples;
        report_.flatSamples += finding.flat ? 1 : 0;
        return true;
      case Finding::Kind::Disagrees: return false;
      case Finding::Kind::IllConditioned:
        leaveOut("lost in rounding", "rounding errors swamp its gradient; choose its inputs with --range");
        return true;
      case Finding::Kind::NoInputs:
        leaveOut("with no input", fmt::format("it has no differentiable input; {}", kPairAdvice));
        return true;
      case Finding::Kind::NoOutputs:
        leaveOut("with no output", fmt::format("it has no differentiable output; {}", kPairAdvice));
        return true;
      case Finding::Kind::Troubled: break;
    }
    const Trouble& trouble = finding.trouble;
    const uint32_t alike = leaveOut(labelOf(trouble.kind),
                                    fmt::format("{}{}{}", trouble.what, at(trouble.trace), adviceFor(trouble.kind)));
    return trouble.kind != Trouble::Kind::TooManySteps || alike < kEndlessSamples;
  }

  /// Adds a function to the trail, and then the first of its calls that is wrong by itself, at the same arguments.
  void blame(ir::FunctionId id, SourceLoc calledAt, const Sample& drawn, const Trial& trial, const Mismatch& mismatch) {
    const Method method = mismatch.found.method;
    const ir::Function& function = module_[module_.substituted(id, method != Method::Forward)];
    Culprit& culprit =
        report_.trail.emplace_back(Culprit{module_[id].name, project_.where(calledAt), {}, {}, mismatch});
    culprit.lacksForwardRule = method == Method::Forward && function.backwardRule && !function.forwardRule;
    if (method == Method::Reference || !options_.locate) return;
    if (const ir::FunctionId rule =
            method == Method::Backward && function.backwardRule ? function.backwardRule : function.forwardRule) {
      culprit.rule = module_[rule].name;
      culprit.ruleAt = project_.where(module_[rule].loc);
      return;
    }
    for (const oracle::Call& call : trial.oracle().calls(kCallsTriedPerSite)) {
      const bool together = ir::reach(module_, call.callee, ir::Follow::Rules).cooperates;
      if (together && call.arguments.size() != rig_->subject.groupThreads()) continue;
      const size_t width = together ? call.arguments.size() : 1;
      for (size_t first = 0; first < call.arguments.size(); first += width)
        if (isWrong(call, std::span(call.arguments).subspan(first, width), drawn)) return;
    }
  }

  bool isWrong(const oracle::Call& call, std::span<const oracle::Cells> arguments, const Sample& outer) {
    std::unique_ptr<Rig>& rig = callees_[call.callee];
    const bool together = arguments.size() > 1;
    try {
      if (!rig)
        rig = std::make_unique<Rig>(module_, call.callee,
                                    together ? wrapper_ : wrapper::WrapperOptions{wrapper_.initialiser}, 1, together);
      const std::optional<Sample> inner = sampler_.repeat(rig->subject, outer, module_.globals.size(), arguments);
      if (!inner) return false;
      Trial trial(rig->subject, *inner, options_, device_.info().subgroupSize);
      if (trial.prepare()) return false;
      build(*rig, nullptr);
      const Finding finding = trial.judge(rig->runners);
      if (finding.kind == Finding::Kind::Disagrees) blame(call.callee, call.loc, *inner, trial, finding.mismatch);
      return finding.kind == Finding::Kind::Disagrees;
    } catch (const Refusal&) {
      return false;
    } catch (const Error&) {
      return false;  // The caller's failure stands, and only its trail is shorter.
    }
  }

  const wrapper::Project& project_;
  ir::Module module_;
  const Device& device_;
  const CheckOptions& options_;
  const Reference* reference_;
  ir::FunctionId id_;
  Sampler sampler_;
  wrapper::WrapperOptions wrapper_;
  std::unique_ptr<Rig> rig_;
  std::map<ir::FunctionId, std::unique_ptr<Rig>> callees_;
  bool canGrow_ = true;
  bool exposesShared_ = false;
  uint32_t samplesWithoutPorts_ = 0;
  bool triedThreadIds_ = false;
  Report report_;
  std::string firstTrouble_;
};

void requireMatched(const CheckOptions& options, const std::set<std::string>& matched) {
  std::vector<std::string> names;
  for (const InputRule& rule : options.inputs) names.push_back(rule.name);
  for (const GradientPair& pair : options.pairs) names.insert(names.end(), {pair.values, pair.gradients});
  for (const std::string& name : names) {
    if (!name.empty() && !matched.contains(name))
      throw Error(Error::Kind::Usage, fmt::format("no function that was checked has an input called '{}'", name));
  }
}

}  // namespace

std::vector<Report> check(const wrapper::Project& project, const Device& device, const CheckOptions& options,
                          const std::function<void(Report&)>& onReport) {
  const std::vector<ir::FunctionId>& functions = project.lowered().functions;
  std::optional<Reference> reference;
  if (!options.reference.empty()) {
    if (functions.size() != 1 || !options.backward)
      throw Error(Error::Kind::Usage,
                  "a reference stands for the backward derivative of one function; name that function");
    reference.emplace(options.reference);
  }
  std::vector<Report> reports;
  std::set<std::string> matched;
  for (const ir::FunctionId id : functions) {
    reports.push_back(FunctionCheck(project, device, options, reference ? &*reference : nullptr, id).run());
    matched.insert(reports.back().namesUsed.begin(), reports.back().namesUsed.end());
    if (onReport) onReport(reports.back());
  }
  if (exitStatus(reports) != 1) requireMatched(options, matched);
  return reports;
}

}  // namespace ombre::gradcheck
