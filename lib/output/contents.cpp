#include "output/contents.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"

namespace scatter {
namespace {

/// The sorted hashes of the entries.
constexpr const char* kContentsAttribute = "scatter_contents";

u32 hash_of(const std::string& entry) { return XXH32(entry.data(), entry.size(), 0); }

/// "/group/dataset" for each link, and "/group/dataset@attribute" for each attribute.
std::vector<std::string> entries_of(hid_t file) {
  std::vector<std::string> paths = hdf5::descendants(file), entries;
  paths.emplace_back();
  for (const std::string& link : paths) {
    const std::string path = "/" + link;
    entries.push_back(path);
    if (!link.empty() && !hdf5::link_target(file, path).empty()) continue;
    for (const std::string& name : hdf5::attribute_names(hdf5::open(file, path)))
      entries.push_back(std::string(path).append("@").append(name));
  }
  std::erase(entries, std::string("/@") + kContentsAttribute);
  return entries;
}

/// Files of release 0.1.0 have no record. Their objects are known by name, and their attributes are not checked.
bool is_of_first_release(hid_t file, const std::string& entry) {
  const auto is_under = [&](const std::string& group) { return (entry + "/").starts_with(group + "/"); };
  if (entry == "/" || entry == "/results" || entry.find('@') != std::string::npos) return true;
  if (is_under("/uhi") || is_under("/data/0/meshes") || entry == "/data" || entry == "/data/0" || is_under("/VTKHDF"))
    return true;
  if (!is_under("/results")) return false;
  const std::size_t end = entry.find('/', std::string_view("/results/").size());
  if (end == std::string::npos) return hdf5::has_attribute(hdf5::open(file, entry), "digest");
  std::string name = entry.substr(end + 1, entry.find('/', end + 1) - end - 1);
  if (std::isdigit(static_cast<unsigned char>(name.back())) != 0) name.back() = 'K';
  constexpr std::array kNames{"values",   "edges_K", "centers_K", "sum_weights_squared",
                              "previous", "flow",    "x",         "y",
                              "z",        "slot",    "row",       "component"};
  return std::ranges::count(kNames, name) > 0;
}

}  // namespace

void record_contents(hid_t file) {
  std::vector<u32> hashes;
  for (const std::string& entry : entries_of(file)) hashes.push_back(hash_of(entry));
  std::ranges::sort(hashes);
  hdf5::write_attribute(file, kContentsAttribute, hashes);
}

std::optional<std::string> find_addition(hid_t file) {
  const bool has_record = hdf5::has_attribute(file, kContentsAttribute);
  const std::vector<u32> hashes = has_record ? hdf5::read_vector<u32>(file, kContentsAttribute) : std::vector<u32>();
  for (const std::string& entry : entries_of(file)) {
    if (!(has_record ? std::ranges::binary_search(hashes, hash_of(entry)) : is_of_first_release(file, entry)))
      return entry;
  }
  return std::nullopt;
}

}  // namespace scatter
