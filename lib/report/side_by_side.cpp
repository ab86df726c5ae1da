// The page on several output files: whose bits agree, and how long each took.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/names.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "output/comparison_text.hpp"
#include "output/digest.hpp"
#include "output/reader.hpp"
#include "report/html.hpp"
#include "report/report.hpp"
#include "report/sections.hpp"
#include "text/figures.hpp"

namespace scatter {
namespace {

using namespace report;
using Texts = std::vector<std::string>;

constexpr std::size_t kDigestShown = 12;
/// Results with further digests are listed but not drawn.
constexpr std::size_t kMostDrawn = 4;

struct Source {
  std::string name;
  hdf5::Handle file;
  Job job;
};

/// One file's result.
struct Entry {
  const Source* source;
  const ResultSpec* spec;
  std::string digest, rows;
  Comparison comparison;
  /// A hash of the edges and categories, which the digest leaves out.
  std::string bins;
};

std::string hash_of_bins(hid_t group) {
  constexpr i64 kBlockCells = i64{1} << 17;
  Digest digest(Type::int64, {});
  std::vector<i64> block(kBlockCells);
  for (const std::string& name : hdf5::children(group)) {
    if (!name.starts_with("edges_") && !name.starts_with("categories_")) continue;
    const hdf5::Handle dataset = hdf5::open(group, name), type(H5Dget_type(dataset));
    for (i64 first = 0, all = hdf5::shape_of(dataset).at(0); first < all; first += kBlockCells) {
      const i64 count = std::min(kBlockCells, all - first);
      hdf5::read_rows(dataset, hdf5::native(hdf5::lossless_type(type).value_or(Type::float64)), first, count,
                      block.data());
      digest.add(block.data(), 8 * count);
    }
  }
  return digest.text();
}

/// The result's part of its job. The strategy is left out, as it has a row of its own.
std::string definition_of(const Entry& entry) {
  Job job{.results = {*entry.spec}, .decode = entry.source->job.decode, .steps = entry.source->job.steps};
  job.results[0].settings.strategy = job.strategy;
  return to_yaml(job);
}

/// Empty digests are those of files that have none.
std::string agreement_of(Texts digests) {
  std::erase(digests, "");
  if (digests.size() < 2) return "-";
  const std::size_t distinct = std::set(digests.begin(), digests.end()).size();
  return distinct == 1 ? "same bits" : fmt::format("{} results in {} files", distinct, digests.size());
}

template <class Cell>
Texts row_of(const std::string& name, const std::vector<Entry>& entries, const Cell& cell) {
  Texts row{name};
  for (const Entry& entry : entries) row.push_back(cell(entry));
  return row;
}

void add_digests(TextTable& table, Texts row) {
  const std::string agreement = agreement_of({row.begin() + 1, row.end()});
  for (auto digest = row.begin() + 1; digest != row.end(); ++digest)
    *digest = digest->empty() ? "-" : digest->substr(0, kDigestShown);
  table.push_back(row);
  table.back().push_back(agreement);
}

std::string tables_html(const std::vector<Entry>& entries) {
  const auto names = [&](const char* corner) {
    return row_of(corner, entries, [](const Entry& entry) { return entry.source->name; });
  };
  TextTable digests{names("digest of")}, times{names("median time of")};
  digests[0].emplace_back("agreement");
  add_digests(digests, row_of("the stored result", entries, [](const Entry& entry) { return entry.digest; }));
  for (const Strategy strategy : all_choices<Strategy>()) {
    const auto of_figures = [&](const auto& text) {
      return row_of(name_of(strategy), entries, [&](const Entry& entry) {
        const auto found = std::ranges::find(entry.comparison.strategies, strategy, &StrategyFigures::strategy);
        return found != entry.comparison.strategies.end() && found->applies() ? text(*found) : std::string();
      });
    };
    Texts row = of_figures([](const StrategyFigures& figures) {
      const Timing& timing = figures.timing();
      return seconds_text(timing.median) + (timing.threads > 0 ? " on " + timing_name(timing) : "");
    });
    if (std::ranges::count(row, "") == std::ssize(entries)) continue;
    std::ranges::replace(row, "", "-");
    times.push_back(row);
    add_digests(digests, of_figures([](const StrategyFigures& figures) { return figures.digest; }));
  }
  const std::size_t plain = digests[0].size();
  if (times.size() == 1) {
    return table_html(digests, plain) +
           remark("A digest is a hash of all values. Files that scatter-app compare wrote would also show times here.");
  }
  const bool has_steps =
      std::ranges::any_of(entries, [](const Entry& entry) { return entry.source->job.steps == Steps::separate; });
  return table_html(digests, plain) +
         remark(std::string("A digest is a hash of all values. That of a strategy is from its first run.") +
                (has_steps ? " It joins the rows of all steps, so it differs from that of the stored result." : "")) +
         table_html(times, plain) + remark(kMethod);
}

std::string verdict_of(const std::vector<Entry>& entries) {
  if (entries.size() == 1) return "Only " + entries[0].source->name + " has this result.";
  const auto all_share = [&](const auto& property) {
    return std::ranges::all_of(entries, [&](const Entry& entry) { return property(entry) == property(entries[0]); });
  };
  if (all_share([](const Entry& entry) { return entry.digest; })) {
    if (!all_share([](const Entry& entry) { return entry.bins; }))
      return "The stored values are equal, but they belong to different bins.";
    return fmt::format("The stored result has the same bits in {} files{}.",
                       entries.size() == 2 ? "both" : "all " + std::to_string(entries.size()),
                       all_share([](const Entry& entry) { return entry.rows; })
                           ? ""
                           : ", although they read different numbers of rows");
  }
  const std::string differs = "The stored result differs between the files. ";
  if (!all_share(definition_of)) return differs + "Their jobs define it differently.";
  if (!all_share([](const Entry& entry) { return entry.rows; }))
    return differs + "They read different numbers of rows.";
  for (const Entry& entry : entries) {
    if (const Strategy strategy = entry.spec->settings.strategy; strategy != Strategy::exact)
      return differs + fmt::format("{} was made with the strategy {}, which is not exact.", entry.source->name,
                                   name_of(strategy));
  }
  return differs + "Their jobs define it alike, so see whether they read the same input.";
}

std::string pictures_html(const std::vector<Entry>& entries) {
  std::string html;
  std::set<std::string> drawn;
  for (const Entry& entry : entries) {
    if (drawn.size() == kMostDrawn || !drawn.insert(entry.digest + entry.bins).second) continue;
    Texts names;
    for (const Entry& other : entries) {
      if (other.digest == entry.digest && other.bins == entry.bins) names.push_back(other.source->name);
    }
    html += element("h3", "In " + joined(names, ", ")) + result_html(entry.source->file, *entry.spec);
  }
  return html;
}

std::string machines_html(const std::vector<Source>& sources) {
  TextTable table{{""}};
  for (const Source& source : sources) table[0].push_back(source.name);
  for (const auto& [label, attribute] : kMachineFacts) {
    Texts row{label};
    for (const Source& source : sources) row.push_back(text_of(source.file, attribute));
    if (std::ranges::count(row, "") == std::ssize(sources)) continue;
    std::ranges::replace(row, "", "-");
    table.push_back(row);
  }
  return table_html(table, table[0].size());
}

}  // namespace

std::string render_side_by_side(const std::vector<std::filesystem::path>& output_files) {
  std::vector<Source> sources;
  Texts results;
  for (const std::filesystem::path& path : output_files) {
    const hdf5::Handle file = open_output(path);
    sources.push_back({path.string(), file, job_in(file)});
    for (const ResultSpec& spec : sources.back().job.results) {
      if (std::ranges::count(results, spec.name) == 0) results.push_back(spec.name);
    }
  }
  std::string body = section_html("The machines", machines_html(sources)), jobs;
  for (const std::string& result : results) {
    std::vector<Entry> entries;
    for (const Source& source : sources) {
      const auto spec = std::ranges::find(source.job.results, result, &ResultSpec::name);
      if (spec == source.job.results.end()) continue;
      const hdf5::Handle group = hdf5::open(source.file, "results/" + result);
      entries.push_back({&source, &*spec, text_of(group, "digest"), text_of(group, "rows"),
                         read_comparison(group).value_or(Comparison{}), hash_of_bins(group)});
    }
    body += section_html(result, element("p", verdict_of(entries)) + tables_html(entries) + pictures_html(entries));
  }
  for (const Source& source : sources)
    jobs += "<details>" + element("summary", source.name) + element("pre", hdf5::read_string(source.file, "job")) +
            "</details>";
  return page_html("report", counted(std::ssize(sources), "file") + " side by side",
                   body + section_html("The jobs", jobs));
}

}  // namespace scatter
