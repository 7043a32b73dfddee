#include "../plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gpucheck/model/text.hpp"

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

std::string bottom_axis(const LogAxis& across, const AxisText& x_text) {
  std::vector<const char*> line(across.last + 1, "─");
  std::string labels;
  for (auto power = static_cast<int>(std::ceil(across.low)); power <= across.high; ++power) {
    const std::size_t column = across.cell(std::pow(10, power));
    const std::string label = x_text(std::pow(10, power));
    const std::size_t start = kMargin + column - length_of(label) / 2;
    line[column] = "┬";
    if (start > length_of(labels)) labels += std::string(start - length_of(labels), ' ') + label;
  }
  return fmt::format("{:>{}}{}\n{}", "└", kMargin, fmt::join(line, ""),
                     labels.empty() ? "" : labels + '\n');
}

}  // namespace

std::string log_log_plot(const std::vector<Curve>& curves, const AxisText& x_text,
                         const AxisText& y_text, const Style& style) {
  constexpr std::size_t kMaxRows = 18;
  LogAxis across{.last = std::max<std::size_t>(style.columns, 40) - kMargin - 5};
  LogAxis up;
  for (const Curve& curve : curves) {
    for (const Curve::Point& point : curve.points) {
      across.include(point.x);
      up.include(point.y);
    }
  }
  if (!(across.low < across.high)) return {};
  up.low = std::floor(up.low);
  up.high = std::floor(up.high) + 1;
  const auto decades = static_cast<std::size_t>(up.high - up.low);
  const std::size_t rows_a_decade = std::clamp<std::size_t>(kMaxRows / decades, 1, 6);
  up.last = decades * rows_a_decade;

  Canvas canvas(up.last + 1, std::vector<const Curve*>(across.last + 1));
  std::string legend;
  for (const Curve& curve : curves) {
    draw(canvas, curve, across, up);
    if (!curve.points.empty())
      legend += fmt::format("   {} {}", paint({&curve.mark, 1}, curve.tone, style), curve.name);
  }
  std::string text = std::string(kMargin - 3, ' ') + legend + '\n';
  for (std::size_t row = canvas.size(); row-- > 0;) {
    const std::size_t decade = row / rows_a_decade;
    text +=
        row % rows_a_decade == 0
            ? fmt::format("{:>{}} ┤", y_text(std::pow(10, up.low + static_cast<double>(decade))),
                          kMargin - 2)
            : fmt::format("{:>{}}", "│", kMargin);
    for (const Curve* curve : canvas[row])
      text += curve != nullptr ? paint({&curve->mark, 1}, curve->tone, style) : " ";
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text + bottom_axis(across, x_text);
}

}  // namespace gpucheck::render
