#include <doctest/doctest.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "support/workspace.h"

namespace {

using nlohmann::json;

json inspected(const std::string& file, const std::string& arguments) {
  const ombre::test::Workspace workspace;
  std::filesystem::copy(OMBRE_ROOT "/tests/" + file, workspace.path() / "in.slang");
  const auto outcome = workspace.run("ombre inspect in.slang " + arguments + " --json --validate");
  CHECK(outcome.err == "");
  return json::parse(outcome.out);
}

void checkChain(const std::string& mode, const char* derivative, const std::map<std::string, double>& expected) {
  const json variables =
      inspected("cases/core/chain-of-named-values.slang", "chain --at x=0.5 " + mode)["calls"][0]["variables"];
  REQUIRE(variables.size() == expected.size());
  for (const json& variable : variables)
    CHECK(variable[derivative].get<double>() == doctest::Approx(expected.at(variable["name"])).epsilon(1e-5));
}

}  // namespace

TEST_CASE("each name in a chain has its own derivative") {
  const double x = 0.5, y = std::sin(x), z = std::cos(y);
  const double byZ = 1 - std::pow(std::tanh(z), 2), byY = -(byZ + 1) * std::sin(y), byX = byY * std::cos(x);
  checkChain("", "adjoint", {{"result", 1}, {"k", 1}, {"z", byZ}, {"y", byY}, {"x", byX}});
  checkChain("--forward", "tangent",
             {{"x", 1}, {"y", std::cos(x)}, {"z", -std::sin(y) * std::cos(x)}, {"k", byX}, {"result", byX}});
}

TEST_CASE("JSON folds nothing, and a checkpointed loop shows each iteration once") {
  constexpr int kSteps = 3000;
  const json variables =
      inspected("inspect/transcripts/loops.slang", "power -v p --at x=1.001 n=3000")["calls"][0]["variables"];
  REQUIRE(variables.size() == kSteps + 1);
  for (int step = 1; step <= kSteps; step += 111) {
    CHECK(variables[step]["iteration"] == json::array({step - 1}));
    CHECK(variables[step]["value"].get<double>() == doctest::Approx(std::pow(1.001F, step)).epsilon(1e-4));
    CHECK(variables[step]["adjoint"].get<double>() == doctest::Approx(std::pow(1.001F, kSteps - step)).epsilon(1e-4));
  }
}

TEST_CASE("JSON has the stops and the first NaN") {
  const json stop = inspected("inspect/transcripts/stops.slang", "hinge --at x=1.5")["calls"][0]["stops"][0];
  CHECK(stop == json::parse(R"({"cause": "max", "at": {"file": "in.slang", "line": 20, "column": 20},
                                "adjoint": 3, "iterations": [[2], [3]]})"));
  const json trail = inspected("inspect/transcripts/faults.slang", "angle --at c=1 --first-nan")["firstNonFinite"];
  CHECK(trail["sweep"] == "reverse");
  CHECK(trail["operands"] == json::array({0}));
  CHECK(trail["result"] == "inf");
  CHECK(trail["stack"][0]["role"] == "pullback");
  CHECK(trail["reaches"]["value"] == "-inf");
}
