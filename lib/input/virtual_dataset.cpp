#include "input/virtual_dataset.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <scatter/error.hpp>
#include <set>

#include "hdf5/file.hpp"
#include "input/filters.hpp"

namespace scatter::input {
namespace {

namespace fs = std::filesystem;
using hdf5::check;
using hdf5::Handle;

struct Source {
  fs::path file{};
  std::string dataset{};
  /// The selections in the virtual dataset and in the source.
  Handle to{}, from{};
};

/// Replaces %b by a block's number, and %% by %.
std::string expand(const std::string& pattern, i64 block) {
  std::string name;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const bool escaped = pattern[at] == '%' && at + 1 < pattern.size();
    if (escaped) ++at;
    name += escaped && pattern[at] == 'b' ? std::to_string(block) : pattern.substr(at, 1);
  }
  return name;
}

/// Searches where HDF5 does, in its order. Empty if there is no such file.
fs::path locate(const fs::path& virtual_file, const fs::path& name) {
  if (name == ".") return virtual_file;
  std::vector<fs::path> places;
  if (name.is_absolute()) places.push_back(name);
  const fs::path relative = name.is_absolute() ? name.filename() : name;
  const char* variable = std::getenv("HDF5_VDS_PREFIX");
  for (std::string_view rest = variable != nullptr ? variable : ""; !rest.empty();) {
    std::string prefix(rest.substr(0, rest.find(':')));
    rest.remove_prefix(std::min(rest.size(), prefix.size() + 1));
    constexpr std::string_view kOrigin = "${ORIGIN}";
    if (prefix.starts_with(kOrigin)) prefix.replace(0, kOrigin.size(), virtual_file.parent_path().string());
    places.push_back(prefix / relative);
  }
  std::error_code ignored;
  places.insert(places.end(), {virtual_file.parent_path() / relative, relative,
                               fs::canonical(virtual_file, ignored).parent_path() / relative});
  const auto found =
      std::find_if(places.begin(), places.end(), [&](const fs::path& p) { return fs::exists(p, ignored); });
  return found == places.end() ? fs::path() : fs::absolute(*found);
}

std::string mapping_text(ssize_t (*query)(hid_t, std::size_t, char*, std::size_t), hid_t creation,
                         std::size_t mapping) {
  std::string text(static_cast<std::size_t>(check(query(creation, mapping, nullptr, 0))), '\0');
  check(query(creation, mapping, text.data(), text.size() + 1));
  return text;
}

bool has_dataset(const fs::path& file, const std::string& dataset) {
  return !file.empty() && hdf5::exists(hdf5::open_file(file), dataset);
}

std::vector<Source> sources_of(hid_t dataset) {
  const Handle creation(H5Dget_create_plist(dataset));
  std::size_t mappings = 0;
  if (H5Pget_layout(creation) == H5D_VIRTUAL) check(H5Pget_virtual_count(creation, &mappings));
  std::vector<Source> sources;
  for (std::size_t mapping = 0; mapping < mappings; ++mapping) {
    const Handle to(H5Pget_virtual_vspace(creation, mapping));
    if (H5Sget_select_type(to) == H5S_SEL_NONE) continue;
    const Handle from(H5Pget_virtual_srcspace(creation, mapping));
    const std::string files = mapping_text(H5Pget_virtual_filename, creation, mapping);
    const std::string names = mapping_text(H5Pget_virtual_dsetname, creation, mapping);
    // A numbered series of sources ends where the first one is missing.
    const bool series = expand(files + names, 0) != expand(files + names, 1);
    for (i64 block = 0; block == 0 || series; ++block) {
      Source source{locate(hdf5::file_name(dataset), expand(files, block)), expand(names, block), to, from};
      if (has_dataset(source.file, source.dataset)) {
        sources.push_back(std::move(source));
        continue;
      }
      if (block > 0) break;
      throw Error(fmt::format("{}: is a virtual dataset whose source {}, {} is missing", hdf5::describe(dataset),
                              expand(files, 0), source.dataset));
    }
  }
  return sources;
}

void collect_files(hid_t dataset, int depth, std::vector<fs::path>& files) {
  constexpr int kMaxDepth = 8;
  for (const Source& source : sources_of(dataset)) {
    if (depth == kMaxDepth) {
      throw Error(fmt::format("{}: virtual datasets are nested more than {} deep", hdf5::describe(dataset), kMaxDepth));
    }
    const Handle inner = hdf5::open(hdf5::open_file(source.file), source.dataset);
    require_filters(inner);
    files.push_back(source.file);
    collect_files(inner, depth + 1, files);
  }
}

struct Run {
  i64 first = 0, count = 0;
};

/// The rows that a selection covers, if it takes them whole and without gaps.
std::optional<Run> run_of_rows(hid_t space, const hdf5::Shape& shape) {
  if (H5Sget_select_type(space) == H5S_SEL_ALL) return Run{0, shape[0]};
  std::array<hsize_t, H5S_MAX_RANK> low{};
  std::array<hsize_t, H5S_MAX_RANK> high{};
  if (H5Sget_simple_extent_ndims(space) != std::ssize(shape) ||
      H5Sget_select_bounds(space, low.data(), high.data()) < 0) {
    return std::nullopt;
  }
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (high.at(axis) >= static_cast<hsize_t>(shape[axis])) return std::nullopt;
  }
  const Run run{static_cast<i64>(low[0]), static_cast<i64>(high[0] - low[0] + 1)};
  if (H5Sget_select_npoints(space) != run.count * whole_rows(shape).elements()) return std::nullopt;
  return run;
}

struct Layer {
  fs::path file{};
  std::string dataset{};
  Run rows{};
  i64 first_in_source = 0;
};

class StackReader : public BlockReader {
 public:
  StackReader(std::vector<Layer> layers, Window window) : layers_(std::move(layers)), window_(std::move(window)) {}

  void read(i64 first, i64 count, const Target& target) override {
    for (const Layer& layer : layers_) {
      const i64 from = std::max(first, layer.rows.first);
      const i64 to = std::min(first + count, layer.rows.first + layer.rows.count);
      if (from >= to) continue;
      if (open_ != &layer) {
        open_ = nullptr;
        reader_.reset();
        reader_ = make_block_reader(hdf5::open(hdf5::open_file(layer.file), layer.dataset), window_);
        open_ = &layer;
      }
      reader_->read(layer.first_in_source + from - layer.rows.first, to - from, target.at(from - first));
    }
  }

 private:
  std::vector<Layer> layers_;
  Window window_;
  const Layer* open_ = nullptr;
  std::unique_ptr<BlockReader> reader_;
};

std::unique_ptr<BlockReader> stack_of(const std::vector<Source>& sources, hid_t dataset, const Window& window) {
  const hdf5::Shape shape = hdf5::shape_of(dataset);
  const Handle type(H5Dget_type(dataset));
  std::vector<Layer> layers;
  BlockReader::Traits most;
  for (const Source& source : sources) {
    const Handle inner = hdf5::open(hdf5::open_file(source.file), source.dataset);
    const hdf5::Shape inner_shape = hdf5::shape_of(inner);
    if (inner_shape.empty() || whole_rows(inner_shape) != whole_rows(shape)) return nullptr;
    const auto to = run_of_rows(source.to, shape);
    const auto from = run_of_rows(source.from, inner_shape);
    if (!to || !from || from->count != to->count || H5Tequal(type, Handle(H5Dget_type(inner))) <= 0) return nullptr;
    layers.push_back({source.file, source.dataset, *to, from->first});
    const BlockReader::Traits traits = make_block_reader(inner, window)->traits;
    most.chunk_rows = std::max(most.chunk_rows, traits.chunk_rows);
    most.bytes_per_row = std::max(most.bytes_per_row, traits.bytes_per_row);
    most.fixed_bytes = std::max(most.fixed_bytes, traits.fixed_bytes);
  }
  std::sort(layers.begin(), layers.end(), [](const Layer& a, const Layer& b) { return a.rows.first < b.rows.first; });
  i64 covered = 0;
  for (const Layer& layer : layers) {
    if (layer.rows.first != covered) return nullptr;
    covered += layer.rows.count;
  }
  if (covered != shape[0]) return nullptr;
  auto reader = std::make_unique<StackReader>(std::move(layers), window);
  reader->traits = most;
  return reader;
}

}  // namespace

std::vector<fs::path> source_files(hid_t dataset) {
  std::vector<fs::path> files;
  collect_files(dataset, 0, files);
  return files;
}

std::unique_ptr<BlockReader> make_stack_reader(const Handle& dataset, const Window& window) {
  const std::vector<Source> sources = sources_of(dataset);
  if (sources.empty()) return nullptr;
  if (auto reader = stack_of(sources, dataset, window)) return reader;
  // HDF5 will keep every source open, and would take one that it has no descriptor for as missing.
  std::set<fs::path> files;
  for (const Source& source : sources) files.insert(source.file);
  if (const i64 limit = sysconf(_SC_OPEN_MAX); limit > 0 && std::ssize(files) > limit / 2) {
    throw Error(fmt::format("{}: needs its {} source files open at once; raise `ulimit -n` to {}",
                            hdf5::describe(dataset), files.size(), 2 * files.size()));
  }
  return nullptr;
}

}  // namespace scatter::input
