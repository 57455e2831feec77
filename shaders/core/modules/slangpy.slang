// What `import slangpy;` gives where there is no such file: the tensor types of SlangPy 0.43.
//
// A tensor is a flat buffer in row-major order, and a shape. An index is one integer for each axis, an array of them,
// or a vector, whose x is the last axis.

module slangpy;

#include "../elements.slangh"

#define QUOTED(text) #text
#define GONE(now) [__unsupported(QUOTED(older versions of SlangPy (its new name is now)))]

GONE(Tensor) public struct NDBuffer;
GONE(RWTensor) public struct RWNDBuffer;
GONE(WDiffTensor) public struct GradInTensor;
GONE(DiffTensor) public struct GradOutTensor;
GONE(RWDiffTensor) public struct GradInOutTensor;

// The kernel of a call from Python fills these in: see runtime/call/kernel.h.
static const int kMostCallAxes = 8;
static int __callRank = 0;
static int __callPlace[kMostCallAxes] = {};
static int __callGroupSize[kMostCallAxes] = { 1, 1, 1, 1, 1, 1, 1, 1 };

/// Where a call stands among the calls, with an element of `shape` for each axis.
public struct CallShapeInfo
{
    public int dimensionality;
    public int shape[kMostCallAxes];

#define PLACE(name, value)                                                  \
    public static CallShapeInfo name()                                      \
    {                                                                       \
        CallShapeInfo info = { __callRank };                                \
        [ForceUnroll] for (int i = 0; i < kMostCallAxes; i++) info.shape[i] = value; \
        return info;                                                        \
    }
    PLACE(get_call_id, __callPlace[i])
    PLACE(get_call_group_id, __callPlace[i] / __callGroupSize[i])
    PLACE(get_call_group_thread_id, __callPlace[i] % __callGroupSize[i])
}

public interface ISizedArray<T, let D : int>
{
    __subscript(int index) -> T { get; }
}
public extension<T, let D : int> T[D] : ISizedArray<T, D> {}
public extension<T, let D : int> vector<T, D> : ISizedArray<T, D> {}
public extension<T, let R : int, let C : int> matrix<T, R, C> : ISizedArray<vector<T, C>, R> {}

/// What an AtomicTensor can hold. A struct adds its own fields, which lie without gaps.
public interface IAtomicAddable
{
    static void atomicAdd(RWByteAddressBuffer bytes, uint offset, This value);
    static void __add(RWStructuredBuffer<This, ScalarDataLayout> values, uint at, This value)
    {
        atomicAdd(__asBuffer<RWByteAddressBuffer>(values), at * values.__stride(), value);
    }
}
public extension<T : __BuiltinArithmeticType> T : IAtomicAddable
{
    public static void atomicAdd(RWByteAddressBuffer bytes, uint offset, T value) { bytes.__add(offset, value); }
    public static void atomicAdd(T* values, uint at, T value) { values.__add(at * sizeof(T), value); }
}
#define ADD_PARTS(count, ...)                                                                                     \
    public static void atomicAdd(RWByteAddressBuffer bytes, uint offset, This value)                              \
    {                                                                                                             \
        [ForceUnroll] for (int i = 0; i < count; i++) __VA_ARGS__.atomicAdd(bytes, offset + i * sizeof(__VA_ARGS__), value[i]); \
    }
// A buffer may pad the parts of an array or a matrix, so those are found by type, not by byte.
public extension<T : IAtomicAddable, let N : int> T[N] : IAtomicAddable
{
    ADD_PARTS(N, T)
    override static void __add(RWStructuredBuffer<This, ScalarDataLayout> values, uint at, This value)
    {
        if (T is half)
            atomicAdd(__asBuffer<RWByteAddressBuffer>(values), at * values.__stride(), value);
        else
            __addAtomically(values[at], value);
    }
}
public extension<T : __BuiltinArithmeticType, let N : int> vector<T, N> : IAtomicAddable
{
    ADD_PARTS(N, T)
    public static void atomicAdd(This* values, uint at, This value)
    {
        [ForceUnroll] for (int i = 0; i < N; i++) T.atomicAdd((T*)(values + at), i, value[i]);
    }
}
public extension<T : __BuiltinArithmeticType, let R : int, let C : int> matrix<T, R, C> : IAtomicAddable
{
    public static void atomicAdd(RWByteAddressBuffer bytes, uint offset, This value)
    {
        // The numbers in the order of memory, which is by rows or by columns.
        let numbers = reinterpret<T[R * C]>(value);
        [ForceUnroll] for (int i = 0; i < R * C; i++) T.atomicAdd(bytes, offset + i * sizeof(T), numbers[i]);
    }
    override static void __add(RWStructuredBuffer<This, ScalarDataLayout> values, uint at, This value)
    {
        __addAtomically(values[at], value);
    }
}

uint __place<I : __BuiltinIntegerType, let D : int>(uint shape[D], I index[D])
{
    uint at = 0;
    var isInside = true;
    [ForceUnroll] for (int axis = 0; axis < D; axis++)
    {
        at = at * shape[axis] + uint(index[axis]);
        isInside = isInside && uint(index[axis]) < shape[axis];
    }
    CHECKED(at, isInside)
}

uint __place<I : __BuiltinIntegerType, let D : int>(uint shape[D], vector<I, D> index)
{
    I reversed[D];
    [ForceUnroll] for (int axis = 0; axis < D; axis++) reversed[axis] = index[D - 1 - axis];
    return __place(shape, reversed);
}

uint __placeOfEach<let D : int, each I : __BuiltinIntegerType>(uint shape[D], expand each I index)
{
    static_assert(countof(I) == D, "a tensor takes one index for each of its axes");
    uint indices[D];
    int axis = 0;
    expand indices[axis++] = uint(each index);
    return __place(shape, indices);
}

uint[D] __stridesOf<let D : int>(uint shape[D])
{
    uint strides[D];
    strides[D - 1] = 1;
    [ForceUnroll] for (int axis = D - 1; axis > 0; axis--) strides[axis - 1] = strides[axis] * shape[axis];
    return strides;
}

// Each form of index, as X(generic parameters, parameters, the element's place, ...).
#define LIST(...) __VA_ARGS__
#define BY_ANY(X, ...)                                                                                       \
    X(<I : __BuiltinIntegerType>, I index[D], __place(_shape, index), __VA_ARGS__)                           \
    X(<I : __BuiltinIntegerType>, LIST(vector<I, D> index), __place(_shape, index), __VA_ARGS__)             \
    X(, int i, __placeOfEach(_shape, i), __VA_ARGS__)                                                        \
    X(, LIST(int i, int j), __placeOfEach(_shape, i, j), __VA_ARGS__)                                        \
    X(, LIST(int i, int j, int k), __placeOfEach(_shape, i, j, k), __VA_ARGS__)                              \
    X(, LIST(int i, int j, int k, int l), __placeOfEach(_shape, i, j, k, l), __VA_ARGS__)                    \
    X(, LIST(int i, int j, int k, int l, int m), __placeOfEach(_shape, i, j, k, l, m), __VA_ARGS__)          \
    X(, LIST(int i, int j, int k, int l, int m, int n), __placeOfEach(_shape, i, j, k, l, m, n), __VA_ARGS__) \
    X(, LIST(int i, int j, int k, int l, int m, int n, int o), __placeOfEach(_shape, i, j, k, l, m, n, o), __VA_ARGS__) \
    X(, LIST(int i, int j, int k, int l, int m, int n, int o, int p),                                        \
      __placeOfEach(_shape, i, j, k, l, m, n, o, p), __VA_ARGS__)

// `Body` is DECLARED in an interface, and DEFINED in a struct.
#define DECLARED(...) ;
#define DEFINED(...) { __VA_ARGS__; }
#define GET(Mark, Body, at) Mark get Body(return __read(at))
#define SET(Mark, Body, at) Mark [nonmutating] set Body(__write(at, newValue))
// A store to a part of an element goes through this, and so leaves alone the parts that other threads write.
#define REF_DECLARED(at)
#define REF_DEFINED(at) [nonmutating] ref { __pair(); return values[at]; }
#define LOAD(Generics, Index, at, Mark, Body, name) Mark public T name Generics(Index) Body(return __read(at))
#define STORE(Generics, Index, at, Mark, Body) Mark public void store Generics(Index, T value) Body(__write(at, value))
#define ADD(Generics, Index, at, Mark) public void add Generics(Index, T value) { T.__add(values, at, value); }
#define DIFF_ADD(Generics, Index, at, Mark)       \
    Mark public void add Generics(Index, T value) \
    {                                             \
        __withGradients(values, gradients);       \
        __addAtomically(values[at], value);       \
    }
#define GETTER(Generics, Index, at, Mark, Body) public __subscript Generics(Index) -> T { GET(Mark, Body, at) }
#define SETTER(Generics, Index, at, Mark, Body) public __subscript Generics(Index) -> T { SET(Mark, Body, at) REF_##Body(at) }
#define BOTH(Generics, Index, at, Mark, Body) \
    public __subscript Generics(Index) -> T { GET(Mark, Body, at) SET(Mark, Body, at) REF_##Body(at) }

#define LOADS(Mark, Body) BY_ANY(LOAD, Mark, Body, load)
#define READS(Mark, Body) LOADS(Mark, Body) BY_ANY(GETTER, Mark, Body)
#define WRITES(Mark, Body) BY_ANY(STORE, Mark, Body) BY_ANY(SETTER, Mark, Body)
#define READS_AND_WRITES(Mark, Body) LOADS(Mark, Body) BY_ANY(STORE, Mark, Body) BY_ANY(BOTH, Mark, Body)

public interface IBaseTensor<T, let D : int>
{
    public property shape : uint[D] { get; }
}

// A function that the host calls gets the struct that its interface is named after.
#define PLAIN_INTERFACE(Name, MEMBERS, ...) \
    [__from_host(Name)] public interface I##Name<T, let D : int> : IBaseTensor<T, D> { MEMBERS(, DECLARED) __VA_ARGS__ }
#define DIFF_INTERFACE(Name, MEMBERS) \
    [__from_host(Name)]               \
    public interface I##Name<T : IDifferentiable, let D : int> : IBaseTensor<T, D> { MEMBERS([Differentiable], DECLARED) }

PLAIN_INTERFACE(Tensor, READS, T read_buffer(int at);)
PLAIN_INTERFACE(WTensor, WRITES, void write_buffer(int at, T value);)
PLAIN_INTERFACE(RWTensor, READS_AND_WRITES, T read_buffer(int at); void write_buffer(int at, T value);)
DIFF_INTERFACE(DiffTensor, READS)
DIFF_INTERFACE(WDiffTensor, WRITES)
DIFF_INTERFACE(RWDiffTensor, READS_AND_WRITES)

#define SHAPE                                                         \
    public uint _shape[D];                                            \
    public typealias ElementType = T;                                 \
    public property shape : uint[D] { get { return _shape; } }        \
    public property _strides : uint[D] { get { return __stridesOf(_shape); } } \
    public static const uint _offset = 0;                             \
    GONE(load) public struct get;                                     \
    GONE(load) public struct getv;
// An AtomicTensor's `set` added, so `store` would lose gradients.
#define SET_IS_NOW(name) GONE(name) public struct set; GONE(name) public struct setv;

#define FLAT_READ public T read_buffer(int at) { return values[at]; }
#define FLAT_WRITE public void write_buffer(int at, T value) { values[at] = value; }
#define VALUES(...) public __VA_ARGS__ values; public property _data : __VA_ARGS__ { get { return values; } }
#define READ_ONLY VALUES(StructuredBuffer<T>)
#define WRITABLE VALUES(RWStructuredBuffer<T>)
#define GRADIENTS                                    \
    public RWStructuredBuffer<T> gradients;          \
    GONE(_primal) public struct primal;              \
    GONE(_grad_in) public struct d_in;               \
    GONE(_grad_out) public struct d_out;

public struct Tensor<T, let D : int> : ITensor<T, D> { READ_ONLY SHAPE PLAIN_READ FLAT_READ READS(, DEFINED) }
public struct WTensor<T, let D : int> : IWTensor<T, D> { WRITABLE SET_IS_NOW(store) SHAPE PLAIN_WRITE FLAT_WRITE WRITES(, DEFINED) }

#define READ_WRITE SHAPE PLAIN_READ PLAIN_WRITE FLAT_READ FLAT_WRITE READS_AND_WRITES(, DEFINED)
public struct RWTensor<T, let D : int> : IRWTensor<T, D> { WRITABLE SET_IS_NOW(store) READ_WRITE }
public struct AtomicTensor<T : IAtomicAddable, let D : int> : IRWTensor<T, D>
{
    VALUES(RWStructuredBuffer<T, ScalarDataLayout>) SET_IS_NOW(add) READ_WRITE BY_ANY(ADD, )
    public void accumulate_buffer(int at, T value) { T.__add(values, at, value); }
}

// SlangPy has these two for speed. Here every load's gradients are summed across lanes where that helps.
#define OTHER_LOADS BY_ANY(LOAD, [Differentiable], DEFINED, load_once) BY_ANY(LOAD, [Differentiable], DEFINED, load_uniform)
#define WITH_DERIVATIVES(Name, Interface) public struct Name<T : IDifferentiable, let D : int> : Interface<T, D>

[__values_and_gradients] WITH_DERIVATIVES(DiffTensor, IDiffTensor)
{
    READ_ONLY GRADIENTS SHAPE DIFF_READ READS([Differentiable], DEFINED) OTHER_LOADS
}
[__values_and_gradients] WITH_DERIVATIVES(WDiffTensor, IWDiffTensor)
{
    WRITABLE GRADIENTS SET_IS_NOW(store) SHAPE DIFF_WRITE WRITES([Differentiable], DEFINED) BY_ANY(DIFF_ADD, [Differentiable])
}
[__values_and_gradients] WITH_DERIVATIVES(RWDiffTensor, IRWDiffTensor)
{
    WRITABLE GRADIENTS SET_IS_NOW(store) SHAPE DIFF_READ DIFF_WRITE READS_AND_WRITES([Differentiable], DEFINED) OTHER_LOADS
    BY_ANY(DIFF_ADD, [Differentiable])
}

// Backward rules reach the two halves of such a tensor by these names.
#define HALF(Whole, name, Half, Buffer, field, ...)                                         \
    public extension<T : IDifferentiable __VA_ARGS__, let D : int> Whole<T, D>              \
    {                                                                                       \
        public property name : Half<T, D>                                                   \
        {                                                                                   \
            get                                                                             \
            {                                                                               \
                __withGradients(values, gradients, true);                                   \
                return { __asBuffer<Buffer>(field), _shape };                               \
            }                                                                               \
        }                                                                                   \
    }
HALF(DiffTensor, _primal, Tensor, StructuredBuffer<T>, values)
HALF(WDiffTensor, _primal, WTensor, RWStructuredBuffer<T>, values)
HALF(RWDiffTensor, _primal, RWTensor, RWStructuredBuffer<T>, values)
HALF(DiffTensor, _grad_out, AtomicTensor, LIST(RWStructuredBuffer<T, ScalarDataLayout>), gradients, & IAtomicAddable)
HALF(RWDiffTensor, _grad_out, AtomicTensor, LIST(RWStructuredBuffer<T, ScalarDataLayout>), gradients, & IAtomicAddable)
HALF(WDiffTensor, _grad_in, Tensor, StructuredBuffer<T>, gradients)
HALF(RWDiffTensor, _grad_in, Tensor, StructuredBuffer<T>, gradients)

// These fit the same interfaces, and are constants to a derivative.
WITH_DERIVATIVES(PrimalTensor, IDiffTensor) { READ_ONLY SHAPE PLAIN_READ READS([TreatAsDifferentiable], DEFINED) }
WITH_DERIVATIVES(WPrimalTensor, IWDiffTensor) { WRITABLE SHAPE PLAIN_WRITE WRITES([TreatAsDifferentiable], DEFINED) }
WITH_DERIVATIVES(RWPrimalTensor, IRWDiffTensor)
{
    WRITABLE SHAPE PLAIN_READ PLAIN_WRITE READS_AND_WRITES([TreatAsDifferentiable], DEFINED)
}

// Blends four elements, of which the first lies at the corner of its cell, and holds the edges.
#define SAMPLING(Interface, Mark)                                                                       \
    public extension<T : IFloat, Image : Interface<T, 2>> Image                                         \
    {                                                                                                   \
        Mark public T sample(float2 uv)                                                                 \
        {                                                                                               \
            let size = int2(shape[1], shape[0]);                                                        \
            let low = clamp(int2(uv * size), 0, size - 1);                                              \
            let high = clamp(int2(uv * size) + 1, 0, size - 1);                                         \
            let t = frac(uv * size);                                                                    \
            let top = load(low.y, low.x).scale(1 - t.x) + load(low.y, high.x).scale(t.x);               \
            let bottom = load(high.y, low.x).scale(1 - t.x) + load(high.y, high.x).scale(t.x);          \
            return top.scale(1 - t.y) + bottom.scale(t.y);                                              \
        }                                                                                               \
    }
SAMPLING(ITensor, )
SAMPLING(IRWTensor, )
SAMPLING(IDiffTensor, [Differentiable])
SAMPLING(IRWDiffTensor, [Differentiable])
