#include "support/generate/random_program.h"

#include <doctest/doctest.h>

namespace ombre::generate {

TEST_CASE("a seed decides a program") {
  CHECK(render(generate(7)) == render(generate(7)));
  CHECK(render(generate(7)) != render(generate(8)));
}

TEST_CASE("a few hundred programs use every feature") {
  std::string all;
  for (uint64_t seed = 1; seed <= 300; ++seed) all += render(generate(seed));
  for (const char* word : {"[MaxIters", "[ForceUnroll]", "while (", "switch (", "continue;", "Loop;", "inout ",
                           "no_diff ", "float[90]", "gradients[at].add", "counters[", "RWDiffBuffer", "groupshared",
                           "WavePrefixSum", "fwd_diff(", "bwd_diff(", "ForwardDerivative", "BackwardDerivative"}) {
    CAPTURE(word);
    CHECK(all.find(word) != std::string::npos);
  }
}

TEST_CASE("shrinking keeps the fault, and little else") {
  const auto fails = [](const RandomProgram& program) {
    return render(program).find("WavePrefixSum") != std::string::npos;
  };
  uint64_t seed = 1;
  while (!fails(generate(seed)) || render(generate(seed)).size() < 2500) ++seed;
  const RandomProgram shrunk = shrink(generate(seed), fails);
  CHECK(fails(shrunk));
  CHECK(render(shrunk).size() < 600);
}

}  // namespace ombre::generate
