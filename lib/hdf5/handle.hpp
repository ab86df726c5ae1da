// Owning HDF5 identifiers, and HDF5's failures as exceptions.
#pragma once

#include <hdf5.h>

#include <string>
#include <string_view>
#include <utility>

#include "core/numbers.hpp"

namespace scatter::hdf5 {

/// The innermost cause that HDF5 recorded for the call that has just failed.
std::string cause_of_failure();

/// Throws an Error: `what`, then that cause.
[[noreturn]] void fail(std::string_view what);
/// The same, after the names of an object and its file.
[[noreturn]] void fail(std::string_view what, hid_t object);

/// Has failures call the file `actual` by the name `shown`, or by its own again if that is empty.
void show_file_as(const std::string& actual, const std::string& shown);

/// The result of an HDF5 call, unless it is negative.
template <class Status>
Status check(Status status, std::string_view what = "HDF5 failed") {
  if (status < 0) fail(what);
  return status;
}

/// Any identifier. Copies share it, and the last one closes it.
class Handle {
 public:
  Handle() = default;
  /// Takes over what an HDF5 call returned, or throws if the call failed.
  explicit Handle(hid_t id, std::string_view what = "HDF5 failed") : id_(check(id, what)) {}
  Handle(const Handle& other) : id_(other.id_) {
    if (valid()) H5Iinc_ref(id_);
  }
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (valid()) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  [[nodiscard]] bool valid() const { return id_ >= 0; }

  /// Closes now, and throws if that fails. Call it last on a written file: a full disk shows here.
  void close();

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// HDF5's identifier of a type in memory. It needs no closing.
hid_t native(Type type);

/// The file that holds an object, and the object's path in it.
std::string file_name(hid_t object);
std::string object_name(hid_t object);

/// "FILE, PATH", for messages.
std::string describe(hid_t object);

}  // namespace scatter::hdf5
