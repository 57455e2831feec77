#include <fmt/format.h>

#include "commands.h"

namespace {

int runCommand(int argc, char** argv, int& statusOnError) {
  using namespace ombre::cli;
  CLI::App app("Runs differentiable Slang on Vulkan, and checks its gradients.", "ombre");
  app.set_version_flag("--version", OMBRE_VERSION);
  app.require_subcommand(0, 1);
  const Command commands[] = {addRun(app), addCheck(app), addInspect(app), addDemangle(app), addDevices(app)};
  const auto chosen = [&] { return std::ranges::find_if(commands, [](auto& each) { return each.app->parsed(); }); };
  try {
    // Otherwise slangc's spelling would be read as `-e ntry`.
    std::vector<const char*> words(argv, argv + argc);
    std::ranges::replace_if(
        words, [](std::string_view word) { return word == "-entry"; }, static_cast<const char*>("--entry"));
    app.parse(argc, words.data());
  } catch (const CLI::ParseError& error) {
    if (app.exit(error) == 0) return 0;
    return chosen() == std::end(commands) ? 1 : chosen()->statusOnError;
  }
  if (chosen() == std::end(commands)) {
    fmt::print(stderr, "{}", app.help());
    return 1;
  }
  statusOnError = chosen()->statusOnError;
  const int status = chosen()->run();
  if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "cannot write the output");
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  int statusOnError = 1;
  try {
    return runCommand(argc, argv, statusOnError);
  } catch (const std::bad_alloc&) {
    std::fputs("error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
  }
  return statusOnError;
}
