#include "job/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "job/number_text.hpp"
#include "text/text.hpp"

namespace scatter::job {
namespace {

using Kind = Node::Kind;
using Names = std::vector<std::string>;

constexpr std::size_t kLongestQuote = 60;

/// Names the nearest of `valid` if one is near, then lists them all.
std::string advice(const std::string& typed, const Names& valid, const std::string& plural) {
  std::string list;
  for (const std::string& name : valid) list += (list.empty() || name.empty() ? "" : ", ") + name;
  const auto nearest = nearest_name(typed, valid);
  return fmt::format("{} {}: {}", nearest ? fmt::format("did you mean '{}'? Valid", *nearest) : "valid", plural, list);
}

std::string describe(const Node& node) {
  if (node.kind == Kind::null) return "nothing";
  if (node.kind == Kind::map) return "a map";
  if (node.kind == Kind::list) return fmt::format("a list of {}", node.children.size());
  return "'" + node.text.substr(0, kLongestQuote) + (node.text.size() > kLongestQuote ? "...'" : "'");
}

std::optional<bool> parse_flag(const std::string& text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

}  // namespace

Value::Value(const Node& root, Job& job) : node_(&root), job_(&job) { *this = checked(job_keys()); }

void Value::fail(const std::string& reason) const { throw located_error(job_->source, node_->line, path_, reason); }

void Value::expected(const std::string& what) const { fail("expected " + what + ", but found " + describe(*node_)); }

Value Value::child(const Node& node, const std::string& step, const Key* key) const {
  Value value = *this;
  value.node_ = &node;
  value.path_ = join_path(path_, step);
  value.key_ = key;
  if (node.kind == Kind::map || node_->kind == Kind::map) job_->lines[value.path_] = node.line;
  return value;
}

Value Value::checked(const Keys& keys) const {
  Names valid;
  for (const Key& key : keys) valid.emplace_back(key.name);
  if (node_->kind != Kind::map) expected("a map with keys such as '" + valid[0] + "' and '" + valid[1] + "'");
  for (const Node& entry : node_->children) {
    if (std::ranges::find(valid, entry.key) != valid.end()) continue;
    child(entry, entry.key.substr(0, kLongestQuote), nullptr).fail("unknown key; " + advice(entry.key, valid, "keys"));
  }
  Value map = *this;
  map.keys_ = &keys;
  for (const Key& key : keys) {
    if (key.required) static_cast<void>(map.require(key.name));
  }
  return map;
}

Value Value::checked_result() const {
  if (node_->kind != Kind::map) expected("a result: a map with the key 'kind'");
  const Node* kind = node_->find("kind");
  if (kind == nullptr) {
    throw located_error(job_->source, node_->line, join_path(path_, "kind"),
                        "missing key; " + advice("", kind_key().choices, "choices"));
  }
  return checked(result_keys(child(*kind, "kind", &kind_key()).choice()));
}

std::optional<Value> Value::find(const std::string& name) const {
  const Node* entry = node_->find(name);
  if (entry == nullptr) return std::nullopt;
  return child(*entry, name, &*std::ranges::find(*keys_, name, &Key::name));
}

Value Value::require(const std::string& name, const std::string& why) const {
  if (const auto value = find(name)) return *value;
  throw located_error(job_->source, node_->line, join_path(path_, name),
                      "missing key" + (why.empty() ? "" : "; " + why));
}

void Value::forbid(const std::string& name, const std::string& why) const {
  if (const auto value = find(name)) value->fail(why);
}

std::vector<Value> Value::entries() const {
  if (node_->kind != Kind::map || node_->children.empty())
    expected(fmt::format("at least one entry of the form 'NAME: {}'",
                         key_->form == Form::definitions ? "expression" : "{...}"));
  std::vector<Value> values;
  values.reserve(node_->children.size());
  for (const Node& entry : node_->children) values.push_back(child(entry, entry.key, nullptr));
  return values;
}

std::vector<Value> Value::items(std::size_t least, std::size_t most) const {
  if (node_->kind != Kind::list && key_->many == Many::one_or_list) return {*this};
  const std::size_t size = node_->children.size();
  if (node_->kind != Kind::list || size < least || size > most) {
    expected(least == most ? fmt::format("a list of {}", least) : fmt::format("a list of {} to {}", least, most));
  }
  std::vector<Value> values;
  values.reserve(size);
  for (const Node& item : node_->children) values.push_back(child(item, std::to_string(values.size()), key_));
  return values;
}

const std::string& Value::text() const {
  if (node_->text.empty()) expected("one value");
  if (node_->text.find('\0') != std::string::npos) fail("the text holds a NUL character");
  return node_->text;
}

Number Value::number() const {
  if (const auto number = parse_number(node_->text)) return *number;
  if (const auto flag = parse_flag(node_->text)) return *flag ? 1 : 0;
  expected("a number such as 2, -0.5 or 1e6");
}

double Value::edge() const {
  const Number typed = number();
  const auto nearest = typed.as<double>();
  if (is_float(typed.type) || typed.as<long double>() == nearest) return nearest;
  fail(fmt::format("edges are float64, which cannot hold {}; the nearest that it can is {:.0f}", text(), nearest));
}

i64 Value::count(i64 least, i64 most) const {
  const auto number = parse_number(node_->text);
  const double value = number ? number->as<double>() : std::nan("");
  if (value != std::floor(value) || value < static_cast<double>(least)) {
    expected(fmt::format("a whole number of at least {}", least));
  }
  if (value > static_cast<double>(most)) expected(fmt::format("at most {}", most));
  return number->as<i64>();
}

bool Value::flag() const {
  if (const auto flag = parse_flag(node_->text)) return *flag;
  expected("true or false");
}

double Value::quantity(std::initializer_list<Unit> units, const std::string& example) const {
  const std::string typed = lower_case(node_->text);
  const std::size_t digits = typed.find_last_of("0123456789.") + 1;
  const std::string unit_name = typed.substr(std::min(typed.find_first_not_of(' ', digits), typed.size()));
  const double amount = parse_number(typed.substr(0, digits)).value_or(0).as<double>();
  for (const Unit& unit : units) {
    const double total = amount * unit.factor;
    if (unit_name == unit.name && total > 0 && total < 0x1p62) return total;
  }
  expected("a positive amount such as " + example);
}

expression::Source Value::source() const {
  const std::string place = place_in(job_->source, node_->line) + ": " + path_;
  if (node_->kind != Kind::list) return {text(), place};
  // YAML has read a vector as a list.
  std::string vector;
  for (const Node& item : node_->children) {
    const std::string one = child(item, "", key_).text();
    vector += (vector.empty() ? "" : ", ") + (one.starts_with('/') ? fmt::format("col(\"{}\")", one) : one);
  }
  return {"[" + vector + "]", place};
}

ColumnSpec Value::column() const {
  const auto [path, place] = source();
  const auto number = parse_number(path);
  if (!number) return {.text = path, .place = place};
  if (key_->form != Form::column_or_number) expected("a dataset's path, such as /table/x, or an expression");
  return {.constant = number};
}

std::size_t Value::position_of_choice() const {
  const Names& choices = key_->choices;
  const auto found = std::ranges::find(choices, lower_case(node_->text));
  if (node_->text.empty() || found == choices.end()) {
    fail(describe(*node_) + " is not a choice; " + advice(node_->text, choices, "choices"));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

}  // namespace scatter::job
