#include "rig.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <thread>

#include "base/files.h"

namespace ombre::bench {
namespace {

/// Short actions are the noisy ones, so a round repeats its turns for this long.
constexpr double kRoundMilliseconds = 200;
constexpr const char* kPatienceSeconds = "120";
constexpr size_t kQuotedBytes = 1000;

Device openWithoutCaches(const std::string& name) {
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  setenv("__GL_SHADER_DISK_CACHE", "0", 1);
  return Device({.device = name, .guards = false});
}

std::string makeScratchFolder() {
  std::string name = std::filesystem::temp_directory_path() / "ombre-bench-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  return name;
}

std::string processorName() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(": ") + 2);
  }
  return "an unnamed processor";
}

}  // namespace

Command compileCommand(const std::string& compiler, const std::string& source, const std::string& entry,
                       const std::string& module) {
  return {compiler, source, "-target", "spirv", "-entry", entry, "-o", module};
}

Rig::Rig(Options options)
    : options_(std::move(options)), device_(openWithoutCaches(options_.device)), folder_(makeScratchFolder()) {}

Rig::~Rig() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Rig::describe() const {
  std::string compilers = fmt::format("Ombre {} ({} build)", OMBRE_VERSION, OMBRE_BUILD_TYPE);
  if (!peer().empty()) {
    run({peer(), "-v"});
    compilers += fmt::format(" and {} {}", std::filesystem::path(peer()).filename().native(), printed());
  }
  return fmt::format("{} on {}, driver {}, with {} cores of {}.", compilers, device_.info().name, device_.info().driver,
                     std::thread::hardware_concurrency(), processorName());
}

std::string Rig::printed() const {
  std::string text = readFile(scratch("printed.txt")).value_or("").substr(0, kQuotedBytes);
  return text.erase(text.find_last_not_of('\n') + 1);
}

void Rig::run(const Command& command) const {
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  const std::string log = scratch("printed.txt");
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], &files, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  int status = 0;
  if (waitpid(child, &status, 0) < 0 || status != 0) {
    throw std::runtime_error(fmt::format("`{}` failed:\n{}", fmt::join(command, " "), printed()));
  }
}

// Linux counts a parent's memory in its child's peak, so GNU time, which is small, stands between the two.
double Rig::peakMegabytes(const Command& command) const {
  const std::string kilobytes = scratch("peak.txt");
  Command watched{"time", "--format=%M", "--output=" + kilobytes, "timeout", "--verbose", kPatienceSeconds};
  watched.insert(watched.end(), command.begin(), command.end());
  run(watched);
  return std::stod(readFile(kilobytes).value_or("")) / 1024;
}

std::vector<double> Rig::fastest(const std::vector<Action>& actions) const {
  std::vector<double> least(actions.size(), INFINITY);
  for (int round = 0; round < options_.rounds; ++round) {
    for (double spent = 0; spent < kRoundMilliseconds;) {
      for (size_t i = 0; i < actions.size(); ++i) {
        const double taken = millisecondsOf(actions[i]);
        least[i] = std::min(least[i], taken);
        spent += taken;
      }
    }
  }
  return least;
}

std::vector<double> Rig::fastest(const std::vector<Command>& commands) const {
  std::vector<Action> actions(commands.size());
  std::ranges::transform(commands, actions.begin(), [this](const Command& each) { return [&] { run(each); }; });
  return fastest(actions);
}

}  // namespace ombre::bench
