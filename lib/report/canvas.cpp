#include "report/canvas.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace scatter::report {
namespace {

constexpr double kLetterWidth = 7.2;

bool starts_letter(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) != 0x80; }

}  // namespace

double text_width(const std::string& text) {
  return kLetterWidth * static_cast<double>(std::ranges::count_if(text, starts_letter));
}

std::string fitted(const std::string& text, double room) {
  const auto most = static_cast<std::size_t>(std::max(room / kLetterWidth, 16.0));
  if (text_width(text) <= kLetterWidth * static_cast<double>(most)) return text;
  return "…" + std::string(std::find_if(text.end() - static_cast<long>(most), text.end(), starts_letter), text.end());
}

double axis_width(const Ruler& ruler) {
  double widest = kLetterWidth;
  for (const Tick& tick : ruler.ticks()) widest = std::max(widest, text_width(tick.label));
  return 34 + widest;
}

void Canvas::text(double x, double y, const std::string& words, const char* anchor, const std::string& attributes) {
  add(fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" {}>{}</text>)", x, y, anchor, attributes,
                  escaped(words)));
}

void Canvas::fill(const Box& box, const char* colour) {
  add(fmt::format(R"(<path d="M{:.1f} {:.1f}H{:.1f}V{:.1f}H{:.1f}z" fill="{}"/>)", box.left, box.top, box.right(),
                  box.bottom(), box.left, colour));
}

void Canvas::outline(const Box& box) {
  add(fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="none" stroke="{}"/>)", box.left,
                  box.top, box.width, box.height, kInk));
}

void Canvas::line(double x1, double y1, double x2, double y2, const char* colour) {
  add(fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}"/>)", x1, y1, x2, y2, colour));
}

void Canvas::axis(const Box& box, Side side, const Ruler& ruler, const std::string& title) {
  const double outwards = side == Side::left ? -1 : 1;
  const double wall = side == Side::left ? box.left : box.right();
  for (const Tick& tick : ruler.ticks(side == Side::bottom ? static_cast<int>(box.width / kLetterWidth) : 0)) {
    const double length = tick.label.empty() ? 2.5 : 5;
    const double x = box.x(ruler.fraction(tick.value)), y = box.y(ruler.fraction(tick.value));
    if (side == Side::bottom) {
      line(x, box.bottom(), x, box.bottom() + length);
      if (!tick.label.empty()) text(x, box.bottom() + 20, tick.label, "middle");
    } else {
      line(wall, y, wall + outwards * length, y);
      if (!tick.label.empty()) text(wall + outwards * 8, y + 4.5, tick.label, side == Side::left ? "end" : "start");
    }
  }
  if (side == Side::bottom) return text(box.x(0.5), box.bottom() + 41, fitted(title, box.width), "middle");
  const double x = wall + outwards * (axis_width(ruler) - 12) + 4;
  text(0, 0, fitted(title, box.height + 40), "middle",
       fmt::format("transform=\"translate({:.1f} {:.1f}) rotate(-90)\"", x, box.y(0.5)));
}

void Canvas::grid(const Box& box, Side side, const Ruler& ruler) {
  constexpr const char* kFaint = "#e7e9ee";
  for (const Tick& tick : ruler.ticks()) {
    if (tick.label.empty()) continue;
    const double at = ruler.fraction(tick.value);
    if (side == Side::bottom) line(box.x(at), box.top, box.x(at), box.bottom(), kFaint);
    if (side != Side::bottom) line(box.left, box.y(at), box.right(), box.y(at), kFaint);
  }
}

void Canvas::heading(const Box& box, const std::string& title) {
  text(box.left, box.top - 12, fitted(title, box.width + 60), "start", R"(font-size="14" font-weight="600")");
}

std::string Canvas::svg(double width, double height, const std::string& title) const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" )"
      R"(role="img" aria-label="{2}" font-family="Helvetica,Arial,sans-serif" font-size="13" fill="{3}">{4}</svg>)"
      "\n",
      width, height, escaped(title), kInk, body_);
}

}  // namespace scatter::report
