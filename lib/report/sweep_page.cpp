// The page on a sweep.
#include <fmt/core.h>

#include <algorithm>

#include "core/machine.hpp"
#include "core/names.hpp"
#include "core/runtime.hpp"
#include "output/comparison_text.hpp"
#include "output/digest.hpp"
#include "output/reader.hpp"
#include "report/html.hpp"
#include "report/plots.hpp"
#include "report/report.hpp"
#include "report/sections.hpp"

namespace scatter {
namespace {

using namespace report;

/// A group of pictures shows at most this many combinations of the keys that are not on its axes.
constexpr std::size_t kMostPanels = 4;

/// The cases that differ in some keys alone, in the sweep's order.
struct Panel {
  std::string title;
  std::vector<const Comparison*> comparisons;
};

/// Panels along variations [first, end), spread evenly through the combinations of the others.
std::vector<Panel> panels_of(const Sweep& sweep, const std::string& result, std::size_t first, std::size_t end) {
  std::size_t along = 1, stride = 1;
  for (std::size_t k = first; k < sweep.variations.size(); ++k)
    (k < end ? along : stride) *= sweep.variations[k].values.size();
  const std::size_t others = sweep.cases.size() / along, count = std::min(others, kMostPanels);
  std::vector<Panel> panels(count);
  for (std::size_t p = 0; p < count; ++p) {
    const std::size_t other = p * (others - 1) / std::max<std::size_t>(count - 1, 1);
    const std::size_t start = other / stride * stride * along + other % stride;
    std::vector<std::string> fixed;
    for (std::size_t k = 0; k < sweep.variations.size(); ++k) {
      if (k < first || k >= end) fixed.push_back(sweep.variations[k].key + " = " + sweep.cases[start].values[k]);
    }
    panels[p].title = joined(fixed, ", ");
    for (std::size_t step = 0; step < along; ++step)
      panels[p].comparisons.push_back(sweep.cases[start + step * stride].find(result));
  }
  return panels;
}

/// Sets point `at` of `points` on the strategy's curve, which it adds if need be.
void set_point(std::vector<Curve>& curves, Strategy strategy, std::size_t at, std::size_t points,
               const Timing& timing) {
  auto curve = std::ranges::lower_bound(curves, strategy, {}, &Curve::strategy);
  if (curve == curves.end() || curve->strategy != strategy)
    curve = curves.insert(curve, {strategy, std::vector<std::optional<Timing>>(points)});
  curve->timings.at(at) = timing;
}

std::string key_charts(const Sweep& sweep, const std::string& result, std::size_t key) {
  std::string charts;
  for (const Panel& panel : panels_of(sweep, result, key, key + 1)) {
    std::vector<Curve> curves;
    for (std::size_t at = 0; at < panel.comparisons.size(); ++at) {
      if (panel.comparisons[at] == nullptr) continue;
      for (const StrategyFigures& figures : panel.comparisons[at]->ranked())
        set_point(curves, figures.strategy, at, panel.comparisons.size(), figures.timing());
    }
    charts += curve_chart(panel.title, sweep.variations[key], curves);
  }
  return charts;
}

std::string thread_charts(const Sweep& sweep, const std::string& result) {
  std::string charts;
  for (const Panel& panel : panels_of(sweep, result, 0, 0)) {
    if (panel.comparisons[0] == nullptr) continue;
    std::vector<Curve> curves;
    Variation threads{"threads"};
    for (const StrategyFigures& figures : panel.comparisons[0]->ranked()) {
      threads.values.clear();
      for (const Timing& timing : figures.timings) {
        set_point(curves, figures.strategy, threads.values.size(), figures.timings.size(), timing);
        threads.values.push_back(std::to_string(timing.threads));
      }
    }
    if (threads.values.size() > 1) charts += curve_chart(panel.title, threads, curves);
  }
  return charts;
}

std::string winner_maps(const Sweep& sweep, const std::string& result) {
  const std::vector<Variation>& keys = sweep.variations;
  if (keys.empty()) return "";
  std::string maps;
  for (const Panel& panel : panels_of(sweep, result, 0, std::min<std::size_t>(keys.size(), 2)))
    maps += winner_map(panel.title, keys[0], keys.size() > 1 ? keys[1] : Variation{"", {""}}, panel.comparisons);
  return maps;
}

std::string result_html(const Sweep& sweep, const std::string& result) {
  const auto part = [](const std::string& heading, const std::string& pictures, const std::string& caption) {
    return pictures.empty() ? "" : element("h3", heading) + figure_html(pictures, caption);
  };
  const std::string where = timed_on(sweep, result),
                    legend = "A point is a median, and its bar goes from the shortest run to the longest.";
  std::string html = part("The fastest strategy", winner_maps(sweep, result),
                          "Timed " + where +
                              ". The figure is how many times as long the next strategy takes. In a grey "
                              "cell the times are too noisy to rank.");
  for (std::size_t key = 0; key < sweep.variations.size(); ++key) {
    if (sweep.variations[key].values.size() > 1)
      html += part("Time against " + sweep.variations[key].key, key_charts(sweep, result, key),
                   fmt::format("Timed {}. {}", where, legend));
  }
  return html + part("Time against threads", thread_charts(sweep, result), legend) + element("h3", "Every case") +
         table_html(sweep_table(sweep, result), sweep.variations.size());
}

std::string hash_of(const std::string& csv) {
  Digest digest(Type::uint32, {});
  digest.add(csv.data(), std::ssize(csv));
  return "<!-- sweep.csv " + digest.text() + " -->";
}

}  // namespace

std::string render_sweep(const Sweep& sweep, const std::string& csv) {
  const std::string machine = fact("CPU", cpu_name()) + fact("cores", std::to_string(core_count())) +
                              fact("GPU", gpu_name()) + fact("back end", back_end_name()) +
                              fact("Kokkos", kokkos_version());
  std::string body =
      section_html("What was compared", element("p", sweep.subject) + remark(kMethod) + "<dl>" + machine + "</dl>");
  for (const std::string& result : sweep.result_names()) body += section_html(result, result_html(sweep, result));
  if (!sweep.job.empty()) body += section_html("The job of the first case", element("pre", sweep.job));
  return page_html("sweep", "Which strategy, when", body + hash_of(csv));
}

bool page_vouches_for(const std::string& page, const std::string& csv) {
  return page.find(hash_of(csv)) != std::string::npos;
}

}  // namespace scatter
