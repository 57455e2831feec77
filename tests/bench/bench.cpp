#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "support/workspace.h"

using ombre::test::Workspace;

namespace {

constexpr const char* kPage =
    "before\n<!-- machine -->\n<!-- /machine -->\n<!-- workloads -->\nstale\n<!-- /workloads -->\nafter\n";

bool holds(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

}  // namespace

TEST_CASE_FIXTURE(Workspace, "the benchmark fills in a page, a chart and JSON") {
  write("page.md", kPage);
  const Outcome outcome =
      run("bench --peer ombrec --rounds 1 workloads/sdf --page page.md --json out.json --chart out.svg");
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);

  const std::string page = read("page.md");
  CHECK(page.starts_with("before\n<!-- machine -->\nOmbre"));
  CHECK(page.ends_with(outcome.out.substr(outcome.out.find("| Workload")) + "<!-- /workloads -->\nafter\n"));
  CHECK_FALSE(holds(page, "stale"));
  CHECK(holds(read("out.svg"), ">sdf_march<"));
  const auto rows = nlohmann::json::parse(read("out.json"))["workloads"];
  CHECK(rows.size() == 1);
  CHECK(rows["sdf_march"].contains("peer_gradient_ms"));
}

TEST_CASE_FIXTURE(Workspace, "the benchmark times nothing whose gradient is one percent off") {
  write("skewed", R"(#!/bin/sh
[ "$1" != -v ] || exec echo 1.0
sed 's/rayAt(id.x), 1.0)/rayAt(id.x), 1.01)/' "$1" >skewed.slang
shift
exec ombrec skewed.slang "$@"
)");
  const Outcome outcome = run("chmod +x skewed && bench --peer ./skewed workloads/sdf");
  CHECK(outcome.status == 1);
  CHECK(holds(outcome.err, "in 'result', ombrec's gradient differs from skewed's gradient by 0.0099 in norm"));
  CHECK(holds(outcome.out, "failed"));
}

TEST_CASE_FIXTURE(Workspace, "the benchmark refuses what it cannot do before it measures") {
  CHECK(run("bench held_out").err == "error: the section 'held_out' needs --peer SLANGC\n");
  CHECK(run("bench nonesuch").err == "error: no section or row has such a name\n");
  write("page.md", kPage);
  CHECK(run("bench scaling --page page.md").err ==
        "error: the page needs `<!-- scaling -->` and then `<!-- /scaling -->`\n");
  CHECK(read("page.md") == kPage);
}

TEST_CASE_FIXTURE(Workspace, "every entry point of every workload compiles to a valid module") {
  std::filesystem::copy(OMBRE_ROOT "/shaders/bench", path(), std::filesystem::copy_options::recursive);
  const Outcome outcome =
      run("for file in $(grep -rl numthreads .); do ombrec $file -validate-ir -Wno-binding-overlap -o out.spv || exit; "
          "done");
  CHECK(outcome.status == 0);
  CHECK(outcome.err.empty());
}
