#include "analysis/oracle/oracle.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "ir/text.h"
#include "ir/verify.h"

namespace ombre::oracle {
namespace {

using doctest::Approx;
constexpr double kStep = 0x1p-14;

/// Runs `@f(x, thread)` on one input for each thread. The first input is shifted.
struct Run {
  Run(const std::string& functions, const std::vector<double>& inputs, Options options = {.differentiated = true}) {
    const ir::Module module = ir::parse(fmt::format(R"(
      struct $Pair differential $Pair {{ p: f32 -> 0, d: f32 -> 1 }}
      global parameter @data: structured_buffer<f32, rw>
      global shared @tile: [f32; 4]
      fn @main() {{
        %0: structured_buffer<f32, rw> = load @data
        %1: &storage [f32; 0] = contents %0
        %2: u32 = group_index
        %3: &storage f32 = access %1, %2
        %4: f32 = load %3
        %5: f32 = call @f %4, %2
        store %3, %5
      }}
      {}
      entry @main {} 1 1)",
                                                    functions, inputs.size()));
    ir::verify(module);
    State state;
    Memory data;
    for (const double input : inputs) data.cells.push_back(Cell::ofFloat(ir::kF32, input));
    data.cells[0].setShifts({0, kStep, -kStep, 2 * kStep, -2 * kStep});
    const MemoryId buffer = state.memories.add(data);
    state.globals.add(state.memories.add({{Address{buffer}.as(module.globals.begin()->type)}}));
    options.worlds = worldCount(1);
    outcome = dispatch(module, module.entryPoints[0], state, options);
    for (const Cell& cell : state.memories[buffer].cells) {
      values.push_back(cell.value.asFloat());
      slopes.push_back(slope(cell, 0).value / kStep);
    }
  }

  std::optional<Trouble::Kind> trouble() const {
    return outcome.trouble ? std::optional(outcome.trouble->kind) : std::nullopt;
  }

  Outcome outcome;
  std::vector<double> values;
  std::vector<double> slopes;
};

std::string f(const std::string& body) {
  return "fn @f(diff %x: f32, %thread: u32) -> diff f32 differentiable {\n" + body + "\n}\n";
}

constexpr const char* kCube = R"(
  fn @cube(diff %x: f32) -> diff f32 differentiable {
    %0: f32 = mul %x, %x
    %1: f32 = mul %0, %x
    return %1
  })";

}  // namespace

TEST_CASE("each thread leaves a loop on its own") {
  const Run run(f(R"(
    %y: &local f32 = var
    store %y, %x
    scope ^0 {
      loop {
        %0: f32 = load %y
        %1: bool = lt 10.0, %0
        if %1 {
          exit ^0
        }
        %2: f32 = mul %0, %x
        store %y, %2
        yield true
      }
    }
    %3: f32 = load %y
    return %3)"),
                {2, 3, 11});
  CHECK(run.values == std::vector<double>{16, 27, 11});
  CHECK(run.slopes[0] == Approx(4 * 8).epsilon(1e-10));
}

TEST_CASE("floats keep a double's precision") {
  CHECK(Run(f("%0: f32 = add %x, 1e8\n %1: f32 = sub %0, 1e8\n return %1"), {0.25}).values[0] == 0.25);
}

TEST_CASE("a shift stops only where the source says so, but for a custom rule's claim") {
  const std::string square = "%0: f32 = detach %x\n %1: f32 = mul %0, %x\n return %1";
  CHECK(Run(f(square), {3}).slopes[0] == Approx(3));
  const std::string caller = f("%0: f32 = call @g %x\n %1: f32 = add %0, %x\n return %1");
  CHECK(Run(caller + "fn @g(%x: f32) -> f32 constant {\n return %x\n}", {3}).slopes[0] == Approx(1));
  CHECK(Run(caller + "fn @g(%x: f32) -> f32 {\n return %x\n}", {3}).slopes[0] == Approx(2));
  CHECK(Run(caller + "fn @g(diff %x: f32) -> diff f32 backward @g {\n" + square + "\n}", {3}).slopes[0] == Approx(7));
}

TEST_CASE("kinks, undefined results and endless loops are recognised") {
  using Kind = Trouble::Kind;
  const std::string relu = f("%0: f32 = max %x, 0.0\n return %0");
  CHECK(Run(relu, {1e-5}).trouble() == Kind::Kink);
  CHECK(!Run(relu, {1e-2}).trouble());
  CHECK(Run(relu, {1}).outcome.decisions != Run(relu, {-1}).outcome.decisions);
  CHECK(Run(f("%0: f32 = floor %x\n return %0"), {2}).trouble() == Kind::Kink);
  CHECK(Run(f("%0: f32 = sqrt %x\n %1: f32 = min %0, 1.0\n return %1"), {-1}).trouble() == Kind::Domain);
  CHECK(Run(f("%0: f32 = extract zero:f32x2, 2\n return %0"), {1}).trouble() == Kind::Domain);
  CHECK(Run(f("loop {\n yield true\n}\n return %x"), {1}, {.maxSteps = 1000}).trouble() == Kind::TooManySteps);
}

TEST_CASE("noise moves only what a device would round") {
  const std::string square = f("%0: f32 = mul %x, %x\n return %0");
  CHECK(Run(square, {1.5}, {.noiseSeed = 1}).values[0] == 2.25);
  const double noisy = Run(square, {1.1}, {.noiseSeed = 1}).values[0];
  CHECK(noisy != 1.1 * 1.1);
  CHECK(noisy == Approx(1.21).epsilon(1e-6));
}

TEST_CASE("a wave operation sees the active lanes of one subgroup") {
  const Run run(f(R"(
    %0: bool = eq %thread, 1u
    if %0 {
      return 0.0
    }
    %1: f32 = wave_product %x
    %2: f32 = wave_prefix_sum %x
    %3: f32 = add %1, %2
    return %3)"),
                {2, 3, 5, 7, 11, 13}, {.subgroupSize = 4, .differentiated = true});
  CHECK(run.values == std::vector<double>{70, 0, 72, 77, 143, 154});
  CHECK(run.slopes[2] == Approx(36));
  CHECK(run.slopes[4] == 0);
}

TEST_CASE("groupshared memory needs its barrier") {
  const auto swap = [](const std::string& between) {
    return f("%0: &shared f32 = access @tile, %thread\n store %0, %x\n" + between +
             "\n %1: u32 = xor %thread, 1u\n %2: &shared f32 = access @tile, %1\n %3: f32 = load %2\n return %3");
  };
  const Run run(swap("barrier 5u"), {1, 2});
  CHECK(run.values == std::vector<double>{2, 1});
  CHECK(run.slopes[1] == Approx(1));
  CHECK(Run(swap(""), {1, 2}).trouble() == Trouble::Kind::Race);
  CHECK(Run(swap("barrier 5u"), {1, 2, 3}).trouble() == Trouble::Kind::UnsetShared);
}

TEST_CASE("a forward derivative can be differentiated") {
  // x * cube'(x) = 3 x^3
  const Run run(f(R"(
    %0: $Pair = construct %x, %x
    %1: $Pair = call_forward @cube %0
    %2: f32 = extract %1, 1
    return %2)") + kCube,
                {2});
  CHECK(run.values[0] == Approx(24).epsilon(1e-10));
  CHECK(run.slopes[0] == Approx(36).epsilon(1e-6));
}

TEST_CASE("a backward derivative can be differentiated, across lanes too") {
  const std::string gradient = f(R"(
    %pair: &local $Pair = var
    %0: $Pair = construct %x, 9.0
    store %pair, %0
    call_backward @g %pair, %x
    %1: &local f32 = access %pair, 1
    %2: f32 = load %1
    return %2)");
  // Thread 0 gets (x0 + x1) * x1, and thread 1 gets (x0 + x1) * x0.
  const Run run(
      gradient + "fn @g(diff %x: f32) -> diff f32 differentiable {\n %0: f32 = wave_product %x\n return %0\n}", {2, 3});
  CHECK(run.values[0] == Approx(15).epsilon(1e-10));
  CHECK(run.values[1] == Approx(10).epsilon(1e-10));
  CHECK(run.slopes[0] == Approx(3).epsilon(1e-6));
  CHECK(run.slopes[1] == Approx(7).epsilon(1e-6));
}

}  // namespace ombre::oracle
