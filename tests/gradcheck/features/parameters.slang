//! check --samples 4 --at steps=3
// Each way in which the host gives a function its inputs.

import ombre;

struct Camera { float3 eye; float3x4 view; bool mirrored; }
struct Material { float2 tint; DiffBuffer<float> weights; ConstantBuffer<Camera> camera; }

ConstantBuffer<Camera> camera;
ParameterBlock<Material> material;
cbuffer Loose { float gain; float2 offsets[2]; }
[vk::push_constant] Camera pushed;
[vk::constant_id(0)] const int steps = 1000000000;

[Differentiable]
float3 seenBy(Camera by, float3 p) { return mul(by.view, float4(by.mirrored ? -p : p, 1)) - by.eye; }

[Differentiable]
float3 throughBlocks(float3 p)
{
    for (int i = 0; i < steps; i++)
        p = sin(seenBy(camera, p) + seenBy(pushed, p)) * gain + offsets[i % 2].y;
    return seenBy(material.camera, p) * material.tint.y * material.weights[2];
}

[Differentiable]
float3 blockAsArgument(ConstantBuffer<Camera> by, float3 p) { return seenBy(by, p); }

interface IActivation { [Differentiable] float apply(float x); }
struct Bump : IActivation { [Differentiable] float apply(float x) { return exp(-x * x); } }
struct Wave : IActivation { float rate; [Differentiable] float apply(float x) { return sin(rate * x); } }

[Differentiable]
float interfaceAsArgument(IActivation activation, float x) { return activation.apply(x); }

StructuredBuffer<float3> tables[2];

[Differentiable]
float3 fromTables(float x, uint which)
{
    uint count, stride;
    tables[0].GetDimensions(count, stride);
    return x * tables[1][NonUniformResourceIndex(count - 1)] * f16tof32(0x3C00 + which);
}
