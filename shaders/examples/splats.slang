// An image as a stack of 2D Gaussians. Only `render` says what they look like: their gradients are derived from it.
import ombre;

struct Splat : IDifferentiable
{
    float2 center;
    float2 logSharpness;  // Along each of its axes.
    float angle;
    float3 color;
    float opacity;  // Before a sigmoid.
}

DiffBuffer<Splat> splats;

[Differentiable]
float3 render(no_diff float2 point)
{
    float3 color = 0;
    for (int i = 0; i < splats.getCount(); i++)
    {
        let splat = splats[i];
        let axis = float2(cos(splat.angle), sin(splat.angle));
        let offset = point - splat.center;
        let local = float2(dot(offset, axis), dot(offset, float2(-axis.y, axis.x))) * exp(splat.logSharpness);
        color = lerp(color, splat.color, exp(-dot(local, local)) / (1 + exp(-splat.opacity)));
    }
    return color;
}

[Differentiable]
float loss(no_diff float2 point, no_diff float3 wanted)
{
    let error = render(point) - wanted;
    return dot(error, error) / 3;
}

uniform uint2 size;
RWStructuredBuffer<float3, ScalarDataLayout> image;
RWStructuredBuffer<float> losses;

float2 pointAt(uint2 pixel) { return (pixel + 0.5) / max(size.x, size.y); }

[shader("compute")] [numthreads(8, 8, 1)]
void differentiate(uint2 pixel : SV_DispatchThreadID)
{
    let index = pixel.y * size.x + pixel.x;
    if (all(pixel < size))
        losses[index] = value_and_bwd_diff(loss)(pointAt(pixel), image[index], 1);
}

[shader("compute")] [numthreads(8, 8, 1)]
void draw(uint2 pixel : SV_DispatchThreadID)
{
    if (all(pixel < size))
        image[pixel.y * size.x + pixel.x] = render(pointAt(pixel));
}
