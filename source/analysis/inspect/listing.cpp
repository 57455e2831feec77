#include "analysis/inspect/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/inspect/rows.h"
#include "base/caret.h"

namespace ombre::inspect {
namespace {

constexpr size_t kWidestSource = 72;  // A longer line has its rows below it.
constexpr size_t kIterationsNamed = 4;
constexpr std::array<std::string_view, 3> kTitles{"value", "tangent", "adjoint"};

std::string padded(std::string text, size_t width) { return text.append(width - std::min(width, widthOf(text)), ' '); }

/// Numbers, lined up at their points.
class NumberColumn {
 public:
  void fit(std::string_view number) {
    whole_ = std::max(whole_, wholePart(number));
    rest_ = std::max(rest_, number.size() - wholePart(number));
  }
  bool isEmpty() const { return whole_ == 0; }
  std::string place(const std::string& number, std::string_view title) const {
    return padded(std::string(whole_ - wholePart(number), ' ') + number, std::max(whole_ + rest_, title.size()));
  }
  std::string placeTitle(std::string_view title) const { return padded(std::string(title), whole_ + rest_); }

 private:
  static size_t wholePart(std::string_view number) {
    return number == "true" || number == "false" ? 1 : std::min(number.find_first_of(".e"), number.size());
  }

  size_t whole_ = 0;
  size_t rest_ = 0;
};

std::string stopText(const Stop& stop) {
  std::string text = fmt::format(
      "a {} of {}{} {} {}", stop.isTangent ? "tangent" : "gradient", stop.iterations.size() > 1 ? "up to " : "",
      toText(stop.largest),
      stop.argument ? fmt::format("does not reach argument {} of", *stop.argument + 1) : "stops at", stop.cause);
  for (size_t i = 0; i < std::min(stop.iterations.size(), kIterationsNamed); ++i)
    text += (i == 0 ? ", in " : " ") + labelOf(stop.iterations[i]);
  if (stop.iterations.size() > kIterationsNamed)
    text += fmt::format(" and {} more", stop.iterations.size() - kIterationsNamed);
  return text;
}

class CallListing {
 public:
  CallListing(const Call& call, const ListingOptions& options) : call_(call), options_(options) {
    for (size_t i = 0; i < call.lines.size(); ++i)
      lineAt({call.begin.file, call.begin.line + static_cast<uint32_t>(i), 0, call.lines[i]});
    for (const Series& series : call.series)
      std::ranges::move(rowsOf(series, options.fold), std::back_inserter(lineAt(series.at).rows));
    for (const Stop& stop : call.stops) lineAt(stop.at).stops.push_back(&stop);
    measure();
  }

  std::string write(const std::string& heading) {
    text_ = heading + "\n";
    std::string titles = padded({}, iterationWidth_ + nameWidth_);
    for (size_t i = 0; i < columns_.size(); ++i)
      if (!columns_.at(i).isEmpty()) titles += columns_.at(i).placeTitle(kTitles.at(i)) + "  ";
    if (!call_.series.empty()) add("", "", titles);
    for (const auto& [key, line] : lines_)
      if (options_.everyLine || !line.rows.empty() || !line.stops.empty()) writeLine(key.second, line);
    return std::move(text_);
  }

 private:
  struct Line {
    std::string source;
    std::vector<Row> rows;
    std::vector<const Stop*> stops;
  };

  /// What a macro or an #include brought from elsewhere comes after the function's own lines.
  Line& lineAt(const Location& at) {
    if (at.file.empty()) return lines_.begin()->second;
    return lines_.try_emplace({at.file == call_.begin.file ? "" : at.file, at.line}, Line{printable(at.lineText)})
        .first->second;
  }

  void measure() {
    for (const auto& [key, line] : lines_) indent_ = std::min(indent_, line.source.find_first_not_of(' '));
    for (auto& [key, line] : lines_) {
      line.source.erase(0, indent_).erase(line.source.find_last_not_of(' ') + 1);
      numberWidth_ = std::max(numberWidth_, fmt::formatted_size("{}", key.second));
      if (!line.rows.empty() && widthOf(line.source) <= kWidestSource)
        sourceWidth_ = std::max(sourceWidth_, widthOf(line.source));
      for (const Row& row : line.rows) {
        if (!row.iteration.empty()) iterationWidth_ = std::max(iterationWidth_, row.iteration.size() + 1);
        nameWidth_ = std::max(nameWidth_, widthOf(row.name) + 2);
        for (size_t i = 0; i < columns_.size(); ++i) columns_.at(i).fit(row.numbers.at(i));
      }
    }
  }

  void add(const std::string& number, const std::string& source, const std::string& beside) {
    text_ += fmt::format("{:>{}} | {}   {}", number, numberWidth_, padded(source, sourceWidth_), beside);
    text_.erase(text_.find_last_not_of(' ') + 1) += '\n';
  }

  std::string rowText(const Row& row) const {
    std::string text = padded(row.iteration, iterationWidth_) + padded(row.name, nameWidth_);
    if (!row.remark.empty()) return text + row.remark;
    for (size_t i = 0; i < columns_.size(); ++i)
      if (!columns_.at(i).isEmpty()) text += columns_.at(i).place(row.numbers.at(i), kTitles.at(i)) + "  ";
    return text;
  }

  std::string pointingAt(const Stop& stop, std::string_view mark) const {
    const size_t column = caretColumn(stop.at.lineText, stop.at.byte);
    return std::string(column - std::min(column, indent_), ' ').append(mark);
  }

  void writeLine(uint32_t number, const Line& line) {
    std::span rows = line.rows;
    const bool fits = !rows.empty() && widthOf(line.source) <= sourceWidth_;
    add(std::to_string(number), line.source, fits ? rowText(rows[0]) : "");
    std::string lead = line.stops.empty() ? "" : pointingAt(*line.stops[0], "|");
    if (lead.size() > sourceWidth_) lead.clear();
    for (const Row& row : rows.subspan(fits ? 1 : 0)) add("", lead, rowText(row));
    for (const Stop* stop : line.stops) add("", pointingAt(*stop, "^ ") + stopText(*stop), "");
  }

  const Call& call_;
  const ListingOptions& options_;
  std::map<std::pair<std::string, uint32_t>, Line> lines_;
  size_t indent_ = std::string::npos;
  size_t numberWidth_ = 4;
  size_t sourceWidth_ = 0;
  size_t iterationWidth_ = 0;
  size_t nameWidth_ = 0;
  std::array<NumberColumn, 3> columns_;
  std::string text_;
};

std::string headingOf(const Inspection& inspection, const Call& call) {
  std::string text = fmt::format("{}{} ({}:{})", call.isRule ? "the custom rule " : "", call.function, call.begin.file,
                                 call.begin.line);
  if (!call.caller.empty())
    text += fmt::format(", {} line {} of {}", call.isRule ? "for" : "called at", call.calledAt.line, call.caller);
  if (&call == inspection.calls.data() && inspection.thread) text += ", in thread " + toText(*inspection.thread);
  return text;
}

}  // namespace

std::string listing(const Inspection& inspection, const ListingOptions& options) {
  std::vector<std::string> parts;
  for (const Call& call : inspection.calls)
    parts.push_back(CallListing(call, options).write(headingOf(inspection, call)));
  if (!parts.empty()) return fmt::format("{}", fmt::join(parts, "\n"));
  return fmt::format("Nothing to show of {}{}.\n", inspection.function,
                     inspection.thread ? " in thread " + toText(*inspection.thread) : "");
}

}  // namespace ombre::inspect
