#pragma once

#include <string_view>

namespace ombre::test {

/// Each string lists, with `|` between them, pieces of Slang that can often stand in for one another.
// clang-format off
constexpr std::string_view kKinds[] = {
  ("float|int|uint|bool|half|double|float2|float3|float4|int2|uint3|bool2|half4|double2|float1|float2x2|float3x3|"
   "float4x3|float1x2|int2x2|int8_t|uint16_t|int64_t|uint64_t|void|var|let|T|This|float[2]|float[0]|float[]|float*|"
   "Optional<float>|Tuple<float, int>|Tuple<>|DifferentialPair<float>|vector<float, 5>|Atomic<uint>|IFloat|String"),
  ("RWStructuredBuffer|StructuredBuffer|ConstantBuffer|ParameterBlock|DiffBuffer|Texture2D|RWTexture2D|RWBuffer|Ptr|"
   "Optional|DifferentialPair|AppendStructuredBuffer|Atomic|Tuple|RWByteAddressBuffer|SamplerState"),
  "IDifferentiable|IFloat|IArithmetic|IComparable|IInteger|IDefaultInitializable|__BuiltinFloatingPointType",
  ("0|1|2|3|4|-1|17|64|0u|255|5000|2147483647|4294967295|-2147483648|0x7fffffffffffffff|0.0|1.0|0.5|1e38|1e-40|2.0h|"
   "2.0l|true|false|none|nullptr|this|{}|{1, 2}|\"text\"|sizeof(float)"),
  "+|-|*|/|%|<<|>>|&|^|&&|<|>|<=|>=|==|!=|,",
  "=|+=|-=|*=|/=|%=|<<=|&=",
  "++|--|!|~|-|*|&|no_diff",
  "x|y|z|w|xy|xx|zyx|rgba|_m00|_m01_m10|_0|p|d|value|hasValue|Differential",
  ("in|out|inout|const|static|static const|uniform|groupshared|no_diff|precise|public|private|extern|export|"
   "row_major|__ref|__constref|globallycoherent|each|expand"),
  "struct|interface|enum|extension|namespace|cbuffer|typealias|associatedtype|property",
  "if|while|switch|else|do|defer|try|throw|return|break|continue|discard",
  "fwd_diff|bwd_diff|diffPair|detach|no_diff",
  ("Differentiable|TreatAsDifferentiable|ForwardDerivative|BackwardDerivative|ForwardDerivativeOf|"
   "BackwardDerivativeOf|PrimalSubstitute|PrimalSubstituteOf|PreferRecompute|PreferCheckpoint|NoDiffThis|mutating|"
   "nonmutating|ForceUnroll|MaxIters|unroll|loop|DerivativeMember|SpecializationConstant"),
  ("sin|exp|sqrt|abs|floor|frac|sign|saturate|length|normalize|transpose|determinant|any|asuint|asfloat|countbits|"
   "WaveActiveSum|WavePrefixSum|WaveReadLaneFirst|sizeof|countof|float|int|bit_cast<uint>|printf"),
  "min|max|pow|dot|mul|cross|atan2|fmod|step|modf|ldexp|InterlockedAdd|makeTuple|lerp|clamp|select|sincos",
  "SV_DispatchThreadID|SV_GroupID|SV_GroupThreadID|SV_GroupIndex",
};

/// What may wrap an expression, a statement or a whole file, which stands at the `@`.
constexpr std::string_view kAroundExpressions =
  "detach(@)|-@|float(@)|int(@)|double(@)|half(@)|sin(@)|(@ * @)|(@ > 0 ? @ : 0)|(true ? @ : @)|(@, @)|@[0]|@.x|@++|"
  "diffPair(@).p|fwd_diff(@)|bwd_diff(@)|no_diff @|float2(@).y|WaveActiveSum(@)|(@ = @)|*&@|(() => @)()|sizeof(@)|{@}";
constexpr std::string_view kAroundStatements =
  "{ @ }|@ @|defer { @ }|do { @ } while (false);|for (;;) { @ break; }|for (int k = 0; k < 3; k++) { @ }|"
  "[MaxIters(4)] for (int k = 0; k < WaveGetLaneIndex(); k++) { @ }|[ForceUnroll] for (int k = 0; k < 2; k++) { @ }|"
  "if (WaveIsFirstLane()) { @ }|if (false) { @ }|while (WaveIsFirstLane()) { @ continue; }|while (true) { @ }|"
  "switch (WaveGetLaneIndex()) { case 0: @ default: @ }|GroupMemoryBarrierWithGroupSync(); @|[Differentiable] @";
constexpr std::string_view kAroundFiles =
  "//! flags -g\n@|//! flags -fvk-use-scalar-layout\n@|//! flags -fvk-use-dx-layout\n@|//! flags -fvk-use-c-layout\n@|"
  "//! flags -no-subgroups -no-float-atomics\n@|//! flags -report-checkpoint-intermediates -dump-ir\n@|"
  "//! flags -print-adjoints f\n@|//! flags -derivative backward\n@|//! flags -fp-mode precise\n@|#language slang 2026\n@";
// clang-format on

}  // namespace ombre::test
