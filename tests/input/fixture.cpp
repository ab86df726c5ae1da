#include "input/fixture.hpp"

#include <numeric>

namespace scatter::test {
namespace {

void append_row(const Column& column, i64 row, Doubles& to) {
  for (int component = 0; component < column.components; ++component) {
    with_type(column.type, [&]<class T>(T) {
      const Column one = column.component(component).slice(row, 1);
      const void* number = one.is_array() ? static_cast<const void*>(one.data) : &one.constant;
      if (reinterpret_cast<std::uintptr_t>(number) % sizeof(T) != 0) FAIL("a number is misaligned");
      to.push_back(static_cast<double>(*static_cast<const T*>(number)));
    });
  }
}

}  // namespace

Doubles ramp(i64 count, double first) {
  Doubles values(static_cast<std::size_t>(count));
  std::iota(values.begin(), values.end(), first);
  return values;
}

Handle put(hid_t file, const std::string& path, const Doubles& data, hdf5::Shape shape, hid_t type,
           const std::function<void(hid_t)>& tune) {
  if (shape.empty()) shape = {std::ssize(data)};
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  if (tune) tune(creation);
  hdf5::create_parents(file, path);
  Handle dataset(H5Dcreate2(file, path.c_str(), type, hdf5::create_space(shape), H5P_DEFAULT, creation, H5P_DEFAULT));
  if (!data.empty()) hdf5::write_rows(dataset, H5T_NATIVE_DOUBLE, 0, shape[0], data.data());
  return dataset;
}

Input Fixture::open(const std::string& results) {
  job = parse_job("input: " + pattern + "\noutput: out.h5\nresults: {" + results + "}\n" + top_keys, "job.yaml",
                  folder.path());
  return Input(job);
}

Received Fixture::collect(Input& input, std::size_t result, i64 step) {
  Received received;
  i64 seen = 0;
  for (std::size_t index = 0; index < input.segments().size(); ++index) {
    const Segment& segment = input.segments()[index];
    for (std::size_t use = 0; use < segment.uses.size(); ++use) {
      if (segment.uses[use].result != result) continue;
      REQUIRE(segment.uses[use].first_row == std::exchange(seen, seen + segment.rows));
      for (i64 first = 0; first < segment.rows; first += step) {
        const Rows rows = input.read(index, first, std::min(step, segment.rows - first))[use];
        for (i64 row = 0; row < rows.count; ++row) {
          for (const Column& key : rows.keys) append_row(key, row, received.keys);
          append_row(rows.weights, row, received.weights);
          append_row(rows.values, row, received.values);
          append_row(rows.missing.present() ? rows.missing : Column(0), row, received.missing);
        }
      }
    }
  }
  REQUIRE(input.rows(result) == seen);
  return received;
}

Received Fixture::read(const std::string& result, i64 step) {
  Input input = open("r: {" + result + "}");
  return collect(input, 0, step);
}

Doubles Fixture::column(const std::string& path, i64 step) {
  return read("kind: deposit, cells: 1, lower: 0, upper: 1, boundary: open, positions: '" + path + "'", step).keys;
}

Doubles Fixture::present(const std::string& path) {
  const Received rows = read("kind: histogram, axes: [{bins: 1, column: '" + path + "'}]");
  Doubles kept;
  for (std::size_t row = 0; row < rows.keys.size(); ++row) {
    if (rows.missing[row] == 0) kept.push_back(rows.keys[row]);
  }
  return kept;
}

}  // namespace scatter::test
