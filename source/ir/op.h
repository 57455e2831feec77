#pragma once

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

// clang-format off
/// X(name, text, operand count or -1, effects). These work on each component of equally shaped operands.
#define OMBRE_IR_ARITHMETIC(X)                                                                                        \
  X(Neg, "neg", 1, kPure)   X(Add, "add", 2, kPure)   X(Sub, "sub", 2, kPure)   X(Mul, "mul", 2, kPure)               \
  X(Div, "div", 2, kPure)                                                                                             \
  X(Rem, "rem", 2, kPure)          /* Has the sign of the dividend. */                                                \
  X(Scale, "scale", 2, kPure)      /* a * b, but zero wherever a is zero. Gone before SPIR-V. */                      \
  X(Not, "not", 1, kPure)   X(And, "and", 2, kPure)   X(Or, "or", 2, kPure)     X(Xor, "xor", 2, kPure)               \
  X(Shl, "shl", 2, kPure)   X(Shr, "shr", 2, kPure)   /* The amount may be of any integer type. */                    \
  X(Eq, "eq", 2, kPure)     X(Ne, "ne", 2, kPure)     X(Lt, "lt", 2, kPure)     X(Le, "le", 2, kPure)                 \
  X(Select, "select", 3, kPure)    /* A single bool may also choose between two values of any type. */                \
  X(Convert, "convert", 1, kPure)  /* By value, among bool, integers and floats. */                                   \
  X(Bitcast, "bitcast", 1, kPure)  /* Among scalars of one width; a pointer is as wide as a U64. */                   \
  X(Min, "min", 2, kPure)   X(Max, "max", 2, kPure)                                                                   \
  X(AtMost, "at_most", 2, kPure)   /* Min and Max, but at a tie all of the slope goes to the first operand. */        \
  X(AtLeast, "at_least", 2, kPure) X(Abs, "abs", 1, kPure)   X(Fma, "fma", 3, kPure)                                  \
  X(Floor, "floor", 1, kPure)   X(Ceil, "ceil", 1, kPure)   X(Trunc, "trunc", 1, kPure)                               \
  X(Round, "round", 1, kPure)      /* Ties go to even. */                                                             \
  X(Sqrt, "sqrt", 1, kPure) X(Rsqrt, "rsqrt", 1, kPure)     X(Pow, "pow", 2, kPure)                                   \
  X(Exp, "exp", 1, kPure)   X(Exp2, "exp2", 1, kPure) X(Log, "log", 1, kPure)   X(Log2, "log2", 1, kPure)             \
  X(Sin, "sin", 1, kPure)   X(Cos, "cos", 1, kPure)   X(Tan, "tan", 1, kPure)                                         \
  X(Asin, "asin", 1, kPure) X(Acos, "acos", 1, kPure) X(Atan, "atan", 1, kPure) X(Atan2, "atan2", 2, kPure)           \
  X(Sinh, "sinh", 1, kPure) X(Cosh, "cosh", 1, kPure) X(Tanh, "tanh", 1, kPure)                                       \
  X(Asinh, "asinh", 1, kPure)   X(Acosh, "acosh", 1, kPure) X(Atanh, "atanh", 1, kPure)                               \
  X(IsNan, "is_nan", 1, kPure)  X(IsInf, "is_inf", 1, kPure)                                                          \
  X(BitReverse, "bit_reverse", 1, kPure)  /* These four take and give 32-bit integers. */                             \
  X(BitCount, "bit_count", 1, kPure)                                                                                  \
  X(FindLsb, "find_lsb", 1, kPure) X(FindMsb, "find_msb", 1, kPure)  /* All ones where there is no such bit. */

/// These work on each component of their first operand, among the active lanes of a subgroup.
#define OMBRE_IR_WAVE(X)                                                                                              \
  X(WaveSum, "wave_sum", 1, kMeets)  X(WaveProduct, "wave_product", 1, kMeets)                                        \
  X(WaveMin, "wave_min", 1, kMeets)  X(WaveMax, "wave_max", 1, kMeets)                                                \
  X(WaveAnd, "wave_and", 1, kMeets)  X(WaveOr, "wave_or", 1, kMeets)  X(WaveXor, "wave_xor", 1, kMeets)               \
  X(WavePrefixSum, "wave_prefix_sum", 1, kMeets)  /* Over the lanes below this one. */                                \
  X(WavePrefixProduct, "wave_prefix_product", 1, kMeets)                                                              \
  X(WaveAll, "wave_all", 1, kMeets)  X(WaveAny, "wave_any", 1, kMeets)  X(WaveAllEqual, "wave_all_equal", 1, kMeets)  \
  X(WaveFirst, "wave_first", 1, kMeets)           /* The lowest active lane's value. */                               \
  X(WaveShuffle, "wave_shuffle", 2, kMeets)       /* (value, lane): that lane's value. The lane is one U32. */

/// (address, value): each gives the scalar that was there.
#define OMBRE_IR_ATOMIC(X)                                                                                            \
  X(AtomicAdd, "atomic_add", 2, kReads | kWrites)  X(AtomicExchange, "atomic_exchange", 2, kReads | kWrites)          \
  X(AtomicMin, "atomic_min", 2, kReads | kWrites)  X(AtomicMax, "atomic_max", 2, kReads | kWrites)                    \
  X(AtomicAnd, "atomic_and", 2, kReads | kWrites)  X(AtomicOr, "atomic_or", 2, kReads | kWrites)                      \
  X(AtomicXor, "atomic_xor", 2, kReads | kWrites)                                                                     \
  X(AtomicLoad, "atomic_load", 1, kReads | kFixed) X(AtomicStore, "atomic_store", 2, kWrites)                         \
  X(AtomicCompareExchange, "atomic_compare_exchange", 3, kReads | kWrites)  /* (address, expected, value) */

#define OMBRE_IR_OTHER(X)                                                                                             \
  /* Values that no block lists. */                                                                                   \
  X(Const, "const", 0, kPure)          /* `imm` holds a scalar: see ir/scalar.h. Of any other type, all zeros. */     \
  X(Global, "global", 0, kPure)        /* The address of global `imm`. */                                             \
  X(Param, "param", 0, kFixed)         /* Parameter `imm` of a block. */                                              \
  X(Result, "result", 0, kFixed)       /* Result `imm` of what runs blocks: see Body::result. */                  \
  /* Aggregates. */                                                                                                   \
  X(Construct, "construct", -1, kPure) /* One operand for each component, row, element or field. */                   \
  X(Extract, "extract", 2, kPure)      /* (aggregate, index). A struct's index is a constant. */                      \
  /* Memory. */                                                                                                       \
  X(Var, "var", 0, kFixed)             /* A fresh local with undefined contents; `imm` is its VariableId, if any. */  \
  X(Table, "table", -1, kPure)         /* Flat form: the address, in Local, of an unchanging array of constants. */   \
  X(Access, "access", 2, kPure)        /* (address, index): the address of a part, as Extract counts them. */         \
  X(Offset, "offset", 2, kPure)        /* (pointer, count): moved by that many elements. */                           \
  X(Contents, "contents", 1, kPure)    /* (buffer): its address, in Storage if it is writable, else in Uniform. */    \
  X(AsBuffer, "as_buffer", 1, kPure)   /* Source form: a buffer or a pointer as another type of buffer of the same. */ \
  X(View, "view", 1, kPure)            /* (address of a buffer's array): its bytes as an array of other scalars. */   \
  X(Length, "length", 1, kPure)        /* (address of a buffer's array): how many elements it has, as a U32. */       \
  X(Stride, "stride", 1, kPure)        /* (address of a buffer's array): bytes from one to the next, as a U32. */     \
  X(Load, "load", 1, kReads)                                                                                          \
  X(Store, "store", 2, kWrites)        /* (address, value) */                                                         \
  X(Copy, "copy", 2, kReads | kWrites) /* (to, from): whole local arrays. Lives only within `opt`. */                 \
  /* Control. */                                                                                                      \
  X(If, "if", 1, kFixed)               /* Runs one of its two blocks. Its results are what that one yields. */        \
  X(Loop, "loop", -1, kFixed)          /* Runs its block on the operands, and again while the block's first yield */  \
                                       /* is true, on its other yields. The last of those are its results. */         \
  X(Scope, "scope", 0, kFixed)         /* Source form: runs its block, which Exit may leave. */                       \
  X(Exit, "exit", 0, kWrites)          /* Source form: goes on after the enclosing Scope whose block is `imm`. */     \
  X(Return, "return", -1, kWrites)     /* Source form: with one value, or none from a void function. */               \
  X(Call, "call", -1, kReads | kWrites)  /* Source form: function `imm`. See Parameter. */                            \
  /* The world. */                                                                                                    \
  X(DispatchThreadId, "dispatch_thread_id", 1, kPure)  /* (constant axis): these five give a U32. */                  \
  X(GroupThreadId, "group_thread_id", 1, kPure)        X(GroupId, "group_id", 1, kPure)                               \
  X(GroupCount, "group_count", 1, kPure)               X(GroupSize, "group_size", 1, kPure)                           \
  X(GroupIndex, "group_index", 0, kPure)                                                                              \
  X(LaneIndex, "lane_index", 0, kPure)                 X(LaneCount, "lane_count", 0, kPure)                           \
  X(WaveElect, "wave_elect", 0, kMeets)                /* True in the lowest active lane. */                          \
  X(WaveBallot, "wave_ballot", 1, kMeets)              /* (bool): a bit for each lane, in four U32s. */               \
  X(Barrier, "barrier", 1, kReads | kWrites | kMeets)  /* (constant of BarrierBits) */                                \
  X(Print, "print", -1, kWrites)                       /* printf with the format `Module::strings[imm]`. */           \
  X(Asm, "asm", -1, kReads | kWrites | kMeets)         /* `Module::assemblies[imm]`, which may claim fewer effects. */\
  X(Watch, "watch", -1, kWrites)       /* (scalar, numbers...): shows the scalar to a debugger, and gives it. */      \
                                       /* `imm` is a Watched. In source form it is (value), of any type, and */       \
                                       /* asks for that value's adjoint to be printed after `strings[imm]`. */        \
  /* Derivatives in source form. The calls take the arguments of Slang's fwd_diff(f) and bwd_diff(f). */              \
  X(CallForward, "call_forward", -1, kReads | kWrites)                                                                \
  X(CallBackward, "call_backward", -1, kReads | kWrites)  /* With kGivesValue in `imm`, it gives f's result too. */     \
  X(Detach, "detach", 1, kPure)        /* Its operand, of any type, with no derivative. */                            \
  /* Derivatives in both forms. In flat form `imm` counts the Forward and Reverse blocks around the one meant. */     \
  X(DiffIn, "diff_in", 2, kFixed)      /* (value, address): the value, whose derivative lives at the address. */      \
                                       /* Forward mode reads the tangent there; reverse mode adds the adjoint. */     \
  X(DiffOut, "diff_out", 2, kFixed)    /* (value, address): forward mode writes the value's tangent there; */         \
                                       /* reverse mode takes its adjoint from there, and leaves zero. */              \
  X(DiffStore, "diff_store", 2, kWrites)  /* A Store that bwd_diff takes back, unless it also gives the value. */     \
  /* Derivatives in flat form. `autodiff` removes them. */                                                            \
  X(Forward, "forward", 0, kFixed)     /* Runs its block with tangents. It and Reverse give what they yield. */      \
  X(Reverse, "reverse", 1, kFixed)     /* (constant: whether DiffStores stay): runs its block, then back again. */    \
  X(BackwardRule, "backward_rule", 0, kFixed)         /* Its block runs when the reverse sweep passes: a custom backward rule. */    \
  X(TangentOf, "tangent_of", 1, kPure) /* What a custom forward rule gets. */                                         \
  X(WithTangent, "with_tangent", 2, kPure)  /* (value, tangent): what it gives back. */

#define OMBRE_IR_OPS(X) OMBRE_IR_ARITHMETIC(X) OMBRE_IR_WAVE(X) OMBRE_IR_ATOMIC(X) OMBRE_IR_OTHER(X)
// clang-format on

enum class Op : uint8_t {
#define OMBRE_IR_ENUMERATOR(name, text, operands, effects) name,
  OMBRE_IR_OPS(OMBRE_IR_ENUMERATOR)
#undef OMBRE_IR_ENUMERATOR
};

struct OpInfo {
  std::string_view text;
  int operands;
  uint8_t effects;
};

inline constexpr OpInfo kOps[] = {
#define OMBRE_IR_INFO(name, text, operands, effects) {text, operands, effects},
    OMBRE_IR_OPS(OMBRE_IR_INFO)
#undef OMBRE_IR_INFO
};

constexpr const OpInfo& info(Op op) { return kOps[static_cast<size_t>(op)]; }
constexpr bool isArithmetic(Op op) { return op < Op::WaveSum; }
constexpr bool isBitwise(Op op) {
  return op == Op::And || op == Op::Or || op == Op::Xor || op == Op::Not || op == Op::Shl || op == Op::Shr;
}
constexpr bool isCommutative(Op op) {
  return op == Op::Add || op == Op::Mul || op == Op::And || op == Op::Or || op == Op::Xor || op == Op::Eq ||
         op == Op::Ne;
}
constexpr bool isExtreme(Op op) { return op >= Op::Min && op <= Op::AtLeast; }
constexpr bool isWave(Op op) { return op >= Op::WaveSum && op < Op::AtomicAdd; }
constexpr bool isAtomic(Op op) { return op >= Op::AtomicAdd && op < Op::Const; }

constexpr std::optional<Op> opNamed(std::string_view text) {
  for (const OpInfo& each : kOps)
    if (each.text == text) return static_cast<Op>(&each - kOps);
  return std::nullopt;
}

/// Beside the function in a CallBackward's `imm`: this is value_and_bwd_diff.
constexpr uint64_t kGivesValue = uint64_t{1} << 32;

enum BarrierBits : uint8_t {
  kSharedMemory = 1,
  kDeviceMemory = 2,
  kWaitForGroup = 4,
  kWaitForWave = 8,
};

}  // namespace ombre::ir
