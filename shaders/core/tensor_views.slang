// What slangtorch's kernels use. A view has up to five axes, and only the host knows how many.

#include "elements.slangh"

__intrinsic_op(group_thread_id) uint __groupThreadId(uint axis);
__intrinsic_op(group_id) uint __groupId(uint axis);
uint3 cudaThreadIdx() { return uint3(__groupThreadId(0), __groupThreadId(1), __groupThreadId(2)); }
uint3 cudaBlockIdx() { return uint3(__groupId(0), __groupId(1), __groupId(2)); }
uint3 cudaBlockDim() { return uint3(WorkgroupSize()); }

/// It stands for `pow` in a [CUDAKernel], which may count on C's answers where Vulkan has none.
[__elementwise] [Differentiable] T __powOfCuda<T : __BuiltinFloatingPointType>(T x, T y)
{
    let isMirrored = x < T(0) && floor(y) == y;
    let size = powr(select(isMirrored, -x, x), y);
    let isOdd = floor(y / T(2)) * T(2) != y;
    return select(x == T(0) && y == T(0), T(1), select(isMirrored && isOdd, -size, size));
}

// `_layout` holds five sizes, five strides in elements, and the number of axes.
#define LAYOUT                                                                                                  \
    uint _layout[11];                                                                                           \
    [__unsupported("CUDA")] struct data_ptr;                                                                    \
    [__unsupported("CUDA")] struct data_ptr_at;                                                                 \
    uint dims() { return _layout[10]; }                                                                         \
    uint size(uint axis) { return _layout[axis]; }                                                              \
    uint stride(uint axis) { return _layout[5 + axis] * values.__stride(); }                                    \
    uint __at<let N : int>(vector<uint, N> index) { return __at(index.x, N > 1 ? index[1 % N] : 0, N > 2 ? index[2 % N] : 0, N > 3 ? index[3 % N] : 0); } \
    uint __at(uint i, uint j = 0, uint k = 0, uint l = 0, uint m = 0)                                           \
    {                                                                                                           \
        uint index[5] = { i, j, k, l, m };                                                                      \
        uint at = 0;                                                                                            \
        var isInside = true;                                                                                    \
        [ForceUnroll] for (int axis = 0; axis < 5; axis++)                                                      \
        {                                                                                                       \
            at += index[axis] * _layout[5 + axis];                                                              \
            isInside = isInside && index[axis] < (axis < dims() ? size(axis) : 1);                              \
        }                                                                                                       \
        CHECKED(at, isInside)                                                                                   \
    }

#define LIST(...) __VA_ARGS__
#define BY_VECTOR(X, ...) X(LIST(<let N : int>), LIST(vector<uint, N> i), LIST(i), __VA_ARGS__)
#define BY_ONE(X, ...) X(, LIST(uint i), LIST(i), __VA_ARGS__) BY_VECTOR(X, __VA_ARGS__)
#define BY_ANY(X, ...)                                                            \
    BY_ONE(X, __VA_ARGS__)                                                        \
    X(, LIST(uint i, uint j), LIST(i, j), __VA_ARGS__)                            \
    X(, LIST(uint i, uint j, uint k), LIST(i, j, k), __VA_ARGS__)                 \
    X(, LIST(uint i, uint j, uint k, uint l), LIST(i, j, k, l), __VA_ARGS__)      \
    X(, LIST(uint i, uint j, uint k, uint l, uint m), LIST(i, j, k, l, m), __VA_ARGS__)

#define METHODS(Generics, Index, index, Mark, suffix)                                   \
    Mark T load##suffix Generics(Index) { return __read(__at(index)); }                 \
    Mark void store##suffix Generics(Index, T value) { __write(__at(index), value); }
#define SUBSCRIPT(Generics, Index, index, Mark)                                         \
    __subscript Generics(Index) -> T                                                    \
    {                                                                                   \
        Mark get { return __read(__at(index)); }                                        \
        Mark [nonmutating] set { __write(__at(index), newValue); }                      \
    }
#define REFERENCE(Generics, Index, index, ...) \
    __subscript Generics(Index) -> T { [nonmutating] ref { return values[__at(index)]; } }
#define INTERLOCKED(Generics, Index, index, Name)                                       \
    void Interlocked##Name Generics(Index, T value, out T found) { found = __atomic##Name(values[__at(index)], value); }
#define COMPARING(Generics, Index, index, Name)                                         \
    void Interlocked##Name Generics(Index, T expected, T value) { __atomic##Name(values[__at(index)], expected, value); }

struct TensorView<T>
{
    RWStructuredBuffer<T> values;
    LAYOUT
    PLAIN_READ
    PLAIN_WRITE
    BY_ANY(METHODS, , )
    BY_ANY(REFERENCE, )
    BY_ONE(INTERLOCKED, Add) BY_ONE(INTERLOCKED, Exchange) BY_ONE(INTERLOCKED, Min) BY_ONE(INTERLOCKED, Max)
    BY_ONE(INTERLOCKED, And) BY_ONE(INTERLOCKED, Or) BY_ONE(INTERLOCKED, Xor) BY_ONE(COMPARING, CompareExchange)
}

/// Only AtomicAdd conforms: gradients are summed across lanes wherever that helps.
interface IDiffTensorWrapper
{
    static void __isBuiltIn();
}

#define RULES(Generics, Index, index, suffix)                                                                       \
    U load##suffix##_forward<U : __BuiltinFloatingPointType Generics>(Index) { return U(diff[index]); }             \
    void load##suffix##_backward<U : __BuiltinFloatingPointType Generics>(Index, U d) { __atomicAdd(diff[index], T(d)); } \
    void store##suffix##_forward<U : __BuiltinFloatingPointType Generics>(Index, U d) { diff[index] = T(d); }       \
    U store##suffix##_backward<U : __BuiltinFloatingPointType Generics>(Index) { return U(__atomicExchange(diff[index], T(0))); }
#define AND_COUNT , let N : int

/// How a DiffTensorView shows its gradients to rules that are written by hand.
struct AtomicAdd<T : __BuiltinFloatingPointType = float> : IDiffTensorWrapper
{
    TensorView<T> diff;
    static void __isBuiltIn() {}
    RULES(, uint i, i, ) RULES(AND_COUNT, LIST(vector<uint, N> i), i, )
    RULES(, uint i, i, Once) RULES(AND_COUNT, LIST(vector<uint, N> i), i, Once)
}

[__values_and_gradients] struct DiffTensorView<T : __BuiltinFloatingPointType = float, A : IDiffTensorWrapper = AtomicAdd<T>>
{
    RWStructuredBuffer<T> values;
    RWStructuredBuffer<T> gradients;
    LAYOUT
    DIFF_READ
    DIFF_WRITE
    BY_ANY(METHODS, [Differentiable], )
    BY_ONE(METHODS, [Differentiable], Once)
    BY_ANY(SUBSCRIPT, [Differentiable])

    property primal : TensorView<T>
    {
        get
        {
            __withGradients(values, gradients, true);
            return { values, _layout };
        }
        set
        {
            values = newValue.values;
            _layout = newValue._layout;
        }
    }
    property diff : AtomicAdd<T> { get { return { { gradients, _layout } }; } }
}
