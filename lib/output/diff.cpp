#include "output/diff.hpp"

#include <fmt/core.h>

#include <map>

#include "core/names.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "job/number_text.hpp"
#include "job/tree.hpp"
#include "output/blocks.hpp"
#include "output/reader.hpp"

namespace scatter {
namespace {

namespace fs = std::filesystem;
using hdf5::Handle;
using hdf5::Shape;

constexpr i64 kBlockCells = i64{1} << 18;
constexpr int kMostChanges = 40;

/// Things of one file, and their counterparts in the other, by name.
template <class T>
using Pairs = std::map<std::string, std::array<T, 2>>;

/// The arrays of a result, without the coordinates that only restate its attributes.
std::vector<std::string> array_paths(hid_t result) {
  std::vector<std::string> paths;
  for (const std::string& name : hdf5::children(result)) {
    if (name == "values" || name == "sum_weights_squared" || name == "previous" || name == "step" || name == "time" ||
        name == "counts" || name == "q" || name.starts_with("edges_") || name.starts_with("categories_")) {
      paths.push_back(name);
    }
  }
  if (hdf5::exists(result, "flow")) {
    for (const std::string& face : hdf5::children(hdf5::open(result, "flow"))) paths.push_back("flow/" + face);
  }
  return paths;
}

Type stored_type(hid_t dataset) {
  if (const auto type = hdf5::lossless_type(Handle(H5Dget_type(dataset)))) return *type;
  throw Error(hdf5::describe(dataset) + " is not an array of numbers");
}

std::string layout_of(hid_t dataset) {
  return fmt::format("{} ({})", name_of(stored_type(dataset)), joined(hdf5::shape_of(dataset), ", "));
}

void flatten(const job::Node& node, const std::string& path, std::size_t side, Pairs<std::string>& settings) {
  if (node.children.empty()) settings[path][side] = node.text;
  for (std::size_t item = 0; item < node.children.size(); ++item) {
    const job::Node& child = node.children[item];
    flatten(child, job::join_path(path, child.key.empty() ? std::to_string(item) : child.key), side, settings);
  }
}

class Differ {
 public:
  Differ(const fs::path& first, const fs::path& second, Tolerance tolerance)
      : paths_{first, second}, files_{open_output(first), open_output(second)}, tolerance_(tolerance) {}

  DiffReport run() {
    Pairs<Handle> results;
    for (std::size_t side = 0; side < 2; ++side) {
      const Handle all = hdf5::open(files_[side], "results");
      for (const std::string& name : hdf5::children(all)) results[name][side] = hdf5::open(all, name);
    }
    for (const auto& [name, groups] : results) {
      if (in_both(name, groups)) compare_result(name, groups);
    }
    compare_runs();
    return report_;
  }

 private:
  void say(const std::string& name, const std::string& finding, bool same) {
    report_.text += name + ": " + finding + "\n";
    report_.same = report_.same && same;
  }

  bool in_both(const std::string& name, const std::array<Handle, 2>& objects) {
    if (objects[0].valid() && objects[1].valid()) return true;
    say(name, "only in " + paths_[objects[0].valid() ? 0 : 1].string(), false);
    return false;
  }

  void compare_result(const std::string& name, const std::array<Handle, 2>& groups) {
    Pairs<Handle> arrays;
    for (std::size_t side = 0; side < 2; ++side) {
      for (const std::string& path : array_paths(groups[side])) {
        arrays[fmt::format("{}/{}", name, path)][side] = hdf5::open(groups[side], path);
      }
    }
    const std::size_t said = report_.text.size();
    for (const auto& [path, datasets] : arrays) {
      // A result of release 0.1.0 has no counts.
      if (path == name + "/counts" && !(datasets[0].valid() && datasets[1].valid())) continue;
      if (in_both(path, datasets)) compare_array(path, datasets[0], datasets[1]);
    }
    if (report_.text.size() == said) say(name, "same bits", true);
  }

  void compare_array(const std::string& name, hid_t first, hid_t second) {
    if (layout_of(first) != layout_of(second))
      return say(name, layout_of(first) + " against " + layout_of(second), false);
    const Type type = stored_type(first);
    const Shape shape = hdf5::shape_of(first);
    std::vector<std::byte> one(static_cast<std::size_t>(std::min(kBlockCells, cells_of(shape)) * size_of(type)));
    std::vector<std::byte> other(one.size());
    Difference found{.tolerance = tolerance_};
    for_each_block(shape, kBlockCells, [&](const Shape& start, const Shape& count) {
      hdf5::read_block(first, hdf5::native(type), start, count, one.data());
      hdf5::read_block(second, hdf5::native(type), start, count, other.data());
      found.add(type, one.data(), other.data(), cells_of(count));
    });
    if (found.differing == 0) return;

    std::string text = fmt::format("{} of {} cells differ", found.differing, found.cells);
    if (tolerance_.ulps > 0 || tolerance_.relative > 0) text += fmt::format(", {} beyond the tolerance", found.failing);
    text += fmt::format("\n  worst at [{}]: {} against {}", joined(unflatten(found.worst, shape), ", "),
                        number_text(found.worst_first), number_text(found.worst_second));
    if (found.max_ulps != kInfiniteUlps)
      text += fmt::format(", {} ulp{} apart", found.max_ulps, found.max_ulps == 1 ? "" : "s");
    say(name, text + fmt::format("\n  largest absolute difference: {:.3g}", found.max_abs_error), found.failing == 0);
  }

  void compare_runs() {
    Pairs<std::string> settings;
    for (std::size_t side = 0; side < 2; ++side) {
      for (const char* name :
           {"back_end", "cpu", "gpu", "threads", "ranks", "scatter_version", "kokkos_version", "compiler", "inputs"}) {
        const std::vector<std::string> texts = attribute_texts(files_[side], name);
        for (std::size_t item = 0; item < texts.size(); ++item) {
          settings[name == std::string("inputs") ? fmt::format("inputs.{}", item) : name][side] = texts[item];
        }
      }
      flatten(job::parse_tree(stored_job(paths_[side]), paths_[side].string()), "", side, settings);
    }
    // Files that are compared have two names anyway, and `inputs` says what `input` matched.
    std::erase_if(settings, [](const auto& entry) {
      const std::string key = entry.first.substr(0, entry.first.find('.'));
      return entry.second[0] == entry.second[1] || key == "output" || key == "report" || key == "input";
    });
    if (!settings.empty()) report_.text += "The runs differ in:\n";
    int shown = 0;
    for (const auto& [name, texts] : settings) {
      if (++shown > kMostChanges)
        return say("  other settings", std::to_string(std::ssize(settings) - kMostChanges), true);
      say("  " + name,
          (texts[0].empty() ? "(none)" : texts[0]) + " against " + (texts[1].empty() ? "(none)" : texts[1]), true);
    }
  }

  std::array<fs::path, 2> paths_;
  std::array<Handle, 2> files_;
  Tolerance tolerance_;
  DiffReport report_;
};

}  // namespace

DiffReport diff_outputs(const fs::path& first, const fs::path& second, Tolerance tolerance) {
  return Differ(first, second, tolerance).run();
}

}  // namespace scatter
