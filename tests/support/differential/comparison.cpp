#include "support/differential/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>
#include <random>
#include <sstream>

#include "base/files.h"

namespace ombre::differential {
namespace {

constexpr size_t kWordsPerCheck = 2 * kScalarsPerCheck;
constexpr size_t kMemoryBytes = 16 << 10;
constexpr size_t kCandidatesPerStep = 24;

/// Any scalar that is read from these is finite and normal, and tells where it was read.
std::vector<uint8_t> memoryContents() {
  std::mt19937 random;
  std::vector<uint8_t> bytes(kMemoryBytes);
  for (uint8_t& each : bytes) each = static_cast<uint8_t>(0x10 + random() % 0x60);
  return bytes;
}

/// The first error of each check that has one. slangc names the file on the line after the message.
std::map<size_t, std::string> errorsByCheck(const std::string& messages) {
  std::map<size_t, std::string> errors;
  std::istringstream lines(messages);
  std::string error;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("error") || line.find(": error") != std::string::npos) error = line.substr(line.find("error"));
    if (line.starts_with("warning") || line.find(": warning") != std::string::npos) error.clear();
    const size_t name = line.find("check");
    size_t check = 0;
    if (error.empty() || name == std::string::npos || !(std::istringstream(line.substr(name + 5)) >> check)) continue;
    errors.emplace(check, error);
    error.clear();
  }
  return errors;
}

Verdict compare(std::span<const uint32_t> ours, std::span<const uint32_t> peers) {
  Verdict verdict;
  for (size_t at = 0; at < ours.size() && (ours[at] != 0 || peers[at] != 0); at += 2, ++verdict.scalars) {
    if (ours[at] == peers[at] && ours[at + 1] == peers[at + 1]) continue;
    return {Verdict::Kind::Differs, fmt::format("scalar {} is {:#x} with tag {}, and the peer's is {:#x} with tag {}",
                                                at / 2, ours[at + 1], ours[at], peers[at + 1], peers[at])};
  }
  return verdict;
}

}  // namespace

Comparison::Comparison(Device device, std::string compiler, std::string peer, std::filesystem::path folder)
    : device_(std::move(device)), compiler_(std::move(compiler)), peer_(std::move(peer)), folder_(std::move(folder)) {
  const Files empty = render({});
  interface_ = compile({{"main.slang", empty.main}}, {.readFile = [&](const std::string&) { return empty.library; }});
  if (!interface_.ok()) throw std::runtime_error(ombre::render(interface_.diagnostics));
  for (Descriptor& each : interface_.reflection.entryPoints[0].descriptors) each.used = true;
  std::filesystem::create_directories(folder_);
}

std::vector<uint32_t> Comparison::dispatch(std::string_view module, size_t checks) {
  Compilation compilation = interface_;
  compilation.spirv.resize(module.size() / sizeof(uint32_t));
  std::memcpy(compilation.spirv.data(), module.data(), compilation.spirv.size() * sizeof(uint32_t));
  std::vector<int32_t> counting(16);
  std::iota(counting.begin(), counting.end(), 0);
  const Buffer result(device_, checks * kWordsPerCheck * sizeof(uint32_t));
  const Buffer memory(device_, memoryContents());
  const Kernel kernel(device_, compilation);
  Arguments arguments(kernel);
  arguments.set("result", result).set("input", Buffer(device_, counting)).set("bytes", memory).set("block", memory);
  if (kernel.layout().pushConstants) arguments.set("pushed.memory", memory);
  Batch(device_).dispatch(arguments, {}).submit();
  return result.read<uint32_t>();
}

void Comparison::run(const std::string& compiler, std::span<const Check> checks, std::vector<size_t> positions,
                     std::vector<Outcome>& outcomes) {
  if (positions.empty()) return;
  std::vector<Check> chosen;
  for (const size_t each : positions) chosen.push_back(checks[each]);
  const Files files = render(chosen);
  writeFileWhole(folder_ / "main.slang", files.main);
  writeFileWhole(folder_ / "library.slang", files.library);
  const std::string command = fmt::format("{0} '{1}/main.slang' -target spirv -o '{1}/main.spv' >'{1}/messages' 2>&1",
                                          compiler, folder_.native());
  const bool compiles = std::system(command.c_str()) == 0;
  std::string messages = readFile(folder_ / "messages").value_or("");
  if (compiles) {
    try {
      const std::vector<uint32_t> words = dispatch(readFile(folder_ / "main.spv").value_or(""), positions.size());
      for (size_t i = 0; i < positions.size(); ++i)
        outcomes[positions[i]].words.assign(&words[i * kWordsPerCheck], &words[i * kWordsPerCheck] + kWordsPerCheck);
      return;
    } catch (const Error& error) {
      messages = error.what();
    }
  }

  std::map<size_t, std::string> errors = errorsByCheck(messages);
  if (errors.empty() && positions.size() == 1) errors[0] = "it fails: " + messages.substr(0, messages.find('\n'));
  if (errors.empty()) {
    // A crash, or a module that the driver rejects, names no check.
    const auto middle = positions.begin() + std::ssize(positions) / 2;
    run(compiler, checks, {positions.begin(), middle}, outcomes);
    return run(compiler, checks, {middle, positions.end()}, outcomes);
  }
  for (const auto& [check, error] : errors) outcomes[positions.at(check)].error = error;
  std::erase_if(positions, [&](size_t each) { return !outcomes[each].error.empty(); });
  run(compiler, checks, std::move(positions), outcomes);
}

std::vector<Verdict> Comparison::judge(std::span<const Check> checks) {
  std::vector<size_t> positions(checks.size());
  std::iota(positions.begin(), positions.end(), 0);
  std::vector<Outcome> peers(checks.size());
  run(peer_, checks, positions, peers);
  std::erase_if(positions, [&](size_t each) { return !peers[each].error.empty(); });
  std::vector<Outcome> ours(checks.size());
  run(compiler_, checks, positions, ours);

  std::vector<Verdict> verdicts;
  for (size_t i = 0; i < checks.size(); ++i) {
    if (!peers[i].error.empty()) {
      verdicts.push_back({Verdict::Kind::PeerRefuses, peers[i].error});
    } else if (!ours[i].error.empty()) {
      verdicts.push_back({Verdict::Kind::Refused, ours[i].error});
    } else {
      verdicts.push_back(compare(ours[i].words, peers[i].words));
    }
  }
  return verdicts;
}

Check Comparison::shrink(Check check, Verdict::Kind kind) {
  // The candidates of a step share a compilation, and the shortest come first.
  std::vector<Check> untried = simplifications(check);
  while (!untried.empty()) {
    std::ranges::stable_sort(untried, {}, [](const Check& each) { return textOf(each).size(); });
    const std::vector<Verdict> verdicts = judge(std::span(untried).first(std::min(untried.size(), kCandidatesPerStep)));
    const auto found = std::ranges::find(verdicts, kind, &Verdict::kind);
    if (found == verdicts.end()) {
      untried.erase(untried.begin(), untried.begin() + std::ssize(verdicts));
    } else {
      check = untried[found - verdicts.begin()];
      untried = simplifications(check);
    }
  }
  return check;
}

}  // namespace ombre::differential
