// Snapshots and openPMD, with the traits of real files.
#include "input/fixture.hpp"

namespace scatter::test {
namespace {

using hdf5::write_attribute;

constexpr const char* kDarkMatter = "kind: deposit, cells: 4, particles: PartType1";

/// The count of dark matter is stale on purpose.
Handle snapshot(Handle file, const Doubles& box, int pieces = 1, int counted = 9) {
  const Handle header = hdf5::create_group(file, "Header");
  if (!box.empty()) write_attribute(header, "BoxSize", box);
  write_attribute(header, "NumFilesPerSnapshot", pieces);
  write_attribute(header, "MassTable", Doubles{0, 2.5, 0, 0, 0, 0, 0});
  write_attribute(header, "NumPart_ThisFile", std::vector{0, counted, 0, 0, 0, 0, 0});
  return file;
}

Handle openpmd(Handle file, const std::string& base) {
  write_attribute(file, "openPMD", "1.1.0", hdf5::Length::fixed);
  write_attribute(file, "basePath", base, hdf5::Length::fixed);
  write_attribute(file, "particlesPath", "particles/");
  return file;
}

Handle constant(hid_t file, const std::string& path, double value, double unit = 1) {
  Handle group = hdf5::create_group(file, path);
  write_attribute(group, "value", value);
  write_attribute(group, "unitSI", unit);
  write_attribute(group, "shape", std::vector{99});
  return group;
}

}  // namespace

TEST_CASE_METHOD(Fixture, "A snapshot brings positions, masses and a box") {
  put(snapshot(create(), {10, 20, 30}), "PartType1/Coordinates", {-0.05, 2, 3, 4, 5, 30.2}, {2, 3});
  const Received rows = read(kDarkMatter);
  CHECK(rows.keys == Doubles{-0.05, 2, 3, 4, 5, 30.2});
  CHECK(rows.weights == Doubles{2.5, 2.5});
  const auto deposit = [&] { return std::get<DepositSpec>(job.results[0].kind); };
  CHECK(deposit().upper == Doubles{10, 20, 30});
  CHECK(deposit().boundary == std::vector{Boundary::periodic});

  read(std::string(kDarkMatter) + ", positions: [Coordinates/2, Coordinates/0]");
  CHECK(deposit().upper == Doubles{30, 10});
  CHECK(read("kind: histogram, particles: /PartType1, axes: [{column: Coordinates/1, bins: 1}]").weights.empty());
  CHECK_THROWS_WITH(read("kind: deposit, cells: 4, particles: PartType0"), ContainsSubstring("there is PartType1"));
}

TEST_CASE_METHOD(Fixture, "A BoxSize that is not the domain asks for a box") {
  const Doubles box = GENERATE(Doubles{}, Doubles{0}, Doubles{10});
  put(snapshot(create(), box), "PartType1/Coordinates", {1, 1, 1, 2, 2, 2, 3, 10.2, 3, 4, 4, 4}, {4, 3});
  CHECK_THROWS_WITH(read(kDarkMatter), ContainsSubstring("BoxSize") && ContainsSubstring("`upper`"));
  CHECK(read(std::string(kDarkMatter) + ", lower: 0, upper: 30, boundary: open").weights.size() == 4);
  if (box != Doubles{10}) return;
  CHECK_THROWS_WITH(read(kDarkMatter), ContainsSubstring("Coordinates, row 2: the position 10.2"));
  CHECK_NOTHROW(read(std::string(kDarkMatter) + ", where: [{column: Coordinates/1, below: 10}]"));
}

TEST_CASE_METHOD(Fixture, "One piece stands for all, and species come in turn") {
  for (int piece = 0; piece < 11; ++piece) {
    const Handle file = snapshot(create("snap_007." + std::to_string(piece) + ".hdf5"), {100}, 11, piece);
    if (piece > 0) put(file, "PartType1/Coordinates", {static_cast<double>(piece)}, {1, 1});
    if (piece % 10 != 0) continue;
    put(file, "PartType0/Coordinates", {50.0 + piece}, {1, 1});
    put(file, "PartType0/Masses", {7});
  }
  pattern = GENERATE("snap_007.4.hdf5", "snap_007.*.hdf5");
  Input input = open("dark: {" + std::string(kDarkMatter) +
                     "}, all: {kind: deposit, cells: 4, particles: [PartType0, PartType1]}");
  CHECK(input.segments().size() == 12);
  CHECK(collect(input, 0).keys == ramp(10, 1));
  CHECK(collect(input, 1).keys == Doubles{50, 60, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
  CHECK(collect(input, 1).weights[1] == 7);
  CHECK_THROWS_WITH(read("kind: deposit, cells: 4, particles: [PartType1, /PartType1]"), ContainsSubstring("twice"));
  std::filesystem::remove(folder / "snap_007.10.hdf5");
  CHECK_THROWS_WITH(read(kDarkMatter), ContainsSubstring("snap_007.10.hdf5 is missing"));
}

TEST_CASE_METHOD(Fixture, "A piece must hold the species that its header counts") {
  const char* count_attribute = GENERATE("NumFilesPerSnapshot", "NumFiles");
  for (const int piece : {0, 1}) {
    const Handle file = snapshot(create("snap." + std::to_string(piece) + ".hdf5"), {100});
    H5Adelete_by_name(file, "Header", "NumFilesPerSnapshot", H5P_DEFAULT);
    write_attribute(hdf5::open(file, "Header"), count_attribute, 2);
    if (piece == 0) put(file, "PartType1/Coordinates", {1}, {1, 1});
  }
  pattern = "snap.0.hdf5";
  CHECK_THROWS_WITH(read(kDarkMatter), ContainsSubstring("snap.1.hdf5 lacks the 9 particles of PartType1"));
  CHECK(open("r: {kind: histogram, axes: [{column: /PartType1/Coordinates/0, bins: 1}]}").notes() ==
        Words{"snap.0.hdf5 is read alone, although its header makes it one of 2 pieces"});
}

TEST_CASE_METHOD(Fixture, "A species is the same under any name") {
  {
    const Handle file = snapshot(create(), {10});
    put(file, "PartType1/Coordinates", {1}, {1, 1});
    H5Lcreate_soft("/PartType1", file, "DMParticles", H5P_DEFAULT, H5P_DEFAULT);
  }
  CHECK(read("kind: deposit, cells: 4, particles: DMParticles").weights == Doubles{2.5});
  CHECK_THROWS_WITH(read("kind: deposit, cells: 4, particles: [PartType1, DMParticles]"),
                    ContainsSubstring("as PartType1 and as DMParticles"));
}

TEST_CASE_METHOD(Fixture, "Masses have other names, and a box need not be a cube") {
  const char* masses = GENERATE("PartType1/Mass", "PartType1/DynamicalMasses");
  const auto write = [&](const char* option) {
    const Handle file = snapshot(create(), {8});
    put(file, "PartType1/Coordinates", {1, 1, 1}, {1, 3});
    put(file, masses, {7});
    write_attribute(hdf5::create_group(file, "Config"), option, 2.0);
  };
  write("LONG_Y_BITS");
  CHECK(read(kDarkMatter).weights == Doubles{7});
  CHECK(std::get<DepositSpec>(job.results[0].kind).upper == Doubles{8, 2, 8});
  write("LONG_Y");
  CHECK_THROWS_WITH(read(kDarkMatter), ContainsSubstring("LONG_Y") && ContainsSubstring("`upper`"));
}

TEST_CASE_METHOD(Fixture, "Rows of different times are only joined on request") {
  for (const int step : {1, 2}) {
    const std::string number = std::to_string(step);
    const Handle file = snapshot(create("snap_" + number + ".h5"), {10});
    write_attribute(hdf5::open(file, "Header"), "Time", 0.5 * step);
    put(file, "PartType1/Coordinates", {1.0 * step}, {1, 1});
    put(openpmd(create("data_" + number + ".h5"), "/data/%T/"), "data/" + number + "/particles/e/position/x",
        {1.0 * step});
  }
  {
    const Handle file = openpmd(create(), "/data/%T/");
    put(file, "data/9/particles/e/position/x", {1});
    put(file, "data/10/particles/e/position/x", {2});
  }
  for (const int step : {1, 2}) {
    const Handle file = openpmd(create("same_" + std::to_string(step) + ".h5"), "/data/%T/");
    put(file, "data/0/particles/e/position/x", {1.0 * step});
    write_attribute(hdf5::open(file, "data/0"), "time", step);
  }
  const std::string electrons = "kind: histogram, particles: e, axes: [{column: position/x, bins: 1}]";
  const auto [files, result, named] = GENERATE_COPY(table<std::string, std::string, std::string>(
      {{"snap_*.h5", kDarkMatter, "snap_2.h5 at time 1"},
       {"snap_*.h5", "kind: histogram, axes: [{column: /PartType1/Coordinates/0, bins: 1}]", "at time 0.5"},
       {"data_*.h5", electrons, "data_2.h5 iteration 2"},
       {"same_*.h5", electrons, "iteration 0 at time 2"},
       {"in.h5", electrons, "one of 9, 10"}}));
  pattern = files;
  CHECK_THROWS_WITH(read(result), ContainsSubstring(named) && ContainsSubstring("`steps: sum`"));
  top_keys = "steps: sum";
  CHECK(read(result).keys == Doubles{1, 2});
}

TEST_CASE_METHOD(Fixture, "An openPMD record means one particle, however it is stored") {
  const int macro_weighted = GENERATE(0, 1);
  const Doubles stored = macro_weighted == 1 ? Doubles{6, 20, 0} : Doubles{3, 5, 0};
  {
    const Handle file = openpmd(create(), "/data/%T/");
    write_attribute(file, "iterationEncoding", "variableBased");
    put(file, "data/particles/e/weighting", {2, 4, 0});
    write_attribute(put(file, "data/particles/e/momentum/x", stored), "unitSI", 0.5);
    write_attribute(hdf5::open(file, "data"), "snapshot", 7);
    write_attribute(hdf5::open(file, "data/particles/e/momentum"), "macroWeighted", macro_weighted);
    write_attribute(hdf5::open(file, "data/particles/e/momentum"), "weightingPower", 1.0);
  }
  const std::string result =
      "kind: histogram, particles: e, iteration: 7, axes: [{column: momentum/x, bins: 1}], weights: momentum/x";
  CHECK(read(result).keys == Doubles{1.5, 2.5, 0});
  CHECK(read(result).weights == Doubles{3, 10, 0});
  top_keys = "decode: false";
  CHECK(read(result).keys == stored);
}

TEST_CASE_METHOD(Fixture, "The openPMD view has the input's axes, iteration and time") {
  {
    const Handle file = openpmd(create(), "/data/%T/");
    for (const char* axis : {"x", "z"}) put(file, std::string("data/40/particles/e/position/") + axis, {0.5});
    write_attribute(hdf5::open(file, "data/40"), "time", 2.5);
  }
  folder.write_text("job.yaml",
                    "{input: in.h5, output: out.h5, results: {r: {kind: deposit, particles: e, values: position, "
                    "cells: 2, lower: 0, upper: 1, boundary: open}}}");
  if (GENERATE(false, true)) {
    REQUIRE(folder.run({"run", "job.yaml", "--shard", "0/1"}).status == 0);
    REQUIRE(folder.run({"merge", "-o", "out.h5", "out.0-of-1.h5"}).status == 0);
  } else {
    REQUIRE(folder.run({"run", "job.yaml"}).status == 0);
  }
  const Handle mesh = hdf5::open(hdf5::open_file(folder / "out.h5"), "data/40/meshes/r");
  CHECK(hdf5::read_strings(mesh, "axisLabels") == Words{"x", "z"});
  CHECK(hdf5::children(mesh) == Words{"x", "z"});
  CHECK(folder.number_attribute("out.h5", "/data/40", "time") == 2.5);
}

TEST_CASE_METHOD(Fixture, "openPMD records come in SI, with offsets, constants and weighting") {
  {
    const Handle file = openpmd(create(), "/steps/%T/");
    const std::string ions = "/steps/0007/particles/ions/";
    write_attribute(put(file, ions + "position/x", {0.25, 0.75}, {}, H5T_IEEE_F32LE), "unitSI", 2.0);
    write_attribute(put(file, ions + "positionOffset/x", {1, 0}, {}, H5T_STD_I32LE), "unitSI", 4.0);
    constant(file, ions + "position/y", 3, 0.5);
    put(file, ions + "weighting", {10, 30});
    const Handle charge = constant(file, ions + "charge", -2);
    write_attribute(charge, "macroWeighted", 0);
    write_attribute(charge, "weightingPower", 1.0);
    constant(file, "/steps/0010/particles/ions/position/x", 1);
  }
  const std::string deposit = "kind: deposit, cells: 2, lower: 0, upper: 9, boundary: open, particles: ions";
  const Received plain = read(deposit + ", iteration: 7, values: position", 1);
  CHECK(plain.keys == Doubles{4.5, 1.5, 1.5, 1.5});
  CHECK(plain.values == plain.keys);
  CHECK(plain.weights == Doubles{10, 30});

  const Received charged = read(deposit + ", iteration: 7, weights: charge, values: charge");
  CHECK(charged.weights == Doubles{-20, -60});
  CHECK(charged.values == Doubles{-2, -2});

  const std::string histogram = "kind: histogram, axes: [{column: position/y, bins: 1}], particles: ";
  CHECK(read(histogram + "/steps/0007/particles/ions, weights: 1").keys == Doubles{1.5, 1.5});
  CHECK(read(histogram + "ions, iteration: 7").weights == Doubles{10, 30});
  CHECK(std::get<HistogramSpec>(job.results[0].kind).weighted);

  CHECK(read(deposit + ", iteration: 10").keys.size() == 99);
  CHECK_THROWS_WITH(read(deposit), ContainsSubstring("set `iteration` to one of 7, 10"));
  CHECK_THROWS_WITH(read(deposit + ", iteration: 8"), ContainsSubstring("ions in iteration 10"));
}

TEST_CASE_METHOD(Fixture, "BeamPhysics keeps its one species in the particles group") {
  {
    const Handle file = openpmd(create(), "/");
    put(file, "particles/position/x", {1, 2});
    constant(file, "particles/weight", 0.5);
    write_attribute(hdf5::open(file, "particles"), "speciesType", "electron");
  }
  CHECK(read("kind: histogram, axes: [{column: position/x, bins: 1}], particles: electron").weights ==
        Doubles{0.5, 0.5});
}

TEST_CASE_METHOD(Fixture, "What inspect prints is a job that runs") {
  const std::string name = GENERATE("odd: \"name\" [1].h5", "caf\xe9.h5");
  const std::string expected = GENERATE("periodic", "open", "ions", "histogram");
  if (expected == "ions") {
    const Handle file = openpmd(create(name), "/data/%T/");
    put(file, "data/1/particles/ions/position/x", {1e-6, 2e-6});
    constant(file, "data/1/particles/ions/position/y", 0);
    hdf5::create_group(file, "data/2");
  } else if (expected == "histogram") {
    put(create(name), "line\nbreak: #\x1b\xb5", ramp(12), {2, 3, 2});
  } else {
    put(snapshot(create(name), {expected == "open" ? 2.0 : 9.0}), "PartType0/Coordinates", ramp(6), {2, 3});
  }
  const Outcome printed = folder.run({"inspect", name});
  CHECK_THAT(printed.out, ContainsSubstring(expected) && ContainsSubstring("float64"));
  CHECK_THAT(printed.out, !ContainsSubstring("\x1b") && !ContainsSubstring("\xe9"));
  folder.write_text("job.yaml", printed.out);
  const Outcome ran = folder.run({"run", "job.yaml", "--set", "output=out.h5"});
  CAPTURE(printed.out, ran.err);
  REQUIRE(ran.status == 0);
  double total = 0;
  for (const double x :
       folder.read("out.h5", expected == "histogram" ? "/results/spectrum/values" : "/results/density/values"))
    total += x;
  CHECK(total == Approx(2));
}

}  // namespace scatter::test
