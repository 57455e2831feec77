#pragma once

#include <cstdint>

/// What a compilation may use. Past one of these the answer is a refusal that names it.
namespace ombre::limits {

constexpr uint32_t kSourceBytes = 32U << 20;  // In one file.
constexpr uint32_t kTokens = 8'000'000;       // In one file, with what it includes and what its macros expand to.
constexpr uint32_t kIncludeDepth = 128;
constexpr uint32_t kMacroDepth = 256;  // Of macro calls in the arguments of macro calls.
constexpr uint32_t kNesting = 1'024;   // Of brackets, blocks and chained operators: the height of a syntax tree.
constexpr uint32_t kErrors = 200;      // Reported before a compilation is given up.
constexpr uint32_t kWarnings = 1'000;  // Shown.
constexpr uint32_t kTypeDepth = 128;   // Of generic arguments within generic arguments.
constexpr uint32_t kGenericArguments = 4'096;    // Of one type, counting each element of a pack.
constexpr uint32_t kDefinitionDepth = 256;       // Of definitions that each need the next to be checked first.
constexpr uint32_t kInheritanceDepth = 256;      // Of structs or interfaces that each inherit from the next.
constexpr uint32_t kInstances = 100'000;         // Of functions, counting each set of generic arguments.
constexpr uint32_t kInstructions = 4'000'000;    // In one entry point, with calls inlined and loops unrolled.
constexpr uint32_t kSteps = 16'000'000;          // Of instantiating, or of inlining: what folds away counts too.
constexpr uint32_t kInlinedCalls = 1'000'000;    // In one module.
constexpr uint32_t kUnrolledIterations = 4'096;  // Of one [ForceUnroll] loop.
constexpr uint32_t kAllUnrolledIterations = 1'000'000;
constexpr uint32_t kControlFlowDepth = 1'020;  // SPIR-V allows 1,023, and the emitter may add a few.
constexpr uint32_t kLocalElements = 1U << 20;  // In one local array.
constexpr uint32_t kTapeElements = 1U << 20;   // In one tape.
constexpr uint32_t kDerivativeOrder = 8;
constexpr uint32_t kStackBytes = 512U << 20;     // Of address space: only what is used takes memory.
constexpr uint32_t kBufferTypeBytes = 1U << 31;  // Of one type in a buffer.
constexpr uint32_t kBindings = 1U << 16;         // In one shader parameter.

constexpr uint32_t kInterpretedScalars = 1U << 22;  // In one value or buffer, and on one thread's stack.
constexpr uint32_t kInterpretedDepth = 2'000;       // Of nested blocks and calls.
constexpr uint32_t kInterpretedWorlds = 1U << 18;   // Of the finite differences of nested derivatives.

}  // namespace ombre::limits
