// Functions that only say something to the compiler or the reader.

#include "bounds.slangh"

[Differentiable] void unused<T>(__ref T value) {}
[Differentiable] void unmodified<T>(__ref T value) {}
[Differentiable] T asDynamicUniform<T>(T value) { return value; }

// In generic code a float and its differential have different types, though they are the same number.
[Differentiable] public T __slang_noop_cast<T, U>(U value) { return reinterpret<T>(value); }
[Differentiable] public T.Differential __mul_p_d<REAL>(T factor, T.Differential tangent) { return factor * tangent; }

// What libraries ask of a generic scalar.
public bool __isBool<T>() { return T is bool; }
public bool __isHalf<T>() { return T is half; }
public bool __isFloat<T>() { return T is half || T is float || T is double; }
public bool __isSignedInt<T>() { return T is int8_t || T is int16_t || T is int || T is int64_t; }
public bool __isUnsignedInt<T>() { return T is uint8_t || T is uint16_t || T is uint || T is uint64_t; }
public bool __isInt<T>() { return __isSignedInt<T>() || __isUnsignedInt<T>(); }

void debugBreak() {}

enum _AttributeTargets { Struct, Var, Function, Param }
