// The page on one output file.
#include "report/report.hpp"

#include <fmt/core.h>

#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "output/reader.hpp"
#include "report/html.hpp"
#include "report/sections.hpp"
#include "text/figures.hpp"

namespace scatter {
namespace {

using namespace report;

constexpr std::size_t kMostInputsShown = 20;

std::string job_html(hid_t file) {
  std::vector<std::string> inputs = attribute_texts(file, "inputs");
  const std::size_t count = inputs.size();
  if (count > kMostInputsShown) {
    inputs.resize(kMostInputsShown);
    inputs.push_back(fmt::format("and {} more", count - kMostInputsShown));
  }
  std::string facts;
  for (const auto& [label, name] : kMachineFacts) facts += fact(label, text_of(file, name));
  return element("pre", hdf5::read_string(file, "job")) + "<dl>" + facts + "</dl><details>" +
         element("summary", counted(static_cast<i64>(count), "input file")) + element("pre", joined(inputs, "\n")) +
         "</details>";
}

}  // namespace

std::string render_report(const std::filesystem::path& output_file, const std::string& title) {
  const hdf5::Handle file = open_output(output_file);
  std::string body;
  for (const ResultSpec& spec : job_in(file).results) {
    const std::optional<Comparison> comparison = read_comparison(hdf5::open(file, "results/" + spec.name));
    body += section_html(spec.name,
                         result_html(file, spec) + (comparison ? comparison_html(*comparison, workload_of(spec)) : ""));
  }
  return page_html("report", title, body + section_html("The job", job_html(file)));
}

}  // namespace scatter
