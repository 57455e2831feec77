#include "section.h"
#include "trial.h"

namespace ombre::bench {
namespace {

/// Three builds that take the directives of the first, unless the baseline has other buffers.
struct Contest {
  Build subject;
  Build baseline;   // To be timed beside it.
  Build reference;  // Gets the same results another way.
  directives::Directives::Words push;
  bool hasOtherBuffers = false;
};

Figures measureContest(const Rig& rig, const Contest& contest) {
  auto directives = directives::Directives::read(contest.subject.source);
  if (!contest.push.empty()) directives.push = contest.push;
  const Trial subject(rig, directives, contest.subject);
  subject.checkAgainst(Trial(rig, directives, contest.reference), directives.compare);
  if (contest.hasOtherBuffers) directives = directives::Directives::read(contest.baseline.source);
  const Trial baseline(rig, directives, contest.baseline);
  const std::vector<double> times = rig.fastest({subject.dispatcher(), baseline.dispatcher()});
  return {{"kernel_ms", times[0]}, {"baseline_ms", times[1]}};
}

Build entryOf(const std::string& file, const char* entry) { return {OMBRE_WORKLOADS "/" + file + ".slang", entry}; }

Contest longLoop(const std::string& file, const char* iterations) {
  return {entryOf(file, "gradient"), entryOf(file, "primal"), entryOf(file, "reference"), {iterations}};
}

Contest rewritten(const std::string& file, const std::string& original) {
  return {entryOf(file, "gradient"), entryOf(original, "gradient"), entryOf(original, "gradient")};
}

Contest besideTuned(const std::string& file, const std::string& original) {
  return {entryOf(file, "gradient"), entryOf(original, "byHand"), entryOf(file, "reference"), {}, true};
}

Contest besideGradient(const char* subject, const char* reference) {
  const std::string file = "beyond/cable_energy";
  return {entryOf(file, subject), entryOf(file, "gradient"), entryOf(file, reference)};
}

}  // namespace

Section beyondSection() {
  const std::pair<const char*, Contest> contests[] = {
      {"10,000 iterations, 2 inputs, beside the primal", longLoop("beyond/loop_few_inputs", "10000")},
      {"100,000 iterations, 2 inputs, beside the primal", longLoop("beyond/loop_few_inputs", "100000")},
      {"10,000 iterations, 24 inputs, beside the primal", longLoop("beyond/loop_many_inputs", "10000")},
      {"100,000 iterations, 24 inputs, beside the primal", longLoop("beyond/loop_many_inputs", "100000")},
      {"splat_blend with DiffBuffer, beside the original", rewritten("beyond/splat_blend", "splat_blend")},
      {"neural_texture with DiffBuffer, beside the original", rewritten("beyond/neural_texture", "neural_texture")},
      {"64-wide nn.Dense, beside neural_texture by hand", besideTuned("beyond/dense_layers", "neural_texture")},
      {"tiled_blend in shared memory, beside splat_blend", rewritten("beyond/tiled_blend", "splat_blend")},
      {"Hessian times a vector, beside the gradient", besideGradient("forwardOverBackward", "backwardOverForward")},
      {"value_and_bwd_diff, beside bwd_diff", besideGradient("valueAndGradient", "valueThenGradient")},
  };
  Section section{.name = "beyond", .rowTitle = "Kernel"};
  section.tables = {{{"Time, ms", "kernel_ms"}, {"Beside, ms", "baseline_ms"}, {"Cost", "kernel_ms", "baseline_ms"}}};
  for (const auto& row : contests) {
    section.rows.push_back(
        {row.first, [contest = row.second](const Rig& rig) { return measureContest(rig, contest); }});
  }
  return section;
}

}  // namespace ombre::bench
