#pragma once

#include <deque>
#include <map>

#include "analysis/inspect/inspection.h"
#include "analysis/watch/watch_log.h"

namespace ombre::inspect {

/// Sorts sightings by call and by line, and puts each derivative with its value.
class Collector {
 public:
  Collector(const ir::Module& module, const SourceMap& sources, Iterations wanted)
      : module_(module), sources_(sources), wanted_(std::move(wanted)), nodes_(1) {}

  void add(const watch::Sighting& sighting);
  std::vector<Call> finish() &&;

 private:
  struct Seen {
    ir::SiteId site;
    SourceLoc loc;
    Reading reading;
    ir::FrameId tangentFrame{0}, adjointFrame{0};
  };
  /// A Call in the making. The first stands for all that lies around the outermost ones.
  struct Node {
    ir::FrameId frame;
    size_t parent = 0;
    SourceLoc calledAt;
    std::vector<size_t> children;
    std::vector<const Seen*> seen;  // In the order that they happened.
  };

  size_t nodeOf(ir::FrameId frame);
  void addCalls(const Node& node, std::vector<Call>& calls) const;
  void addSeen(Call& call, const Node& node) const;

  const ir::Module& module_;
  const SourceMap& sources_;
  Iterations wanted_;
  std::deque<Seen> seen_;
  std::map<std::pair<ir::SiteId, std::vector<uint32_t>>, Seen*> latest_;
  std::vector<Node> nodes_;
  std::map<ir::FrameId, size_t> nodeOfFrame_;
  std::map<std::tuple<size_t, SourceLoc, ir::FunctionId>, size_t> nodeOfCall_;
};

}  // namespace ombre::inspect
