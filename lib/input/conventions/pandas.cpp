// pandas's HDFStore. Columns of one type form a block: a dataset in the fixed format, a field in the table format.
#include <algorithm>
#include <limits>

#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "input/conventions/convention.hpp"
#include "input/conventions/pickled_names.hpp"
#include "job/number_text.hpp"
#include "text/text.hpp"

namespace scatter::input {
namespace {

using hdf5::Handle;
using Names = std::vector<std::string>;

std::string text_of(hid_t object, const std::string& attribute) {
  return hdf5::find_string(object, attribute).value_or("");
}

/// "frame", "series", "frame_table" or "series_table"; empty for any other object.
std::string pandas_type(hid_t group) { return text_of(group, "pandas_type"); }

bool is_transposed(hid_t dataset) { return hdf5::find_real(dataset, "transposed").value_or(0) != 0; }

/// The names of the columns in the dataset "blockN_values" of a frame in the fixed format.
Names names_in_dataset(hid_t frame, const std::string& block) {
  const std::string list = block.substr(0, block.rfind('_')) + "_items";
  if (!block.starts_with("block") || !block.ends_with("_values") || !hdf5::exists(frame, list)) return {};
  const Handle items = hdf5::open(frame, list);
  Names names = hdf5::read_texts(items);
  if (const std::string kind = text_of(items, "kind"); kind == "integer") {
    for (const i64 number : hdf5::read_all<i64>(items)) names.push_back(number_text(number));
  } else if (kind == "float") {
    for (const double number : hdf5::read_all<double>(items)) names.push_back(number_text(number));
  }
  return names;
}

Names names_in_field(hid_t table, const std::string& field) { return pickled_names(text_of(table, field + "_kind")); }

/// The index has the name "index", and its own if it has one. Columns come first, so that they win a clash.
void add_index(std::vector<Alias>& aliases, const std::string& name, const Names& steps) {
  constexpr std::string_view kPickledNone = "N.";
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
    if (names.empty() && fields[field] != "index") aliases.push_back({fields[field], {"table", fields[field]}});
  }
  add_index(aliases, "", {"table", "index"});
  return aliases;
}

/// `type` is a NumPy type such as "datetime64[us]". Older files have no unit, and meant nanoseconds.
void explain_times(const std::string& type, Meaning& meaning) {
  const bool is_date = type.starts_with("datetime64");
  if (!is_date && !type.starts_with("timedelta64")) return;
  const std::size_t bracket = type.find('[');
  const std::string unit =
      bracket == std::string::npos ? "ns" : type.substr(bracket + 1, type.find_first_of(",]") - bracket - 1);
  meaning.units = is_date ? unit + " since 1970-01-01" : unit;
  meaning.missing.emplace_back(std::numeric_limits<i64>::min());
}

class Pandas : public Convention {
 public:
  [[nodiscard]] std::string format_of(hid_t object) const override {
    return pandas_type(object).empty() ? "" : "pandas";
  }

  [[nodiscard]] std::vector<Alias> aliases_in(hid_t group) const override {
    const std::string type = pandas_type(group);
    if (type == "frame") return fixed_aliases(group);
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
    if (selection.fields.empty()) {
      meaning.names = names_in_dataset(frame, name);
      explain_times(text_of(dataset, hdf5::has_attribute(dataset, "value_type") ? "value_type" : "kind"), meaning);
    } else {
      const std::string& field = selection.fields[0];
      meaning.names = names_in_field(dataset, field);
      explain_times(text_of(dataset, field + (field == "index" ? "_kind" : "_dtype")), meaning);
      if (text_of(dataset, field + "_meta") == "category")
        meaning.obstacle = "is a pandas categorical, so it stores the numbers of its categories and not their values";
    }
    if (selection.indices.size() == 1 && selection.indices[0] < std::ssize(meaning.names))
      meaning.names = {meaning.names[static_cast<std::size_t>(selection.indices[0])]};
  }

  [[nodiscard]] bool is_bookkeeping(hid_t parent, const std::string& name) const override {
    const std::string type = pandas_type(parent);
    if (type == "frame") return name.starts_with("axis") || name.starts_with("block");
    return type.ends_with("_table") && (name == "table" || name == "meta");
  }
};

}  // namespace

const Convention& pandas_convention() {
  static const Pandas convention;
  return convention;
}

}  // namespace scatter::input
