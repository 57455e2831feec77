// Checks random programs against the float64 oracle, and shrinks each that fails to a small file.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <map>

#include "base/files.h"
#include "support/generate/random_program.h"
#include "worker.h"

namespace ombre::generate {
namespace {

constexpr uint64_t kProgressEvery = 100;

struct Batch {
  uint64_t first = 1;
  uint64_t count = 100;
  uint32_t samples = 6;
  uint32_t shrinksPerSymptom = 3;
  unsigned seconds = 120;
  std::string folder = "failures";
  bool show = false;
  DeviceOptions device;
};

Settings settingsFor(const RandomProgram& program, const Batch& batch) {
  return {program.threads, batch.samples, program.withValue, program.floatAtomics, program.asOnGpu, program.isCareless};
}

std::string fileFor(const RandomProgram& program, const Batch& batch) {
  const std::string text = render(program);
  return fmt::format("//! check {}\n{}", argumentsFor(text, settingsFor(program, batch)), text);
}

void shrinkAndSave(Worker& worker, RandomProgram program, const Ruling& ruling, const Batch& batch, uint64_t seed) {
  Settings settings = settingsFor(program, batch);
  const auto fails = [&](const RandomProgram& candidate) {
    return worker.judge(render(candidate), settings).symptom == ruling.symptom;
  };
  for (bool* mode : {&settings.forward, &settings.backward}) {
    *mode = false;
    *mode = (!settings.forward && !settings.backward) || !fails(program);
  }
  program = shrink(std::move(program), fails);
  const std::string path = fmt::format("{}/{}.slang", batch.folder, seed);
  std::filesystem::create_directories(batch.folder);
  writeFileWhole(path, fileFor(program, batch));
  fmt::print("  shrunk to {}: {}\n", path, worker.judge(render(program), settings).details);
}

int run(const Batch& batch) {
  Worker worker(batch.device, batch.seconds);
  std::map<Ruling::Kind, uint64_t> counts;
  std::map<std::string, uint32_t> symptoms;
  for (uint64_t done = 1; done <= batch.count; ++done) {
    const uint64_t seed = batch.first + done - 1;
    const RandomProgram program = generate(seed);
    const Ruling ruling = worker.judge(render(program), settingsFor(program, batch));
    ++counts[ruling.kind];
    if (ruling.kind == Ruling::Kind::NoSample) fmt::print("seed {}: {}", seed, ruling.details);
    if (ruling.kind == Ruling::Kind::Fault) {
      fmt::print("seed {}: {}\n", seed, ruling.symptom);
      if (symptoms[ruling.symptom]++ < batch.shrinksPerSymptom) shrinkAndSave(worker, program, ruling, batch, seed);
    }
    if (done % kProgressEvery == 0 || done == batch.count) {
      fmt::print(
          "{} programs from seed {}: {} right, {} with a lost derivative that was reported, {} with no usable sample, "
          "{} faulty\n",
          done, batch.first, counts[Ruling::Kind::Right], counts[Ruling::Kind::Reported],
          counts[Ruling::Kind::NoSample], counts[Ruling::Kind::Fault]);
    }
    std::fflush(stdout);
  }
  return symptoms.empty() && counts[Ruling::Kind::Right] > 0 ? 0 : 1;
}

}  // namespace
}  // namespace ombre::generate

int main(int argc, char** argv) try {
  ombre::generate::Batch batch;
  CLI::App app("Checks random differentiable programs against the float64 oracle, and shrinks those that fail.");
  app.option_defaults()->always_capture_default();
  app.add_option("--seed", batch.first, "The first program's seed; each has the next");
  app.add_option("--count", batch.count, "How many programs");
  app.add_option("--samples", batch.samples, "Inputs for each");
  app.add_option("--shrink", batch.shrinksPerSymptom, "How many failures with one symptom to shrink");
  app.add_option("--timeout", batch.seconds, "Seconds after which a program counts as a hang");
  app.add_option("--out", batch.folder, "Where the shrunk programs go");
  app.add_option("--device", batch.device.device, "A device's index, or part of its name");
  app.add_flag("--show", batch.show, "Print the first program, and check nothing");
  CLI11_PARSE(app, argc, argv);
  if (!batch.show) return run(batch);
  fmt::print("{}", fileFor(ombre::generate::generate(batch.first), batch));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 2;
}
