// How scalars, vectors, matrices and enums meet the interfaces of numbers.

#define ARITHMETIC                                                                                     \
    [Differentiable] This add(This other) { return this + other; }                                     \
    [Differentiable] This sub(This other) { return this - other; }                                     \
    [Differentiable] This mul(This other) { return this * other; }                                     \
    [Differentiable] This div(This other) { return this / other; }                                     \
    [Differentiable] This mod(This other) { return this % other; }                                     \
    [Differentiable] This neg() { return -this; }

#define FLOAT                                                                                          \
    [Differentiable] float toFloat() { return float(this); }                                           \
    [Differentiable] This scale<Factor : __BuiltinFloatingPointType>(Factor factor) { return this * T(factor); }

#define INTEGER                                                                                        \
    int toInt() { return int(this); }                                                                  \
    int64_t toInt64() { return int64_t(this); }                                                        \
    uint toUInt() { return uint(this); }                                                               \
    uint64_t toUInt64() { return uint64_t(this); }

/// `Bits` is the type in which the operations are done, and `Flags` the bools of its shape.
#define LOGICAL(Bits, Flags)                                                                           \
    This shl(int amount) { return This(Bits(this) << amount); }                                        \
    This shr(int amount) { return This(Bits(this) >> amount); }                                        \
    This bitAnd(This other) { return This(Bits(this) & Bits(other)); }                                 \
    This bitOr(This other) { return This(Bits(this) | Bits(other)); }                                  \
    This bitXor(This other) { return This(Bits(this) ^ Bits(other)); }                                 \
    This bitNot() { return This(~Bits(this)); }                                                        \
    This and(This other) { return This(Flags(Bits(this)) && Flags(Bits(other))); }                     \
    This or(This other) { return This(Flags(Bits(this)) || Flags(Bits(other))); }                      \
    This not() { return This(!Flags(Bits(this))); }

/// Vectors and matrices are ordered by their first components.
#define COMPARABLE(Key, equal)                                                                         \
    bool equals(This other) { return equal; }                                                          \
    bool lessThan(This other) { return Key(this) < Key(other); }                                       \
    bool lessThanOrEquals(This other) { return Key(this) <= Key(other); }

extension<T : __BuiltinArithmeticType> T { COMPARABLE(T, this == other) }
extension<T : __BuiltinArithmeticType> T { ARITHMETIC }
extension<T : __BuiltinFloatingPointType> T { FLOAT }
extension<T : __BuiltinIntegerType> T { INTEGER }
extension<T : __BuiltinLogicalType> T { LOGICAL(T, bool) }
extension bool { COMPARABLE(int, this == other) }
extension<T : __EnumType> T { COMPARABLE(T.__Tag, T.__Tag(this) == T.__Tag(other)) }
extension<T : __EnumType> T { LOGICAL(T.__Tag, bool) }

#define VECTOR(Bound) extension<T : Bound, let N : int> vector<T, N>
#define MATRIX(Bound) extension<T : Bound, let R : int, let C : int> matrix<T, R, C>
#define VECTOR_FLAGS vector<bool, N>

VECTOR(__BuiltinArithmeticType) : IComparable { COMPARABLE(T, all(this == other)) }
VECTOR(__BuiltinArithmeticType) : IArithmetic { ARITHMETIC }
VECTOR(__BuiltinFloatingPointType) : IFloat { FLOAT }
VECTOR(__BuiltinIntegerType) : IInteger { INTEGER }
VECTOR(__BuiltinIntegerType) : ILogical { LOGICAL(This, VECTOR_FLAGS) }
MATRIX(__BuiltinArithmeticType) : IComparable { COMPARABLE(T, all(this == other)) }
MATRIX(__BuiltinArithmeticType) : IArithmetic { ARITHMETIC }
MATRIX(__BuiltinFloatingPointType) : IFloat { FLOAT }

#define RANGE(Type, lowest, highest) \
    extension Type { static const Type minValue = Type(lowest); static const Type maxValue = Type(highest); }
RANGE(int8_t, -128, 127)
RANGE(int16_t, -32768, 32767)
RANGE(int, 0x80000000, 0x7fffffff)
RANGE(int64_t, 0x8000000000000000ull, 0x7fffffffffffffffll)
RANGE(uint8_t, 0, 255)
RANGE(uint16_t, 0, 65535)
RANGE(uint, 0, 0xffffffff)
RANGE(uint64_t, 0, 0xffffffffffffffffull)
RANGE(half, -65504.0, 65504.0)
RANGE(float, -3.402823466e38, 3.402823466e38)
RANGE(double, -1.7976931348623157e308l, 1.7976931348623157e308l)
