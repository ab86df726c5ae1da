#include "report/report.hpp"

#include <fmt/core.h>

#include "core/names.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "output/blocks.hpp"
#include "output/overwrite.hpp"
#include "output/reader.hpp"
#include "report/canvas.hpp"
#include "report/pictures.hpp"
#include "report/plots.hpp"
#include "report/style.hpp"

namespace scatter {
namespace {

using report::escaped;

constexpr std::size_t kMostInputsShown = 20;

std::string element(const char* tag, const std::string& text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escaped(text));
}

std::string fact(const std::string& name, const std::string& value) {
  return value.empty() ? "" : "<div>" + element("dt", name) + element("dd", value) + "</div>";
}

std::string text_of(hid_t object, const std::string& attribute) {
  return joined(attribute_texts(object, attribute), ", ");
}

/// Such as "16,777,216".
std::string grouped(i64 count) {
  std::string text = std::to_string(count);
  for (auto place = std::ssize(text) - 3; place > 0; place -= 3) text.insert(static_cast<std::size_t>(place), ",");
  return text;
}

std::string facts_html(hid_t group, const report::Tally& all, i64 cells) {
  const auto count = [&](const char* name) { return grouped(hdf5::read_number(group, name).as<i64>()); };
  std::string html = fact("rows", count("rows")) + fact("dropped", count("rows_dropped"));
  if (hdf5::read_number(group, "rows_outside").as<i64>() > 0) {
    html += fact("below", text_of(group, "below")) + fact("above", text_of(group, "above")) +
            fact("NaN", text_of(group, "nan"));
  }
  if (hdf5::has_attribute(group, "weight_lost")) {
    html += fact("weight lost", fmt::format("{:.6g}", hdf5::read_number(group, "weight_lost").as<double>()));
  }
  if (all.count > 0) {
    html += fact("least", fmt::format("{:.6g}", all.least)) + fact("greatest", fmt::format("{:.6g}", all.greatest));
  }
  if (const i64 missing = cells - static_cast<i64>(all.count); missing > 0)
    html += fact("cells not finite", grouped(missing));
  return "<dl>" + html + fact("digest", text_of(group, "digest")) + "</dl>\n";
}

std::string comparison_html(const Comparison& comparison, const std::string& note) {
  const auto table = comparison_table(comparison);
  std::string rows;
  for (const auto& cells : table) {
    const char* tag = rows.empty() ? "th" : "td";
    rows += "<tr>";
    if (cells.size() < table[0].size()) {
      rows +=
          element(tag, cells[0]) + fmt::format(R"(<td colspan="{}">{}</td>)", table[0].size() - 1, escaped(cells[1]));
    } else {
      for (const std::string& cell : cells) rows += element(tag, cell);
    }
    rows += "</tr>\n";
  }
  std::string variants;
  for (const StrategyFigures& figures : comparison) {
    if (!figures.variant.empty()) variants += element("li", name_of(figures.strategy) + ": " + figures.variant);
  }
  return "<h3>Strategies</h3>" + element("p", comparison_verdict(comparison)) + "<figure><div>" +
         report::comparison_chart(comparison) + "</div></figure><div class=\"wide\"><table>" + rows + "</table></div>" +
         (note.empty() ? "" : "<p class=\"quiet\">" + escaped(note) + "</p>") +
         "<details><summary>What ran on this machine</summary><ul>" + variants + "</ul></details>\n";
}

std::string result_html(hid_t file, const ResultSpec& spec) {
  const hdf5::Handle group = hdf5::open(file, "results/" + spec.name);
  const hdf5::Handle values = hdf5::open(group, "values");
  const hdf5::Shape shape = hdf5::shape_of(values);
  std::vector<std::string> traits{kind_name(spec),
                                  text_of(group, "op"),
                                  text_of(group, "shape"),
                                  joined(shape, " × "),
                                  name_of(*hdf5::lossless_type(hdf5::Handle(H5Dget_type(values)))),
                                  "strategy " + text_of(group, "strategy")};
  std::erase(traits, "");

  const report::Pictures pictures = report::draw_result(group, spec);
  std::string html = "<section>" + element("h2", spec.name) + "<p class=\"quiet\">" + escaped(joined(traits, " · ")) +
                     (pictures.in_threes ? "</p>\n<figure class=\"in-threes\"><div>" : "</p>\n<figure><div>") +
                     pictures.svg + "</div>" + element("figcaption", pictures.caption) + "</figure>\n" +
                     facts_html(group, pictures.all_cells, cells_of(shape));
  if (hdf5::has_attribute(group, "comparison"))
    html += comparison_html(comparison_from_text(text_of(group, "comparison")), comparison_note(workload_of(spec)));
  return html + "</section>\n";
}

std::string job_html(hid_t file, const std::string& job) {
  std::vector<std::string> inputs = attribute_texts(file, "inputs");
  const std::size_t count = inputs.size();
  if (count > kMostInputsShown) {
    inputs.resize(kMostInputsShown);
    inputs.push_back(fmt::format("and {} more", count - kMostInputsShown));
  }
  std::string facts;
  for (const auto& [label, name] : {std::pair{"scatter-app", "scatter_version"},
                                    {"Kokkos", "kokkos_version"},
                                    {"HDF5", "hdf5_version"},
                                    {"compiler", "compiler"},
                                    {"back end", "back_end"},
                                    {"threads", "threads"},
                                    {"ranks", "ranks"}}) {
    facts += fact(label, text_of(file, name));
  }
  return "<section><h2>The job</h2>" + element("pre", job) + "<dl>" + facts + "</dl><details>" +
         element("summary", fmt::format("{} input file{}", count, count == 1 ? "" : "s")) +
         element("pre", joined(inputs, "\n")) + "</details></section>\n";
}

}  // namespace

std::string render_report(const std::filesystem::path& output_file) {
  const hdf5::Handle file = open_output(output_file);
  const std::string text = hdf5::read_string(file, "job");
  const Job job = parse_job(text, output_file.string(), "/");
  const std::string title = job.output.filename();

  std::string page = std::string(kReportStart) +
                     R"(<meta name="viewport" content="width=device-width,initial-scale=1">)" +
                     element("title", title) + "<style>" + report::kStyle + "</style></head><body>\n<header>" +
                     "<p class=\"quiet\">scatter-app report</p>" + element("h1", title) + "</header>\n";
  for (const ResultSpec& result : job.results) page += result_html(file, result);
  return page + job_html(file, text) + "</body></html>\n";
}

}  // namespace scatter
