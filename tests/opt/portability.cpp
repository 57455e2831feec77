// What no CPU driver can show: that the subgroup operations which the passes add need only what core Vulkan promises.

#include <doctest/doctest.h>

#include <algorithm>

#include "ir/text.h"
#include "ir/uniformity.h"
#include "steps.h"

namespace ombre::test {
namespace {

class SubgroupChecker {
 public:
  explicit SubgroupChecker(const ir::Module& module)
      : module_(module), body_(module.functions.back().body), variations_(ir::guessVariations(body_)) {}

  int run() {
    check(body_.entry, Lanes::Unknown);
    return shuffles_;
  }

 private:
  /// In the order in which they prevail, where two paths meet.
  enum class Lanes : uint8_t { Unknown, Counted, Parted };

  Lanes check(ir::BlockId block, Lanes lanes) {
    for (const ir::Value value : body_[block].insts) {
      const ir::Op op = body_.op(value);
      if (ir::isWave(op)) CHECK((body_.type(value) == ir::kBool || ir::bitWidth(body_.type(value)) == 32));
      if (op == ir::Op::WaveBallot || op == ir::Op::WaveOr) lanes = Lanes::Counted;
      if (op == ir::Op::WaveShuffle && body_.op(body_.operand(value, 1)) != ir::Op::LaneIndex) {
        ++shuffles_;
        if (lanes != Lanes::Counted) FAIL(ir::printExcerpt(module_, body_, value));
      }
      if (body_[value].blocks[0]) lanes = checkRegion(value, lanes);
    }
    return lanes;
  }

  Lanes checkRegion(ir::Value region, Lanes before) {
    const bool isLoop = body_.op(region) == ir::Op::Loop;
    const ir::Value condition = isLoop ? body_.block(region).yields[0] : body_.operand(region, 0);
    const bool parts = variations_[condition] != ir::Variation::Uniform;
    const Lanes inside = parts || isLoop || before == Lanes::Parted ? Lanes::Unknown : before;
    Lanes after = Lanes::Unknown;
    for (const ir::BlockId block : body_[region].blocks)
      if (block) after = std::max(after, check(block, inside));
    return parts ? Lanes::Parted : after;
  }

  const ir::Module& module_;
  const ir::Body& body_;
  Table<ir::Value, ir::Variation> variations_;
  int shuffles_ = 0;
};

}  // namespace

TEST_CASE("lanes trade only words, and count who is there after each branch that may part them" *
          doctest::test_suite("long")) {
  int shuffles = 0;
  for (const std::filesystem::path& path : shadersUnder(OMBRE_ROOT "/tests/cases/opt")) {
    INFO(path.string());
    const Compilation compilation = compile({{path}}, {.entryPoints = {"computeMain"}, .dumpIr = true});
    if (!compilation.ok()) continue;
    const std::vector<Step> steps = stepsOf(compilation.ir);
    shuffles += SubgroupChecker(moduleAt(steps.front(), steps.back())).run();
  }
  CHECK(shuffles > 0);
}

}  // namespace ombre::test
