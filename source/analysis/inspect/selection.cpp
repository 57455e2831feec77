#include "analysis/inspect/selection.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/watch/places.h"
#include "base/suggest.h"

namespace ombre::inspect {
namespace {

bool isOfVariable(const ir::Site& site, const std::string& variable) {
  const std::string whole = site.name + site.path + ".";
  return site.kind < ir::Site::Kind::Operand &&
         (whole.starts_with(variable + ".") || whole.starts_with(variable + "["));
}

}  // namespace

bool Selection::standsForFunction(ir::FunctionId id) const {
  const ir::Function& function = module_[function_];
  return id == function_ || id == function.primalSubstitute || id == function.forwardRule ||
         id == function.backwardRule;
}

bool Selection::includes(const ir::Site& site, ir::Origin origin) const {
  const auto passes = [](const std::vector<std::string>& names, const auto& test) {
    return names.empty() || std::ranges::any_of(names, test);
  };
  const ir::Function& function = module_[module_.frames[origin.frame].function];
  if (!passes(filter_.functions, [&](const std::string& name) { return watch::answersTo(function, name); }))
    return false;
  if (!passes(filter_.variables, [&](const std::string& name) { return isOfVariable(site, name); })) return false;
  for (ir::FrameId frame = origin.frame; frame; frame = module_.frames[frame].call.frame)
    if (standsForFunction(module_.frames[frame].function)) return true;
  return false;
}

void Selection::requireVariables() const {
  for (const std::string& name : filter_.variables) {
    if (std::ranges::any_of(module_.sites, [&](const ir::Site& site) { return isOfVariable(site, name); })) continue;
    std::vector<std::string_view> names;
    for (const ir::Site& site : module_.sites)
      if (site.kind < ir::Site::Kind::Operand) names.push_back(site.name);
    throw Error(Error::Kind::Usage, fmt::format("this code sets no variable '{}'{}", name, didYouMean(name, names)));
  }
}

}  // namespace ombre::inspect
