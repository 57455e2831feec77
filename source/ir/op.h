#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

// The operations of the IR. This file is their specification.
//
// A function is in one of two forms.
//
// Source form is what `lower` makes and the interpreter runs. It has aggregates, calls, a variable for each of the
// user's, and exits from nested blocks. Its Ifs have no results and its Loops no parameters.
//
// Flat form is what `flatten` makes of an entry point: one function, with no calls and no exits. Its values are
// scalars, Refs and resource handles. A vector exists only to enter or leave a Load, Store, WaveBallot, Print or Asm,
// by Construct and Extract. A Var holds one scalar or a one-dimensional array of them. Only an Asm takes and gives any
// aggregate, or the address of a Var that holds one.

namespace ombre::ir {

/// What an operation does besides giving its result. Motion, recomputation and removal all ask this.
enum Effect : uint8_t {
  kPure = 0,
  kReads = 1,   // Memory, at its first operand if that is a Ref.
  kWrites = 2,  // Likewise, or the world outside.
  kMeets = 4,   // Its result depends on which lanes arrive together.
  kFixed = 8,   // It has an identity, regions or a meaning for a derivative: never merged with its twin.
};

/// What passes ask about an operation. None may ask where it stands in the table.
enum Trait : uint16_t {
  kPlain = 0,
  kCommutes = 1 << 0,
  kBitwise = 1 << 1,
  kCompares = 1 << 2,
  kGivesBool = 1 << 3,
  kRational = 1 << 4,  // Made of sums, products and quotients.
  kExtreme = 1 << 5,   // Gives the smaller or the larger operand.
  kRounds = 1 << 6,    // To a whole number.
  kTranscendental = 1 << 7,
  kOfFloats = 1 << 8,  // Takes nothing else.
  kOfWords = 1 << 9,   // Takes and gives 32-bit integers.
  kHasBlock = 1 << 10,
  kSourceOnly = 1 << 11,
  kFlatOnly = 1 << 12,
  kOpaque = 1 << 13,  // Its effects are not on one address, it may give an aggregate, and it has no derivative.
};

// clang-format off
// Each row is X(name, text, operand count or -1, effects, traits), and each list of rows is a Family.

/// These work on each component of equally shaped operands.
#define OMBRE_IR_ARITHMETIC(X)                                                                                         \
  X(Neg, "neg", 1, kPure, kRational)                                                                                   \
  X(Add, "add", 2, kPure, kRational | kCommutes)                                                                       \
  X(Mul, "mul", 2, kPure, kRational | kCommutes)                                                                       \
  X(Sub, "sub", 2, kPure, kRational)                                                                                   \
  X(Div, "div", 2, kPure, kRational)                                                                                   \
  /* Has the sign of the dividend. */                                                                                  \
  X(Rem, "rem", 2, kPure, kPlain)                                                                                      \
  /* a * b, but zero wherever a is zero. Gone before SPIR-V. */                                                        \
  X(Scale, "scale", 2, kPure, kOfFloats | kRational)                                                                   \
  X(Fma, "fma", 3, kPure, kOfFloats | kRational)                                                                       \
  X(Not, "not", 1, kPure, kBitwise)                                                                                    \
  X(And, "and", 2, kPure, kBitwise | kCommutes)                                                                        \
  X(Or, "or", 2, kPure, kBitwise | kCommutes)                                                                          \
  X(Xor, "xor", 2, kPure, kBitwise | kCommutes)                                                                        \
  /* The amount may be of any integer type. */                                                                         \
  X(Shl, "shl", 2, kPure, kBitwise)                                                                                    \
  X(Shr, "shr", 2, kPure, kBitwise)                                                                                    \
  X(Eq, "eq", 2, kPure, kCompares | kGivesBool | kCommutes)                                                            \
  X(Ne, "ne", 2, kPure, kCompares | kGivesBool | kCommutes)                                                            \
  X(Lt, "lt", 2, kPure, kCompares | kGivesBool)                                                                        \
  X(Le, "le", 2, kPure, kCompares | kGivesBool)                                                                        \
  /* A single bool may also choose between two values of any type. */                                                  \
  X(Select, "select", 3, kPure, kPlain)                                                                                \
  /* By value, among bool, integers and floats. */                                                                     \
  X(Convert, "convert", 1, kPure, kPlain)                                                                              \
  /* Among scalars of one width; a pointer is as wide as a U64. */                                                     \
  X(Bitcast, "bitcast", 1, kPure, kPlain)                                                                              \
  X(Min, "min", 2, kPure, kExtreme)                                                                                    \
  X(Max, "max", 2, kPure, kExtreme)                                                                                    \
  /* Min and Max, but at a tie all of the slope goes to the first operand. */                                          \
  X(AtMost, "at_most", 2, kPure, kExtreme)                                                                             \
  X(AtLeast, "at_least", 2, kPure, kExtreme)                                                                           \
  /* It reads an unsigned integer as a signed one, as slangc does. */ \
  X(Abs, "abs", 1, kPure, kPlain)                                                                                      \
  X(Floor, "floor", 1, kPure, kOfFloats | kRounds)                                                                     \
  X(Ceil, "ceil", 1, kPure, kOfFloats | kRounds)                                                                       \
  X(Trunc, "trunc", 1, kPure, kOfFloats | kRounds)                                                                     \
  /* Ties go to even. */                                                                                               \
  X(Round, "round", 1, kPure, kOfFloats | kRounds)                                                                     \
  X(Sqrt, "sqrt", 1, kPure, kOfFloats)                                                                                 \
  X(Rsqrt, "rsqrt", 1, kPure, kOfFloats)                                                                               \
  X(Pow, "pow", 2, kPure, kOfFloats | kTranscendental)                                                                 \
  X(Exp, "exp", 1, kPure, kOfFloats | kTranscendental)                                                                 \
  X(Exp2, "exp2", 1, kPure, kOfFloats | kTranscendental)                                                               \
  X(Log, "log", 1, kPure, kOfFloats | kTranscendental)                                                                 \
  X(Log2, "log2", 1, kPure, kOfFloats | kTranscendental)                                                               \
  X(Sin, "sin", 1, kPure, kOfFloats | kTranscendental)                                                                 \
  X(Cos, "cos", 1, kPure, kOfFloats | kTranscendental)                                                                 \
  X(Tan, "tan", 1, kPure, kOfFloats | kTranscendental)                                                                 \
  X(Asin, "asin", 1, kPure, kOfFloats | kTranscendental)                                                               \
  X(Acos, "acos", 1, kPure, kOfFloats | kTranscendental)                                                               \
  X(Atan, "atan", 1, kPure, kOfFloats | kTranscendental)                                                               \
  X(Atan2, "atan2", 2, kPure, kOfFloats | kTranscendental)                                                             \
  X(Sinh, "sinh", 1, kPure, kOfFloats | kTranscendental)                                                               \
  X(Cosh, "cosh", 1, kPure, kOfFloats | kTranscendental)                                                               \
  X(Tanh, "tanh", 1, kPure, kOfFloats | kTranscendental)                                                               \
  X(Asinh, "asinh", 1, kPure, kOfFloats | kTranscendental)                                                             \
  X(Acosh, "acosh", 1, kPure, kOfFloats | kTranscendental)                                                             \
  X(Atanh, "atanh", 1, kPure, kOfFloats | kTranscendental)                                                             \
  X(IsNan, "is_nan", 1, kPure, kOfFloats | kGivesBool)                                                                 \
  X(IsInf, "is_inf", 1, kPure, kOfFloats | kGivesBool)                                                                 \
  X(BitReverse, "bit_reverse", 1, kPure, kOfWords)                                                                     \
  X(BitCount, "bit_count", 1, kPure, kOfWords)                                                                         \
  /* These two give all ones where there is no such bit. */                                                            \
  X(FindLsb, "find_lsb", 1, kPure, kOfWords)                                                                           \
  X(FindMsb, "find_msb", 1, kPure, kOfWords)

/// These work on each component of their first operand, among the active lanes of a subgroup.
#define OMBRE_IR_WAVE(X)                                                                                               \
  X(WaveSum, "wave_sum", 1, kMeets, kPlain)                                                                            \
  X(WaveProduct, "wave_product", 1, kMeets, kPlain)                                                                    \
  X(WaveMin, "wave_min", 1, kMeets, kPlain)                                                                            \
  X(WaveMax, "wave_max", 1, kMeets, kPlain)                                                                            \
  X(WaveAnd, "wave_and", 1, kMeets, kPlain)                                                                            \
  X(WaveOr, "wave_or", 1, kMeets, kPlain)                                                                              \
  X(WaveXor, "wave_xor", 1, kMeets, kPlain)                                                                            \
  /* These two are over the lanes below this one. */                                                                   \
  X(WavePrefixSum, "wave_prefix_sum", 1, kMeets, kPlain)                                                               \
  X(WavePrefixProduct, "wave_prefix_product", 1, kMeets, kPlain)                                                       \
  X(WaveAll, "wave_all", 1, kMeets, kGivesBool)                                                                        \
  X(WaveAny, "wave_any", 1, kMeets, kGivesBool)                                                                        \
  X(WaveAllEqual, "wave_all_equal", 1, kMeets, kGivesBool)                                                             \
  /* The lowest active lane's value. */                                                                                \
  X(WaveFirst, "wave_first", 1, kMeets, kPlain)                                                                        \
  /* (value, lane): that lane's value. The lane is one U32. */                                                         \
  X(WaveShuffle, "wave_shuffle", 2, kMeets, kPlain)

/// (address, value): each gives the scalar that was there. An add's `imm` is a hint: see opt::Term.
#define OMBRE_IR_ATOMIC(X)                                                                                             \
  X(AtomicAdd, "atomic_add", 2, kReads | kWrites, kPlain)                                                              \
  X(AtomicExchange, "atomic_exchange", 2, kReads | kWrites, kPlain)                                                    \
  X(AtomicMin, "atomic_min", 2, kReads | kWrites, kPlain)                                                              \
  X(AtomicMax, "atomic_max", 2, kReads | kWrites, kPlain)                                                              \
  X(AtomicAnd, "atomic_and", 2, kReads | kWrites, kPlain)                                                              \
  X(AtomicOr, "atomic_or", 2, kReads | kWrites, kPlain)                                                                \
  X(AtomicXor, "atomic_xor", 2, kReads | kWrites, kPlain)                                                              \
  X(AtomicLoad, "atomic_load", 1, kReads | kFixed, kPlain)                                                             \
  X(AtomicStore, "atomic_store", 2, kWrites, kPlain)                                                                   \
  /* (address, expected, value) */                                                                                     \
  X(AtomicCompareExchange, "atomic_compare_exchange", 3, kReads | kWrites, kPlain)

/// Values that no block lists among its instructions.
#define OMBRE_IR_UNLISTED(X)                                                                                           \
  /* `imm` holds a scalar: see ir/scalar.h. Of any other type, all zeros. */                                           \
  X(Const, "const", 0, kPure, kPlain)                                                                                  \
  /* The address of global `imm`. */                                                                                   \
  X(Global, "global", 0, kPure, kPlain)                                                                                \
  /* Parameter `imm` of a block. */                                                                                    \
  X(Param, "param", 0, kFixed, kPlain)                                                                                 \
  /* Result `imm` of what runs blocks: see Body::result. */                                                            \
  X(Result, "result", 0, kFixed, kPlain)                                                                               \
  /* Stands for a value that a pass judged unneeded. Only dead code may use it, so a wrong judgement is an error. */   \
  X(Poison, "poison", 0, kPure, kFlatOnly)

/// Aggregates and memory.
#define OMBRE_IR_DATA(X)                                                                                               \
  /* One operand for each component, row, element or field. */                                                         \
  X(Construct, "construct", -1, kPure, kPlain)                                                                         \
  /* (aggregate, index). A struct's index is a constant. */                                                            \
  X(Extract, "extract", 2, kPure, kPlain)                                                                              \
  /* A fresh local with undefined contents. `imm` is its VariableId, if any. */                                        \
  X(Var, "var", 0, kFixed, kPlain)                                                                                     \
  /* The address, in Local, of an unchanging array of constants. */                                                    \
  X(Table, "table", -1, kPure, kFlatOnly)                                                                              \
  /* (address, index): the address of a part, as Extract counts them. */                                               \
  X(Access, "access", 2, kPure, kPlain)                                                                                \
  /* (pointer, count): moved by that many elements. */                                                                 \
  X(Offset, "offset", 2, kPure, kPlain)                                                                                \
  /* (buffer): its address, in Storage if it is writable, else in Uniform. */                                          \
  X(Contents, "contents", 1, kPure, kPlain)                                                                            \
  /* A buffer or a pointer as another type of buffer of the same. */                                                   \
  X(AsBuffer, "as_buffer", 1, kPure, kSourceOnly)                                                                      \
  /* (address of a buffer's array): its bytes as an array of other scalars. */                                         \
  X(View, "view", 1, kPure, kPlain)                                                                                    \
  /* (address of a buffer's array): how many elements it has, and the bytes from one to the next, as U32s. */          \
  X(Length, "length", 1, kPure, kPlain)                                                                                \
  X(Stride, "stride", 1, kPure, kPlain)                                                                                \
  X(Load, "load", 1, kReads, kPlain)                                                                                   \
  /* (address, value) */                                                                                               \
  X(Store, "store", 2, kWrites, kPlain)                                                                                \
  /* (to, from): whole local arrays. Copy elision removes it. */                                                       \
  X(Copy, "copy", 2, kReads | kWrites, kFlatOnly)

#define OMBRE_IR_CONTROL(X)                                                                                            \
  /* Runs one of its two blocks. Its results are what that one yields. */                                              \
  X(If, "if", 1, kFixed, kHasBlock)                                                                                    \
  /* Runs its block on the operands, and again on the other yields while the first is true. It gives the last ones. */ \
  X(Loop, "loop", -1, kFixed, kHasBlock)                                                                               \
  /* Runs its block, which Exit may leave. */                                                                          \
  X(Scope, "scope", 0, kFixed, kHasBlock | kSourceOnly)                                                                \
  /* Goes on after the enclosing Scope whose block is `imm`. */                                                        \
  X(Exit, "exit", 0, kWrites, kSourceOnly)                                                                             \
  /* With one value, or none from a void function. */                                                                  \
  X(Return, "return", -1, kWrites, kSourceOnly)                                                                        \
  /* Of function `imm`. See Parameter. */                                                                              \
  X(Call, "call", -1, kReads | kWrites, kSourceOnly)

/// Where the thread stands. Each gives a U32.
#define OMBRE_IR_THREAD_ID(X)                                                                                          \
  /* (constant axis) */                                                                                                \
  X(DispatchThreadId, "dispatch_thread_id", 1, kPure, kPlain)                                                          \
  X(GroupThreadId, "group_thread_id", 1, kPure, kPlain)                                                                \
  X(GroupId, "group_id", 1, kPure, kPlain)                                                                             \
  X(GroupCount, "group_count", 1, kPure, kPlain)                                                                       \
  X(GroupSize, "group_size", 1, kPure, kPlain)                                                                         \
  X(GroupIndex, "group_index", 0, kPure, kPlain)                                                                       \
  X(LaneIndex, "lane_index", 0, kPure, kPlain)                                                                         \
  X(LaneCount, "lane_count", 0, kPure, kPlain)

/// Other lanes, and the host.
#define OMBRE_IR_WORLD(X)                                                                                              \
  /* True in the lowest active lane. */                                                                                \
  X(WaveElect, "wave_elect", 0, kMeets, kPlain)                                                                        \
  /* (bool): a bit for each lane, in four U32s. */                                                                     \
  X(WaveBallot, "wave_ballot", 1, kMeets, kPlain)                                                                      \
  /* (constant of BarrierBits) */                                                                                      \
  X(Barrier, "barrier", 1, kReads | kWrites | kMeets, kPlain)                                                          \
  /* printf with the format `Module::strings[imm]`. */                                                                 \
  X(Print, "print", -1, kWrites, kPlain)                                                                               \
  /* `Module::assemblies[imm]`, which may claim fewer effects. */                                                      \
  X(Asm, "asm", -1, kReads | kWrites | kMeets, kOpaque)                                                                \
  /* (scalar, numbers...): shows the scalar to a debugger, and gives it. `imm` is a Watched. In source form it is */   \
  /* (value), of any type, and asks for that value's adjoint to be printed after `strings[imm]`. */                    \
  X(Watch, "watch", -1, kWrites, kPlain)

/// (texture, operands...): `imm` says which operands follow, as ir/texture.h lists them. Reading a texture that is not
/// writable has no effect.
#define OMBRE_IR_TEXTURE(X)                                                                                            \
  /* These two are on one texel. */                                                                                    \
  X(TextureLoad, "texture_load", -1, kReads, kOpaque)                                                                  \
  X(TextureStore, "texture_store", -1, kWrites, kOpaque)                                                               \
  /* The address, in Storage, of one texel, for atomic operations alone. */                                            \
  X(Texel, "texel", -1, kPure, kPlain)                                                                                 \
  /* A filtered texel. With a reference, the share of the texels that pass the sampler's comparison. */                \
  X(TextureSample, "texture_sample", -1, kMeets, kOpaque)                                                              \
  /* One channel, or one comparison, of each of the four texels that filtering would blend. */                         \
  X(TextureGather, "texture_gather", -1, kReads, kOpaque)                                                              \
  /* The level of detail that filtering would use, and that level before it is clamped. */                             \
  X(TextureLod, "texture_lod", -1, kMeets, kOpaque)                                                                    \
  /* U32s: the texels along each side, with the layers last; how many levels; how many samples in a texel. */          \
  X(TextureSize, "texture_size", -1, kReads, kOpaque)                                                                  \
  X(TextureLevels, "texture_levels", -1, kReads, kOpaque)                                                              \
  X(TextureSamples, "texture_samples", -1, kReads, kOpaque)

/// What the graphics and ray-tracing stages need, and resources that no parameter names.
#define OMBRE_IR_STAGE(X)                                                                                              \
  /* The address of `Module::varyings[imm]`, or if its type is a buffer's, a handle whose Contents are that array. */  \
  X(Varying, "varying", 0, kPure, kPlain)                                                                              \
  /* (scalar of an input, constant InputPoint, the point's numbers...): that input, somewhere else in the primitive. */\
  X(InputAt, "input_at", -1, kMeets, kOpaque)                                                                          \
  /* (F32, constant QuadSlopeKind): how it changes from one pixel to the next. */                                      \
  X(QuadSlope, "quad_slope", 2, kMeets, kOpaque)                                                                       \
  /* The fragment has no further effect. */                                                                            \
  X(Discard, "discard", 0, kWrites | kMeets, kOpaque)                                                                  \
  /* Whether the lane runs only to give its quad slopes. Outside of fragment shaders, none does. */                    \
  X(IsHelper, "is_helper", 0, kReads, kOpaque)                                                                         \
  /* (x, y, z, address of a Shared global that is a task payload): ends a task shader. */                              \
  X(DispatchMesh, "dispatch_mesh", 4, kReads | kWrites | kMeets, kOpaque)                                              \
  /* A handle to a fresh ray query. */                                                                                 \
  X(RayQuery, "ray_query", 0, kFixed, kPlain)                                                                          \
  /* A handle to a fresh record of what a ray hit. Filling it may run other shaders, so no sweep repeats that. */      \
  X(HitObject, "hit_object", 0, kFixed, kPlain)                                                                        \
  /* (index, constant binding in the bindless set), or the two halves of an acceleration structure's address, or */    \
  /* (descriptor of no particular type): that resource. */                                                             \
  X(FromHandle, "from_handle", -1, kPure, kPlain)

/// These ask for derivatives, or stop them.
#define OMBRE_IR_DERIVATIVE(X)                                                                                         \
  /* These two take the arguments of Slang's fwd_diff(f) and bwd_diff(f). See also kGivesValue. */                     \
  X(CallForward, "call_forward", -1, kReads | kWrites, kSourceOnly)                                                    \
  X(CallBackward, "call_backward", -1, kReads | kWrites, kSourceOnly)                                                  \
  /* Its operand, of any type, with no derivative; or an address through which none passes. `imm` is a Marker. */      \
  X(Detach, "detach", 1, kPure, kSourceOnly)                                                                           \
  /* (values, gradients, reads are constants): the second buffer holds the derivatives of the first. */                          \
  X(WithGradients, "with_gradients", 3, kFixed, kSourceOnly)                                                           \
  /* Runs its block with tangents. It and Reverse give what they yield. `imm` is a DerivativeOf. */                    \
  X(Forward, "forward", 0, kFixed, kHasBlock | kFlatOnly)                                                              \
  /* (constant: whether DiffStores stay): runs its block, then back again. */                                          \
  X(Reverse, "reverse", 1, kFixed, kHasBlock | kFlatOnly)

/// These mean something to one derivative around them, which removes them. `imm` is a Marker.
#define OMBRE_IR_MARKER(X)                                                                                             \
  /* (value, address): the value, whose derivative lives at the address. Forward mode reads the tangent there, and */  \
  /* reverse mode adds the adjoint. */                                                                                 \
  X(DiffIn, "diff_in", 2, kFixed, kPlain)                                                                              \
  /* (value, address): forward mode writes the value's tangent there. Reverse mode takes its adjoint from there */     \
  /* and leaves zero. If the Marker `adds`, the tangent is added and the adjoint stays. */                             \
  X(DiffOut, "diff_out", 2, kFixed, kPlain)                                                                            \
  /* A Store, or an AtomicAdd if the Marker `adds`, that bwd_diff takes back unless it also gives the value. */        \
  X(DiffStore, "diff_store", 2, kWrites, kPlain)                                                                       \
  /* Its block runs when the reverse sweep passes. */                                                                  \
  X(BackwardRule, "backward_rule", 0, kFixed, kHasBlock | kFlatOnly)                                                   \
  /* What a custom forward rule gets. */                                                                               \
  X(TangentOf, "tangent_of", 1, kPure, kFlatOnly)                                                                      \
  /* (value, tangent): what it gives back. With a tangent of zero it is flat form's Detach. */                         \
  X(WithTangent, "with_tangent", 2, kPure, kFlatOnly)

#define OMBRE_IR_FAMILIES(F)                                                                                           \
  F(Arithmetic, OMBRE_IR_ARITHMETIC)                                                                                   \
  F(Wave, OMBRE_IR_WAVE)                                                                                               \
  F(Atomic, OMBRE_IR_ATOMIC)                                                                                           \
  F(Unlisted, OMBRE_IR_UNLISTED)                                                                                       \
  F(Data, OMBRE_IR_DATA)                                                                                               \
  F(Control, OMBRE_IR_CONTROL)                                                                                         \
  F(ThreadId, OMBRE_IR_THREAD_ID)                                                                                      \
  F(World, OMBRE_IR_WORLD)                                                                                             \
  F(Texture, OMBRE_IR_TEXTURE)                                                                                         \
  F(Stage, OMBRE_IR_STAGE)                                                                                             \
  F(Derivative, OMBRE_IR_DERIVATIVE)                                                                                   \
  F(Marker, OMBRE_IR_MARKER)

#define OMBRE_IR_NAME(name, ...) name,
#define OMBRE_IR_NAMES(family, ROWS) ROWS(OMBRE_IR_NAME)
#define OMBRE_IR_INFO(name, text, operands, effects, traits) {text, operands, effects, traits},
#define OMBRE_IR_INFOS(family, ROWS) ROWS(OMBRE_IR_INFO)
#define OMBRE_IR_CASE(name, ...) case ::ombre::ir::Op::name:
#define OMBRE_IR_FAMILY_CASES(family, ROWS) ROWS(OMBRE_IR_CASE) return Family::family;

/// The labels of a whole family, such as OMBRE_IR_CASES(WAVE). A switch that must handle every operation uses these in
/// place of `default`, so that a new operation breaks the build there.
#define OMBRE_IR_CASES(FAMILY) OMBRE_IR_##FAMILY(OMBRE_IR_CASE)
/// The labels that a switch over arithmetic has no use for.
#define OMBRE_IR_ALL_BUT_ARITHMETIC                                                                                    \
  OMBRE_IR_CASES(WAVE) OMBRE_IR_CASES(ATOMIC) OMBRE_IR_CASES(UNLISTED) OMBRE_IR_CASES(DATA) OMBRE_IR_CASES(CONTROL)    \
  OMBRE_IR_CASES(THREAD_ID) OMBRE_IR_CASES(WORLD) OMBRE_IR_CASES(TEXTURE) OMBRE_IR_CASES(STAGE)                        \
  OMBRE_IR_CASES(DERIVATIVE) OMBRE_IR_CASES(MARKER)
// clang-format on

enum class Op : uint8_t { OMBRE_IR_FAMILIES(OMBRE_IR_NAMES) };
enum class Family : uint8_t { OMBRE_IR_FAMILIES(OMBRE_IR_NAME) };

struct OpInfo {
  std::string_view text;
  int operands;
  uint8_t effects;
  uint16_t traits;
};

inline constexpr OpInfo kOps[] = {OMBRE_IR_FAMILIES(OMBRE_IR_INFOS)};

constexpr const OpInfo& info(Op op) { return kOps[static_cast<size_t>(op)]; }
/// Whether the operation has any of these Traits.
constexpr bool has(Op op, uint16_t traits) { return (info(op).traits & traits) != 0; }

inline constexpr auto kFamilies = [] {
  const auto find = [](Op op) {
    switch (op) { OMBRE_IR_FAMILIES(OMBRE_IR_FAMILY_CASES) }
    return Family::Unlisted;
  };
  std::array<Family, std::size(kOps)> families{};
  for (size_t i = 0; i < families.size(); ++i) families[i] = find(static_cast<Op>(i));
  return families;
}();

constexpr Family familyOf(Op op) { return kFamilies[static_cast<size_t>(op)]; }

constexpr bool isArithmetic(Op op) { return familyOf(op) == Family::Arithmetic; }
constexpr bool isWave(Op op) { return familyOf(op) == Family::Wave; }
constexpr bool isAtomic(Op op) { return familyOf(op) == Family::Atomic; }
constexpr bool isTexture(Op op) { return familyOf(op) == Family::Texture; }
constexpr bool isOpaque(Op op) { return has(op, kOpaque); }
constexpr bool isThreadId(Op op) { return familyOf(op) == Family::ThreadId; }
constexpr bool isMarker(Op op) { return familyOf(op) == Family::Marker; }
constexpr bool isBitwise(Op op) { return has(op, kBitwise); }
constexpr bool isCommutative(Op op) { return has(op, kCommutes); }
constexpr bool isExtreme(Op op) { return has(op, kExtreme); }

constexpr std::optional<Op> opNamed(std::string_view text) {
  for (const OpInfo& each : kOps)
    if (each.text == text) return static_cast<Op>(&each - kOps);
  return std::nullopt;
}

/// Beside the function in a CallBackward's `imm`: this is value_and_bwd_diff.
constexpr uint64_t kGivesValue = uint64_t{1} << 32;
/// Likewise: the function's body runs first even if it has a rule, which may read what that leaves in memory.
constexpr uint64_t kRunsBody = uint64_t{1} << 33;

/// A hint in a Mul's `imm`: it was a Scale, and so is part of a derivative.
constexpr uint64_t kWasScale = 1;

enum class InputPoint : uint8_t { Vertex, Centroid, Sample, Offset };
enum class QuadSlopeKind : uint8_t { X, Y, Width, FineX, FineY, FineWidth, CoarseX, CoarseY, CoarseWidth };

enum BarrierBits : uint8_t {
  kSharedMemory = 1,
  kDeviceMemory = 2,
  kWaitForGroup = 4,
  kWaitForWave = 8,
};

}  // namespace ombre::ir
