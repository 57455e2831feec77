#include "support/differential/comparison.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "support/device.h"
#include "support/differential/productions.h"
#include "support/workspace.h"

namespace ombre::differential {

TEST_CASE("a seed decides a program, and a hundred programs cover every topic") {
  CHECK(render(generateProgram(7)).main == render(generateProgram(7)).main);
  CHECK(render(generateProgram(7)).main != render(generateProgram(8)).main);
  std::set<std::string_view> met;
  for (uint64_t seed = 1; seed <= 100; ++seed)
    for (const Check& each : generateProgram(seed)) met.insert(each.topic);
  CHECK(met.size() == topics().size());
}

TEST_CASE("a peer that means something else is caught, and the check shrinks") {
  const test::Workspace folder;
  Comparison comparison(test::device(), OMBREC, OMBREC " -disable-short-circuit", folder.path());
  const generate::Node skipped{"int($e > 1 && $e > 2)", {{"1", {}, 'e'}, {"next()", {}, 'e'}}, 'e'};
  const generate::Node padded{"mix($e, $e)", {{"next()", {}, 'e'}, skipped}, 'e'};
  const std::string prelude = "static int n = 0; int next() { return ++n; } int mix(int a, int b) { return a - b; }\n";
  const std::vector<Check> checks{{"same", {"void run() { put(input[3]); put(2.5h); }"}},
                                  {"wrong", {"void run() { put(missing); }"}},
                                  {"differs", {prelude + "void run() { put($e); put(n); }", {padded}}}};

  const std::vector<Verdict> verdicts = comparison.judge(checks);
  CHECK((verdicts[0].kind == Verdict::Kind::Same && verdicts[0].scalars == 2));
  CHECK(verdicts[1].kind == Verdict::Kind::PeerRefuses);
  CHECK(verdicts[2].kind == Verdict::Kind::Differs);
  CHECK(textOf(comparison.shrink(checks[2], Verdict::Kind::Differs)) ==
        prelude + "void run() { put(int(1 > 1 && next() > 2)); put(n); }");
}

}  // namespace ombre::differential
