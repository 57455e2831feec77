#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report.h"

namespace ombre::bench {
namespace {

constexpr double kMargin = 16;
constexpr double kNameWidth = 170;
constexpr double kPanelWidth = 230;
constexpr double kBarRoom = 150;
constexpr double kLine = 19;

/// A column of bars on a logarithmic scale, which start from a speed-up of one.
struct Panel {
  Column column;
  const char* color;
  double least = 1;
  double most = 2;

  double offsetOf(double value) const { return kBarRoom * std::log(value / least) / std::log(most / least); }
};

class Chart {
 public:
  void fit(const Section& section) {
    for (Panel& panel : panels_) {
      for (const Row& row : section.rows) {
        panel.least = std::fmin(panel.least, panel.column.valueIn(row));
        panel.most = std::fmax(panel.most, panel.column.valueIn(row));
      }
    }
  }

  void draw(const Section& section) {
    y_ += kLine / 2;
    startLine(section.name, true);
    for (const Panel& panel : panels_) write(leftOf(panel) + panel.offsetOf(1), panel.column.title, true);
    for (const Row& row : section.rows) {
      startLine(row.name, false);
      for (const Panel& panel : panels_) drawBar(panel, panel.column.valueIn(row), false);
    }
    startLine("geometric mean", true);
    for (const Panel& panel : panels_) drawBar(panel, geometricMean(panel.column, section.rows), true);
  }

  void startLine(const std::string& text, bool bold) {
    y_ += kLine;
    write(kMargin, text, bold);
  }

  std::string finish(const std::string& description) const {
    return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}"
     font-family="sans-serif" font-size="13" fill="#24292f">
<desc>{2}</desc>
<rect width="100%" height="100%" rx="6" fill="white"/>
{3}</svg>
)",
                       kNameWidth + kPanelWidth * panels_.size(), y_ + kMargin, escaped(description), shapes_);
  }

 private:
  static std::string escaped(const std::string& text) {
    std::string safe;
    for (const char c : text) safe += c == '<' || c == '&' ? fmt::format("&#{:d};", c) : std::string(1, c);
    return safe;
  }

  double leftOf(const Panel& panel) const { return kNameWidth + kPanelWidth * (&panel - panels_.data()); }

  void write(double x, const std::string& text, bool bold) {
    shapes_ +=
        fmt::format("<text x='{:.0f}' y='{}'{}>{}</text>\n", x, y_, bold ? " font-weight='bold'" : "", escaped(text));
  }

  void drawBar(const Panel& panel, double value, bool bold) {
    if (std::isnan(value)) return write(leftOf(panel) + panel.offsetOf(1), "failed", bold);
    const double left = leftOf(panel) + panel.offsetOf(std::min(value, 1.0));
    const double right = leftOf(panel) + panel.offsetOf(std::max(value, 1.0));
    shapes_ += fmt::format("<rect x='{:.1f}' y='{}' width='{:.1f}' height='13' fill='{}' opacity='{}'/>\n", left,
                           y_ - 11, right - left, value < 1 ? "#cf222e" : panel.color, bold ? 1 : 0.7);
    write(right + 5, rounded(value) + "x", bold);
  }

  std::array<Panel, 3> panels_{{{{"Gradient kernel", "peer_gradient_ms", "gradient_ms"}, "#6639ba"},
                                {{"Compile", "peer_compile_ms", "compile_ms"}, "#0969da"},
                                {{"Driver's first result", "peer_first_ms", "first_ms"}, "#1b7c83"}}};
  double y_ = kMargin / 2;
  std::string shapes_;
};

}  // namespace

std::string toSvg(const std::string& machine, const std::vector<Section>& sections) {
  Chart chart;
  chart.startLine("How many times as fast as slangc (logarithmic bars)", true);
  for (const Section& section : sections) chart.fit(section);
  for (const Section& section : sections) {
    if (section.besidePeer) chart.draw(section);
  }
  return chart.finish(machine);
}

}  // namespace ombre::bench
