// 3D Gaussian splatting, written forward only. The blend's gradients go back through the group's shared memory.
import ombre;

static const int kSize = 96;  // Of a picture, in pixels.
static const int kTile = 8;
static const float kFocal = 1.4 * kSize;

struct Camera
{
    float3x3 axes;  // Right, down and forward.
    float3 position;
}

struct Gaussian : IDifferentiable
{
    float3 center;
    float3 logScale;
    float4 rotation;
    float4 logitColor;
}

struct Splat : IDifferentiable
{
    float2 center;
    float3 conic;
    float4 color;
}

[Differentiable]
float3 rotate(float4 q, float3 v) { return v + 2 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }

[Differentiable]
Splat project(Gaussian gaussian, Camera camera, out no_diff float depth, out no_diff float2 reach)
{
    let at = mul(camera.axes, gaussian.center - camera.position);
    let toPixels = mul(float2x3(1, 0, -at.x / at.z, 0, 1, -at.y / at.z) * kFocal / at.z, camera.axes);
    let turn = normalize(gaussian.rotation);
    let u = rotate(turn, toPixels[0]) * exp(gaussian.logScale);
    let v = rotate(turn, toPixels[1]) * exp(gaussian.logScale);
    let variance = float2(dot(u, u), dot(v, v)) + 0.2;
    let covariance = dot(u, v);
    depth = detach(at.z);
    reach = detach(3 * sqrt(variance));
    let conic = float3(variance.y, -covariance, variance.x) / (variance.x * variance.y - covariance * covariance);
    return { at.xy / at.z * kFocal + kSize / 2, conic, nn.sigmoid(gaussian.logitColor) };
}

groupshared Splat staged[kTile * kTile];

/// `order` lists each tile's splats from front to back, and `starts` says where each list begins.
[Differentiable]
float3 blend(uint2 pixel, DiffBuffer<Splat> splats, StructuredBuffer<uint> order, StructuredBuffer<uint> starts)
{
    let tile = pixel.y / kTile * (kSize / kTile) + pixel.x / kTile;
    let thread = pixel.y % kTile * kTile + pixel.x % kTile;
    let end = starts[tile + 1];
    float3 color = 0;
    float transmittance = 1;
    for (uint first = starts[tile]; first < end; first += kTile * kTile)
    {
        GroupMemoryBarrierWithGroupSync();
        if (first + thread < end)
            staged[thread] = splats[order[first + thread]];
        GroupMemoryBarrierWithGroupSync();
        for (uint i = 0; i < kTile * kTile && first + i < end && transmittance > 0.005; i++)
        {
            let splat = staged[i];
            let d = pixel + 0.5 - splat.center;
            let alpha = splat.color.a * exp(-dot(splat.conic, float3(d.x * d.x, 2 * d.x * d.y, d.y * d.y)) / 2);
            color += splat.color.rgb * alpha * transmittance;
            transmittance *= 1 - alpha;
        }
    }
    return color + transmittance;
}

// The scene to learn: three striped balls on a chequered plate.

static const float4 kBalls[] = { float4(-0.35, 0.4, 0.1, 0.4), float4(0.45, 0.28, 0.25, 0.28), float4(0.2, 0.22, -0.5, 0.22) };
static const float3 kColors[] = { float3(0.9, 0.2, 0.1), float3(0.1, 0.4, 0.9), float3(0.95, 0.75, 0.1) };

float3 photograph(Camera camera, float2 pixel)
{
    let ray = normalize(mul(float3(pixel - kSize / 2, kFocal), camera.axes));
    var nearest = -camera.position.y / ray.y;
    let ground = (camera.position + nearest * ray).xz;
    var color = length(ground) > 1 ? float3(1) : sin(6 * ground.x) * sin(6 * ground.y) > 0 ? float3(0.75) : float3(0.2, 0.4, 0.3);
    nearest = length(ground) > 1 ? 1e9 : nearest;
    for (int i = 0; i < 3; i++)
    {
        let away = camera.position - kBalls[i].xyz;
        let distance = -dot(away, ray) - sqrt(dot(away, ray) * dot(away, ray) - dot(away, away) + kBalls[i].w * kBalls[i].w);
        if (length(cross(away, ray)) >= kBalls[i].w || distance > nearest)
            continue;
        nearest = distance;
        let normal = (away + distance * ray) / kBalls[i].w;
        color = (abs(normal.x + normal.y) < 0.25 ? float3(0.9) : kColors[i]) * (0.65 + 0.35 * normal.y);
    }
    return color;
}
