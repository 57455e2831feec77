// Filtering with the library's textures and by hand, and one stencil over a tensor, a view and a flat buffer.
import ombre;
import slangpy;

[Differentiable] float3 texture2(DiffTexture2D<float3> image, float2 uv) { return image.SampleLevel(DiffSampler(), uv, 0); }
[Differentiable] float3 texture3(DiffTexture3D<float3> image, float3 uv) { return image.SampleLevel(DiffSampler(), uv, 0); }

[Differentiable] float3 along(DiffBuffer<float3> image, int row, int low, int high, float t)
{
    return lerp(image[row + low], image[row + high], t);
}

[Differentiable] float3 byHand2(DiffBuffer<float3> image, float2 uv, int size)
{
    let at = clamp(uv * size - 0.5, 0, size - 1);
    let low = int2(at);
    let high = min(low + 1, size - 1);
    let t = at - low;
    return lerp(along(image, low.y * size, low.x, high.x, t.x), along(image, high.y * size, low.x, high.x, t.x), t.y);
}

[Differentiable] float3 byHand3(DiffBuffer<float3> image, float3 uv, int size)
{
    let at = clamp(uv * size - 0.5, 0, size - 1);
    let low = int3(at);
    let high = min(low + 1, size - 1);
    let t = at - low;
    float3 planes[2];
    [ForceUnroll] for (int i = 0; i < 2; i++)
    {
        let plane = (i == 0 ? low.z : high.z) * size;
        planes[i] = lerp(along(image, (plane + low.y) * size, low.x, high.x, t.x),
                         along(image, (plane + high.y) * size, low.x, high.x, t.x), t.y);
    }
    return lerp(planes[0], planes[1], t.z);
}

#define STENCIL(...)                                                 \
    {                                                                \
        float sum = 0;                                               \
        for (int y = at.y; y < at.y + 5; y++)                        \
            for (int x = at.x; x < at.x + 5; x++) sum += __VA_ARGS__;\
        return sum * sum;                                            \
    }
[Differentiable] float overTensor(DiffTensor<float, 2> image, int2 at) STENCIL(image[y, x])
[Differentiable] float overView(DiffTensorView image, int2 at) STENCIL(image[y, x])
[Differentiable] float overBuffer(DiffBuffer<float> image, int2 at, int size) STENCIL(image[y * size + x])
