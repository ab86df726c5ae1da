scatter_test(expression SOURCES functions.cpp language.cpp random_texts.cpp LINKS scatter_expression PkgConfig::mpfr)
