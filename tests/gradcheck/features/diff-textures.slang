// Sampling, by the texels, the coordinates and the level, and a tensor beside it.
//! check flat --samples 4 --at image._size=4,2 --at image._levels=3
//! check sky --samples 4 --at faces._faceSize=2 --at faces._levels=1
//! check trace --samples 2 --at t._shape=3
import slangpy;

[Differentiable] float2 flat(DiffTexture2D<float2> image, float2 uv, float level)
{
    return image.SampleLevel(DiffSampler(DiffFilter.Linear, DiffEdge.Mirror), uv, level);
}

[Differentiable] float sky(DiffTextureCube<float> faces, float3 direction)
{
    return faces.SampleLevel(DiffSampler(), direction, 0);
}

[Differentiable] float trace(IDiffTensor<float, 2> t) { return t[0, 0] * t[1, 1] + t[int2(2, 1)]; }
