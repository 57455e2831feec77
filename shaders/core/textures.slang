// Textures, typed buffers and samplers. Every texture is a `_Texture`, whose arguments decide which members it has.
//
// The parameters of an intrinsic are named for the operands in source/ir/texture.h that they become.

#include "resources.slangh"

#define SAMPLER_TYPE(Name) \
    [__resource(SAMPLER)] struct Name : IOpaqueDescriptor { DESCRIPTOR(DescriptorKind.Sampler, DescriptorAccess.Read) }
SAMPLER_TYPE(SamplerState)
SAMPLER_TYPE(SamplerComparisonState)

interface ITexelElement
{
    associatedtype Element : __BuiltinArithmeticType;
    static const int elementCount;
}
extension<T : __BuiltinArithmeticType> T : ITexelElement
{
    typealias Element = T;
    static const int elementCount = 1;
}
extension<T : __BuiltinArithmeticType, int N> vector<T, N> : ITexelElement
{
    typealias Element = T;
    static const int elementCount = N;
}

public interface __ITextureShape
{
    static const int flavor;
    static const int dimensions;      // Of its coordinates,
    static const int planeDimensions; // and of one face.
}
public interface __ITextureShape1D2D3D : __ITextureShape {}

#define SHAPE(Name, Interface, number, sides, faceSides) \
    public struct __Shape##Name : Interface              \
    {                                                    \
        static const int flavor = number;                \
        static const int dimensions = sides;             \
        static const int planeDimensions = faceSides;    \
    }
SHAPE(1D, __ITextureShape1D2D3D, SHAPE_1D, 1, 1)
SHAPE(2D, __ITextureShape1D2D3D, SHAPE_2D, 2, 2)
SHAPE(3D, __ITextureShape1D2D3D, SHAPE_3D, 3, 3)
SHAPE(Cube, __ITextureShape, SHAPE_CUBE, 3, 2)
SHAPE(Buffer, __ITextureShape, SHAPE_BUFFER, 1, 1)

[__resource(TEXTURE, access, Shape.flavor, isArray, isMS, isCombined, format)]
struct _Texture<T : ITexelElement, Shape : __ITextureShape, int isArray, int isMS, int sampleCount, int access,
                int isShadow, int isCombined, int format> : IOpaqueDescriptor
{
    DESCRIPTOR(isCombined != 0 ? DescriptorKind.CombinedTextureSampler
               : Shape.flavor != SHAPE_BUFFER ? DescriptorKind.Texture
               : access == READ_ONLY ? DescriptorKind.UniformTexelBuffer : DescriptorKind.StorageTexelBuffer,
               access == READ_ONLY ? DescriptorAccess.Read
               : access == WRITABLE ? DescriptorAccess.ReadWrite : DescriptorAccess.Write)
}

// An extension of the textures that have these arguments. Those that are not numbers are among its parameters.
#define TEXTURES(Shape, isArray, isMS, access, isCombined, ...)                          \
    extension<T : ITexelElement, int sampleCount, int isShadow, int format, __VA_ARGS__> \
    _Texture<T, Shape, isArray, isMS, sampleCount, access, isShadow, isCombined, format>
#define ANY_SHAPE Shape : __ITextureShape, int isArray

#define PLACE(Scalar) vector<Scalar, Shape.dimensions + isArray>
#define OFFSET vector<int, Shape.planeDimensions> offset
#define FOUR vector<T.Element, 4>
#define LOAD __intrinsic_op(texture_load) T
#define STORE __intrinsic_op(texture_store) void

// Reading and writing single texels.

struct __Level<T : ITexelElement, Whole : __IHasLevels<T, sides>, int sides>
{
    Whole whole;
    int level;
    __subscript(vector<uint, sides> at) -> T { get { return whole.__load(at, level); } }
}
struct __Levels<T : ITexelElement, Whole : __IHasLevels<T, sides>, int sides>
{
    Whole whole;
    __subscript(int level) -> __Level<T, Whole, sides> { get { return {whole, level}; } }
}
interface __IHasLevels<T, int sides> { T __load(vector<uint, sides> at, int level); }

TEXTURES(Shape, isArray, 0, READ_ONLY, isCombined, Shape : __ITextureShape1D2D3D, int isArray, int isCombined)
    : __IHasLevels<T, Shape.dimensions + isArray>
{
    LOAD Load(vector<int, Shape.dimensions + isArray + 1> location);
    LOAD Load(vector<int, Shape.dimensions + isArray + 1> location, OFFSET);
    LOAD __load(PLACE(uint) at, int level);
    __subscript(PLACE(uint) at) -> T { get { return __load(at, 0); } }
    property __Levels<T, This, Shape.dimensions + isArray> mips { get { return {this}; } }
}

TEXTURES(Shape, isArray, 1, READ_ONLY, isCombined, ANY_SHAPE, int isCombined)
{
    LOAD Load(PLACE(int) at, int sample);
    LOAD Load(PLACE(int) at, int sample, OFFSET);
    __subscript(PLACE(uint) at) -> T { get { return Load(PLACE(int)(at), 0); } }
    __subscript(PLACE(uint) at, int sample) -> T { get { return Load(PLACE(int)(at), sample); } }
}

extension<T : ITexelElement, int format> _Texture<T, __ShapeBuffer, 0, 0, 0, READ_ONLY, 0, 0, format>
{
    LOAD Load(int at);
    __subscript(uint at) -> T { get { return Load(int(at)); } }
}

#define READS_AND_WRITES(access)                       \
    TEXTURES(Shape, isArray, 0, access, 0, ANY_SHAPE)  \
    {                                                  \
        LOAD Load(PLACE(int) at);                      \
        STORE Store(PLACE(uint) at, T texel);          \
        __subscript(PLACE(uint) at) -> T               \
        {                                              \
            get { return Load(PLACE(int)(at)); }       \
            [nonmutating] set { Store(at, newValue); } \
        }                                              \
    }
READS_AND_WRITES(WRITABLE)
READS_AND_WRITES(WRITE_ONLY)

TEXTURES(Shape, isArray, 1, WRITABLE, 0, ANY_SHAPE)
{
    LOAD Load(PLACE(int) at, int sample);
    STORE __store(PLACE(uint) at, int sample, T texel);
    __subscript(PLACE(uint) at, int sample) -> T
    {
        get { return Load(PLACE(int)(at), sample); }
        [nonmutating] set { __store(at, sample, newValue); }
    }
}

// `InterlockedAdd(image[at], x)` means `InterlockedAdd(image.__texel(at), x)`, and so do these methods.

#define SCALAR_TEXTURES(Bound)                                   \
    extension<T : Bound, ANY_SHAPE, int sampleCount, int format> \
    _Texture<T, Shape, isArray, 0, sampleCount, WRITABLE, 0, 0, format>
#define TEXEL_ATOMIC(name, Op)                                                                    \
    void name(PLACE(uint) at, T value, out T found) { found = __atomic##Op(__texel(at), value); } \
    void name(PLACE(uint) at, T value) { __atomic##Op(__texel(at), value); }

SCALAR_TEXTURES(__BuiltinArithmeticType)
{
    __intrinsic_op(texel) T __texel(PLACE(uint) at);
    TEXEL_ATOMIC(InterlockedExchange, Exchange)
    TEXEL_ATOMIC(InterlockedAdd, Add)
    TEXEL_ATOMIC(InterlockedMin, Min)
    TEXEL_ATOMIC(InterlockedMax, Max)
}
extension<T : __BuiltinArithmeticType, ANY_SHAPE, int sampleCount, int format>
_Texture<T, Shape, isArray, 1, sampleCount, WRITABLE, 0, 0, format>
{
    __intrinsic_op(texel) T __texel(PLACE(uint) at, int sample);
}
SCALAR_TEXTURES(__BuiltinIntegerType)
{
    TEXEL_ATOMIC(InterlockedAnd, And)
    TEXEL_ATOMIC(InterlockedOr, Or)
    TEXEL_ATOMIC(InterlockedXor, Xor)
    void InterlockedCompareExchange(PLACE(uint) at, T expected, T value, out T found)
    {
        found = __atomicCompareExchange(__texel(at), expected, value);
    }
    void InterlockedCompareStore(PLACE(uint) at, T expected, T value)
    {
        __atomicCompareExchange(__texel(at), expected, value);
    }
}
SCALAR_TEXTURES(__BuiltinFloatingPointType)
{
    void InterlockedAddF32(PLACE(uint) at, T value, out T found) { found = __atomicAdd(__texel(at), value); }
    T InterlockedAddF32(PLACE(uint) at, T value) { return __atomicAdd(__texel(at), value); }
}

// Filtering. A separate sampler comes first among the parameters, and a combined texture has none.

#define SEPARATE_PARAMETER(Sampler) Sampler sampler,
#define SEPARATE_ARGUMENT sampler,
#define SEPARATE_IS_COMBINED 0
#define COMBINED_PARAMETER(Sampler)
#define COMBINED_ARGUMENT
#define COMBINED_IS_COMBINED 1

#define FILTERED(HOW) TEXTURES(Shape, isArray, 0, READ_ONLY, HOW##_IS_COMBINED, ANY_SHAPE)
#define PLAIN(HOW) HOW##_PARAMETER(SamplerState) PLACE(float) at
#define COMPARED(HOW) HOW##_PARAMETER(SamplerComparisonState) PLACE(float) at, float reference
#define SLOPES vector<float, Shape.dimensions> alongX, vector<float, Shape.dimensions> alongY

#define SAMPLE(Result, name, ...)                            \
    __intrinsic_op(texture_sample) Result name(__VA_ARGS__); \
    __intrinsic_op(texture_sample) Result name(__VA_ARGS__, OFFSET);
#define SAMPLE_AT_LEAST(Result, name, ...) \
    SAMPLE(Result, name, __VA_ARGS__)      \
    __intrinsic_op(texture_sample) Result name(__VA_ARGS__, OFFSET, float minLevel);

#define LEVEL_OF_DETAIL(HOW, Sampler)                                                                         \
    __intrinsic_op(texture_lod) float2 __levels(HOW##_PARAMETER(Sampler) vector<float, Shape.dimensions> at); \
    float CalculateLevelOfDetail(HOW##_PARAMETER(Sampler) vector<float, Shape.dimensions> at)                 \
    {                                                                                                         \
        return __levels(HOW##_ARGUMENT at).x;                                                                 \
    }                                                                                                         \
    float CalculateLevelOfDetailUnclamped(HOW##_PARAMETER(Sampler) vector<float, Shape.dimensions> at)        \
    {                                                                                                         \
        return __levels(HOW##_ARGUMENT at).y;                                                                 \
    }

#define FILTERS(HOW)                                                                                        \
    FILTERED(HOW)                                                                                           \
    {                                                                                                       \
        SAMPLE_AT_LEAST(T, Sample, PLAIN(HOW))                                                              \
        SAMPLE_AT_LEAST(T, SampleBias, PLAIN(HOW), float bias)                                              \
        SAMPLE_AT_LEAST(T, SampleGrad, PLAIN(HOW), SLOPES)                                                  \
        SAMPLE(T, SampleLevel, PLAIN(HOW), float level)                                                     \
        T SampleLevelZero(PLAIN(HOW)) { return SampleLevel(HOW##_ARGUMENT at, 0); }                         \
        T SampleLevelZero(PLAIN(HOW), OFFSET) { return SampleLevel(HOW##_ARGUMENT at, 0, offset); }         \
    }                                                                                                       \
    FILTERED(HOW)                                                                                           \
    {                                                                                                       \
        SAMPLE_AT_LEAST(float, SampleCmp, COMPARED(HOW))                                                    \
        SAMPLE_AT_LEAST(float, SampleCmpBias, COMPARED(HOW), float bias)                                    \
        SAMPLE_AT_LEAST(float, SampleCmpGrad, COMPARED(HOW), SLOPES)                                        \
        SAMPLE(float, SampleCmpLevel, COMPARED(HOW), float level)                                           \
        float SampleCmpLevelZero(COMPARED(HOW)) { return SampleCmpLevel(HOW##_ARGUMENT at, reference, 0); } \
        float SampleCmpLevelZero(COMPARED(HOW), OFFSET)                                                     \
        {                                                                                                   \
            return SampleCmpLevel(HOW##_ARGUMENT at, reference, 0, offset);                                 \
        }                                                                                                   \
    }                                                                                                       \
    FILTERED(HOW) { LEVEL_OF_DETAIL(HOW, SamplerState) }
FILTERS(SEPARATE)
FILTERS(COMBINED)
FILTERED(SEPARATE) { LEVEL_OF_DETAIL(SEPARATE, SamplerComparisonState) }

// With four offsets, each gives the texel at the corner that its own gather starts from.
#define GATHER(name, parameters, ...)                                                    \
    FOUR name(parameters) { return __gather(__VA_ARGS__); }                              \
    FOUR name(parameters, OFFSET) { return __gather(__VA_ARGS__, offset); }              \
    FOUR name(parameters, OFFSET, OFFSET1, OFFSET2, OFFSET3)                             \
    {                                                                                    \
        return FOUR(__gather(__VA_ARGS__, offset).w, __gather(__VA_ARGS__, offset1).w,   \
                    __gather(__VA_ARGS__, offset2).w, __gather(__VA_ARGS__, offset3).w); \
    }
#define OFFSET1 vector<int, Shape.planeDimensions> offset1
#define OFFSET2 vector<int, Shape.planeDimensions> offset2
#define OFFSET3 vector<int, Shape.planeDimensions> offset3
#define GATHER_INTRINSICS(...)                                 \
    __intrinsic_op(texture_gather) FOUR __gather(__VA_ARGS__); \
    __intrinsic_op(texture_gather) FOUR __gather(__VA_ARGS__, OFFSET);
#define GATHERS(HOW)                                                      \
    FILTERED(HOW)                                                         \
    {                                                                     \
        GATHER_INTRINSICS(PLAIN(HOW), int channel)                        \
        GATHER_INTRINSICS(COMPARED(HOW))                                  \
        GATHER(Gather, PLAIN(HOW), HOW##_ARGUMENT at, 0)                  \
        GATHER(GatherRed, PLAIN(HOW), HOW##_ARGUMENT at, 0)               \
        GATHER(GatherGreen, PLAIN(HOW), HOW##_ARGUMENT at, 1)             \
        GATHER(GatherBlue, PLAIN(HOW), HOW##_ARGUMENT at, 2)              \
        GATHER(GatherAlpha, PLAIN(HOW), HOW##_ARGUMENT at, 3)             \
        GATHER(GatherCmp, COMPARED(HOW), HOW##_ARGUMENT at, reference)    \
        GATHER(GatherCmpRed, COMPARED(HOW), HOW##_ARGUMENT at, reference) \
    }
GATHERS(SEPARATE)
GATHERS(COMBINED)

// Sparse textures. A `status` comes from a second read, which goes away if nothing looks at it.

[__readNone] bool CheckAccessFullyMapped(uint status)
{
    return spirv_asm { result : $$bool = OpImageSparseTexelsResident $status };
}

// `parameters` and `arguments` are lists in brackets.
#define LIST(...) __VA_ARGS__
#define WITH_STATUS(Result, name, op, parameters, arguments)                     \
    __intrinsic_op(op) uint __statusOf##name(LIST parameters, bool residency);   \
    Result name(LIST parameters, out uint status)                                \
    {                                                                            \
        status = __statusOf##name(LIST arguments, true);                         \
        return name(LIST arguments);                                             \
    }
#define SAMPLE_STATUS(HOW, Result, name, parameters, ...) \
    WITH_STATUS(Result, name, texture_sample, parameters, (HOW##_ARGUMENT at, __VA_ARGS__))
#define GATHER_STATUS(HOW, name, channel)                                   \
    FOUR name(PLAIN(HOW), OFFSET, out uint status)                          \
    {                                                                       \
        return __gather(HOW##_ARGUMENT at, channel, offset, status);        \
    }
#define FILTER_STATUSES(HOW)                                                                                          \
    FILTERED(HOW)                                                                                                     \
    {                                                                                                                 \
        SAMPLE_STATUS(HOW, T, Sample, (PLAIN(HOW), OFFSET, float minLevel), offset, minLevel)                         \
        SAMPLE_STATUS(HOW, T, SampleBias, (PLAIN(HOW), float bias, OFFSET, float minLevel), bias, offset, minLevel)   \
        SAMPLE_STATUS(HOW, T, SampleGrad, (PLAIN(HOW), SLOPES, OFFSET, float minLevel), alongX, alongY, offset,       \
                      minLevel)                                                                                       \
        SAMPLE_STATUS(HOW, T, SampleLevel, (PLAIN(HOW), float level, OFFSET), level, offset)                          \
    }                                                                                                                 \
    FILTERED(HOW)                                                                                                     \
    {                                                                                                                 \
        SAMPLE_STATUS(HOW, float, SampleCmp, (COMPARED(HOW), OFFSET, float minLevel), reference, offset, minLevel)    \
        SAMPLE_STATUS(HOW, float, SampleCmpLevel, (COMPARED(HOW), float level, OFFSET), reference, level, offset)     \
        float SampleCmpLevelZero(COMPARED(HOW), OFFSET, out uint status)                                              \
        {                                                                                                             \
            return SampleCmpLevel(HOW##_ARGUMENT at, reference, 0, offset, status);                                   \
        }                                                                                                             \
    }                                                                                                                 \
    FILTERED(HOW)                                                                                                     \
    {                                                                                                                 \
        WITH_STATUS(FOUR, __gather, texture_gather, (PLAIN(HOW), int channel, OFFSET),                                \
                    (HOW##_ARGUMENT at, channel, offset))                                                             \
        GATHER_STATUS(HOW, Gather, 0) GATHER_STATUS(HOW, GatherRed, 0) GATHER_STATUS(HOW, GatherGreen, 1)             \
        GATHER_STATUS(HOW, GatherBlue, 2) GATHER_STATUS(HOW, GatherAlpha, 3)                                          \
    }
FILTER_STATUSES(SEPARATE)
FILTER_STATUSES(COMBINED)

TEXTURES(Shape, isArray, 0, READ_ONLY, isCombined, Shape : __ITextureShape1D2D3D, int isArray, int isCombined)
{
    WITH_STATUS(T, Load, texture_load, (vector<int, Shape.dimensions + isArray + 1> location, OFFSET), (location, offset))
}
TEXTURES(Shape, isArray, 1, READ_ONLY, isCombined, ANY_SHAPE, int isCombined)
{
    WITH_STATUS(T, Load, texture_load, (PLACE(int) at, int sample, OFFSET), (at, sample, offset))
}
TEXTURES(Shape, isArray, 0, WRITABLE, 0, ANY_SHAPE) { WITH_STATUS(T, Load, texture_load, (PLACE(int) at), (at)) }

// Sizes, in any type of number. `D` is how many there are, counting the layers of an array.

TEXTURES(Shape, isArray, isMS, access, isCombined, ANY_SHAPE, int isMS, int access, int isCombined)
{
    __intrinsic_op(texture_size) vector<uint, Shape.planeDimensions + isArray> __size(uint level);
    __intrinsic_op(texture_levels) uint __levelCount();
    __intrinsic_op(texture_samples) uint __sampleCount();
}

#define OUT_1 out U width
#define OUT_2 OUT_1, out U height
#define OUT_3 OUT_2, out U depth
#define SET_1(level) let size = __size(level); width = U(size[0]);
#define SET_2(level) SET_1(level) height = U(size[1]);
#define SET_3(level) SET_2(level) depth = U(size[2]);
#define GET_DIMENSIONS void GetDimensions<U : __BuiltinArithmeticType>

#define SIZES(Shape, isArray, D)                                                \
    TEXTURES(Shape, isArray, 0, access, isCombined, int access, int isCombined) \
    {                                                                           \
        GET_DIMENSIONS(OUT_##D) { SET_##D(0) }                                  \
        GET_DIMENSIONS(uint level, OUT_##D, out U levels)                       \
        {                                                                       \
            SET_##D(level)                                                      \
            if (access == READ_ONLY) levels = U(__levelCount());                \
            else levels = U(1);                                                 \
        }                                                                       \
    }
SIZES(__Shape1D, 0, 1) SIZES(__Shape1D, 1, 2) SIZES(__Shape2D, 0, 2) SIZES(__Shape2D, 1, 3) SIZES(__Shape3D, 0, 3)
SIZES(__ShapeCube, 0, 2) SIZES(__ShapeCube, 1, 3)
TEXTURES(__ShapeBuffer, 0, 0, access, 0, int access) { GET_DIMENSIONS(OUT_1) { SET_1(0) } }

#define MULTISAMPLE_SIZES(isArray, D)                                                       \
    TEXTURES(__Shape2D, isArray, 1, access, isCombined, int access, int isCombined)         \
    {                                                                                       \
        GET_DIMENSIONS(OUT_##D, out U samples) { SET_##D(0) samples = U(__sampleCount()); } \
    }
MULTISAMPLE_SIZES(0, 2) MULTISAMPLE_SIZES(1, 3)

// The names that shaders use.

#define ALIAS(Name, Shape, isArray, isMS, access, isCombined)                         \
    typealias Name<T : ITexelElement = float4, int sampleCount = 0, int format = 0> = \
        _Texture<T, Shape, isArray, isMS, sampleCount, access, 0, isCombined, format>;
#define SAMPLED(Name, Shape, isArray, isMS)                  \
    ALIAS(Texture##Name, Shape, isArray, isMS, READ_ONLY, 0) \
    ALIAS(Sampler##Name, Shape, isArray, isMS, READ_ONLY, 1)
#define STORED(Name, Shape, isArray, isMS)                    \
    ALIAS(RWTexture##Name, Shape, isArray, isMS, WRITABLE, 0) \
    ALIAS(WTexture##Name, Shape, isArray, isMS, WRITE_ONLY, 0)
#define DEPTHS(Name, Shape, isArray, isMS)                                                       \
    typealias DepthTexture##Name = _Texture<float, Shape, isArray, isMS, 0, READ_ONLY, 1, 0, 0>; \
    typealias Sampler##Name##Shadow = _Texture<float, Shape, isArray, isMS, 0, READ_ONLY, 1, 1, 0>;
#define ALL_KINDS(...) SAMPLED(__VA_ARGS__) STORED(__VA_ARGS__) DEPTHS(__VA_ARGS__)

ALL_KINDS(1D, __Shape1D, 0, 0) ALL_KINDS(1DArray, __Shape1D, 1, 0)
ALL_KINDS(2D, __Shape2D, 0, 0) ALL_KINDS(2DArray, __Shape2D, 1, 0)
ALL_KINDS(2DMS, __Shape2D, 0, 1) ALL_KINDS(2DMSArray, __Shape2D, 1, 1)
ALL_KINDS(3D, __Shape3D, 0, 0)
SAMPLED(Cube, __ShapeCube, 0, 0) DEPTHS(Cube, __ShapeCube, 0, 0)
SAMPLED(CubeArray, __ShapeCube, 1, 0) DEPTHS(CubeArray, __ShapeCube, 1, 0)

typealias Buffer<T : ITexelElement = float4, int format = 0> =
    _Texture<T, __ShapeBuffer, 0, 0, 0, READ_ONLY, 0, 0, format>;
typealias RWBuffer<T : ITexelElement = float4, int format = 0> =
    _Texture<T, __ShapeBuffer, 0, 0, 0, WRITABLE, 0, 0, format>;
