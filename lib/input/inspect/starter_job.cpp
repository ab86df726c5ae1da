#include <fmt/core.h>

#include <scatter/accumulator.hpp>
#include <tuple>

#include "hdf5/file.hpp"
#include "input/input.hpp"
#include "input/inspect/starter_column.hpp"
#include "job/yaml_text.hpp"
#include "text/text.hpp"

namespace scatter::input {
namespace {

/// The extents of the first particles' positions.
std::vector<std::array<double, 2>> sample_extents(const Inventory& inventory, const ResultSpec& deposit) {
  constexpr i64 kSampleRows = 1 << 22;
  Job job;
  job.input = {{"/", inventory.file.string()}};
  job.results = {deposit};
  Input input(job);
  if (input.segments().empty()) throw Error("the species is empty");
  return key_extents(input.read(0, 0, std::min(input.segments()[0].rows, kSampleRows)).front());
}

/// Throws if the species cannot be deposited.
std::string deposit_of(const Inventory& inventory, const SpeciesName& name) {
  DepositSpec any_box;
  any_box.upper = {1};
  ResultSpec result{.kind = any_box, .particles = {name.name}, .iteration = name.iteration};
  const std::unique_ptr<Species> species = open_species(hdf5::open_file(inventory.file), name.name, name.path, true);
  std::string text = fmt::format("  density:\n    kind: deposit\n    particles: {}\n", quoted_yaml(as_utf8(name.name)));
  if (name.iteration) text += fmt::format("    iteration: {}\n", *name.iteration);
  try {
    if (const std::string weights = species->default_weights(true); !weights.empty())
      std::ignore = species->column(weights);
  } catch (const Error&) {
    result.weights.constant = 1;
    text += "    weights: 1          # the file gives no masses\n";
  }
  text += "    shape: cic\n    cells: 64\n";

  const std::vector<std::array<double, 2>> extents = sample_extents(inventory, result);
  const std::vector<double> box = species->box();
  bool in_box = !box.empty();
  std::string lower, upper, edges;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    auto [least, greatest] = extents[axis];
    if (least > greatest) throw Error("no position is finite");
    const double edge = box.empty() ? 0 : box[std::min(axis, box.size() - 1)];
    in_box = in_box && edge > 0 && least >= -0.01 * edge && greatest <= 1.01 * edge;
    const double margin = std::max(0.05 * (greatest - least), 1e-4 * std::max(-least, greatest));
    const char* comma = axis == 0 ? "" : ", ";
    lower += fmt::format("{}{:.6}", comma, margin > 0 ? least - margin : -1.0);
    upper += fmt::format("{}{:.6}", comma, margin > 0 ? greatest + margin : 1.0);
    edges += fmt::format("{}{}", comma, edge);
  }
  if (in_box) return text + fmt::format("    lower: 0\n    upper: [{}]  # BoxSize\n    boundary: periodic\n", edges);
  return text +
         fmt::format("    lower: [{}]  # around a sample of the particles\n    upper: [{}]\n    boundary: open\n",
                     lower, upper);
}

/// Empty if the file has no column.
std::string histogram_of(const Inventory& inventory) {
  const std::string column = starter_column(inventory);
  if (column.empty()) return "";
  return fmt::format("  spectrum:\n    kind: histogram\n    axes:\n      - {{column: {}, bins: 100}}\n",
                     quoted_yaml(as_utf8(column)));
}

}  // namespace

std::string starter_job(const Inventory& inventory) {
  std::string result;
  const auto largest = std::max_element(inventory.species.begin(), inventory.species.end(),
                                        [](const SpeciesEntry& a, const SpeciesEntry& b) { return a.rows < b.rows; });
  try {
    result = largest != inventory.species.end() ? deposit_of(inventory, largest->id) : histogram_of(inventory);
  } catch (const Error& error) {
    result = fmt::format("  # No deposit: {}\n", printable(error.what()));
    const std::string histogram = histogram_of(inventory);
    result = histogram.empty() ? "" : result + histogram;
  }
  if (result.empty() && inventory.pieces > 1) return "# This piece has no rows. Inspect another one.\n";
  if (result.empty()) return "# The file has no rows that a job could read.\n";
  return fmt::format("input: {}\noutput: {}\nresults:\n{}", quoted_yaml(inventory.file.string()),
                     quoted_yaml(as_utf8(inventory.file.stem().string()) + "-result.h5"), result);
}

}  // namespace scatter::input
