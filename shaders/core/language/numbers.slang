// The interfaces of numbers, and the operators that they bring.

interface IComparable
{
    bool equals(This other);
    bool lessThan(This other);
    bool lessThanOrEquals(This other);
}

interface IRangedValue
{
    static const This maxValue;
    static const This minValue;
}

interface IArithmetic : IComparable
{
    [Differentiable] This add(This other);
    [Differentiable] This sub(This other);
    [Differentiable] This mul(This other);
    [Differentiable] This div(This other);
    [Differentiable] This mod(This other);
    [Differentiable] This neg();
    __init(int value);
}

interface ILogical : IComparable
{
    This shl(int amount);
    This shr(int amount);
    This bitAnd(This other);
    This bitOr(This other);
    This bitXor(This other);
    This bitNot();
    This and(This other);
    This or(This other);
    This not();
    __init(int value);
}

interface IInteger : IArithmetic, ILogical
{
    int toInt();
    int64_t toInt64();
    uint toUInt();
    uint64_t toUInt64();
    __init(int64_t value);
}

interface IFloat : IArithmetic, IDifferentiable
{
    [Differentiable] __init(float value);
    [Differentiable] float toFloat();
    [Differentiable] This scale<Factor : __BuiltinFloatingPointType>(Factor factor);
}

// Only the built-in scalars conform to these, and all of their operators work on a type that does.
interface __BuiltinType {}
interface __BuiltinArithmeticType : __BuiltinType, IArithmetic, IRangedValue {}
interface __BuiltinSignedArithmeticType : __BuiltinArithmeticType {}
interface __BuiltinLogicalType : __BuiltinType, ILogical {}
interface __BuiltinIntegerType : __BuiltinArithmeticType, __BuiltinLogicalType, IInteger {}
interface __BuiltinRealType : __BuiltinSignedArithmeticType {}
interface __BuiltinFloatingPointType : __BuiltinRealType, IFloat where This.Differential == This
{
    static This getPi() { return This(3.14159265358979323846l); }
}

#define OPERATOR(Interface, op, method) \
    [Differentiable] T operator op<T : Interface>(T a, T b) { return a.method(b); }
OPERATOR(IArithmetic, +, add)
OPERATOR(IArithmetic, -, sub)
OPERATOR(IArithmetic, *, mul)
OPERATOR(IArithmetic, /, div)
OPERATOR(IArithmetic, %, mod)
OPERATOR(ILogical, &, bitAnd)
OPERATOR(ILogical, |, bitOr)
OPERATOR(ILogical, ^, bitXor)
OPERATOR(ILogical, &&, and)
OPERATOR(ILogical, ||, or)

[Differentiable] T operator-<T : IArithmetic>(T a) { return a.neg(); }
T operator~<T : ILogical>(T a) { return a.bitNot(); }
T operator!<T : ILogical>(T a) { return a.not(); }
T operator<< <T : ILogical>(T a, int amount) { return a.shl(amount); }
T operator>> <T : ILogical>(T a, int amount) { return a.shr(amount); }

bool operator== <T : IComparable>(T a, T b) { return a.equals(b); }
bool operator!= <T : IComparable>(T a, T b) { return !a.equals(b); }
bool operator< <T : IComparable>(T a, T b) { return a.lessThan(b); }
bool operator> <T : IComparable>(T a, T b) { return b.lessThan(a); }
bool operator<= <T : IComparable>(T a, T b) { return a.lessThanOrEquals(b); }
bool operator>= <T : IComparable>(T a, T b) { return b.lessThanOrEquals(a); }
