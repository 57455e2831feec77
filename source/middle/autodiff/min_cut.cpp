#include "middle/autodiff/min_cut.h"

#include <algorithm>

namespace ombre::autodiff {
namespace {

/// Dinic's maximum flow.
class Network {
 public:
  static constexpr uint32_t kSource = 0, kSink = 1;

  explicit Network(size_t nodes) : outgoing_(nodes) {}

  void connect(uint32_t from, uint32_t to, int64_t capacity) {
    outgoing_[from].push_back(edges_.size());
    edges_.push_back({to, capacity});
    outgoing_[to].push_back(edges_.size());
    edges_.push_back({from, 0});
  }

  void saturate() {
    while (layer()) {
      tried_.assign(outgoing_.size(), 0);
      while (push(kSource, Choice::kImpossible) != 0) {
      }
    }
  }

  bool isOnSourceSide(uint32_t node) const { return levels_[node] != 0; }

 private:
  struct Edge {
    uint32_t to;
    int64_t room;
  };

  bool layer() {
    levels_.assign(outgoing_.size(), 0);
    levels_[kSource] = 1;
    std::vector<uint32_t> queue{kSource};
    for (size_t next = 0; next < queue.size(); ++next) {
      for (const size_t index : outgoing_[queue[next]]) {
        const Edge& edge = edges_[index];
        if (edge.room == 0 || levels_[edge.to] != 0) continue;
        levels_[edge.to] = levels_[queue[next]] + 1;
        queue.push_back(edge.to);
      }
    }
    return levels_[kSink] != 0;
  }

  int64_t push(uint32_t node, int64_t most) {
    if (node == kSink) return most;
    for (size_t& at = tried_[node]; at < outgoing_[node].size(); ++at) {
      const size_t index = outgoing_[node][at];
      if (edges_[index].room == 0 || levels_[edges_[index].to] != levels_[node] + 1) continue;
      const int64_t pushed = push(edges_[index].to, std::min(most, edges_[index].room));
      if (pushed == 0) continue;
      edges_[index].room -= pushed;
      edges_[index ^ 1].room += pushed;
      return pushed;
    }
    return 0;
  }

  std::vector<Edge> edges_;
  std::vector<std::vector<size_t>> outgoing_;
  std::vector<uint32_t> levels_;
  std::vector<size_t> tried_;
};

}  // namespace

// Each value is two nodes. On the sink's side the first means that it is recomputed, and the second that it is at hand.
std::vector<uint32_t> cheapestToKeep(std::span<const Choice> choices) {
  const auto computed = [](uint32_t value) { return 2 * value + 2; };
  const auto available = [](uint32_t value) { return 2 * value + 3; };
  Network network(2 * choices.size() + 2);
  for (uint32_t i = 0; i < choices.size(); ++i) {
    network.connect(Network::kSource, computed(i), choices[i].recomputing);
    network.connect(computed(i), available(i), choices[i].keeping);
    if (choices[i].required) network.connect(available(i), Network::kSink, Choice::kImpossible);
    for (const uint32_t input : choices[i].inputs) network.connect(available(input), computed(i), Choice::kImpossible);
  }
  network.saturate();
  std::vector<uint32_t> kept;
  for (uint32_t i = 0; i < choices.size(); ++i)
    if (network.isOnSourceSide(computed(i)) && !network.isOnSourceSide(available(i))) kept.push_back(i);
  return kept;
}

}  // namespace ombre::autodiff
