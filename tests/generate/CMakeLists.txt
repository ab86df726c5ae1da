scatter_test(generate
  SOURCES generate.cpp
  LINKS scatter_test_support)
