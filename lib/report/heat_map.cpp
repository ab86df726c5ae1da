#include <fmt/core.h>
#include <yaml-cpp/binary.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

#include "report/canvas.hpp"
#include "report/plots.hpp"

namespace scatter::report {
namespace {

using Colour = std::array<unsigned char, 3>;
using Bytes = std::vector<unsigned char>;

// Lightness rises steadily along the first palette, and towards the middle of the second.
constexpr std::array<Colour, 9> kEmber{{{3, 3, 14},
                                        {30, 16, 72},
                                        {82, 20, 118},
                                        {132, 36, 122},
                                        {184, 56, 108},
                                        {228, 86, 78},
                                        {249, 140, 62},
                                        {252, 198, 98},
                                        {253, 250, 196}}};
constexpr std::array<Colour, 7> kBlueRed{
    {{14, 46, 102}, {44, 118, 184}, {152, 196, 224}, {232, 230, 226}, {243, 170, 134}, {198, 62, 54}, {104, 4, 32}}};
constexpr Colour kMissingColour{0xc4, 0xc8, 0xcf}, kEmptyColour{0xff, 0xff, 0xff};

/// Fewer shades than a byte could hold look the same and compress better.
constexpr int kShades = 128;

Colour colour_at(const Ruler& ruler, double fraction) {
  const bool diverging = ruler.low == -ruler.high;
  const std::span<const Colour> palette = diverging ? std::span<const Colour>(kBlueRed) : kEmber;
  // Zero is dark for negative data too.
  if (-ruler.low > ruler.high) fraction = 1 - fraction;
  const double place = std::round(fraction * kShades) / kShades * static_cast<double>(palette.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), palette.size() - 2);
  Colour colour{};
  for (std::size_t channel = 0; channel < colour.size(); ++channel) {
    const double mixed =
        std::lerp(palette[below][channel], palette[below + 1][channel], place - static_cast<double>(below));
    colour[channel] = static_cast<unsigned char>(std::lround(mixed));
  }
  return colour;
}

/// `pixels` are rows of `width`, from the top.
std::string image(const Box& box, const std::vector<Colour>& pixels, std::size_t width) {
  Bytes png;
  const auto append = [](void* context, void* data, int size) {
    auto& bytes = *static_cast<Bytes*>(context);
    bytes.insert(bytes.end(), static_cast<unsigned char*>(data), static_cast<unsigned char*>(data) + size);
  };
  stbi_write_png_to_func(append, &png, static_cast<int>(width), static_cast<int>(pixels.size() / width), 3,
                         pixels.data(), 0);
  return fmt::format(R"(<image x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" preserveAspectRatio="none" )"
                     R"(style="image-rendering:pixelated" href="data:image/png;base64,{}"/>)",
                     box.left, box.top, box.width, box.height, YAML::EncodeBase64(png.data(), png.size()));
}

/// The bin that each image pixel shows: one pixel for each if they look equally wide, else `length` pixels.
std::vector<std::size_t> bins_of_pixels(const PlotAxis& axis, double length) {
  const std::size_t bins = axis.edges.size() - 1;
  std::vector<double> places;
  bool even = true;
  for (const double edge : axis.edges) {
    const double expected = static_cast<double>(places.size()) / static_cast<double>(bins);
    even = std::abs(places.emplace_back(axis.ruler.fraction(edge)) - expected) * length < 1 && even;
  }
  std::vector<std::size_t> shown(even ? bins : static_cast<std::size_t>(length));
  for (std::size_t pixel = 0, bin = 0; pixel < shown.size(); ++pixel) {
    const double middle = (static_cast<double>(pixel) + 0.5) / static_cast<double>(shown.size());
    while (bin + 1 < bins && places[bin + 1] <= middle) ++bin;
    shown[pixel] = even ? pixel : bin;
  }
  return shown;
}

void draw_cells(Canvas& canvas, const Box& box, const Plot& plot, const Ruler& colours) {
  const auto columns = bins_of_pixels(plot.axes[0], box.width), rows = bins_of_pixels(plot.axes[1], box.height);
  std::vector<Colour> pixels;
  for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
    for (const std::size_t column : columns) {
      const double value = plot.values[column * (plot.axes[1].edges.size() - 1) + *row];
      if (!std::isfinite(value))
        pixels.push_back(kMissingColour);
      else
        pixels.push_back(plot.marks_empty && value == 0 ? kEmptyColour : colour_at(colours, colours.fraction(value)));
    }
  }
  canvas.add(image(box, pixels, columns.size()));
  canvas.outline(box);
}

void draw_colour_bar(Canvas& canvas, const Box& bar, const Ruler& colours, const std::string& title) {
  std::vector<Colour> pixels;
  for (int shade = kShades; shade >= 0; --shade)
    pixels.push_back(colour_at(colours, static_cast<double>(shade) / kShades));
  canvas.add(image(bar, pixels, 1));
  canvas.outline(bar);
  canvas.axis(bar, Side::right, colours, title);
}

}  // namespace

std::string heat_map(const Plot& plot, Ruler colours, double side) {
  // Two colours for two signs, unless one of them would hardly be used.
  if (const double zero = colours.fraction(0); zero > 0.1 && zero < 0.9) {
    colours.high = std::max(colours.high, -colours.low);
    colours.low = -colours.high;
  }
  const Ruler &across = plot.axes.at(0).ruler, &up = plot.axes.at(1).ruler;
  const double ratio = plot.to_scale ? std::clamp((up.high - up.low) / (across.high - across.low), 0.5, 1.6) : 0.85;
  const Box box{axis_width(up) + 4, 34, std::round(side / std::max(ratio, 1.0)),
                std::round(side * std::min(ratio, 1.0))};
  const Box bar{box.right() + 14, box.top, 14, box.height};

  Canvas canvas;
  draw_cells(canvas, box, plot, colours);
  canvas.axis(box, Side::bottom, across, plot.axes[0].title);
  canvas.axis(box, Side::left, up, plot.axes[1].title);
  draw_colour_bar(canvas, bar, colours, plot.quantity);
  canvas.heading(box, plot.title);
  return canvas.svg(bar.right() + axis_width(colours) + 4, box.bottom() + 52, plot.title);
}

}  // namespace scatter::report
