// A module asks its host for nothing that the source does not call for.

#include <doctest/doctest.h>

#include "support/workspace.h"

namespace ombre {
namespace {

struct Modules : test::Workspace {
  bool holds(std::string_view text, const std::string& body, const std::string& flags = "") const {
    write("a.slang",
          "RWStructuredBuffer<uint> words; RWStructuredBuffer<float> x; [numthreads(8, 1, 1)] void main() {" + body +
              "}");
    const Outcome outcome = run("ombrec a.slang -entry main -target spirv-asm " + flags);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    return outcome.out.find(text) != std::string::npos;
  }
};

}  // namespace

TEST_CASE_FIXTURE(Modules, "packing halves takes no 16-bit integers") {
  const std::string body = "words[1] = packHalf2x16(unpackHalf2x16ToHalf(words[0]) * 2);";
  CHECK(holds("OpCapability Float16", body));
  CHECK(!holds("OpCapability Int16", body));
}

TEST_CASE_FIXTURE(Modules, "NaNs and infinities are found by their bits, which a driver's fast maths leaves alone") {
  CHECK(!holds("OpIs", "words[0] = isnan(x[0]) || isinf(x[1]);"));
}

TEST_CASE_FIXTURE(Modules, "NaNs are asked to be preserved under -fp-mode precise, and not of an unknown device") {
  CHECK(holds("SignedZeroInfNanPreserve 32", "x[0] *= x[1];", "-fp-mode precise -validate-ir"));
  CHECK(holds("SignedZeroInfNanPreserve 32", "x[0] *= x[1];", "-fp-mode precise -validate-ir -profile spirv_1_3"));
  CHECK(!holds("SignedZeroInfNanPreserve", "x[0] *= x[1];"));
}

}  // namespace ombre
