#include "analysis/inspect/inspect.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/inspect/collector.h"
#include "analysis/inspect/selection.h"
#include "analysis/inspect/subject.h"
#include "analysis/inspect/trail.h"
#include "analysis/watch/places.h"
#include "analysis/wrapper/project.h"

namespace ombre::inspect {
namespace {

class Inspector {
 public:
  Inspector(const Request& request, const Host& host) : request_(request), host_(host), subject_(request) {}

  Inspection run() {
    for (const std::string& name : request_.filter.functions)
      watch::requireFunction(subject_.module(), subject_.sources(), name);
    Inspection inspection{subject_.module()[subject_.function].name, subject_.isDispatch, subject_.derivative};
    // Watches change how code is optimised, so the kernel is first checked as it really runs.
    inspection.trail = findTrail({}, request_.thread);
    const watch::Thread thread =
        request_.thread.value_or(inspection.trail ? inspection.trail->thread : watch::Thread{});
    if (subject_.isDispatch) inspection.thread = request_.onlyTrail ? request_.thread : thread;
    if (!request_.onlyTrail) follow(thread, inspection);
    if (!inspection.trail && (request_.onlyTrail || showsFault(inspection)))
      inspection.trail = findTrail(watching(false), inspection.thread);
    return inspection;
  }

 private:
  using Rewrite = Callback<ir::Body(ir::Module&, const ir::Body&)>;

  struct Run {
    ir::Module module;  // With the frames and sites that the log speaks of.
    std::vector<uint32_t> log;
    Printed printed;
  };

  flatten::Watching watching(bool exhaustive) const {
    return {[this](const ir::Function& function) { return watch::isHandwritten(function, subject_.sources()); },
            exhaustive};
  }

  static bool showsFault(const Inspection& inspection) {
    for (const Call& call : inspection.calls)
      for (const Series& series : call.series)
        for (const Reading& it : series.readings)
          if (isFaulty(it.value) || isFaulty(it.tangent) || isFaulty(it.adjoint)) return true;
    return false;
  }

  std::optional<Trail> findTrail(const flatten::Watching& watched, const std::optional<watch::Thread>& thread) const {
    watch::FaultLog log;
    const Run run = launch(watched, watch::FaultLog::kWords, [&](ir::Module& module, const ir::Body& body) {
      return log.instrument(module, body, thread);
    });
    const std::optional<watch::Fault> fault = log.read(run.log);
    return fault ? std::optional(describe(*fault, run.module, subject_.sources())) : std::nullopt;
  }

  void follow(const watch::Thread& thread, Inspection& inspection) const {
    watch::WatchLog log;
    Run run = launch(watching(true), watch::WatchLog::kWords, [&](ir::Module& module, const ir::Body& body) {
      const Selection selection(module, subject_.function, request_.filter);
      return log.instrument(module, body, thread,
                            [&](const ir::Site& site, ir::Origin origin) { return selection.includes(site, origin); });
    });
    Selection(run.module, subject_.function, request_.filter).requireVariables();
    Collector collector(run.module, subject_.sources(), request_.filter.iterations);
    inspection.dropped = log.read(run.log, [&](const watch::Sighting& sighting) { collector.add(sighting); });
    inspection.calls = std::move(collector).finish();
    inspection.printed = std::move(run.printed);
  }

  Run launch(const flatten::Watching& watched, uint32_t logWords, Rewrite rewrite) const {
    Run run;
    CompileOptions options = request_.compile;
    options.features = host_.device.info().features;
    options.features.subgroupOperations = false;  // Or a thread would add up its neighbours' gradients.
    const auto rewriteAndKeep = [&](ir::Module& module, const ir::Body& body) {
      ir::Body rewritten = rewrite(module, body);
      run.module = module;
      return rewritten;
    };
    const Compilation compilation =
        driver::generate(subject_.module(), subject_.sources(), options, {watched, rewriteAndKeep});
    if (!compilation.ok()) throw wrapper::compileError(compilation.diagnostics);

    const Kernel kernel(host_.device, compilation);
    const Buffer log(host_.device, logWords * sizeof(uint32_t));
    Arguments arguments = host_.bind(kernel, subject_.assignments);
    arguments.set(watch::kLogName, log);
    for (const std::string& name : subject_.outputs)
      arguments.set(name, Buffer(host_.device, kernel.typeOf(name).stride));
    run.printed = Batch(host_.device).dispatch(arguments, groupsOf(arguments)).submit();
    run.log = log.read<uint32_t>();
    return run;
  }

  Grid groupsOf(const Arguments& arguments) const {
    if (!subject_.isDispatch) return {};
    const Grid groups = host_.groups(arguments);
    const std::array<uint32_t, 3> size = arguments.groupSize();
    const std::array threads{uint64_t{groups.x} * size[0], uint64_t{groups.y} * size[1], uint64_t{groups.z} * size[2]};
    if (const watch::Thread thread = request_.thread.value_or(watch::Thread{});
        !std::ranges::equal(thread, threads, std::less())) {
      throw Error(Error::Kind::Usage,
                  fmt::format("there is no thread {} in a dispatch of {}; give its size with --threads or --groups",
                              fmt::join(thread, ","), fmt::join(threads, " by ")));
    }
    return groups;
  }

  const Request& request_;
  const Host& host_;
  Subject subject_;
};

}  // namespace

Inspection inspect(const Request& request, const Host& host) { return Inspector(request, host).run(); }

}  // namespace ombre::inspect
