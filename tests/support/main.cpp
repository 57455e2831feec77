#include <doctest/doctest.h>

// In a file of its own, so that a test program may have another.
int main(int argc, char** argv) { return doctest::Context(argc, argv).run(); }
