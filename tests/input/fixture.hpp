// Builds input files, and reads them back through Input.
#pragma once

#include <functional>

#include "catch.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "input/input.hpp"
#include "support/support.hpp"

namespace scatter::test {

using hdf5::Handle;
using Doubles = std::vector<double>;

/// first, first + 1, and so on.
Doubles ramp(i64 count, double first = 0);

/// A dataset of any numeric type. `tune` sets its creation properties. Without data it stays unwritten.
Handle put(hid_t file, const std::string& path, const Doubles& data, hdf5::Shape shape = {},
           hid_t type = H5T_IEEE_F64LE, const std::function<void(hid_t)>& tune = {});

/// While it lives, HDF5 can write through the LZF, Zstandard and Blosc filters.
class Encoders {
 public:
  Encoders();
  Encoders(const Encoders&) = delete;
  Encoders& operator=(const Encoders&) = delete;
  ~Encoders();
};

/// All rows of one result, flattened row-major. Keys are joined to one (N,D) column.
struct Received {
  Doubles keys{}, weights{}, values{};
  /// 1 for each row that is marked as missing, and 0 for the others.
  Doubles missing{};
};

struct Fixture {
  [[nodiscard]] Handle create(const std::string& name = "in.h5") const { return hdf5::create_file(folder / name); }

  /// Opens the input of a job with these `results`, in YAML.
  Input open(const std::string& results);
  /// The rows of the job's first result, read `step` at a time.
  Received read(const std::string& result, i64 step = 1000);
  static Received collect(Input& input, std::size_t result, i64 step = 1000);
  /// One column, which may have components.
  Doubles column(const std::string& path, i64 step = 1000);
  /// The same, without the rows that are missing.
  Doubles present(const std::string& path);

  Folder folder;
  std::string pattern = "in.h5";
  /// Further top-level keys, in YAML.
  std::string top_keys{};
  Job job;
};

}  // namespace scatter::test
