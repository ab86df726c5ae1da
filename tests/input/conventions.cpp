// What other programs mean by their stored numbers. tests/readers checks the same against those programs.
#include <cmath>

#include "input/conventions/pickled_names.hpp"
#include "input/fixture.hpp"

namespace scatter::test {

using hdf5::write_attribute;

TEST_CASE_METHOD(Fixture, "Each file's packed integers are unpacked by its own attributes") {
  {
    const Handle a = put(create("a.h5"), "x", {-1, 4, -2}, {}, H5T_STD_I8LE);
    write_attribute(a, "_Unsigned", "true");
    write_attribute(a, "_FillValue", -2);
    write_attribute(a, "scale_factor", 0.5F);
    write_attribute(put(create("b.h5"), "x", {-1}, {}, H5T_STD_I16BE), "add_offset", "10.25");
  }
  pattern = "'?.h5'";
  CHECK(present("/x") == Doubles{127.5, 2, 9.25});
  CHECK_THROWS_WITH(read("kind: scatter, index: /x"), ContainsSubstring("is float64"));
  top_keys = "decode: false";
  CHECK(present("/x") == Doubles{-1, 4, -2, -1});
}

TEST_CASE_METHOD(Fixture, "A marker of missing entries is compared as the column holds it") {
  const auto kept = [&](const Doubles& data, hid_t type, const auto& markers) {
    write_attribute(put(create(), "x", data, {}, type), "missing_value", markers);
    return present("/x");
  };
  CHECK(kept({-999.9, 1, 2}, H5T_IEEE_F32LE, Doubles{-999.9, 2}) == Doubles{1});
  CHECK(kept({NAN, 1}, H5T_IEEE_F64LE, NAN) == Doubles{1});
  CHECK(kept({NAN, 1}, H5T_IEEE_F64LE, 1).size() == 1);
  CHECK(kept({-9, 0, 1}, H5T_STD_I32LE, Doubles{-9, 0.5}) == Doubles{0, 1});
  CHECK(kept({-1}, H5T_STD_I64LE, ~u64{0}) == Doubles{-1});
  CHECK(kept({1}, H5T_STD_I64LE, "none") == Doubles{1});
}

TEST_CASE_METHOD(Fixture, "A row is missing if any component that is used is") {
  write_attribute(put(create(), "x", {1, -1, 2, 3}, {2, 2}), "_FillValue", -1);
  CHECK(present("/x/0") == Doubles{1, 2});
  CHECK(read("kind: deposit, positions: /x, cells: 1, lower: 0, upper: 1, boundary: open").missing == Doubles{1, 0});
}

TEST_CASE_METHOD(Fixture, "A missing entry of `initial` is an error") {
  {
    const Handle file = create();
    put(file, "i", {0}, {}, H5T_STD_I32LE);
    write_attribute(put(file, "start", {1, -1}), "_FillValue", -1);
  }
  CHECK_THROWS_WITH(open("r: {kind: scatter, index: /i, initial: /start}").read_initial(0, 0, 2),
                    ContainsSubstring("/start, row 1: the entry is missing"));
}

TEST_CASE_METHOD(Fixture, "Only netCDF files have a default fill") {
  const bool is_netcdf = GENERATE(false, true);
  {
    const Handle file = create();
    if (is_netcdf) write_attribute(file, "_NCProperties", "version=2");
    put(file, "short", {-32767, 1}, {}, H5T_STD_I16LE);
    put(file, "float", {9.969209968386869e36, 1}, {}, H5T_IEEE_F32LE);
    put(file, "byte", {255, 1}, {}, H5T_STD_U8LE);
    write_attribute(put(file, "named", {65535, 1}, {}, H5T_STD_U16LE), "_FillValue", 1);
    write_attribute(put(file, "bare", {}, {2}), "NAME", "This is a netCDF dimension but not a netCDF variable. 2");
  }
  CHECK(present("/short").size() == (is_netcdf ? 1 : 2));
  CHECK(present("/float").size() == (is_netcdf ? 1 : 2));
  CHECK(present("/byte").size() == 2);
  CHECK(present("/named") == Doubles{65535});
  CHECK_THROWS_WITH(present("/bare"), ContainsSubstring("only names a netCDF dimension"));
}

TEST_CASE_METHOD(Fixture, "Files must agree on a column's units") {
  write_attribute(put(create("a.h5"), "t", {1}), "units", "us");
  put(create("b.h5"), "t", {2});
  write_attribute(put(create("c.h5"), "t", {3}), "units", "ns");
  pattern = "[a.h5, b.h5]";
  CHECK(column("/t") == Doubles{1, 2});
  pattern = "'?.h5'";
  CHECK_THROWS_WITH(column("/t"), ContainsSubstring("a.h5, /t is in 'us'") && ContainsSubstring("c.h5, /t is in 'ns'"));
}

TEST_CASE_METHOD(Fixture, "A MATLAB array has the shape that MATLAB shows") {
  {
    const Handle file = create();
    const auto array = [&](const char* name, const Doubles& data, const hdf5::Shape& shape) {
      Handle dataset = put(file, name, data, shape);
      write_attribute(dataset, "MATLAB_class", "double");
      return dataset;
    };
    array("matrix", ramp(6), {2, 3});
    array("cube", ramp(12), {2, 2, 3});
    array("row", ramp(3), {3, 1});
    write_attribute(array("empty", {0, 3}, {2}), "MATLAB_empty", 1);
  }
  CHECK(column("/matrix") == Doubles{0, 3, 1, 4, 2, 5});
  CHECK(column("/matrix/1") == Doubles{3, 4, 5});
  CHECK(column("/cube/*/*/1", 4) == Doubles{6, 9, 7, 10, 8, 11});
  CHECK(present("/row") == ramp(3));
  CHECK(present("/row/2") == Doubles{2});
  CHECK(present("/empty/2").empty());
}

TEST_CASE("Pickled names are read as text, and anything else is not") {
  using input::pickled_names;
  CHECK(pickled_names("(lp0\nVx\np1\naV\xe9\\u03b7\\u005c\np2\naI7\na.") == Words{"x", "éη\\", "7"});
  CHECK(pickled_names("(lp1\nS'it\\'s \\xc2\\xb5'\np2\naL3L\na.") == Words{"it's µ", "3"});
  CHECK(pickled_names("(lp0\n(Vp\np1\nVx\np2\ntp3\na(g1\nI2\ntp5\na.") == Words{"p/x", "p/2"});
  for (const char* other : {"N.", "(lp0\ncos\nsystem\n(S'true'\ntRa.", "(lp0\nVcut short", "(l", "(lS\n."})
    CHECK(pickled_names(other).empty());
}

}  // namespace scatter::test
