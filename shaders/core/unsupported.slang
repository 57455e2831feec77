// Slang's names for what Ombre does not do, so that using one says so.

#define REFUSE(name) [__unsupported("the reordering and motion of rays")] struct name;
REFUSE(HitObject) REFUSE(ReorderThread) REFUSE(MaybeReorderThread) REFUSE(TraceMotionRay) REFUSE(RayCurrentTime)
#undef REFUSE

#define REFUSE(name) [__unsupported("rays that hit spheres or clusters")] struct name;
REFUSE(IsSphereHit) REFUSE(IsLssHit) REFUSE(GetSpherePositionAndRadius) REFUSE(GetLssPositionsAndRadii)
REFUSE(GetClusterID)
#undef REFUSE

#define REFUSE(name) [__unsupported("ordered fragments")] struct name;
REFUSE(RasterizerOrderedStructuredBuffer) REFUSE(RasterizerOrderedByteAddressBuffer) REFUSE(RasterizerOrderedBuffer)
REFUSE(RasterizerOrderedTexture1D) REFUSE(RasterizerOrderedTexture1DArray) REFUSE(RasterizerOrderedTexture2D)
REFUSE(RasterizerOrderedTexture2DArray) REFUSE(RasterizerOrderedTexture3D)
REFUSE(beginInvocationInterlock) REFUSE(endInvocationInterlock)
#undef REFUSE

#define REFUSE(name) [__unsupported("cooperative matrices")] struct name;
REFUSE(ICoopElement) REFUSE(IFloatingPointCoopElement)
namespace linalg
{
    REFUSE(CoopMat) REFUSE(CoopMatMatrixUse) REFUSE(CoopMatMatrixLayout) REFUSE(CoopMatClampMode) REFUSE(TensorLayout)
    REFUSE(TensorView) REFUSE(coopMatLoad) REFUSE(coopMatLoadCoherent) REFUSE(coopMatMulAdd)
}
#undef REFUSE

#define REFUSE(name) [__unsupported("CUDA")] struct name;
REFUSE(TorchTensor) REFUSE(__dispatch_kernel)
#undef REFUSE

#define REFUSE(name) [__unsupported("code for the host")] struct name;
REFUSE(NativeString) REFUSE(NativeRef) REFUSE(abort)
#undef REFUSE

#define REFUSE(name) [__unsupported("sparse textures")] struct name;
REFUSE(CheckAccessFullyMapped)
#undef REFUSE

#define REFUSE(name) [__unsupported("sampler feedback and footprints")] struct name;
REFUSE(FeedbackTexture2D) REFUSE(FeedbackTexture2DArray) REFUSE(SAMPLER_FEEDBACK_MIN_MIP)
REFUSE(SAMPLER_FEEDBACK_MIP_REGION_USED) REFUSE(TextureFootprint2D) REFUSE(TextureFootprint3D)
#undef REFUSE

#define REFUSE(name) [__unsupported("Direct3D or GLSL")] struct name;
REFUSE(TextureBuffer) REFUSE(GLSLShaderStorageBuffer) REFUSE(GetRenderTargetSampleCount)
REFUSE(GetRenderTargetSamplePosition)
extension<T, L : IBufferDataLayout> RWStructuredBuffer<T, L> { REFUSE(IncrementCounter) REFUSE(DecrementCounter) }
#undef REFUSE
