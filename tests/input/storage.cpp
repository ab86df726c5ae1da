// Layouts, filters, links and virtual datasets.
#include <fstream>
#include <random>

#include "hdf5/lzf.hpp"
#include "input/fixture.hpp"

namespace scatter::test {
namespace {

/// Each letter adds a filter: shuffle, gzip, LZF, checksum.
std::function<void(hid_t)> chunked(const std::vector<hsize_t>& chunk, const std::string& filters = "") {
  return [=](hid_t creation) {
    H5Pset_chunk(creation, static_cast<int>(chunk.size()), chunk.data());
    for (const char filter : filters) {
      if (filter == 's') H5Pset_shuffle(creation);
      if (filter == 'g') H5Pset_deflate(creation, 1);
      if (filter == 'l') H5Pset_filter(creation, hdf5::kLzfFilter, H5Z_FLAG_OPTIONAL, 0, nullptr);
      if (filter == 'c') H5Pset_fletcher32(creation);
    }
  };
}

Doubles every(std::size_t step, std::size_t first, const Doubles& data) {
  Doubles picked;
  for (std::size_t at = first; at < data.size(); at += step) picked.push_back(data[at]);
  return picked;
}

/// Four rows each from a.h5 and b.h5, one after the other or taking turns.
void write_virtual(hid_t file, bool interleaved) {
  put(file, "x", {}, {8}, H5T_IEEE_F64LE, [&](hid_t creation) {
    const Handle space = hdf5::create_space({8});
    for (const hsize_t source : {0, 1}) {
      const hsize_t start = interleaved ? source : 4 * source;
      const hsize_t stride = interleaved ? 2 : 1;
      const hsize_t count = 4;
      H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, &stride, &count, nullptr);
      H5Pset_virtual(creation, space, source == 0 ? "a.h5" : "b.h5", "x", hdf5::create_space({4}));
    }
  });
}

}  // namespace

TEST_CASE_METHOD(Fixture, "Chunks of any shape and filter order give the rows that were written") {
  const std::string filters = GENERATE("", "g", "sg", "sgc", "csg", "c", "l", "sl", "gs", "lg");
  std::mt19937 random(static_cast<unsigned>(std::hash<std::string>()(filters)));
  for (const hid_t type : {H5T_STD_U8LE, H5T_STD_U16BE, H5T_IEEE_F32LE, H5T_IEEE_F64LE}) {
    // The noisy half does not compress, so LZF skips it.
    Doubles data(3 * 701, 255);
    for (std::size_t at = 0; at < data.size() / 2; ++at) data[at] = static_cast<double>(random() % 256);
    const std::vector<hsize_t> chunk{1 + random() % 400, 1 + random() % 3};
    const auto step = static_cast<i64>(1 + random() % 500);
    CAPTURE(filters, chunk, step);
    put(create(), "x", data, {701, 3}, type, chunked(chunk, filters));
    CHECK(column("/x", step) == data);
    CHECK(column("/x/2", step) == every(3, 2, data));
    put(create(), "x", data, {}, type, chunked({chunk[0]}, filters));
    CHECK(column("/x", step) == data);
  }
}

TEST_CASE_METHOD(Fixture, "Ranges can be read in any order") {
  put(create(), "x", ramp(1000), {}, H5T_IEEE_F64LE, chunked({100}, "sg"));
  Input input = open("r: {kind: histogram, axes: [{column: /x, bins: 1}]}");
  for (const i64 first : {510, 420, 540, 0, 470, 850, 350}) {
    const auto* got = reinterpret_cast<const double*>(input.read(0, first, 150)[0].keys[0].data);
    CHECK(Doubles(got, got + 150) == ramp(150, static_cast<double>(first)));
  }
}

TEST_CASE_METHOD(Fixture, "One column of wide rows takes little memory") {
  const Doubles data = ramp(5 * 20 * 30);
  put(create(), "x", data, {5, 20, 30}, H5T_IEEE_F64LE,
      GENERATE(std::function<void(hid_t)>(), chunked({2, 7, 7}, "g")));
  CHECK(column("/x/3/4", 2) == every(600, 94, data));
  CHECK(open("r: {kind: histogram, axes: [{column: /x/3/4, bins: 1}]}").segments()[0].bytes_per_row == 8);
}

TEST_CASE_METHOD(Fixture, "Unwritten rows hold the fill value") {
  const bool in_chunks = GENERATE(false, true);
  put(create(), "x", {}, {5}, H5T_IEEE_F32BE, [&](hid_t creation) {
    const double fill = 2.5;
    H5Pset_fill_value(creation, H5T_NATIVE_DOUBLE, &fill);
    if (in_chunks) chunked({3}, "sgc")(creation);
  });
  CHECK(column("/x", 2) == Doubles(5, 2.5));
}

TEST_CASE_METHOD(Fixture, "Contiguous data are found behind a user block") {
  const Handle creation(H5Pcreate(H5P_FILE_CREATE));
  H5Pset_userblock(creation, 512);
  put(Handle(H5Fcreate((folder / "in.h5").c_str(), H5F_ACC_TRUNC, creation, H5P_DEFAULT)), "x", ramp(100'000));
  CHECK(column("/x", 70'000) == ramp(100'000));
}

TEST_CASE_METHOD(Fixture, "A damaged chunk is an error that names its rows") {
  haddr_t address = 0;
  const hsize_t corner = 200;
  H5Dget_chunk_info_by_coord(put(create(), "x", ramp(500), {}, H5T_IEEE_F64LE, chunked({100}, GENERATE("c", "sg"))),
                             &corner, nullptr, &address, nullptr);
  std::fstream(folder / "in.h5").seekp(static_cast<std::streamoff>(address) + 11).put('U');
  CHECK_THROWS_WITH(column("/x"), ContainsSubstring("in.h5, /x: the chunk of rows 200 to 299 is damaged"));
}

TEST_CASE_METHOD(Fixture, "A missing filter is named") {
  put(create(), "x", {}, {4}, H5T_IEEE_F64LE, [](hid_t creation) {
    chunked({2})(creation);
    H5Pset_filter(creation, 400, H5Z_FLAG_OPTIONAL, 0, nullptr);
  });
  CHECK_THROWS_WITH(column("/x"), ContainsSubstring("/x: needs the HDF5 filter 400"));
}

TEST_CASE_METHOD(Fixture, "Virtual datasets need all their sources, and not beside them") {
  const bool interleaved = GENERATE(false, true);
  put(create("a.h5"), "x", ramp(4));
  put(create("b.h5"), "x", ramp(4, 10), {}, H5T_IEEE_F64LE, chunked({3}, "g"));
  write_virtual(create(), interleaved);
  CHECK(column("/x", 3) == (interleaved ? Doubles{0, 10, 1, 11, 2, 12, 3, 13} : Doubles{0, 1, 2, 3, 10, 11, 12, 13}));
  CHECK(open("r: {kind: histogram, axes: [{column: /x, bins: 1}]}").linked_files().size() == 2);
  pattern = "[in.h5, b.h5]";
  CHECK_THROWS_WITH(column("/x"), ContainsSubstring("b.h5, which is an input too"));
  pattern = "in.h5";
  put(create("b.h5"), "renamed", ramp(4));
  CHECK_THROWS_WITH(column("/x"), ContainsSubstring("b.h5, x is missing"));
  std::filesystem::remove(folder / "a.h5");
  CHECK_THROWS_WITH(column("/x"), ContainsSubstring("a.h5, x is missing"));
}

TEST_CASE_METHOD(Fixture, "External links are followed, and a broken one names its target") {
  put(create("far.h5"), "g/x", ramp(4));
  H5Lcreate_external("far.h5", "/g", create(), "near", H5P_DEFAULT, H5P_DEFAULT);
  CHECK(column("/near/x") == ramp(4));
  std::filesystem::remove(folder / "far.h5");
  CHECK_THROWS_WITH(column("/near/x"), ContainsSubstring("links to far.h5, /g"));
}

}  // namespace scatter::test
