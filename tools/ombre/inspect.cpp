#include "analysis/inspect/inspect.h"

#include <fmt/format.h>

#include "analysis/inspect/json.h"
#include "analysis/inspect/listing.h"
#include "analysis/inspect/trail.h"
#include "bindings.h"
#include "commands.h"

namespace ombre::cli {
namespace {

struct InspectOptions {
  inspect::Request request;
  std::vector<std::string> assignments;
  std::vector<uint32_t> thread;
  Extents extents;
  bool all = false;
  bool json = false;
  DeviceOptions device;
};

inspect::Inspection runInspection(InspectOptions options) {
  inspect::Request& request = options.request;
  if (options.thread.size() > 3) throw Error(Error::Kind::Usage, "a thread has at most three numbers: X,Y,Z");
  if (!options.thread.empty()) std::ranges::copy(options.thread, request.thread.emplace().begin());
  std::ranges::copy(options.assignments, std::back_inserter(request.arguments));
  request.forward = request.forward || !request.tangents.empty();
  request.dispatches =
      request.thread || !request.entry.empty() || !options.extents.groups.empty() || !options.extents.threads.empty();

  const Device device(options.device);
  const auto bind = [&](const Kernel& kernel, std::span<const std::string> assignments) {
    Bindings bindings(device, kernel);
    for (const std::string& assignment : assignments) bindings.assign(assignment);
    return bindings.arguments();
  };
  return inspect::inspect(
      request, {device, bind, [&](const Arguments& arguments) { return options.extents.groupsFor(arguments); }});
}

void showInspection(const inspect::Inspection& inspection, const InspectOptions& options) {
  const inspect::Request& request = options.request;
  showPrinted(inspection.printed);
  if (!request.onlyTrail) {
    fmt::print("{}{}{}", inspection.printed.text.empty() ? "" : "\n",
               inspect::listing(inspection, {!options.all, request.filter.variables.empty()}),
               inspection.trail ? "\n" : "");
  }
  if (inspection.trail) fmt::print("{}", inspect::toText(*inspection.trail, inspection.isDispatch));
  if (!inspection.trail && request.onlyTrail) fmt::print("No NaN and no infinity.\n");
  if (inspection.dropped > 0) {
    fmt::print(stderr,
               "warning: the last {} values and derivatives were dropped for want of room; ask for fewer with "
               "--function or --variable\n",
               inspection.dropped);
  }
}

int inspectAndShow(const InspectOptions& options) {
  const inspect::Inspection inspection = runInspection(options);
  options.json ? fmt::print("{}", inspect::toJson(inspection)) : showInspection(inspection, options);
  return options.request.onlyTrail && inspection.trail ? 1 : 0;
}

}  // namespace

Command addInspect(CLI::App& app) {
  const auto options = std::make_shared<InspectOptions>();
  inspect::Request& request = options->request;
  CLI::App& command = *app.add_subcommand("inspect", "Show a function's values and derivatives beside its source");
  addSourceOptions(command, request.source.path, request.compile);
  command.add_option("name", request.function, "A function, a method such as Layer.apply, or an entry point")
      ->required()
      ->type_name("");
  command.add_option("values", options->assignments, "As --at")->type_name("NAME=VALUE");
  addOption(command, "--at", request.arguments, "NAME=VALUE",
            "Arguments and shader parameters, as `ombre run` takes them")
      ->allow_extra_args();
  auto* adjoint = addOption(command, "--adjoint", request.adjoints, "NAME=VALUE",
                            "Of `result` or a written parameter; all are 1 if none is given");
  addOption(command, "--tangent", request.tangents, "NAME=VALUE", "Of a parameter, for forward mode")
      ->excludes(adjoint);
  command.add_flag("--forward", request.forward, "Forward mode; all tangents are 1 if none is given")
      ->excludes(adjoint);
  addOption(command, "-e,--entry", request.entry, "NAME",
            "Dispatch this entry point, and show its calls of the function");
  addDispatchOptions(command, options->extents);
  addOption(command, "--thread", options->thread, "X[,Y,Z]",
            "Follow this thread; by default the first with a NaN, or else 0")
      ->delimiter(',');
  addOption(command, "-f,--function", request.filter.functions, "NAME", "Show only these functions");
  addOption(command, "-v,--variable", request.filter.variables, "NAME", "Show only these variables")->delimiter(',');
  addOption(command, "-i,--iteration", request.filter.iterations, "N[.M]",
            "Show only this iteration of the outermost loops")
      ->delimiter('.');
  command.add_flag("-a,--all", options->all, "Do not fold long loops and arrays");
  command.add_flag("--first-nan", request.onlyTrail,
                   "Only trace the first NaN or infinity, and exit with 1 if there is one");
  command.add_flag("--json", options->json, "Write JSON");
  addPrintOption(command, options->device);
  addDeviceOptions(command, options->device);
  command.footer(
      "Examples:\n  ombre inspect brdf.slang shade --at normal=0,0,1 roughness=0.3\n"
      "  ombre inspect fit.slang main --threads 4096 --first-nan --at points=points.npy slopes=zeros:4096");
  return {&command, [options] { return inspectAndShow(*options); }, 2};
}

}  // namespace ombre::cli
