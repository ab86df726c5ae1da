// pandas's HDFStore. Columns of one type form a block: a dataset in the fixed format, a field in the table format.
#include <fmt/core.h>

#include <algorithm>

#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "input/conventions/convention.hpp"
#include "input/conventions/pickled_names.hpp"
#include "input/storage/block_reader.hpp"
#include "input/storage/filters.hpp"
#include "job/number_text.hpp"
#include "text/text.hpp"

namespace scatter::input {
namespace {

using hdf5::Handle;
using Names = std::vector<std::string>;

constexpr std::string_view kPickledNone = "N.";

std::string text_of(hid_t object, const std::string& attribute) {
  return hdf5::find_string(object, attribute).value_or("");
}

/// "frame", "series", "frame_table" or "series_table"; empty for any other object.
std::string pandas_type(hid_t group) { return text_of(group, "pandas_type"); }

bool is_transposed(hid_t dataset) { return hdf5::find_real(dataset, "transposed").value_or(0) != 0; }

/// The entries of an index in the fixed format, as text. Empty if they are pickled.
Names labels_in(hid_t frame, const std::string& name) {
  if (!hdf5::exists(frame, name)) return {};
  const Handle labels = hdf5::open(frame, name);
  require_filters(labels);
  Names names = hdf5::read_texts(labels);
  if (const std::string kind = text_of(labels, "kind"); kind == "integer") {
    for (const i64 number : hdf5::read_all<i64>(labels)) names.push_back(number_text(number));
  } else if (kind == "float") {
    for (const double number : hdf5::read_all<double>(labels)) names.push_back(number_text(number));
  }
  return names;
}

std::string items_of(const std::string& block) {
  const bool is_block = block.starts_with("block") && block.ends_with("_values");
  return is_block ? block.substr(0, block.rfind('_')) + "_items" : "";
}

/// The names of the columns in the dataset "blockN_values". Those with several levels are joined by slashes.
Names names_in_dataset(hid_t frame, const std::string& block) {
  const std::string items = items_of(block);
  if (items.empty()) return {};
  Names names = labels_in(frame, items);
  for (int level = 0; hdf5::exists(frame, fmt::format("{}_label{}", items, level)); ++level) {
    const Names labels = labels_in(frame, fmt::format("{}_level{}", items, level));
    const auto choices = hdf5::read_all<i64>(hdf5::open(frame, fmt::format("{}_label{}", items, level)));
    names.resize(choices.size());
    for (std::size_t k = 0; k < names.size(); ++k) {
      if (choices[k] < 0 || choices[k] >= std::ssize(labels)) return {};
      names[k] += (level > 0 ? "/" : "") + labels[static_cast<std::size_t>(choices[k])];
    }
  }
  return names;
}

/// The bytes of a list of names that cannot be read as text, by which two files can still be compared.
std::string raw_names_in_dataset(hid_t frame, const std::string& block) {
  const std::string name = items_of(block);
  if (name.empty() || !hdf5::exists(frame, name)) return "";
  const Handle items = hdf5::open(frame, name);
  const Handle type(H5Dget_type(items));
  if (H5Tget_class(type) != H5T_VLEN) {
    std::string bytes(static_cast<std::size_t>(whole(hdf5::shape_of(items)).elements() * hdf5::element_size(items)),
                      '\0');
    if (!has_pointers(type)) hdf5::read_rows(items, type, 0, hdf5::shape_of(items).at(0), bytes.data());
    return bytes;
  }
  hvl_t pickle{};
  hdf5::read_block(items, Handle(H5Tvlen_create(H5T_NATIVE_UCHAR)), {0}, {1}, &pickle);
  std::string bytes(static_cast<const char*>(pickle.p), pickle.len);
  H5free_memory(pickle.p);
  return bytes;
}

Names names_in_field(hid_t table, const std::string& field) { return pickled_names(text_of(table, field + "_kind")); }

/// The index has the name "index", and its own if it has one. Columns come first, so that they win a clash.
void add_index(std::vector<Alias>& aliases, const std::string& name, const Names& steps) {
  for (const std::string& alias : {name, std::string("index")}) {
    if (!alias.empty() && alias != kPickledNone && std::ranges::count(aliases, alias, &Alias::name) == 0)
      aliases.push_back({alias, steps});
  }
}

std::vector<Alias> fixed_aliases(hid_t frame) {
  std::vector<Alias> aliases;
  for (const std::string& block : hdf5::children(frame)) {
    const Names names = names_in_dataset(frame, block);
    const bool rows_first = !names.empty() && is_transposed(hdf5::open(frame, block));
    for (std::size_t k = 0; k < names.size(); ++k)
      aliases.push_back(
          {names[k], rows_first ? Names{block, std::to_string(k)} : Names{block, std::to_string(k), "*"}});
  }
  if (hdf5::exists(frame, "axis1")) add_index(aliases, text_of(hdf5::open(frame, "axis1"), "name"), {"axis1"});
  return aliases;
}

std::vector<Alias> series_aliases(hid_t series) {
  std::vector<Alias> aliases;
  for (const auto& [owner, link] : {std::pair{".", "values"}, std::pair{"index", "index"}}) {
    const std::string name = hdf5::exists(series, link) ? text_of(hdf5::open(series, owner), "name") : "";
    if (!name.empty() && name != kPickledNone && name != link) aliases.push_back({name, {link}});
  }
  return aliases;
}

std::vector<Alias> table_aliases(hid_t frame) {
  std::vector<Alias> aliases;
  if (!hdf5::exists(frame, "table")) return aliases;
  const Handle table = hdf5::open(frame, "table");
  const Handle type(H5Dget_type(table));
  const Names fields = hdf5::field_names(type);
  for (unsigned field = 0; field < fields.size(); ++field) {
    const Names names = names_in_field(table, fields[field]);
    const bool is_block = H5Tget_member_class(type, field) == H5T_ARRAY;
    for (std::size_t k = 0; k < names.size(); ++k) {
      aliases.push_back({names[k], {"table", fields[field]}});
      if (is_block) aliases.back().steps.push_back(std::to_string(k));
    }
  }
  add_index(aliases, pickled_entry(text_of(frame, "info"), "index_name"), {"table", "index"});
  return aliases;
}

/// Whether every field of a frame's table has its names, so that no one needs the table's own path.
bool is_fully_named(hid_t table) {
  const auto is_named = [&](const std::string& field) {
    return field == "index" || !names_in_field(table, field).empty();
  };
  return std::ranges::all_of(hdf5::field_names(Handle(H5Dget_type(table))), is_named);
}

/// `type` is a NumPy type such as "datetime64[us]". Older files have no unit, and meant nanoseconds.
void explain_times(const std::string& type, Meaning& meaning) {
  const bool is_date = type.starts_with("datetime64");
  if (!is_date && !type.starts_with("timedelta64")) return;
  const std::size_t bracket = type.find('[');
  const std::string unit =
      bracket == std::string::npos ? "ns" : type.substr(bracket + 1, type.find_first_of(",]") - bracket - 1);
  meaning.units = is_date ? unit + " since 1970-01-01" : unit;
  meaning.missing.emplace_back(kNotATime);
}

class Pandas : public Convention {
 public:
  [[nodiscard]] std::string format_of(hid_t object) const override {
    return pandas_type(object).empty() ? "" : "pandas";
  }

  [[nodiscard]] std::vector<Alias> aliases_in(hid_t group) const override {
    const std::string type = pandas_type(group);
    if (type == "frame") return fixed_aliases(group);
    if (type == "series") return series_aliases(group);
    return type.ends_with("_table") ? table_aliases(group) : std::vector<Alias>();
  }

  void arrange(hid_t dataset, Arrangement& arrangement) const override {
    if (!hdf5::has_attribute(dataset, "value_type") || pandas_type(place_of(dataset).first).empty()) return;
    arrangement.is_placeholder =
        hdf5::has_attribute(dataset, "shape") || whole(hdf5::shape_of(dataset)).elements() == 0;
  }

  void explain(const Selection& selection, Meaning& meaning) const override {
    const hid_t dataset = selection.dataset;
    const auto [frame, name] = place_of(dataset);
    if (pandas_type(frame).empty()) return;
    const std::string field = selection.fields.empty() ? "" : selection.fields[0];
    // A dataset has these attributes itself, and a table has them for each field.
    const auto property = [&](const char* key) { return text_of(dataset, field.empty() ? key : field + "_" + key); };
    for (const char* key : {"value_type", "dtype", "kind"}) explain_times(property(key), meaning);
    if (property("index_class") == "period") meaning.missing.emplace_back(kNotATime);
    if (property("meta") == "category" || property("kind") == "category")
      meaning.obstacle = "is a pandas categorical, so it stores the numbers of its categories and not their values";

    meaning.names = field.empty() ? names_in_dataset(frame, name) : names_in_field(dataset, field);
    if (meaning.names.empty() && field != "index") {
      const std::string raw = field.empty() ? raw_names_in_dataset(frame, name) : property("kind");
      if (!raw.empty()) meaning.names = {fmt::format("one of the pickled list {:x}", std::hash<std::string>()(raw))};
    } else if (selection.indices.size() == 1 && selection.indices[0] < std::ssize(meaning.names)) {
      meaning.names = {meaning.names[static_cast<std::size_t>(selection.indices[0])]};
    }
  }

  [[nodiscard]] bool is_bookkeeping(hid_t parent, const std::string& name) const override {
    const std::string type = pandas_type(parent);
    if (type == "frame")
      return name.starts_with("axis") || name.find("_items") != std::string::npos ||
             !names_in_dataset(parent, name).empty();
    return type.ends_with("_table") &&
           (name == "meta" || (name == "table" && is_fully_named(hdf5::open(parent, name))));
  }
};

}  // namespace

const Convention& pandas_convention() {
  static const Pandas convention;
  return convention;
}

}  // namespace scatter::input
