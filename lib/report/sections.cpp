#include "report/sections.hpp"

#include <cmath>

#include "core/names.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "output/blocks.hpp"
#include "output/comparison_text.hpp"
#include "output/reader.hpp"
#include "report/html.hpp"
#include "report/pictures.hpp"
#include "report/plots.hpp"
#include "text/figures.hpp"

namespace scatter::report {
namespace {

std::string facts_html(hid_t group, const Tally& all, i64 cells) {
  const auto real = [&](const char* name) {
    return hdf5::has_attribute(group, name) ? hdf5::read_number(group, name).as<double>() : std::nan("");
  };
  const auto counts = [&](const char* name) {
    std::vector<std::string> texts;
    if (!hdf5::has_attribute(group, name)) return std::string();
    for (const i64 count : hdf5::read_vector<i64>(group, name)) texts.push_back(grouped(count));
    return joined(texts, " and ");
  };
  const auto number = [](const char* name, double value) {
    return std::isnan(value) ? "" : fact(name, typeset(figure(value)));
  };
  const double dropped = real("rows_dropped");
  std::string html = fact("rows", counts("rows"));
  html += fact("dropped",
               counts("rows_dropped") + (dropped > 0 ? typeset(" (" + percentage(dropped, real("rows")) + ")") : ""));
  if (real("rows_outside") > 0)
    html += fact("below", counts("below")) + fact("above", counts("above")) + fact("NaN", counts("nan"));
  if (hdf5::has_attribute(group, "weight_lost"))
    html += fact("weight lost", typeset(lost_weight_text(real("weight_lost"), real("weight_kept"))));
  if (all.count > 0)
    html += number("total", real("total")) + number("least", all.least) + number("greatest", all.greatest);
  if (const i64 missing = cells - static_cast<i64>(all.count); missing > 0)
    html += fact("cells not finite", grouped(missing));
  return "<dl>" + html + fact("digest", text_of(group, "digest")) + "</dl>\n";
}

}  // namespace

Job job_in(hid_t file) { return parse_job(hdf5::read_string(file, "job"), hdf5::file_name(file), "/"); }

std::string text_of(hid_t object, const std::string& attribute) {
  return joined(attribute_texts(object, attribute), ", ");
}

std::string result_html(hid_t file, const ResultSpec& spec) {
  const hdf5::Handle group = hdf5::open(file, "results/" + spec.name);
  const hdf5::Handle values = hdf5::open(group, "values");
  const hdf5::Shape shape = hdf5::shape_of(values);
  const std::optional<Type> type = hdf5::lossless_type(hdf5::Handle(H5Dget_type(values)));
  std::vector<std::string> traits{
      kind_name(spec),      text_of(group, "op"),       text_of(group, "shape"),
      joined(shape, " × "), type ? name_of(*type) : "", "strategy " + text_of(group, "strategy")};
  std::erase(traits, "");
  const Pictures pictures = draw_result(group, spec);
  return remark(joined(traits, " · ")) +
         figure_html(pictures.svg, pictures.caption, pictures.in_threes ? "in-threes" : "") +
         facts_html(group, pictures.all_cells, cells_of(shape));
}

std::string comparison_html(const Comparison& comparison, const Workload& workload) {
  std::string html = element("h3", "Strategies") + element("p", verdict(comparison));
  if (comparison.contention) html += element("p", typeset(contention_text(*comparison.contention)));
  if (comparison.ranked().empty()) return html + table_html(speed_table(comparison));
  return html + figure_html(comparison_chart(comparison), "") + table_html(speed_table(comparison)) +
         remark(std::string(kMethod) +
                " “vs sort” is how many times faster a strategy is than sort. Memory is the most that it held beside "
                "the result.") +
         table_html(agreement_table(comparison, workload)) +
         remark(
             "Two results differ if any bit does. The first run counts in each column, so one result means that "
             "running again, other thread counts or another order of the rows changed nothing. " +
             error_note(workload)) +
         table_html(variant_table(comparison), 2);
}

}  // namespace scatter::report
