#include "input/storage/holders.hpp"

#include <fmt/core.h>

#include <scatter/error.hpp>

#include "input/storage/external_files.hpp"
#include "input/storage/filters.hpp"
#include "input/storage/virtual_dataset.hpp"

namespace scatter::input {
namespace {

constexpr int kMaxDepth = 8;

void add_holders(hid_t dataset, const Box& box, int depth, std::vector<Holder>& holders) {
  require_filters(dataset);
  for (const ExternalFile& file : external_files(dataset)) holders.push_back({file.path, true});
  if (!is_virtual(dataset)) return;
  if (depth == kMaxDepth)
    throw Error(fmt::format("{}: virtual datasets are nested more than {} deep", hdf5::describe(dataset), kMaxDepth));
  for (const VirtualSource& source : sources_of(dataset)) {
    const hdf5::Handle inner = source.open();
    holders.push_back({source.file});
    add_holders(inner, bounds_of(source.from, whole(hdf5::shape_of(inner))), depth + 1, holders);
  }
  require_no_gap(dataset, box);
}

}  // namespace

std::vector<Holder> holders_of(hid_t dataset, const Box& box) {
  std::vector<Holder> holders;
  add_holders(dataset, box, 0, holders);
  holders.push_back({hdf5::file_name(dataset)});
  return holders;
}

}  // namespace scatter::input
