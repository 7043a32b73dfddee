#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "gpucheck/model/text.hpp"
#include "writers.hpp"

namespace gpucheck::render {
namespace {

constexpr std::size_t kMargin = 10;

// Spreads the decades from `low` to `high` over the cells from 0 to `last`.
struct LogAxis {
  double low = INFINITY;
  double high = -INFINITY;
  std::size_t last = 0;

  void include(double value) {
    low = std::min(low, std::log10(value));
    high = std::max(high, std::log10(value));
  }

  [[nodiscard]] double place(double value) const {
    return (std::log10(value) - low) / (high - low) * static_cast<double>(last);
  }
  [[nodiscard]] std::size_t cell(double value) const { return std::lround(place(value)); }
};

std::string mark_of(const Curve& curve, const Style& style) {
  constexpr std::array kMarks = {"#", "o", ".", "*"};
  return paint(kMarks.at(curve.series), curve.series % 2 == 0 ? Tone::good : Tone::caution, style);
}

using Canvas = std::vector<std::vector<const Curve*>>;

void draw(Canvas& canvas, const Curve& curve, const LogAxis& across, const LogAxis& up) {
  for (std::size_t i = 0; i < curve.points.size(); ++i) {
    const Curve::Point from = curve.points[i > 0 ? i - 1 : 0];
    const Curve::Point to = curve.points[i];
    const std::size_t first = across.cell(from.x);
    const std::size_t last = across.cell(to.x);
    for (std::size_t column = first; column <= last; ++column) {
      const double way =
          first == last ? 1
                        : static_cast<double>(column - first) / static_cast<double>(last - first);
      canvas[std::lround(std::lerp(up.place(from.y), up.place(to.y), way))][column] = &curve;
    }
  }
}

std::string bottom_axis(const LogAxis& across, const Axis& axis) {
  std::vector<const char*> line(across.last + 1, "─");
  std::string labels;
  for (auto power = static_cast<int>(std::ceil(across.low)); power <= across.high; ++power) {
    const std::size_t column = across.cell(std::pow(10, power));
    const std::string label = axis.label(std::pow(10, power));
    const std::size_t start = kMargin + column - display_width(label) / 2;
    line[column] = "┬";
    if (start > display_width(labels))
      labels += std::string(start - display_width(labels), ' ') + label;
  }
  return fmt::format("{:>{}}{}\n{}", "└", kMargin, fmt::join(line, ""),
                     labels.empty() ? "" : labels + '\n');
}

}  // namespace

std::string text_plot(const LineChart& chart, const Style& style) {
  if (!chart.x.is_logarithmic || !chart.y.is_logarithmic) return {};
  constexpr std::size_t kMaxRows = 18;
  LogAxis across{.last = std::max<std::size_t>(style.columns, 40) - kMargin - 5};
  LogAxis up;
  for (const Curve& curve : chart.curves) {
    for (const Curve::Point& point : curve.points) {
      across.include(point.x);
      up.include(point.y);
    }
  }
  if (!(across.low < across.high)) return {};
  up.low = std::floor(up.low);
  up.high = std::floor(up.high) + 1;
  const auto decades = static_cast<std::size_t>(up.high - up.low);
  const std::size_t rows_per_decade = std::clamp<std::size_t>(kMaxRows / decades, 1, 6);
  up.last = decades * rows_per_decade;

  Canvas canvas(up.last + 1, std::vector<const Curve*>(across.last + 1));
  std::string legend;
  for (const Curve& curve : chart.curves) {
    draw(canvas, curve, across, up);
    if (!curve.points.empty()) legend += fmt::format("   {} {}", mark_of(curve, style), curve.name);
  }
  std::string text = std::string(kMargin - 3, ' ') + legend + '\n';
  for (std::size_t row = canvas.size(); row-- > 0;) {
    const std::size_t decade = row / rows_per_decade;
    text += row % rows_per_decade == 0
                ? fmt::format("{:>{}} ┤",
                              chart.y.label(std::pow(10, up.low + static_cast<double>(decade))),
                              kMargin - 2)
                : fmt::format("{:>{}}", "│", kMargin);
    for (const Curve* curve : canvas[row]) text += curve != nullptr ? mark_of(*curve, style) : " ";
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text + bottom_axis(across, chart.x);
}

}  // namespace gpucheck::render
