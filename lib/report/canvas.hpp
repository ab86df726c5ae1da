// An SVG picture with a framed plot in it. It carries its own styles, so it can be pasted elsewhere.
#pragma once

#include <string>

#include "report/html.hpp"
#include "report/ruler.hpp"

namespace scatter::report {

inline constexpr const char* kInk = "#1f2937";
inline constexpr const char* kAccent = "#1d63b5";
inline constexpr const char* kMissing = "#c4c8cf";
inline constexpr const char* kEmpty = "#eab862";

struct Box {
  double left, top, width, height;

  [[nodiscard]] double right() const { return left + width; }
  [[nodiscard]] double bottom() const { return top + height; }
  [[nodiscard]] double x(double fraction) const { return left + fraction * width; }
  [[nodiscard]] double y(double fraction) const { return bottom() - fraction * height; }
};

enum class Side : std::uint8_t { bottom, left, right };

/// About how many pixels a text takes.
double text_width(const std::string& text);

/// Cuts a text to `room` pixels, but leaves 16 letters. It keeps the end, which says most of a long path.
std::string fitted(const std::string& text, double room);

/// How far an upright axis's ticks and title reach from its box.
double axis_width(const Ruler& ruler);

class Canvas {
 public:
  void add(const std::string& element) { body_ += element; }
  /// `anchor` is start, middle or end.
  void text(double x, double y, const std::string& words, const char* anchor, const std::string& attributes = "");
  void fill(const Box& box, const char* colour);
  void outline(const Box& box);
  void line(double x1, double y1, double x2, double y2, const char* colour = kInk);
  /// Ticks and a title along one side of `box`.
  void axis(const Box& box, Side side, const Ruler& ruler, const std::string& title);
  /// Faint lines across `box` at the labelled ticks of that side.
  void grid(const Box& box, Side side, const Ruler& ruler);
  void heading(const Box& box, const std::string& title);

  [[nodiscard]] std::string svg(double width, double height, const std::string& title) const;

 private:
  std::string body_;
};

}  // namespace scatter::report
