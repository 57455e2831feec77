// What the stages of a graphics pipeline have of their own.

#include "bounds.slangh"
#include "resources.slangh"

// Fragments.

__intrinsic_op(discard) void __discard();
__intrinsic_op(is_helper) bool IsHelperLane();

void clip<REAL>(T x) { if (x < T(0)) discard; }
void clip<REAL, int N>(VECTOR x) { if (any(x < T(0))) discard; }
void clip<REAL, int R, int C>(MATRIX x) { if (any(x < T(0))) discard; }

// Between these two, the fragments of one pixel run in the order of their primitives.
#define INTERLOCK(name, opcode) \
    [__stages(fragment)] void name() { spirv_asm { OpCapability FragmentShaderPixelInterlockEXT; opcode }; }
INTERLOCK(beginInvocationInterlock, OpBeginInvocationInterlockEXT)
INTERLOCK(endInvocationInterlock, OpEndInvocationInterlockEXT)

// The numbers are those of ir::QuadSlopeKind.
__intrinsic_op(quad_slope) float __quadSlope(float x, uint kind);
#define SLOPE(name, kind) [__elementwise] T name<REAL>(T x) { return T(__quadSlope(float(x), kind)); }
SLOPE(ddx, 0) SLOPE(ddy, 1) SLOPE(fwidth, 2)
SLOPE(ddx_fine, 3) SLOPE(ddy_fine, 4) SLOPE(fwidth_fine, 5)
SLOPE(ddx_coarse, 6) SLOPE(ddy_coarse, 7) SLOPE(fwidth_coarse, 8)

// An input somewhere else in its primitive. The numbers are those of ir::InputPoint.
__intrinsic_op(input_at) T __inputAt<T>(T input, uint kind);
__intrinsic_op(input_at) T __inputAt<T, Where>(T input, uint kind, Where position);

#define ELSEWHERE(name, parameters, ...)                                         \
    T name<SCALAR>(T input parameters) { return __inputAt(input, __VA_ARGS__); } \
    VECTOR name<SCALAR, int N>(VECTOR input parameters)                          \
    {                                                                            \
        VECTOR there;                                                            \
        $for (i in Range(N)) there[i] = __inputAt(input[i], __VA_ARGS__);        \
        return there;                                                            \
    }
#define INDEX , uint index
#define SIXTEENTHS , int2 offset
ELSEWHERE(GetAttributeAtVertex, INDEX, 0, index)
ELSEWHERE(EvaluateAttributeAtCentroid, , 1)
ELSEWHERE(EvaluateAttributeAtSample, INDEX, 2, index)
ELSEWHERE(EvaluateAttributeSnapped, SIXTEENTHS, 3, float2(offset << 28 >> 28) / 16)

[__resource(TEXTURE, READ_ONLY, SHAPE_SUBPASS)] struct SubpassInput<T : ITexelElement = float4>
{
    __intrinsic_op(texture_load) T SubpassLoad();
}
[__resource(TEXTURE, READ_ONLY, SHAPE_SUBPASS, 0, 1)] struct SubpassInputMS<T : ITexelElement = float4>
{
    __intrinsic_op(texture_load) T SubpassLoad(int sample);
}

// A stage's arrays of vertices and primitives are handles, as buffers are, so that functions can pass them on.

#define ELEMENTS(Name, access)                                          \
    [__resource(STRUCTURED_BUFFER, access)] struct Name<T, let N : int> \
    {                                                                   \
        __subscript(uint index) -> T { __intrinsic_op(element) ref; }   \
        static const int Length = N;                                    \
    }
ELEMENTS(InputPatch, READ_ONLY)
ELEMENTS(OutputPatch, READ_ONLY)
ELEMENTS(OutputVertices, WRITABLE)
ELEMENTS(OutputIndices, WRITABLE)
ELEMENTS(OutputPrimitives, WRITABLE)

#define STREAM(Name)                                                               \
    [__resource(STRUCTURED_BUFFER, WRITABLE)] struct Name<T>                       \
    {                                                                              \
        __subscript(uint zero) -> T { __intrinsic_op(element) ref; }               \
        [__stages(geometry)] void Append(T vertex)                                 \
        {                                                                          \
            this[0] = vertex;                                                      \
            spirv_asm { OpEmitVertex };                                            \
        }                                                                          \
        [__stages(geometry)] void RestartStrip() { spirv_asm { OpEndPrimitive }; } \
    }
STREAM(PointStream)
STREAM(LineStream)
STREAM(TriangleStream)

// Meshes.

[__stages(mesh)] void SetMeshOutputCounts(uint vertexCount, uint primitiveCount)
{
    spirv_asm { OpSetMeshOutputsEXT $vertexCount $primitiveCount };
}
__intrinsic_op(dispatch_mesh) void DispatchMesh<Payload>(uint x, uint y, uint z, __constref Payload given);
