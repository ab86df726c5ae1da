scatter_test(examples
  SOURCES examples.cpp
  LINKS scatter_test_support)
