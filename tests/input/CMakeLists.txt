scatter_test(input
  SOURCES columns.cpp conventions.cpp encoders.cpp fixture.cpp particles.cpp storage.cpp
  LINKS scatter_input scatter_test_support)
