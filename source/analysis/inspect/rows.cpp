#include "analysis/inspect/rows.h"

#include <fmt/format.h>

#include <algorithm>

namespace ombre::inspect {
namespace {

/// The readings of one time that a variable was set.
using Moment = std::span<const Reading>;

constexpr size_t kMomentsAtEachEnd = 2;
constexpr size_t kElementsAtEachEnd = 4;
constexpr size_t kLongestTuple = 4;

std::vector<Moment> momentsOf(Moment rest) {
  std::vector<Moment> moments;
  while (!rest.empty()) {
    const auto end = std::find_if(rest.begin() + 1, rest.end(), [&](const Reading& reading) {
      return reading.iterations != rest[0].iterations || reading.path == rest[0].path;
    });
    rest = rest.subspan(moments.emplace_back(rest.begin(), end).size());
  }
  return moments;
}

/// The first of them in which this number is a NaN or an infinity, if any.
const Moment* firstFaulty(const auto& begin, const auto& end, auto Reading::*number) {
  const auto found =
      std::find_if(begin, end, [&](Moment moment) { return std::ranges::any_of(moment, isFaulty, number); });
  return found == end ? nullptr : &*found;
}

/// Shows the items at each end, and those where each sweep first has a fault. `skip` gets the size of each gap.
void showFolded(std::span<const Moment> items, size_t ends, const auto& show, const auto& skip) {
  const std::array faulty{firstFaulty(items.begin(), items.end(), &Reading::value),
                          firstFaulty(items.begin(), items.end(), &Reading::tangent),
                          firstFaulty(items.rbegin(), items.rend(), &Reading::adjoint)};
  const auto stays = [&](size_t i) {
    return i < ends || items.size() - i <= ends || std::ranges::count(faulty, &items[i]) > 0;
  };
  for (size_t i = 0; i < items.size();) {
    size_t next = i;
    while (next < items.size() && !stays(next)) ++next;
    if (next - i < 2) {
      show(items[i++]);
    } else {
      skip(next - i);
      i = next;
    }
  }
}

/// The paths of the readings agree before `from`.
void addScalars(std::vector<Row>& rows, const std::string& name, Moment readings, size_t from, size_t ends) {
  const auto takeAgreeing = [&](size_t length) {
    const std::string_view prefix = std::string_view(readings[0].path).substr(0, length);
    const Moment taken(readings.begin(), std::ranges::find_if_not(
                                             readings, [&](const Reading& it) { return it.path.starts_with(prefix); }));
    readings = readings.subspan(taken.size());
    return taken;
  };
  const auto text = [](const std::optional<ir::Scalar>& scalar) { return scalar ? toText(*scalar) : ""; };
  while (!readings.empty()) {
    const Reading& first = readings[0];
    const size_t bracket = first.path.find('[', from);
    if (bracket == std::string::npos) {
      rows.push_back({{}, name + first.path, {text(first.value), text(first.tangent), text(first.adjoint)}});
      readings = readings.subspan(1);
      continue;
    }
    std::vector<Moment> elements;
    while (!readings.empty() && readings[0].path.starts_with(first.path.substr(0, bracket + 1)))
      elements.push_back(takeAgreeing(readings[0].path.find(']', bracket) + 1));
    showFolded(
        elements, ends, [&](Moment element) { addScalars(rows, name, element, bracket + 1, ends); },
        [&](size_t count) { rows.push_back({.name = "...", .remark = fmt::format("{} more", count)}); });
  }
}

/// A counter, a flag or a vector of them has no derivative, so all its values fit one row.
bool isTally(std::span<const Moment> moments) {
  const auto isPlain = [&](const Reading& reading) { return !ir::isFloat(reading.value.type); };
  const auto isComponent = [](const Reading& reading) { return reading.path.size() == 2; };
  const Moment first = moments[0];
  return (first.size() == 1 ? moments.size() > 1
                            : first.size() <= kLongestTuple && std::ranges::all_of(first, isComponent)) &&
         std::ranges::all_of(moments, [&](Moment moment) {
           return std::ranges::all_of(moment, isPlain) &&
                  std::ranges::equal(moment, first, {}, &Reading::path, &Reading::path);
         });
}

Row tallyRow(const std::string& name, std::span<const Moment> moments, size_t ends) {
  std::vector<std::string> values;
  const auto show = [&](Moment moment) {
    std::vector<std::string> scalars;
    for (const Reading& reading : moment) scalars.push_back(toText(reading.value));
    values.push_back(moment.size() == 1 ? scalars[0] : fmt::format("({})", fmt::join(scalars, ", ")));
  };
  showFolded(moments, ends, show, [&](size_t) { values.emplace_back("..."); });
  return {.name = moments[0].size() == 1 ? name + moments[0][0].path : name,
          .remark = fmt::format("{}", fmt::join(values, ", "))};
}

}  // namespace

std::string labelOf(const Iterations& iterations) {
  return iterations.empty() ? "" : fmt::format("#{}", fmt::join(iterations, "."));
}

std::vector<Row> rowsOf(const Series& series, bool fold) {
  const std::vector<Moment> moments = momentsOf(series.readings);
  const size_t ends = fold ? kMomentsAtEachEnd : SIZE_MAX;
  if (isTally(moments)) return {tallyRow(series.name, moments, ends)};

  std::vector<Row> rows;
  const auto show = [&](Moment moment) {
    const size_t first = rows.size();
    addScalars(rows, series.name, moment, 0, fold ? kElementsAtEachEnd : SIZE_MAX);
    rows[first].iteration = labelOf(moment[0].iterations);
  };
  showFolded(moments, ends, show,
             [&](size_t count) { rows.push_back({.iteration = "...", .remark = fmt::format("{} more", count)}); });
  return rows;
}

}  // namespace ombre::inspect
