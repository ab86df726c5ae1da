#include "input/storage/virtual_dataset.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <scatter/error.hpp>

#include "hdf5/file.hpp"
#include "input/files.hpp"

namespace scatter::input {
namespace {

using hdf5::check;
using hdf5::Handle;
using Extents = std::array<hsize_t, H5S_MAX_RANK>;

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

std::string mapping_text(ssize_t (*query)(hid_t, std::size_t, char*, std::size_t), hid_t creation,
                         std::size_t mapping) {
  std::string text(static_cast<std::size_t>(check(query(creation, mapping, nullptr, 0))), '\0');
  check(query(creation, mapping, text.data(), text.size() + 1));
  return text;
}

std::size_t mapping_count(hid_t creation) {
  std::size_t mappings = 0;
  if (H5Pget_layout(creation) == H5D_VIRTUAL) check(H5Pget_virtual_count(creation, &mappings));
  return mappings;
}

/// A selection of evenly spaced blocks. Its count or its block may be H5S_UNLIMITED.
struct Lattice {
  Extents start{}, stride{}, count{}, block{};

  explicit Lattice(hid_t selection) {
    check(H5Sget_regular_hyperslab(selection, start.data(), stride.data(), count.data(), block.data()));
  }

  /// How many selected positions on an axis lie before `end`.
  [[nodiscard]] i64 before(std::size_t axis, i64 end) const {
    if (end <= static_cast<i64>(start.at(axis))) return 0;
    const hsize_t length = static_cast<hsize_t>(end) - start[axis];
    if (count[axis] == 1) return static_cast<i64>(std::min(length, block[axis]));
    const hsize_t blocks = std::min(length / stride[axis], count[axis]);
    const hsize_t rest = blocks < count[axis] ? std::min(length % stride[axis], block[axis]) : 0;
    return static_cast<i64>(blocks * block[axis] + rest);
  }
};

/// The blocks of a selection that is not a Lattice.
std::vector<Box> blocks_of(hid_t selection, std::size_t rank) {
  const auto count = static_cast<std::size_t>(check(H5Sget_select_hyper_nblocks(selection)));
  std::vector<hsize_t> corners(2 * rank * count);
  check(H5Sget_select_hyper_blocklist(selection, 0, count, corners.data()));
  std::vector<Box> blocks;
  for (const hsize_t* low = corners.data(); blocks.size() < count; low += 2 * rank) {
    Box& block = blocks.emplace_back(Box{{low, low + rank}, {low + rank, low + 2 * rank}});
    for (std::size_t axis = 0; axis < rank; ++axis) block.count[axis] += 1 - block.start[axis];
  }
  return blocks;
}

void select(hid_t space, H5S_seloper_t how, const Box& box) {
  const std::vector<hsize_t> start(box.start.begin(), box.start.end()), block(box.count.begin(), box.count.end());
  const std::vector<hsize_t> once(start.size(), 1);
  check(H5Sselect_hyperslab(space, how, start.data(), nullptr, once.data(), block.data()));
}

/// The file, if it is there and has the source.
std::optional<std::filesystem::path> find_source(hid_t dataset, const std::string& file, const std::string& source) {
  const std::filesystem::path own = hdf5::file_name(dataset);
  const std::filesystem::path found = file == "." ? own : locate_file(own, file, "HDF5_VDS_PREFIX");
  return !found.empty() && hdf5::exists(hdf5::open_file(found), source) ? std::optional(found) : std::nullopt;
}

/// Adds the sources of one mapping. HDF5 ends a numbered series of them where the first one is missing.
void add_sources(hid_t dataset, hid_t creation, std::size_t mapping, std::vector<VirtualSource>& sources) {
  const Handle to(H5Pget_virtual_vspace(creation, mapping));
  if (H5Sget_select_type(to) == H5S_SEL_NONE) return;
  const Handle from(H5Pget_virtual_srcspace(creation, mapping));
  const std::string files = mapping_text(H5Pget_virtual_filename, creation, mapping);
  const std::string names = mapping_text(H5Pget_virtual_dsetname, creation, mapping);
  const bool series = expand(files + names, 0) != expand(files + names, 1);
  i64 held = 0, block = 0;
  for (; block == 0 || series; ++block) {
    const auto file = find_source(dataset, expand(files, block), expand(names, block));
    if (!file) break;
    sources.push_back({*file, expand(names, block), to, from});
    held += points_in(from, whole(hdf5::shape_of(sources.back().open())));
  }
  constexpr i64 kLongestGap = 64;
  for (i64 later = block + 1; series && later <= block + kLongestGap; ++later) {
    if (!find_source(dataset, expand(files, later), expand(names, later))) continue;
    throw Error(fmt::format("{}: is a virtual dataset whose source {}, {} is missing, although later ones are there",
                            hdf5::describe(dataset), expand(files, block), expand(names, block)));
  }
  const i64 promised = points_in(to, whole(hdf5::shape_of(dataset)));
  if (block > 0 && held >= promised) return;
  throw Error(fmt::format(
      "{}: is a virtual dataset whose source {}, {} {}", hdf5::describe(dataset), files, names,
      block == 0 ? "is missing" : fmt::format("holds only {} of the {} values that it should", held, promised)));
}

}  // namespace

Handle VirtualSource::open() const { return hdf5::open(hdf5::open_file(file), dataset); }

bool is_virtual(hid_t dataset) { return H5Pget_layout(Handle(H5Dget_create_plist(dataset))) == H5D_VIRTUAL; }

std::vector<VirtualSource> sources_of(hid_t dataset) {
  const Handle creation(H5Dget_create_plist(dataset));
  std::vector<VirtualSource> sources;
  for (std::size_t mapping = 0; mapping < mapping_count(creation); ++mapping)
    add_sources(dataset, creation, mapping, sources);
  return sources;
}

i64 points_in(hid_t selection, const Box& box) {
  const H5S_sel_type type = H5Sget_select_type(selection);
  if (type == H5S_SEL_ALL) return box.elements();
  if (type != H5S_SEL_HYPERSLABS || H5Sget_simple_extent_ndims(selection) != std::ssize(box.start)) return 0;
  if (H5Sis_regular_hyperslab(selection) <= 0) {
    i64 points = 0;
    for (const Box& block : blocks_of(selection, box.start.size())) points += block.within(box).elements();
    return points;
  }
  const Lattice lattice(selection);
  i64 points = 1;
  for (std::size_t axis = 0; axis < box.start.size(); ++axis)
    points *= lattice.before(axis, box.end(axis)) - lattice.before(axis, box.start[axis]);
  return points;
}

Box bounds_of(hid_t selection, const Box& box) {
  if (H5Sget_select_type(selection) == H5S_SEL_ALL) return box;
  Extents low{}, high{};
  if (H5Sget_select_bounds(selection, low.data(), high.data()) < 0) return {box.start, Shape(box.start.size(), 0)};
  Box bounds = box;
  for (std::size_t axis = 0; axis < box.start.size(); ++axis) {
    bounds.start[axis] = static_cast<i64>(low.at(axis));
    // An unlimited selection has no end of its own.
    const auto last = static_cast<i64>(std::min(high.at(axis), static_cast<hsize_t>(box.end(axis))));
    bounds.count[axis] = last + 1 - bounds.start[axis];
  }
  return bounds.within(box);
}

void require_no_gap(hid_t dataset, const Box& box) {
  if (box.elements() == 0) return;
  // Counting finds gaps between interleaved sources. Cutting out their bounds finds those that overlaps would hide.
  const Handle creation(H5Dget_create_plist(dataset));
  const Handle uncovered = hdf5::create_space(hdf5::shape_of(dataset));
  select(uncovered, H5S_SELECT_SET, box);
  i64 covered = 0;
  for (std::size_t mapping = 0; mapping < mapping_count(creation); ++mapping) {
    const Handle to(H5Pget_virtual_vspace(creation, mapping));
    const i64 points = points_in(to, box);
    covered += points;
    if (points > 0) select(uncovered, H5S_SELECT_NOTB, bounds_of(to, box));
  }
  const i64 outside = check(H5Sget_select_npoints(uncovered));
  if (outside == 0 && covered >= box.elements()) return;
  throw Error(
      fmt::format("{}: is a virtual dataset with a gap: no source holds {} of the {} values that the job reads{}",
                  hdf5::describe(dataset), std::max(outside, box.elements() - covered), box.elements(),
                  outside == 0 ? "" : fmt::format(", from [{}] on", fmt::join(bounds_of(uncovered, box).start, ", "))));
}

}  // namespace scatter::input
