#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ombre/reflection.h"

// The compiler. Any number of threads may call it at once. It never prints or exits, and reports whatever is wrong
// with its input as a Diagnostic.

namespace ombre {

struct Source {
  std::string path;                 // What diagnostics call it, and where its imports are looked for first.
  std::optional<std::string> text;  // Without this, it is read from `path`.
};

/// Gives the text of the file at a path that an `import` or `#include` may mean, or nothing if there is none.
/// It is called on a thread of the compiler's own, while the caller's waits.
using FileReader = std::function<std::optional<std::string>(const std::string& path)>;

struct Macro {
  std::string name;
  std::string value = "1";

  /// From `NAME` or `NAME=VALUE`, as after -D.
  static Macro parse(const std::string& definition);
};

/// `Default` is std140 for constant buffers and std430 for the others.
enum class BufferLayout : uint8_t { Default, OpenGl, DirectX, Scalar, C };

/// Moves the bindings that `register(t3, space1)` and its like give.
struct BindingShift {
  char registerClass = 't';       // b, s, t or u.
  std::optional<uint32_t> space;  // Without this, every space.
  uint32_t shift = 0;
};

struct BindingPoint {
  uint32_t set = 0;
  uint32_t binding = 0;
};

struct LayoutOptions {
  bool rowMajor = false;  // Of matrices in buffers.
  BufferLayout buffers = BufferLayout::Default;
  std::vector<BindingShift> shifts;
  std::optional<BindingPoint> globals;  // Where the buffer of the global uniforms goes.
  uint32_t bindlessSet = 0;             // The descriptors behind handles take the first free set from this one on.
  bool impliesImageFormats = true;      // A writable texture of integers or halves has the format of its texel's type.
};

/// What the generated code may use of its own accord. Whatever the source itself asks for is always allowed.
struct DeviceFeatures {
  bool subgroupOperations = true;
  bool floatAtomics = true;  // Without these two, such additions to a buffer compare and exchange.
  bool doubleAtomics = true;
  bool reportsFailures = false;     // Only for our own runtime, which then throws Error::Kind::KernelFailed.
  uint32_t gpuLanes = 32;           // Subgroups of at least this many lanes take the paths that suit a GPU's memory.
  uint32_t localBytes = 12U << 10;  // Loops are replayed more to keep a thread's arrays, with its tapes, within this.
  bool int64 = false;    // Pointers are 64-bit integers until they are used. Without this they are pairs of words.
  bool mayBeCpu = true;  // Adds code for narrow subgroups that a CPU driver compiles better.
  bool sharedFloatAtomics = true;  // As `floatAtomics`, for groupshared memory.
  /// The widths of float, joined as in `16 | 32`, for which the module asks that NaNs, infinities and signed zeros be
  /// preserved. Each needs the device's shaderSignedZeroInfNanPreserveFloatN.
  uint32_t nanPreservingWidths = 0;
  bool cooperativeVectors = false;  // Their products use VK_NV_cooperative_vector, and so its optimal layouts.

  /// Makes every addition of floats to a buffer or to groupshared memory compare and exchange.
  void turnOffFloatAtomics() { floatAtomics = doubleAtomics = sharedFloatAtomics = false; }
};

enum class FloatMode : uint8_t { Default, Precise, Fast };

/// What becomes of floats too small to be normal. All but `Any` need a property of the device's float controls.
enum class Denormals : uint8_t { Any, Preserve, FlushToZero };

/// What is compiled of a [Differentiable] entry point. Derivatives enter and leave it through its DiffBuffers.
enum class KernelDerivative : uint8_t { None, Forward, Backward };

/// slangc's flags that change what the source means.
struct LanguageOptions {
  uint32_t version = 0;         // The year of the language, such as 2026, in files that have no `#language`.
  bool shortCircuit = true;     // Whether `&&`, `||` and `?:` skip the operand that cannot matter.
  bool unscopedEnums = false;   // The enumerators of a plain `enum` are named without it.
  bool zeroInitialise = false;  // A variable without an initialiser starts as `= {}` would make it.
  /// An index past an array's end fails the kernel on Ombre's runtime, and one past a tensor's axis leads outside its
  /// buffer.
  bool checksIndices = false;
  /// As after -capability. `__target_switch` prefers a case that has one of these names.
  std::vector<std::string> capabilities;
};

struct WarningOptions {
  std::vector<std::string> disabled;  // By name, or "all".
  std::vector<std::string> asErrors;  // Likewise.
};

struct CompileOptions {
  /// With none named, every function that is marked with a stage, such as [shader("compute")].
  std::vector<std::string> entryPoints;
  /// The one of them to put in the module, with the bindings that it has beside the others.
  std::optional<std::string> onlyEntryPoint;
  /// A lone entry point is called `main` in the module, unless this is set.
  bool keepEntryPointName = false;
  KernelDerivative derivative = KernelDerivative::None;
  std::vector<std::string> includePaths;
  std::vector<Macro> macros;
  /// `Type:Interface` or `Type:Interface=id`: the types that a dynamic object may hold.
  std::vector<std::string> conformances;
  /// Without this, files come from the disk.
  FileReader readFile;

  LayoutOptions layout;
  DeviceFeatures features;
  FloatMode floatMode = FloatMode::Default;
  bool debugInfo = false;
  /// Adds a note for each pullback, on what it stores and what it recomputes.
  bool reportCheckpoints = false;
  /// The named variables of these functions print their adjoints as a reverse sweep passes them.
  std::vector<std::string> printAdjoints;
  WarningOptions warnings;

  /// Checks the IR after each pass, and the module with SPIRV-Tools' validator. It is slow, and meant for tests.
  bool verify = false;
  /// Fills Compilation::ir.
  bool dumpIr = false;

  LanguageOptions language;
  /// The module is SPIR-V 1.N, from 0 to 6. If its code needs a later version it has that, with a warning.
  uint32_t spirvMinorVersion = 5;
  /// The stages of those `entryPoints` that are not marked with one. Any other is a compute shader.
  std::map<std::string, Stage> stages;
  /// `discard` leaves a helper lane behind, as it always does from SPIR-V 1.6 on.
  bool demotesToHelper = false;
  /// These give Direct3D's conventions: y is negated in the positions that a stage writes, and w is inverted in the
  /// position that a fragment shader reads.
  bool invertsY = false;
  bool invertsPositionW = false;
  /// By the width of the float: 16, 32 or 64.
  std::map<uint32_t, Denormals> denormals;
  /// The module declares every descriptor, and not only those that its code uses.
  bool declaresUnusedDescriptors = false;
  /// The module names nothing but its entry points. It cannot have `debugInfo` too.
  bool omitsNames = false;
};

enum class Severity : uint8_t { Error, Warning, Note };

struct Diagnostic {
  Severity severity = Severity::Error;
  std::string message;
  std::string name;  // Of a warning, for WarningOptions.
  std::string file;  // Empty if it has no place in the source.
  uint32_t line = 0;
  uint32_t column = 0;  // In characters. Both count from 1.
  std::string lineText;
  std::vector<Diagnostic> notes;
};

struct Compilation {
  std::vector<uint32_t> spirv;  // Empty if there was an error.
  Reflection reflection;
  std::vector<Diagnostic> diagnostics;
  std::vector<std::string> files;  // Every file that was read.
  std::string ir;

  bool ok() const { return !spirv.empty(); }
};

/// Compiles the sources, as one program, to one SPIR-V module.
Compilation compile(const std::vector<Source>& sources, const CompileOptions& options = {});

/// `file:line:column: error: ...`, the source line and a caret, for each diagnostic and its notes.
std::string render(const std::vector<Diagnostic>& diagnostics);

}  // namespace ombre
