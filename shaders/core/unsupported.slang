// Slang's names for what Ombre does not do, so that using one says so.

#define REFUSE(name) [__unsupported("Direct3D's ordered views")] struct name;
REFUSE(RasterizerOrderedStructuredBuffer) REFUSE(RasterizerOrderedByteAddressBuffer) REFUSE(RasterizerOrderedBuffer)
REFUSE(RasterizerOrderedTexture1D) REFUSE(RasterizerOrderedTexture1DArray) REFUSE(RasterizerOrderedTexture2D)
REFUSE(RasterizerOrderedTexture2DArray) REFUSE(RasterizerOrderedTexture3D)
#undef REFUSE

#define REFUSE(name) [__unsupported("tensors and callbacks of cooperative matrices")] struct name;
namespace linalg { REFUSE(CoopMatClampMode) REFUSE(TensorLayout) REFUSE(TensorView) }
extension<T : ICoopElement, let S : MemoryScope, int M, int N, let R : linalg.CoopMatMatrixUse>
linalg.CoopMat<T, S, M, N, R>
{
    REFUSE(MapElement) REFUSE(ReduceRow) REFUSE(ReduceColumn) REFUSE(ReduceRowAndColumn) REFUSE(Reduce2x2)
}
extension<each T> Tuple<expand each T> { REFUSE(MapElement) }
#undef REFUSE

#define REFUSE(name) [__unsupported("CUDA")] struct name;
REFUSE(TorchTensor) REFUSE(__dispatch_kernel)
#undef REFUSE

#define REFUSE(name) [__unsupported("code for the host")] struct name;
REFUSE(NativeRef)
#undef REFUSE

[__unsupported("SPV_KHR_abort")] struct abort;

#define REFUSE(name) [__unsupported("slangc's experiments and internals")] struct name;
REFUSE(saturated_cooperation) REFUSE(saturated_cooperation_using) REFUSE(__getEquivalentStructuredBuffer)
#undef REFUSE

#define REFUSE(name) [__unsupported("sampler feedback and footprints")] struct name;
REFUSE(FeedbackTexture2D) REFUSE(FeedbackTexture2DArray) REFUSE(SAMPLER_FEEDBACK_MIN_MIP)
REFUSE(SAMPLER_FEEDBACK_MIP_REGION_USED) REFUSE(TextureFootprint2D) REFUSE(TextureFootprint3D)
#define FOOTPRINTS(Kind)                                                                            \
    REFUSE(Kind) REFUSE(Kind##Bias) REFUSE(Kind##Clamp) REFUSE(Kind##BiasClamp) REFUSE(Kind##Level) \
    REFUSE(Kind##Grad) REFUSE(Kind##GradClamp)
extension<T : ITexelElement, Shape : __ITextureShape, int isArray, int samples, int isCombined, int format>
_Texture<T, Shape, isArray, 0, samples, 0, 0, isCombined, format>
{
    FOOTPRINTS(queryFootprintCoarse) FOOTPRINTS(queryFootprintFine)
}
#undef REFUSE

#define REFUSE(name) [__unsupported("Direct3D or GLSL")] struct name;
REFUSE(TextureBuffer) REFUSE(GLSLShaderStorageBuffer) REFUSE(GetRenderTargetSampleCount)
REFUSE(GetRenderTargetSamplePosition) REFUSE(ProcessIsolineTessFactors)
#define TESS_FACTORS(kind) REFUSE(Process##kind##Avg) REFUSE(Process##kind##Max) REFUSE(Process##kind##Min)
TESS_FACTORS(TriTessFactors) TESS_FACTORS(QuadTessFactors) TESS_FACTORS(2DQuadTessFactors)
extension<T, L : IBufferDataLayout> RWStructuredBuffer<T, L> { REFUSE(IncrementCounter) REFUSE(DecrementCounter) }
#undef REFUSE
