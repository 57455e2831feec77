#include "middle/autodiff/ray_queries.h"

#include <algorithm>
#include <map>

#include "ir/effects.h"

namespace ombre::autodiff {

std::unordered_set<ir::Value> findRetracedSteps(const Activity& activity,
                                                const std::unordered_set<ir::Value>& pulledBack) {
  using ir::Value;
  const ir::Body& body = activity.body();
  const ir::Nesting& nesting = activity.nesting();
  const ir::BlockId root = activity.derivative().block;
  std::map<Value, std::vector<Value>> users;
  ir::forEachInst(body, root, [&](Value user) {
    const auto note = [&](ir::Values values) {
      for (const Value value : values)
        if (body.op(value) == ir::Op::RayQuery && nesting.contains(root, value)) users[value].push_back(user);
    };
    note(body.operands(user));
    for (const ir::BlockId block : body[user].blocks)
      if (block) note(body[block].yields);
  });

  const auto canRetrace = [&](Value query, Value step) {
    if (ir::queryOf(body, step) != query || nesting.isDeferred(step, root)) return false;
    Value region = step;
    while (nesting.blockOf(region) != nesting.blockOf(query)) region = nesting.ownerOf(nesting.blockOf(region));
    const auto isEarlier = [&](Value write) { return nesting.position(write) < nesting.begin(body[region].blocks[0]); };
    return region == step || !pulledBack.contains(region) ||
           std::ranges::all_of(activity.dependence().writesTo(query), isEarlier);
  };
  std::unordered_set<Value> steps;
  for (const auto& entry : users) {
    if (std::ranges::all_of(entry.second, [&](Value step) { return canRetrace(entry.first, step); }))
      steps.insert(entry.second.begin(), entry.second.end());
  }
  return steps;
}

}  // namespace ombre::autodiff
