#include <fmt/format.h>

#include <array>
#include <sstream>

#include "base/files.h"
#include "rig.h"
#include "runtime/arrays/npy.h"
#include "section.h"

namespace ombre::bench {
namespace {

constexpr std::array<size_t, 3> kCallSizes{1, 1'000, 1'000'000};
/// Of the first gradient, and then of a call at each size.
constexpr std::array kCallFigures{"first_ms", "one_ms", "thousand_ms", "million_ms"};
constexpr std::array kCallTitles{"First gradient", "1", "1,000", "1,000,000"};

using Times = std::array<double, kCallFigures.size()>;
using Contender = std::function<Times(const Rig&)>;

Command onTheDevice(const Rig& rig, Command command) {
  command.insert(command.begin(), {"env", "OMBRE_DEVICE=" + rig.device().info().name});
  return command;
}

/// Of a program that takes the sizes and times itself.
Times timesPrintedBy(const Rig& rig, Command command) {
  for (const size_t size : kCallSizes) command.push_back(std::to_string(size));
  rig.run(onTheDevice(rig, std::move(command)));
  const std::string printed = rig.printed();
  std::istringstream line(printed.substr(printed.rfind('\n') + 1));
  Times times{};
  for (double& time : times) line >> time;
  if (!line) throw std::runtime_error("these are no times: " + printed);
  return times;
}

Contender inPython(const char* name) {
  return [name](const Rig& rig) { return timesPrintedBy(rig, {rig.python(), OMBRE_PYTHON_BENCHMARK, name}); };
}

/// Each call is a process, which loads the shader again.
Contender wholeProcesses(Command (*commandFor)(const Rig&, size_t size)) {
  return [commandFor](const Rig& rig) {
    Times times{};
    for (size_t i = 0; i < kCallSizes.size(); ++i) {
      const Command command = onTheDevice(rig, commandFor(rig, kCallSizes[i]));
      times[i + 1] = millisecondsOf([&] { rig.run(command); });
    }
    times[0] = times[1];
    return times;
  };
}

Command ombreRunOn(const Rig& rig, size_t size) {
  Command command{kOmbre, "run", OMBRE_WORKLOADS "/interfaces/gradient.slang", fmt::format("--threads={}", size)};
  const auto file = [&](const std::string& name) { return name + "=" + rig.scratch(name + ".npy"); };
  for (const auto& [name, width] : {std::pair<std::string, size_t>{"albedos", 3}, {"roughnesses", 1}, {"seeds", 3}}) {
    arrays::Array halves = arrays::Array::zeros(ScalarType::Float32, {size * width});
    for (size_t i = 0; i < halves.count(); ++i) halves.set(i, 0.5);
    writeFileWhole(rig.scratch(name + ".npy"), arrays::encodeNpy(halves));
    command.push_back(file(name));
  }
  for (const char* name : {"colors", "albedoGradients", "roughnessGradients"})
    command.insert(command.end(), {fmt::format("{}=zeros:{}", name, size), "--save=" + file(name)});
  return command;
}

Command slangPyScriptOn(const Rig& rig, size_t size) {
  return {rig.python(), OMBRE_PYTHON_BENCHMARK, "--once", "slangpy-numpy", std::to_string(size)};
}

Row interfaceRow(const char* name, const Contender& own, const Contender& peer) {
  return {name, [own, peer](const Rig& rig) {
            Figures figures;
            const auto keepLeast = [&](const std::string& prefix, const Times& times) {
              for (size_t i = 0; i < times.size(); ++i) {
                double& least = figures.try_emplace(prefix + kCallFigures[i], times[i]).first->second;
                least = std::min(least, times[i]);
              }
            };
            for (int round = 0; round < rig.rounds(); ++round) {
              keepLeast("", own(rig));
              keepLeast("peer_", peer(rig));
            }
            return figures;
          }};
}

/// The script takes turns between the contenders itself, and prints the name and the time of each.
Row trainingRow(const char* title, const char* workload) {
  return {title, [workload](const Rig& rig) {
            const std::string rounds = fmt::format("--rounds={}", 2 * rig.rounds());
            rig.run(onTheDevice(rig, {rig.python(), OMBRE_TRAINING_BENCHMARK, workload, rounds}));
            const std::string printed = rig.printed();
            std::istringstream line(printed.substr(printed.rfind('\n') + 1));
            Figures figures;
            double time = 0;
            for (std::string name; line >> name >> time;) figures[name + "_ms"] = time;
            if (figures.empty()) throw std::runtime_error("these are no times: " + printed);
            return figures;
          }};
}

}  // namespace

Section trainingSection() {
  return {.name = "training",
          .rowTitle = "Step",
          .tables = {{{"Tape, ms", "tape_ms"},
                      {"Autograd, ms", "autograd_ms"},
                      {"PyTorch / tape", "torch_ms", "tape_ms"},
                      {"PyTorch / autograd", "torch_ms", "autograd_ms"},
                      {"Warp / tape", "warp_ms", "tape_ms"},
                      {"SlangPy / tape", "slangpy_ms", "tape_ms"}}},
          .rows = {trainingRow("Cloth", "cloth"), trainingRow("Field", "field"),
                   trainingRow("Field, with a loss on its slope", "slope")}};
}

Section interfaceSection() {
  const Contender inCpp = [](const Rig& rig) { return timesPrintedBy(rig, {OMBRE_BIN "/bench_from_cpp"}); };
  Section section{.name = "interfaces",
                  .rowTitle = "Interface",
                  .tables = {{}, {}},
                  .rows = {interfaceRow("C++", inCpp, inPython("slangpy-device")),
                           interfaceRow("ombre run", wholeProcesses(ombreRunOn), wholeProcesses(slangPyScriptOn)),
                           interfaceRow("Python, NumPy", inPython("numpy"), inPython("slangpy-numpy")),
                           interfaceRow("Python, PyTorch", inPython("torch"), inPython("slangpy-numpy")),
                           interfaceRow("Python, on the device", inPython("device"), inPython("slangpy-device"))}};
  for (size_t i = 0; i < kCallFigures.size(); ++i) {
    section.tables[0].push_back({fmt::format("{}, ms", kCallTitles[i]), kCallFigures[i]});
    section.tables[1].push_back(
        {fmt::format("{}: SlangPy / Ombre", kCallTitles[i]), fmt::format("peer_{}", kCallFigures[i]), kCallFigures[i]});
  }
  return section;
}

}  // namespace ombre::bench
