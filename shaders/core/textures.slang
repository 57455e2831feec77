// Textures, typed buffers and samplers. Each type is put together from the groups of members below.

#include "resources.slangh"

[__resource(SAMPLER)] struct SamplerState { HANDLE }
[__resource(SAMPLER)] struct SamplerComparisonState { HANDLE }

interface ITexelElement
{
    associatedtype Element : __BuiltinArithmeticType;
    static const int elementCount;
    vector<Element, 4> __padded();
}
extension<T : __BuiltinArithmeticType> T : ITexelElement
{
    typealias Element = T;
    static const int elementCount = 1;
    vector<T, 4> __padded() { return vector<T, 4>(this); }
}
extension<T : __BuiltinArithmeticType, int N> vector<T, N> : ITexelElement
{
    typealias Element = T;
    static const int elementCount = N;
    vector<T, 4> __padded()
    {
        vector<T, 4> texel = T(0);
        $for (i in Range(N)) texel[i] = this[i];
        return texel;
    }
}
typealias __Four<T : ITexelElement> = vector<T.Element, 4>;

// Reading and writing single texels. The device always deals in four components of 32 or 64 bits.

#define TEXEL_OF(R, ...) __VA_ARGS__; __truncate $$R result __sampledType(T) %texel
#define PLAIN_IMAGE %image : __imageType(this) = OpCopyObject $this
#define COMBINED_IMAGE %image : __imageType(this) = OpImage $this
#define READ(IMAGE, opcode, ...) \
    return spirv_asm { IMAGE; TEXEL_OF(T, %texel : __sampledType(T) = opcode %image __VA_ARGS__) };
#define WRITE(value, ...)          \
    let padded = value.__padded(); \
    spirv_asm { __truncate __sampledType(T) %texel $$__Four<T> $padded; OpImageWrite $this $at %texel __VA_ARGS__ };

// `Place` is a texel's coordinates, and `mip` and `place` are the swizzles that take them from a `Location`.
#define FETCHES(IMAGE, Place, Location, Offset, place, mip)                                   \
    [__readNone] T __fetch(Place at, int level) { READ(IMAGE, OpImageFetch, $at Lod $level) } \
    T Load(Location at) { return __fetch(at.place, at.mip); }                                 \
    [__readNone] T Load(Location at, Offset offset)                                           \
    {                                                                                         \
        let level = at.mip;                                                                   \
        READ(IMAGE, OpImageFetch, $(at.place) Lod|ConstOffset $level $offset)                 \
    }                                                                                         \
    __subscript(u##Place at) -> T { get { return __fetch(Place(at), 0); } }                   \
    typealias __Whole = This;                                                                 \
    struct __Level                                                                            \
    {                                                                                         \
        __Whole whole;                                                                        \
        int level;                                                                            \
        __subscript(u##Place at) -> T { get { return whole.__fetch(Place(at), level); } }     \
    }                                                                                         \
    struct __Levels                                                                           \
    {                                                                                         \
        __Whole whole;                                                                        \
        __subscript(int level) -> __Level { get { return {whole, level}; } }                  \
    }                                                                                         \
    property __Levels mips { get { return {this}; } }

#define MULTISAMPLE_FETCHES(Place)                                                                    \
    [__readNone] T Load(Place at, int sample) { READ(PLAIN_IMAGE, OpImageFetch, $at Sample $sample) } \
    [__readNone] T Load(Place at, int sample, int2 offset)                                            \
    {                                                                                                 \
        READ(PLAIN_IMAGE, OpImageFetch, $at ConstOffset|Sample $offset $sample)                       \
    }                                                                                                 \
    __subscript(u##Place at) -> T { get { return Load(Place(at), 0); } }                              \
    __subscript(u##Place at, int sample) -> T { get { return Load(Place(at), sample); } }

#define READS_AND_WRITES(Place)                                                              \
    [__NoSideEffect] T Load(Place at)                                                        \
    {                                                                                        \
        return spirv_asm { TEXEL_OF(T, %texel : __sampledType(T) = OpImageRead $this $at) }; \
    }                                                                                        \
    void Store(u##Place at, T value) { WRITE(value) }                                        \
    __subscript(u##Place at) -> T                                                            \
    {                                                                                        \
        get { return Load(Place(at)); }                                                      \
        [nonmutating] set { Store(at, newValue); }                                           \
    }

#define MULTISAMPLE_READS_AND_WRITES(Place)                                                                 \
    [__NoSideEffect] T Load(Place at, int sample)                                                           \
    {                                                                                                       \
        return spirv_asm { TEXEL_OF(T, %texel : __sampledType(T) = OpImageRead $this $at Sample $sample) }; \
    }                                                                                                       \
    __subscript(u##Place at, int sample) -> T                                                               \
    {                                                                                                       \
        get { return Load(Place(at), sample); }                                                             \
        [nonmutating] set { WRITE(newValue, Sample $sample) }                                               \
    }

// A texel has no address that the IR could use, so `InterlockedAdd(image[at], x)` means `image.InterlockedAdd(at, x)`.

#define ON_TEXEL(opcode, ...)                                   \
    spirv_asm                                                   \
    {                                                           \
        %pointer = OpTypePointer Image $$T;                     \
        %texel : %pointer = OpImageTexelPointer $this $at $(0); \
        result : $$T = opcode %texel Device None __VA_ARGS__    \
    }
#define TEXEL_ATOMIC(Name, Place, ...)                                              \
    void Interlocked##Name(Place at, T value, out T found) { found = __VA_ARGS__; } \
    void Interlocked##Name(Place at, T value) { __VA_ARGS__; }
#define BY_SIGN(Name) T(0) > ~T(0) ? ON_TEXEL(OpAtomicS##Name, $value) : ON_TEXEL(OpAtomicU##Name, $value)
#define TEXEL_ATOMICS(Place)                                                    \
    TEXEL_ATOMIC(Exchange, Place, ON_TEXEL(OpAtomicExchange, $value))           \
    TEXEL_ATOMIC(Add, Place, ON_TEXEL(OpAtomicIAdd, $value))                    \
    TEXEL_ATOMIC(Min, Place, BY_SIGN(Min))                                      \
    TEXEL_ATOMIC(Max, Place, BY_SIGN(Max))                                      \
    TEXEL_ATOMIC(And, Place, ON_TEXEL(OpAtomicAnd, $value))                     \
    TEXEL_ATOMIC(Or, Place, ON_TEXEL(OpAtomicOr, $value))                       \
    TEXEL_ATOMIC(Xor, Place, ON_TEXEL(OpAtomicXor, $value))                     \
    void InterlockedCompareExchange(Place at, T expected, T value, out T found) \
    {                                                                           \
        found = ON_TEXEL(OpAtomicCompareExchange, None $value $expected);       \
    }                                                                           \
    void InterlockedCompareStore(Place at, T expected, T value)                 \
    {                                                                           \
        ON_TEXEL(OpAtomicCompareExchange, None $value $expected);               \
    }

// Filtering. A separate sampler comes first among the parameters, and a combined texture has none.

#define SEPARATE_PARAMETER(Sampler) Sampler sampler,
#define SEPARATE_ARGUMENT sampler,
#define SEPARATE_BOTH %both : __sampledImageType(this) = OpSampledImage $this $sampler
#define COMBINED_PARAMETER(Sampler)
#define COMBINED_ARGUMENT
#define COMBINED_BOTH %both : __sampledImageType(this) = OpCopyObject $this

#define FILTER(HOW, R, opcode, ...) \
    return spirv_asm { HOW##_BOTH; TEXEL_OF(R, %texel : __sampledType(T) = opcode %both $at __VA_ARGS__) };

// `flag` and `operand` add a constant offset to the instruction, and the last argument is its parameter.
#define SAMPLES(HOW, At, Slope, flag, operand, ...)                                                        \
    [__readNone] T SampleLevel(HOW##_PARAMETER(SamplerState) At at, float level __VA_ARGS__)               \
    {                                                                                                      \
        FILTER(HOW, T, OpImageSampleExplicitLod, Lod flag $level operand)                                  \
    }                                                                                                      \
    [__readNone] T SampleGrad(HOW##_PARAMETER(SamplerState) At at, Slope alongX, Slope alongY __VA_ARGS__) \
    {                                                                                                      \
        FILTER(HOW, T, OpImageSampleExplicitLod, Grad flag $alongX $alongY operand)                        \
    }                                                                                                      \
    [__readNone] float SampleCmpLevel(HOW##_PARAMETER(SamplerComparisonState) At at, float reference,      \
                                      float level __VA_ARGS__)                                             \
    {                                                                                                      \
        return spirv_asm                                                                                   \
        {                                                                                                  \
            HOW##_BOTH;                                                                                    \
            result : $$float = OpImageSampleDrefExplicitLod %both $at $reference Lod flag $level operand   \
        };                                                                                                 \
    }

#define FILTERS(HOW, At, Slope)                                                              \
    SAMPLES(HOW, At, Slope, , , )                                                            \
    float SampleCmpLevelZero(HOW##_PARAMETER(SamplerComparisonState) At at, float reference) \
    {                                                                                        \
        return SampleCmpLevel(HOW##_ARGUMENT at, reference, 0);                              \
    }                                                                                        \
    [__unsupported("fragment shaders (SampleLevel and SampleGrad work anywhere)")]           \
    T Sample(HOW##_PARAMETER(SamplerState) At at);

#define OFFSET_FILTERS(HOW, At, Slope, Offset)                                                              \
    FILTERS(HOW, At, Slope)                                                                                 \
    SAMPLES(HOW, At, Slope, |ConstOffset, $offset, , Offset offset)                                         \
    float SampleCmpLevelZero(HOW##_PARAMETER(SamplerComparisonState) At at, float reference, Offset offset) \
    {                                                                                                       \
        return SampleCmpLevel(HOW##_ARGUMENT at, reference, 0, offset);                                     \
    }

#define GATHER(name, channel, HOW, At, operands, ...)                            \
    [__readNone] __Four<T> name(HOW##_PARAMETER(SamplerState) At at __VA_ARGS__) \
    {                                                                            \
        FILTER(HOW, __Four<T>, OpImageGather, $(channel) operands)               \
    }
#define GATHERS(HOW, At, operands, ...)                                                                          \
    GATHER(Gather, 0, HOW, At, operands, __VA_ARGS__)                                                            \
    GATHER(GatherRed, 0, HOW, At, operands, __VA_ARGS__)                                                         \
    GATHER(GatherGreen, 1, HOW, At, operands, __VA_ARGS__)                                                       \
    GATHER(GatherBlue, 2, HOW, At, operands, __VA_ARGS__)                                                        \
    GATHER(GatherAlpha, 3, HOW, At, operands, __VA_ARGS__)                                                       \
    [__readNone] __Four<T> GatherCmp(HOW##_PARAMETER(SamplerComparisonState) At at, float reference __VA_ARGS__) \
    {                                                                                                            \
        FILTER(HOW, __Four<T>, OpImageDrefGather, $reference operands)                                           \
    }
#define OFFSET_GATHERS(HOW, At) GATHERS(HOW, At, , ) GATHERS(HOW, At, ConstOffset $offset, , int2 offset)

// Sizes, in any type of number. `D` is how many there are, counting the layers of an array.

#define QUERY(IMAGE, R, ...) spirv_asm { OpCapability ImageQuery; IMAGE; result : $$R = __VA_ARGS__ }
#define SIZE_1 uint
#define SIZE_2 uint2
#define SIZE_3 uint3
#define OUT_1 out U width
#define OUT_2 OUT_1, out U height
#define OUT_3 OUT_2, out U depth
#define SET_1 width = U(size.x);
#define SET_2 SET_1 height = U(size.y);
#define SET_3 SET_2 depth = U(size.z);
#define GET_DIMENSIONS [__readNone] void GetDimensions<U : __BuiltinArithmeticType>

#define SIZES(D)                                                          \
    GET_DIMENSIONS(OUT_##D)                                               \
    {                                                                     \
        let size = QUERY(PLAIN_IMAGE, SIZE_##D, OpImageQuerySize %image); \
        SET_##D                                                           \
    }
#define MULTISAMPLE_SIZES(D)                                               \
    GET_DIMENSIONS(OUT_##D, out U samples)                                 \
    {                                                                      \
        let size = QUERY(PLAIN_IMAGE, SIZE_##D, OpImageQuerySize %image);  \
        SET_##D                                                            \
        samples = U(QUERY(PLAIN_IMAGE, uint, OpImageQuerySamples %image)); \
    }
#define MIP_SIZES(IMAGE, D)                                                   \
    GET_DIMENSIONS(OUT_##D)                                                   \
    {                                                                         \
        let size = QUERY(IMAGE, SIZE_##D, OpImageQuerySizeLod %image $(0));   \
        SET_##D                                                               \
    }                                                                         \
    GET_DIMENSIONS(uint level, OUT_##D, out U levels)                         \
    {                                                                         \
        let size = QUERY(IMAGE, SIZE_##D, OpImageQuerySizeLod %image $level); \
        SET_##D                                                               \
        levels = U(QUERY(IMAGE, uint, OpImageQueryLevels %image));            \
    }

// The types.

#define TEXTURE_TYPE(name, ...) \
    [__resource(TEXTURE, __VA_ARGS__)] struct name<T : ITexelElement = float4, int sampleCount = 0>

#define SAMPLED_TYPES(Name, HOW, IMAGE, combined)                                                                 \
    TEXTURE_TYPE(Name##1D, READ_ONLY, SHAPE_1D, 0, 0, combined)                                                   \
    {                                                                                                             \
        HANDLE MIP_SIZES(IMAGE, 1) FETCHES(IMAGE, int, int2, int, x, y) OFFSET_FILTERS(HOW, float, float, int)    \
    }                                                                                                             \
    TEXTURE_TYPE(Name##1DArray, READ_ONLY, SHAPE_1D, 1, 0, combined)                                              \
    {                                                                                                             \
        HANDLE MIP_SIZES(IMAGE, 2) FETCHES(IMAGE, int2, int3, int, xy, z) OFFSET_FILTERS(HOW, float2, float, int) \
    }                                                                                                             \
    TEXTURE_TYPE(Name##2D, READ_ONLY, SHAPE_2D, 0, 0, combined)                                                   \
    {                                                                                                             \
        HANDLE MIP_SIZES(IMAGE, 2) FETCHES(IMAGE, int2, int3, int2, xy, z)                                        \
        OFFSET_FILTERS(HOW, float2, float2, int2) OFFSET_GATHERS(HOW, float2)                                     \
    }                                                                                                             \
    TEXTURE_TYPE(Name##2DArray, READ_ONLY, SHAPE_2D, 1, 0, combined)                                              \
    {                                                                                                             \
        HANDLE MIP_SIZES(IMAGE, 3) FETCHES(IMAGE, int3, int4, int2, xyz, w)                                       \
        OFFSET_FILTERS(HOW, float3, float2, int2) OFFSET_GATHERS(HOW, float3)                                     \
    }                                                                                                             \
    TEXTURE_TYPE(Name##3D, READ_ONLY, SHAPE_3D, 0, 0, combined)                                                   \
    {                                                                                                             \
        HANDLE MIP_SIZES(IMAGE, 3) FETCHES(IMAGE, int3, int4, int3, xyz, w)                                       \
        OFFSET_FILTERS(HOW, float3, float3, int3)                                                                 \
    }                                                                                                             \
    TEXTURE_TYPE(Name##Cube, READ_ONLY, SHAPE_CUBE, 0, 0, combined)                                               \
    {                                                                                                             \
        HANDLE MIP_SIZES(IMAGE, 2) FILTERS(HOW, float3, float3) GATHERS(HOW, float3, , )                          \
    }                                                                                                             \
    TEXTURE_TYPE(Name##CubeArray, READ_ONLY, SHAPE_CUBE, 1, 0, combined)                                          \
    {                                                                                                             \
        HANDLE MIP_SIZES(IMAGE, 3) FILTERS(HOW, float4, float3) GATHERS(HOW, float4, , )                          \
    }
SAMPLED_TYPES(Texture, SEPARATE, PLAIN_IMAGE, 0)
SAMPLED_TYPES(Sampler, COMBINED, COMBINED_IMAGE, 1)

// Vulkan goes by the instruction, not by the type, in comparing depths.
#define DEPTH_TYPES(Shape)                                 \
    typealias DepthTexture##Shape = Texture##Shape<float>; \
    typealias Sampler##Shape##Shadow = Sampler##Shape<float>;
DEPTH_TYPES(1D) DEPTH_TYPES(1DArray) DEPTH_TYPES(2D) DEPTH_TYPES(2DArray) DEPTH_TYPES(Cube) DEPTH_TYPES(CubeArray)

TEXTURE_TYPE(Texture2DMS, READ_ONLY, SHAPE_2D, 0, 1) { HANDLE MULTISAMPLE_SIZES(2) MULTISAMPLE_FETCHES(int2) }
TEXTURE_TYPE(Texture2DMSArray, READ_ONLY, SHAPE_2D, 1, 1) { HANDLE MULTISAMPLE_SIZES(3) MULTISAMPLE_FETCHES(int3) }

#define WRITABLE_TYPE(Name, shape, arrayed, D, Place)                                            \
    TEXTURE_TYPE(RW##Name, WRITABLE, shape, arrayed) { HANDLE SIZES(D) READS_AND_WRITES(Place) } \
    extension<T : __BuiltinIntegerType> RW##Name<T> { TEXEL_ATOMICS(u##Place) }                  \
    typealias W##Name<T : ITexelElement = float4> = RW##Name<T>;
WRITABLE_TYPE(Texture1D, SHAPE_1D, 0, 1, int)
WRITABLE_TYPE(Texture1DArray, SHAPE_1D, 1, 2, int2)
WRITABLE_TYPE(Texture2D, SHAPE_2D, 0, 2, int2)
WRITABLE_TYPE(Texture2DArray, SHAPE_2D, 1, 3, int3)
WRITABLE_TYPE(Texture3D, SHAPE_3D, 0, 3, int3)
WRITABLE_TYPE(Buffer, SHAPE_BUFFER, 0, 1, int)

TEXTURE_TYPE(RWTexture2DMS, WRITABLE, SHAPE_2D, 0, 1) { MULTISAMPLE_SIZES(2) MULTISAMPLE_READS_AND_WRITES(int2) }
TEXTURE_TYPE(RWTexture2DMSArray, WRITABLE, SHAPE_2D, 1, 1) { MULTISAMPLE_SIZES(3) MULTISAMPLE_READS_AND_WRITES(int3) }

TEXTURE_TYPE(Buffer, READ_ONLY, SHAPE_BUFFER)
{
    HANDLE SIZES(1)
    [__readNone] T Load(int at) { READ(PLAIN_IMAGE, OpImageFetch, $at) }
    __subscript(uint at) -> T { get { return Load(int(at)); } }
}
