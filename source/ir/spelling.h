#pragma once

#include <array>
#include <string_view>

/// The words of the text form, in the order of the enumerators that they stand for.
namespace ombre::ir::spelling {

template <size_t Count>
using Words = std::array<std::string_view, Count>;

constexpr Words<13> kScalars{"void", "bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "f32", "f64"};
constexpr Words<5> kSpaces{"local", "shared", "uniform", "storage", "device"};
constexpr Words<10> kResources{
    "structured_buffer", "byte_address_buffer",    "constant_buffer", "parameter_block", "texture",
    "sampler",           "acceleration_structure", "ray_query",       "hit_object",      "cooperative_matrix"};
constexpr Words<5> kPackings{"default", "std140", "std430", "scalar", "c"};
constexpr Words<6> kShapes{"dim1", "dim2", "dim3", "cube", "buffer", "subpass"};
constexpr Words<6> kGlobals{"parameter", "entry_parameter", "push_constant", "spec_constant", "shared", "static"};
constexpr Words<5> kPassings{"in", "out", "inout", "ref", "const_ref"};
constexpr Words<4> kUnrolls{"auto", "prefer_unroll", "force_unroll", "never_unroll"};

constexpr bool isWordCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '.';
}

}  // namespace ombre::ir::spelling
