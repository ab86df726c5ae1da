#include "input/storage/holders.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <scatter/error.hpp>

#include "hdf5/file.hpp"
#include "input/storage/external_files.hpp"
#include "input/storage/filters.hpp"
#include "input/storage/virtual_dataset.hpp"

namespace scatter::input {
namespace {

constexpr int kMaxDepth = 8;

std::string part_of(hid_t dataset, const Box& box) {
  if (is_virtual(dataset) || !external_files(dataset).empty()) return "";
  return fmt::format("{} {} {}", hdf5::address_of(dataset), box.start, box.count);
}

void add_holders(hid_t dataset, const Box& box, int depth, std::vector<Holder>& holders) {
  require_filters(dataset);
  for (const ExternalFile& file : external_files(dataset))
    holders.push_back({file.path, true, fmt::format("{} {}", file.offset, file.bytes)});
  if (!is_virtual(dataset)) return;
  if (depth == kMaxDepth)
    throw Error(fmt::format("{}: virtual datasets are nested more than {} deep", hdf5::describe(dataset), kMaxDepth));
  for (const VirtualSource& source : sources_of(dataset)) {
    const hdf5::Handle inner = source.open();
    const Box used = bounds_of(source.from, whole(hdf5::shape_of(inner)));
    // Selections that skip elements can have the same bounds and still be different ones.
    const bool is_solid = points_in(source.from, used) == used.elements();
    holders.push_back({source.file, false, part_of(inner, used) + (is_solid ? "" : hdf5::describe(dataset))});
    add_holders(inner, used, depth + 1, holders);
  }
  require_no_gap(dataset, box);
}

}  // namespace

std::vector<Holder> holders_of(hid_t dataset, const Box& box) {
  std::vector<Holder> holders;
  add_holders(dataset, box, 0, holders);
  holders.push_back({hdf5::file_name(dataset), false, part_of(dataset, box)});
  return holders;
}

}  // namespace scatter::input
