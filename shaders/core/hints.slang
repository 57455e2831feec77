// Functions that only say something to the compiler or the reader.

#include "bounds.slangh"

[Differentiable] void unused<T>(__ref T value) {}
[Differentiable] void unmodified<T>(__ref T value) {}
[Differentiable] T asDynamicUniform<T>(T value) { return value; }

// In generic code a float and its differential have different types, though they are the same number.
[Differentiable] public T __slang_noop_cast<T, U>(U value) { return reinterpret<T>(value); }
[Differentiable] public T.Differential __mul_p_d<REAL>(T factor, T.Differential tangent) { return factor * tangent; }

void debugBreak() {}

enum _AttributeTargets { Struct, Var, Function, Param }
