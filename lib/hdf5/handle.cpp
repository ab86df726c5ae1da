#include "hdf5/handle.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <scatter/error.hpp>

namespace scatter::hdf5 {
namespace {

std::map<std::string, std::string> shown_names;

std::string with_shown_names(std::string message) {
  for (const auto& [actual, shown] : shown_names) {
    if (const std::size_t place = message.find(actual); place != std::string::npos) {
      message.replace(place, actual.size(), shown);
    }
  }
  return message;
}

/// A failed system call is reported with a dump of its arguments, of which only the reason helps.
std::string without_dump(const std::string& cause) {
  constexpr std::string_view kMark = "error message = '";
  const std::size_t mark = cause.find(kMark);
  if (mark == std::string::npos) return cause;
  const std::size_t first = mark + kMark.size();
  return cause.substr(first, cause.find('\'', first) - first);
}

std::string name_from(ssize_t (*query)(hid_t, char*, std::size_t), hid_t object) {
  std::string name(static_cast<std::size_t>(std::max<ssize_t>(query(object, nullptr, 0), 0)), '\0');
  query(object, name.data(), name.size() + 1);
  return name;
}

}  // namespace

std::string cause_of_failure() {
  std::string cause;
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  H5Eclear2(H5E_DEFAULT);
  return without_dump(cause);
}

void fail(std::string_view what) {
  const std::string cause = cause_of_failure();
  throw Error(with_shown_names(std::string(what)) + (cause.empty() ? "" : ": " + cause));
}

void show_file_as(const std::string& actual, const std::string& shown) {
  shown_names.erase(actual);
  if (!shown.empty()) shown_names.emplace(actual, shown);
}

void Handle::close() {
  if (!valid()) return;
  const std::string what = "cannot finish writing " + file_name(id_);
  check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)), what);
}

hid_t native(Type type) {
  const std::array types{H5T_NATIVE_INT32,  H5T_NATIVE_INT64, H5T_NATIVE_UINT32,
                         H5T_NATIVE_UINT64, H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
  return types.at(static_cast<std::size_t>(type));
}

std::string file_name(hid_t object) { return name_from(H5Fget_name, object); }
std::string object_name(hid_t object) { return name_from(H5Iget_name, object); }
std::string describe(hid_t object) { return file_name(object) + ", " + object_name(object); }

void fail(std::string_view what, hid_t object) {
  // Asking for a name clears the record of the failure.
  const hid_t record = H5Eget_current_stack();
  const std::string place = describe(object);
  H5Eset_current_stack(record);
  fail(place + ": " + std::string(what));
}

}  // namespace scatter::hdf5
