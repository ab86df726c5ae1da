// The pictures of a sweep.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/names.hpp"
#include "job/number_text.hpp"
#include "report/canvas.hpp"
#include "report/plots.hpp"
#include "text/figures.hpp"

namespace scatter::report {
namespace {

/// Colours that stay apart for readers who are colour-blind.
const char* colour_of(Strategy strategy) {
  constexpr std::array kColours{"#c8501a", "#b06aa0", "#a88400", "#0b8a66", "#6b7280"};
  return strategy == Strategy::exact ? kAccent : kColours.at(static_cast<std::size_t>(strategy) % kColours.size());
}

std::string label_of(const std::string& value) {
  const std::optional<Number> number = parse_number(value);
  if (!number) return value;
  const std::string brief = fmt::format("{:.3g}", number->as<double>());
  const bool is_round =
      std::abs(number->as<double>()) >= 1e6 && parse_number(brief).value_or(0).as<double>() == number->as<double>();
  return typeset(is_round ? brief : figure(*number));
}

/// From 0 to 1. Numbers lie on a linear or a logarithmic scale, and other values at even distances.
std::vector<double> places_of(const std::vector<std::string>& values) {
  std::vector<double> places;
  for (const std::string& value : values) {
    const std::optional<Number> number = parse_number(value);
    if (number && std::isfinite(number->as<double>())) places.push_back(number->as<double>());
  }
  if (places.size() < values.size()) {
    places.resize(values.size());
    for (std::size_t k = 0; k < places.size(); ++k) places[k] = static_cast<double>(k);
  }
  const auto [low, high] = std::ranges::minmax(places);
  const Ruler ruler{low, high, low > 0 && high >= 4 * low ? Ruler::Kind::log : Ruler::Kind::linear};
  for (double& place : places) place = 0.05 + 0.9 * ruler.fraction(place);
  return places;
}

Ruler milliseconds_ruler(const std::vector<Curve>& curves) {
  Ruler ruler{HUGE_VAL, 0, Ruler::Kind::log};
  for (const Curve& curve : curves) {
    for (const std::optional<Timing>& timing : curve.timings) {
      if (!timing) continue;
      ruler.low = std::min(ruler.low, 1e3 * timing->least / 1.3);
      ruler.high = std::max(ruler.high, 1e3 * timing->greatest * 1.3);
    }
  }
  return ruler;
}

void draw_curve(Canvas& canvas, const Box& box, const Ruler& up, const std::vector<double>& places,
                const std::vector<std::size_t>& order, const Curve& curve) {
  const char* colour = colour_of(curve.strategy);
  const auto y_of = [&](double seconds) { return box.y(up.fraction(1e3 * seconds)); };
  std::string path;
  char command = 'M';
  for (const std::size_t k : order) {
    const std::optional<Timing>& timing = curve.timings[k];
    if (timing) {
      const double x = box.x(places[k]), y = y_of(timing->median);
      path += fmt::format("{}{:.1f} {:.1f}", command, x, y);
      canvas.line(x, y_of(timing->least), x, y_of(timing->greatest), colour);
      canvas.add(fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.8" fill="{}"/>)", x, y, colour));
    }
    command = timing ? 'L' : 'M';
  }
  canvas.add(fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="{}"/>)", path, colour,
                         curve.strategy == Strategy::exact ? 2.6 : 1.5));
}

void draw_winner(Canvas& canvas, const Box& cell, const Comparison* comparison) {
  const std::vector<StrategyFigures> ranked =
      comparison != nullptr ? comparison->ranked() : std::vector<StrategyFigures>();
  const std::size_t leaders = count_leaders(ranked);
  std::string first = "no result", second;
  if (leaders > 0) first = name_of(ranked[0].strategy);
  if (leaders > 1) second = "or " + (leaders > 2 ? fmt::format("{} others", leaders - 1) : name_of(ranked[1].strategy));
  if (leaders == 1 && ranked.size() > 1)
    second = fmt::format("{:.1f}x", ranked[1].timing().median / ranked[0].timing().median);
  canvas.fill({cell.left + 1, cell.top + 1, cell.width - 2, cell.height - 2},
              leaders == 1 ? colour_of(ranked[0].strategy) : "#e7e9ee");
  const std::string ink = leaders == 1 ? R"(fill="#fff")" : "";
  canvas.text(cell.x(0.5), cell.y(0.5) + (second.empty() ? 4.5 : -3), first, "middle", ink);
  if (!second.empty()) canvas.text(cell.x(0.5), cell.y(0.5) + 13, second, "middle", ink);
}

}  // namespace

std::string curve_chart(const std::string& title, const Variation& across, const std::vector<Curve>& curves) {
  if (curves.empty()) return "";
  const Ruler up = milliseconds_ruler(curves);
  const Box box{axis_width(up) + 4, 34, 400, 250};
  const std::vector<double> places = places_of(across.values);
  std::vector<std::size_t> order(places.size());
  for (std::size_t k = 0; k < order.size(); ++k) order[k] = k;
  std::ranges::sort(order, {}, [&](std::size_t k) { return places[k]; });

  Canvas canvas;
  canvas.grid(box, Side::left, up);
  double free_from = 0;
  for (const std::size_t k : order) {
    const std::string label = fitted(label_of(across.values[k]), 0);
    const double x = box.x(places[k]), half = text_width(label) / 2;
    canvas.line(x, box.bottom(), x, box.bottom() + 5);
    if (x - half < free_from) continue;
    canvas.text(x, box.bottom() + 20, label, "middle");
    free_from = x + half + 4;
  }
  double y = box.top + 12;
  for (const Curve& curve : curves) {
    draw_curve(canvas, box, up, places, order, curve);
    canvas.fill({box.right() + 10, y - 6, 14, 3}, colour_of(curve.strategy));
    canvas.text(box.right() + 29, y, name_of(curve.strategy), "start");
    y += 20;
  }
  canvas.outline(box);
  canvas.text(box.x(0.5), box.bottom() + 41, fitted(across.key, box.width), "middle");
  canvas.axis(box, Side::left, up, "time (ms)");
  canvas.heading(box, title);
  return canvas.svg(box.right() + 108, box.bottom() + 52, "Time against " + across.key + ". " + title);
}

std::string winner_map(const std::string& title, const Variation& across, const Variation& up,
                       const std::vector<const Comparison*>& comparisons) {
  constexpr double kWidth = 128, kHeight = 44;
  double margin = 0;
  for (const std::string& value : up.values) margin = std::max(margin, text_width(fitted(label_of(value), 0)));
  const Box box{margin + 36, 34, kWidth * static_cast<double>(across.values.size()),
                kHeight * static_cast<double>(up.values.size())};
  Canvas canvas;
  for (std::size_t column = 0; column < across.values.size(); ++column) {
    for (std::size_t row = 0; row < up.values.size(); ++row) {
      const Box cell{box.left + kWidth * static_cast<double>(column),
                     box.bottom() - kHeight * static_cast<double>(row + 1), kWidth, kHeight};
      draw_winner(canvas, cell, comparisons.at(column * up.values.size() + row));
      if (row == 0) canvas.text(cell.x(0.5), box.bottom() + 18, fitted(label_of(across.values[column]), 0), "middle");
      if (column == 0) canvas.text(box.left - 8, cell.y(0.5) + 4.5, fitted(label_of(up.values[row]), 0), "end");
    }
  }
  canvas.text(box.x(0.5), box.bottom() + 39, fitted(across.key, box.width), "middle");
  canvas.text(0, 0, fitted(up.key, box.height + 40), "middle",
              fmt::format("transform=\"translate(16 {:.1f}) rotate(-90)\"", box.y(0.5)));
  canvas.heading(box, title);
  return canvas.svg(box.right() + 64, box.bottom() + 50, "The fastest strategy. " + title);
}

}  // namespace scatter::report
