// What `import ombre;` adds to Slang.

module ombre;

/// Gives the value, and prints its adjoint after the label when the reverse sweep passes; in forward mode, its tangent.
[Differentiable] __intrinsic_op(watch) public T printAdjoint<T : IDifferentiable>(String label, T value);

public struct TriangleHit : IDifferentiable
{
    public float distance;  // In lengths of the ray's direction.
    public float2 barycentrics;  // The weights of the second and third corners, as a RayQuery gives them.
}

/// Where a ray meets the plane of a triangle. A RayQuery finds the triangle, and this makes the hit differentiable.
[Differentiable] public TriangleHit intersectTriangle(float3 origin, float3 direction, float3 a, float3 b, float3 c)
{
    let across = cross(direction, c - a);
    let up = cross(origin - a, b - a);
    let scale = 1 / dot(b - a, across);
    return {dot(c - a, up) * scale, float2(dot(origin - a, across), dot(direction, up)) * scale};
}

#define MEMBERS(Values)                                                          \
    public Values<T> values;                                                     \
    public RWStructuredBuffer<T> gradients;                                      \
    public __init(RWStructuredBuffer<T> values, RWStructuredBuffer<T> gradients) \
    {                                                                            \
        this.values = __asBuffer<Values<T>>(values);                             \
        this.gradients = gradients;                                              \
        __withGradients(values, gradients);                                      \
    }                                                                            \
    public __init(T* values, T* gradients)                                       \
    {                                                                            \
        this.values = __asBuffer<Values<T>>(values);                             \
        this.gradients = __asBuffer<RWStructuredBuffer<T>>(gradients);           \
        __withGradients(this.values, this.gradients);                            \
    }                                                                            \
    public int getCount() { return values.getCount(); }                          \
    [Differentiable] public T Load(uint index) { return __diffIn(values[index], gradients[index]); }

/// Values to read, each with a place for its derivative. Backward mode adds to it, and forward mode reads it.
[__values_and_gradients] public struct DiffBuffer<T : IDifferentiable>
{
    MEMBERS(StructuredBuffer)

    public __init(StructuredBuffer<T> values, RWStructuredBuffer<T> gradients)
    {
        this.values = values;
        this.gradients = gradients;
        __withGradients(values, gradients);
    }

    public __subscript(uint index) -> T { [Differentiable] get { return Load(index); } }
}

/// Values to write too. Backward mode takes a written value's derivative and clears it, and forward mode writes it.
[__values_and_gradients] public struct RWDiffBuffer<T : IDifferentiable>
{
    MEMBERS(RWStructuredBuffer)

    [Differentiable] public void Store(uint index, T value)
    {
        __diffOut(value, gradients[index]);
        __diffStore(values[index], value);
    }

    /// Adds atomically, so many threads may add to one element. Each gets that element's adjoint, which stays.
    [Differentiable] public void add(uint index, T value)
    {
        __withGradients(values, gradients);
        __addAtomically(values[index], value);
    }

    public __subscript(uint index) -> T
    {
        [Differentiable] get { return Load(index); }
        [Differentiable] [nonmutating] set { Store(index, newValue); }
        // For a store to a part, which must leave alone the parts that other threads write.
        [nonmutating] ref
        {
            __withGradients(values, gradients);
            return values[index];
        }
    }
}

// A cooperative vector's product gives gradients to the weights in a DiffBuffer. They are NaN if their type is misnamed.
extension<Element : __BuiltinFloatingPointType> DiffBuffer<Element> : __IWeights
{
    [Differentiable] T __component<T : __BuiltinArithmeticType>(uint offset, CoopVecComponentType type)
    {
        let isNamed = type >= CoopVecComponentType.Float16 && type <= CoopVecComponentType.Float64 &&
                      __sizeOfComponent(type) == sizeof(Element);
        return isNamed ? T(Load(offset / sizeof(Element))) : T(asfloat(0x7fc00000));
    }
}

#include "networks.slangh"
