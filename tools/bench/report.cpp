#include "report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/json.h"

namespace ombre::bench {
namespace {

using Cells = std::vector<std::string>;

std::string cellOf(const Column& column, double value) {
  if (std::isnan(value)) return "";
  if (!column.dividedBy.empty()) return rounded(value) + "x";
  return value < 1 ? fmt::format("{:.3f}", value) : rounded(value);
}

std::vector<Cells> linesOf(const Section& section, const std::vector<Column>& columns) {
  std::vector<Cells> lines;
  const auto addLine = [&](const std::string& first, const auto& cell) {
    std::ranges::transform(columns, std::back_inserter(lines.emplace_back(Cells{first})), cell);
  };
  addLine(section.rowTitle, &Column::title);
  for (const Row& row : section.rows) {
    addLine(row.name,
            [&](auto& column) { return row.failure.empty() ? cellOf(column, column.valueIn(row)) : "failed"; });
  }
  if (section.besidePeer) {
    addLine("**Geometric mean**", [&](const Column& column) {
      return column.dividedBy.empty() ? "" : "**" + cellOf(column, geometricMean(column, section.rows)) + "**";
    });
  }
  return lines;
}

/// Names go to the left, and figures to the right.
std::string aligned(std::vector<Cells> lines) {
  Cells rule;
  for (size_t i = 0; i < lines[0].size(); ++i) {
    size_t width = 0;
    for (const Cells& line : lines) width = std::max(width, line[i].size());
    for (Cells& line : lines) line[i].insert(i == 0 ? line[i].size() : 0, width - line[i].size(), ' ');
    rule.push_back(std::string(width - 1, '-') + (i == 0 ? '-' : ':'));
  }
  lines.insert(lines.begin() + 1, rule);
  std::string text;
  for (const Cells& line : lines) text += fmt::format("| {} |\n", fmt::join(line, " | "));
  return text;
}

}  // namespace

double Column::valueIn(const Row& row) const {
  if (!row.figures.contains(figure)) return NAN;
  return row.figures.at(figure) / (dividedBy.empty() ? 1 : row.figures.at(dividedBy));
}

std::string rounded(double value) {
  return fmt::format("{:.{}f}", value, int{value < 100} + int{value < 10} + int{value < 1});
}

double geometricMean(const Column& column, const std::vector<Row>& rows) {
  double logs = 0;
  double count = 0;
  for (const Row& row : rows) {
    const double value = column.valueIn(row);
    if (std::isnan(value)) continue;
    logs += std::log(value);
    ++count;
  }
  return std::exp(logs / count);
}

std::string toMarkdown(const Section& section) {
  std::vector<std::string> tables(section.tables.size());
  std::ranges::transform(section.tables, tables.begin(), [&](auto& table) { return aligned(linesOf(section, table)); });
  return fmt::format("{}", fmt::join(tables, "\n"));
}

std::string toJson(const std::string& machine, const std::vector<Section>& sections) {
  Json all{{"machine", machine}};
  for (const Section& section : sections) {
    for (const Row& row : section.rows) {
      Json& entry = all[section.name][row.name] = row.figures;
      if (!row.failure.empty()) entry["failure"] = row.failure;
    }
  }
  return jsonText(all);
}

void fillIn(std::string& page, const std::string& name, const std::string& text) {
  const std::string open = fmt::format("<!-- {} -->", name);
  const std::string close = fmt::format("<!-- /{} -->", name);
  const size_t start = page.find(open);
  const size_t end = page.find(close, start);
  if (end == std::string::npos) throw std::runtime_error(fmt::format("the page needs `{}` and then `{}`", open, close));
  page.replace(start, end - start, fmt::format("{}\n{}", open, text));
}

}  // namespace ombre::bench
