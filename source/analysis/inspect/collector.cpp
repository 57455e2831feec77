#include "analysis/inspect/collector.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/inspect/stops.h"
#include "analysis/watch/places.h"

namespace ombre::inspect {
namespace {

std::string withIndices(std::string path, std::span<const uint32_t> indices) {
  for (const uint32_t index : indices) path.insert(path.find("[]") + 1, std::to_string(index));
  return path;
}

std::vector<std::string> linesOf(const ir::Function& function, const SourceMap& sources) {
  const Position first = sources.locate(function.loc), last = sources.locate(function.end);
  std::string_view text = std::string_view(first.file->text).substr(first.lineText.data() - first.file->text.data());
  std::vector<std::string> lines;
  for (uint32_t line = first.line; line == first.line || (last.file == first.file && line <= last.line); ++line) {
    lines.emplace_back(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(text.find('\n') + 1);
  }
  return lines;
}

/// A forward rule computes tangents as its values. Those have tangents only under a second derivative.
void dropIdleTangents(Call& call) {
  const auto moves = [](const Reading& reading) { return reading.tangent && reading.tangent->asFloat() != 0; };
  if (std::ranges::any_of(call.series,
                          [&](const Series& series) { return std::ranges::any_of(series.readings, moves); }))
    return;
  for (Series& series : call.series)
    for (Reading& reading : series.readings) reading.tangent.reset();
}

}  // namespace

void Collector::add(const watch::Sighting& sighting) {
  const ir::SiteId id = sighting.watched.site;
  const ir::Site& site = module_.sites[id];
  const auto indices = std::span(sighting.numbers).first(watch::indexCount(site));
  const auto iterations = std::span(sighting.numbers).subspan(indices.size());
  const auto [own, asked] = std::ranges::mismatch(iterations, wanted_);
  if (own != iterations.end() && asked != wanted_.end()) return;

  Seen*& seen = latest_[{id, sighting.numbers}];
  if (sighting.watched.what == ir::Watched::What::Value) {
    seen = &seen_.emplace_back(
        Seen{id,
             sighting.origin.loc,
             {withIndices(site.path, indices), {iterations.begin(), iterations.end()}, sighting.value}});
    const size_t node = nodeOf(watch::primalFrame(module_, sighting.origin.frame));
    nodes_[node].seen.push_back(seen);
  } else if (seen != nullptr) {
    // Of two nested derivatives the outer is shown. It was made last, and so were its frames.
    const bool isTangent = sighting.watched.what == ir::Watched::What::Tangent;
    ir::FrameId& frame = isTangent ? seen->tangentFrame : seen->adjointFrame;
    frame = std::max(frame, sighting.origin.frame);
    if (frame == sighting.origin.frame) (isTangent ? seen->reading.tangent : seen->reading.adjoint) = sighting.value;
  }
}

/// The library's frames count as their caller's, and the copies that unrolling made of a call count as one.
size_t Collector::nodeOf(ir::FrameId frame) {
  if (!frame) return 0;
  if (const auto known = nodeOfFrame_.find(frame); known != nodeOfFrame_.end()) return known->second;
  const ir::Frame& it = module_.frames[frame];
  const size_t parent = nodeOf(it.call.frame);
  if (!watch::isHandwritten(module_[it.function], sources_)) return nodeOfFrame_[frame] = parent;
  ir::Origin call = it.call;
  while (call.frame && !watch::isHandwritten(module_[module_.frames[call.frame].function], sources_))
    call = module_.frames[call.frame].call;
  const auto [found, isNew] = nodeOfCall_.try_emplace({parent, call.loc, it.function}, nodes_.size());
  if (isNew) {
    nodes_[parent].children.push_back(nodes_.size());
    nodes_.push_back({frame, parent, call.loc});
  }
  return nodeOfFrame_[frame] = found->second;
}

void Collector::addSeen(Call& call, const Node& node) const {
  std::map<SourceLoc, std::vector<Crossing>> crossings;
  std::map<std::pair<const char*, std::string_view>, size_t> places;  // By line and name, among the call's series.
  for (const Seen* seen : node.seen) {
    const ir::Site& site = module_.sites[seen->site];
    if (site.kind >= ir::Site::Kind::Operand) {
      crossings[seen->loc].push_back({&site, &seen->reading});
      continue;
    }
    const auto [place, isNew] =
        places.try_emplace({sources_.locate(seen->loc).lineText.data(), site.name}, call.series.size());
    if (isNew) call.series.push_back({site.name, locate(sources_, seen->loc)});
    call.series[place->second].readings.push_back(seen->reading);
  }
  for (const auto& [loc, here] : crossings)
    std::ranges::move(findStops(here, locate(sources_, loc)), std::back_inserter(call.stops));
}

void Collector::addCalls(const Node& node, std::vector<Call>& calls) const {
  if (!node.seen.empty() && node.frame) {
    const ir::Frame& frame = module_.frames[node.frame];
    const ir::Function& function = module_[frame.function];
    Call& call = calls.emplace_back(Call{function.name, frame.role == ir::Frame::Role::Rule});
    if (node.parent != 0) {
      call.caller = module_[module_.frames[nodes_[node.parent].frame].function].name;
      call.calledAt = locate(sources_, node.calledAt);
    }
    call.begin = locate(sources_, function.loc);
    call.lines = linesOf(function, sources_);
    addSeen(call, node);
    if (call.isRule) dropIdleTangents(call);
  }
  for (const size_t child : node.children) addCalls(nodes_[child], calls);
}

std::vector<Call> Collector::finish() && {
  std::vector<Call> calls;
  addCalls(nodes_[0], calls);
  return calls;
}

}  // namespace ombre::inspect
